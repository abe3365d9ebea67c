package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// Lengths on paper.
const (
	sampleMM   = 0.25
	sameMM     = 0.15 // lines this near are one line
	fuseMM     = 1.1  // lines nearer than this run together
	ownMM      = 3    // a stroke is its own neighbour beyond this distance along it
	apartMM    = 3    // findings nearer than this are one place
	nearFillMM = 0.6
	maxInkMM   = 200_000

	// A plain crossing is shorter than these.
	twiceRunMM   = 2
	mergingRunMM = 3
)

type sample struct {
	at     geom.Point
	stroke int32
	along  float64
}

// run is an unbroken stretch of samples on one stroke.
type run struct {
	at          geom.Point
	length, gap float64
}

// Lines are what one pen draws, in the order made.
type Lines struct {
	Strokes   []geom.Stroke
	Lettering func(geom.Stroke) bool // may be nil
}

// letterSizes returns the size of each stroke that is a font's, and 0 for the rest.
func (l Lines) letterSizes() []float64 {
	sizes := make([]float64, len(l.Strokes))
	for i, s := range l.Strokes {
		if l.Lettering != nil && l.Lettering(s) {
			size := s.Bounds().Size()
			sizes[i] = max(size.X, size.Y, sameMM)
		}
	}
	return sizes
}

// leastGap is how near two strokes can count as being. Nobody can stop a font from
// retracing a letter, so that is a finding only if the letter is small enough to clog.
func leastGap(letterSizes []float64, a, b int32) float64 {
	const strokesInALetter, smallLetterMM = 4, 3
	switch {
	case letterSizes[a] == 0 || letterSizes[b] == 0 || max(a-b, b-a) >= strokesInALetter:
		return 0
	case max(letterSizes[a], letterSizes[b]) < smallLetterMM:
		return 2 * sameMM
	}
	return fuseMM
}

// Crowding finds lines of one pen that are drawn twice or that will fuse. Lines
// in or near a place for which filled returns true are meant to be dense.
func Crowding(pens []Lines, filled func(geom.Point) bool) []Finding {
	ink := 0.0
	for _, lines := range pens {
		ink += geom.Ink(lines.Strokes)
	}
	if ink > maxInkMM {
		const note = "With over %d m of line, the drawing was not checked for doubled or merging lines."
		return Notes([]string{fmt.Sprintf(note, maxInkMM/1000)})
	}
	var twice, merging []run
	for _, lines := range pens {
		samples, gaps := measure(lines)
		for i, s := range samples {
			if gaps[i] < fuseMM && nearFill(s.at, filled) {
				gaps[i] = fuseMM
			}
		}
		twice = append(twice, runs(samples, gaps, twiceRunMM, func(gap float64) bool { return gap <= sameMM })...)
		near := func(gap float64) bool { return gap > sameMM && gap < fuseMM }
		merging = append(merging, runs(samples, gaps, mergingRunMM, near)...)
	}
	return append(reportTwice(longestApart(twice)), reportMerging(longestApart(merging))...)
}

func reportTwice(twice []run) []Finding {
	const listed = 3
	if len(twice) == 0 {
		return nil
	}
	f := Finding{Kind: LineTwice}
	for _, r := range twice[:min(listed, len(twice))] {
		f.Places = append(f.Places, r.at)
	}
	const message = `The same line is drawn twice in %d place(s), such as %s. "join": {"explode": true} draws it once.`
	f.Message = fmt.Sprintf(message, len(twice), places(f.Places))
	return []Finding{f}
}

func reportMerging(merging []run) (findings []Finding) {
	const listed = 5
	const message = "Lines merge at %s: for %.0f mm they are as little as %.1f mm apart. Leave 1.15 mm between them."
	for _, r := range merging[:min(listed, len(merging))] {
		findings = append(findings, found(LinesMerging, r.at, message, place(r.at), r.length, r.gap))
	}
	if more := len(merging) - listed; more > 0 {
		findings = append(
			findings,
			Finding{Kind: LinesMerging, Message: fmt.Sprintf("Lines merge in %d more place(s).", more)},
		)
	}
	return findings
}

func nearFill(p geom.Point, filled func(geom.Point) bool) bool {
	for i := range 8 {
		sin, cos := math.Sincos(float64(i) * math.Pi / 4)
		if filled(p.Add(geom.Point{X: cos, Y: sin}.Scale(nearFillMM))) {
			return true
		}
	}
	return filled(p)
}

// measure samples the lines, and gives each sample's distance to another line, up to fuseMM.
func measure(pen Lines) (samples []sample, gaps []float64) {
	lines, letterSizes := pen.Strokes, pen.letterSizes()
	grid := geom.NewGrid(fuseMM)
	lap := make([]float64, len(lines)) // the way round a closed stroke
	for i, s := range lines {
		length := s.Length()
		steps := max(1, math.Ceil(length/sampleMM))
		lap[i] = math.Inf(1)
		if s[0].Dist(s.Last()) < sampleMM {
			lap[i] = length
		}
		for j, p := range s.Resample(int(steps)) {
			samples = append(samples, sample{p, int32(i), float64(j) * length / steps})
			grid.Add(p)
		}
	}
	gaps = make([]float64, len(samples))
	for i, s := range samples {
		square := fuseMM * fuseMM
		// Its own cell first: in a blot that decides it at once.
		for _, reach := range [2]float64{0, fuseMM} {
			for j := range grid.Near(s.at, reach) {
				if square <= sameMM*sameMM {
					break
				}
				other := &samples[j]
				apart := math.Abs(other.along - s.along)
				if other.stroke != s.stroke || min(apart, lap[s.stroke]-apart) > ownMM {
					d := other.at.Sub(s.at)
					least := leastGap(letterSizes, s.stroke, other.stroke)
					square = min(square, max(d.Dot(d), least*least))
				}
			}
		}
		gaps[i] = math.Sqrt(square) + 1e-12
	}
	return samples, gaps
}

// runs returns the stretches over which a test holds for at least shortest.
func runs(samples []sample, gaps []float64, shortest float64, holds func(gap float64) bool) (all []run) {
	for first := 0; first < len(samples); first++ {
		if !holds(gaps[first]) {
			continue
		}
		last := first
		for last+1 < len(samples) && samples[last+1].stroke == samples[first].stroke && holds(gaps[last+1]) {
			last++
		}
		if length := samples[last].along - samples[first].along; length >= shortest {
			all = append(all, run{samples[(first+last)/2].at, length, slices.Min(gaps[first : last+1])})
		}
		first = last
	}
	return all
}

// longestApart keeps the longest run at each place, longest first.
func longestApart(all []run) (kept []run) {
	slices.SortStableFunc(all, func(a, b run) int { return cmp.Compare(b.length, a.length) })
	taken := geom.NewGrid(apartMM)
	for _, r := range all {
		alone := true
		for i := range taken.Near(r.at, apartMM) {
			alone = alone && kept[i].at.Dist(r.at) > apartMM
		}
		if alone {
			kept = append(kept, r)
			taken.Add(r.at)
		}
	}
	return kept
}
