package register

import (
	"cmp"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const (
	maxTurns     = 8
	likelyTurns  = 4   // a square building's
	likelyShifts = 250 // tried at each of those; the place of a room seen through its door ranks low
	otherShifts  = 40
	maxGuesses   = 16
	boldGuesses  = 2 // kept for their votes alone, whatever was seen through: much may have moved
)

// guess is a rough pose of one station in another's frame.
type guess struct {
	pose           geom.Motion
	slack          float64 // metres by which it may be off
	votes, through float64
}

// search returns rough poses of b in a's frame, from no starting pose.
//
// The ways that the walls face give the turns; for each, the walls vote for shifts, and for each shift the floors
// and ceilings vote for a height. Votes favour the pose that lays one room on another, so hundreds of them are
// put to a quick test, whether either scanner saw through the other's walls, and ranked by both.
func search(a, b *scan) []guess {
	v := ballots.Get().(*ballot)
	defer ballots.Put(v)
	v.open(a.outline())
	var guesses []guess
	for i, turn := range turns(a.outline(), b.outline()) {
		peaks, slack := v.peaks(b.outline(), turn)
		limit := likelyShifts
		if i >= maxTurns {
			limit = boldGuesses
		} else if i >= likelyTurns {
			limit = otherShifts
		}
		guesses = append(guesses, screen(a, b, turn, peaks[:min(len(peaks), limit)], slack)...)
	}
	return shortlist(guesses)
}

func shortlist(guesses []guess) []guess {
	const (
		tolerated = 0.03 // share seen through that divides a guess's votes by e
		hopeless  = 0.15
	)
	slices.SortStableFunc(guesses, func(g, h guess) int { return cmp.Compare(h.votes, g.votes) })
	bold := min(len(guesses), boldGuesses)
	rest := slices.DeleteFunc(guesses[bold:], func(g guess) bool { return g.through > hopeless })
	merit := func(g guess) float64 { return math.Log(g.votes) - g.through/tolerated }
	slices.SortStableFunc(rest, func(g, h guess) int { return cmp.Compare(merit(h), merit(g)) })
	return guesses[:min(bold+len(rest), maxGuesses)]
}

// screen gives each shift its heights, and keeps the poses at which the stations see something of each other.
func screen(a, b *scan, turn float64, peaks []peak, slack float64) (guesses []guess) {
	from, to := b.outline(), a.outline()
	turned := geom.Pose{Turn: turn}.Motion()
	levels := make([]level, len(from.levels))
	for i, l := range from.levels {
		levels[i] = level{turned.Direction(l.at), l.up}
	}
	back := to.from.Inverse()
	pose := back.Mul(turned).Mul(from.from)
	var lifts []float64
	for rank, p := range peaks {
		lifts = to.lifts(lifts[:0], levels, p.shift)
		if len(lifts) == 0 && rank < boldGuesses {
			lifts = append(lifts, 0)
		}
		for i, lift := range lifts {
			pose.Shift = back.Direction(p.shift.At(lift))
			if through, ok := glance(a, b, &pose, slack); ok || rank == 0 && i == 0 {
				guesses = append(guesses, guess{pose, slack, p.votes / float64(1+i), through})
			}
		}
	}
	return guesses
}

// turns returns the peaks of the correlation of the two stations' wall headings, the highest first,
// and then a sweep of the whole circle if the walls favour no heading.
func turns(a, b *outline) (angles []float64) {
	const (
		favoured = 1.15 // times the mean
		sweepDeg = 3
	)
	fit := correlate(a, b)
	var peaks []peak
	mean := 0.0
	for turn, here := range fit {
		mean += here / headingBins
		before, after := fit[(turn+headingBins-1)%headingBins], fit[(turn+1)%headingBins]
		if here > before && here >= after {
			top := float64(turn) + (before-after)/(2*(before-2*here+after))
			peaks = append(peaks, peak{geom.Polar(top * geom.Degree), here})
		}
	}
	slices.SortStableFunc(peaks, func(p, q peak) int { return cmp.Compare(q.votes, p.votes) })
	for _, p := range peaks[:min(len(peaks), maxTurns)] {
		angles = append(angles, p.shift.Angle())
	}
	if len(peaks) > 0 && peaks[0].votes < favoured*mean {
		for degrees := -180.0; degrees < 180; degrees += sweepDeg {
			angles = append(angles, degrees*geom.Degree)
		}
	}
	return angles
}

// correlate takes the roots of the headings, so that one long wall does not drown the rest.
func correlate(a, b *outline) (fit [headingBins]float64) {
	var twice [2 * headingBins]float64
	for i, w := range a.headings {
		twice[i] = math.Sqrt(w)
		twice[i+headingBins] = twice[i]
	}
	for i, w := range b.headings {
		root := math.Sqrt(w)
		for turn := range fit {
			fit[turn] += root * twice[i+turn]
		}
	}
	return fit
}
