package register

import (
	"cmp"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Two poses further apart than this are different places.
const (
	samePlace = 0.3
	sameTurn  = 2 * geom.Degree
)

// maxPlaces is the most fits of one pair that other stations may choose between. A pair with more
// repeats so much that the true place may not be among them.
const maxPlaces = 4

const severalPlaces = "it fits in several places, and nothing that either station saw tells them apart"

// Pair is what matching two scans found. It depends on those two alone, so it can be kept.
type Pair struct {
	A    string `json:"a"`
	B    string `json:"b"`
	Fits []Fit  `json:"fits,omitempty"` // the places that the two scans cannot rule out, best first

	// Why the pair is no tie by itself, and the figures of the nearest miss.
	Why     string  `json:"why,omitempty"`
	RMS     float64 `json:"rms_m"`
	Matches int     `json:"matches"`

	Guided *Guided `json:"guided,omitempty"`
}

// Guided is a fit that started from where the other stations put the pair.
type Guided struct {
	From geom.Pose `json:"from"`
	Fit  Fit       `json:"fit"`
}

func (p *Pair) unique() bool { return len(p.Fits) == 1 && !p.Fits[0].Bare }

// match finds every place where b may stand in a's frame.
func match(a, b *scan, guesses []geom.Pose) Pair {
	fits := explore(a, b, guesses)
	if !slices.ContainsFunc(fits, Fit.good) {
		return miss(a, b, fits)
	}
	fits = contenders(fits)
	pair := Pair{RMS: fits[0].RMS, Matches: fits[0].Matches}
	if tilt, _ := tiltOf(a, b, fits[0].Pose, 0.3); tilt > maxTilt {
		pair.Why = tilted(tilt)
		return pair
	}
	for i, f := range fits {
		if f.firm() && len(fits) <= maxPlaces {
			fits[i] = refine(a, b, f.Pose, fine, 0.0005, 0.0005)
		}
	}
	pair.RMS, pair.Matches = fits[0].RMS, fits[0].Matches
	switch {
	case len(fits) > 1:
		pair.Fits, pair.Why = fits, severalPlaces
	case fits[0].good() && fits[0].Bare:
		pair.Fits, pair.Why = fits, "the two share only bare, square walls, which would fit as well at another end or corner"
	case fits[0].good():
		pair.Fits = fits
	default:
		pair.Why = fits[0].fault()
	}
	return pair
}

// explore refines the guesses into different fits, with most wall matched first.
// Those that are plainly contradicted get no more than a rough fit.
func explore(a, b *scan, guesses []geom.Pose) []Fit {
	var fits []Fit
	known := func(pose geom.Pose) bool {
		return slices.ContainsFunc(fits, func(f Fit) bool { return f.Pose.Near(pose, samePlace, sameTurn) })
	}
	for _, guess := range guesses {
		r := rigidOf(guess)
		approach(a, b, &r, levelled, 0.6, 0.3)
		if known(r.pose()) {
			continue
		}
		fit := refine(a, b, r.pose(), rough, 0.02)
		if fit.Through <= 3*maxThrough {
			fit = refine(a, b, fit.Pose, middling, 0.02, 0.005, 0.001)
		}
		if !known(fit.Pose) {
			fits = append(fits, fit)
		}
	}
	slices.SortStableFunc(fits, func(f, g Fit) int { return cmp.Compare(g.Upright, f.Upright) })
	return fits
}

// contenders returns the plausible fits that no good fit beats, or all of them if each is beaten.
func contenders(fits []Fit) []Fit {
	fits = slices.DeleteFunc(fits, func(f Fit) bool { return !f.plausible() })
	left := slices.DeleteFunc(slices.Clone(fits), func(rival Fit) bool {
		return slices.ContainsFunc(fits, func(f Fit) bool { return f.good() && f.beats(rival) })
	})
	if len(left) == 0 {
		return fits
	}
	return left
}

// beats reports whether f rules a rival out. More overlap alone is weak evidence: where a site repeats,
// the pose with most overlap is the one that puts the two tripods together.
func (f Fit) beats(rival Fit) bool {
	share := geom.Share(rival.Upright, f.Upright)
	switch {
	case rival.Through >= 0.03 && rival.Through >= 3*f.Through:
		return true
	case share < 0.1, share < 0.25 && !rival.firm():
		return true
	case share < 0.8:
		return rival.Through > clearlyWorse(f.Through)
	}
	return false
}

// clearlyWorse returns the share seen through that noise and passers-by do not explain, given the best fit's.
func clearlyWorse(through float64) float64 { return min(maxThrough, 3*through+0.005) }
