package register

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const (
	markCellM   = 0.25
	floorCellM  = 0.5
	headingBins = 360
	maxMarks    = 1500
	maxLevels   = 250
)

// outline is a station stood upright, squared to its walls and seen from above, for the search.
type outline struct {
	from     geom.Motion // the scan's frame to the outline's
	marks    []mark
	bounds   geom.Bounds          // of the marks
	headings [headingBins]float64 // how much wall faces each way
	floors   *geom.Grid[[]level]
	levels   []level // a sample of them
	swept    float64 // share of the way round that the scan goes
}

// mark is a piece of wall in plan.
type mark struct {
	at, normal geom.XY
	weight     float64
}

// level is a piece of floor or ceiling.
type level struct {
	at geom.Vec
	up bool
}

func newOutline(s *scan) *outline {
	const facings = 6 // that one cell keeps apart
	o := &outline{from: geom.Pose{Turn: -s.main.Angle()}.Motion().Mul(s.upright)}
	o.floors = geom.GridOver[[]level](geom.Bounds{}.Grown(min(station.MaxRange, 1.5*s.reachM)), floorCellM)
	var sums []mark
	index := map[[3]int32]int{}
	for i := range s.Patches {
		p := &s.Patches[i]
		at, normal := o.from.Direction(p.Position()), o.from.Direction(p.Normal())
		if p.Level() && p.Kind() == station.Flat {
			o.addLevel(level{at, normal.Z > 0})
		}
		if !p.Upright() {
			continue
		}
		cell := at.XY().Cell(markCellM)
		facing := int32(math.Round(normal.XY().Angle()/(2*math.Pi)*facings)+facings) % facings
		key := [3]int32{cell[0], cell[1], facing}
		j, known := index[key]
		if !known {
			j = len(sums)
			index[key] = j
			sums = append(sums, mark{})
		}
		sums[j] = mark{sums[j].at.Add(at.XY()), sums[j].normal.Add(normal.XY()), sums[j].weight + 1}
	}
	o.addMarks(sums)
	o.swept = s.Swept()
	o.levels = slices.Clone(geom.Thin(o.levels, maxLevels))
	return o
}

func (o *outline) addLevel(l level) {
	const sameM = 0.1 // less than a stair's step
	cell := o.floors.At(l.at.XY())
	if cell == nil {
		return
	}
	for _, known := range *cell {
		if known.up == l.up && math.Abs(known.at.Z-l.at.Z) < sameM {
			return
		}
	}
	*cell = append(*cell, l)
	o.levels = append(o.levels, l)
}

func (o *outline) addMarks(sums []mark) {
	const fullHeight = 30 // patches in a cell; a taller wall says no more
	for _, sum := range sums {
		if sum.weight < 2 {
			continue
		}
		m := mark{sum.at.Scale(1 / sum.weight), sum.normal.Unit(), math.Sqrt(min(sum.weight, fullHeight))}
		o.marks = append(o.marks, m)
		o.bounds.Add(m.at)
		heading := m.normal.Angle()/geom.Degree + headingBins
		for i := int(heading) - 2; i <= int(heading)+3; i++ {
			off := float64(i) - heading
			o.headings[i%headingBins] += m.weight * math.Exp(-off*off/2)
		}
	}
	o.marks = geom.Thin(o.marks, maxMarks)
}

// lifts appends the one or two heights that bring most of another outline's levels, which have been turned
// already, onto this one's after a shift in plan.
func (o *outline) lifts(found []float64, levels []level, shift geom.XY) []float64 {
	const (
		binM     = 0.1
		bins     = 400 // 20 m up or down
		minVotes = 3
	)
	var votes [bins]int16
	var sums [bins]float32
	low, high := bins, 0
	for _, l := range levels {
		cell := o.floors.At(l.at.XY().Add(shift))
		if cell == nil {
			continue
		}
		for _, own := range *cell {
			rise := own.at.Z - l.at.Z
			if i := int(rise/binM + bins/2); own.up == l.up && i >= 2 && i < bins-3 {
				votes[i]++
				sums[i] += float32(rise)
				low, high = min(low, i), max(high, i)
			}
		}
	}
	needed := int16(minVotes)
	for range 2 {
		best, top := 0, int16(0)
		for i := low; i <= high; i++ {
			if n := votes[i] + votes[i+1]; n > top {
				best, top = i, n
			}
		}
		if top < needed {
			break
		}
		found = append(found, float64(sums[best]+sums[best+1])/float64(top))
		clear(votes[best-1 : best+3])
		needed = max(minVotes, top/3)
	}
	return found
}
