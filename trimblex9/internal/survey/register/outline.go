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
	floors   terraces
	ceilings terraces
	levels   []level // a sample of both
	volleys  [glanceRounds / batchRounds]volley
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
	reach := geom.Bounds{}.Grown(min(station.MaxRange, 1.5*s.reachM))
	o.floors, o.ceilings = newTerraces(reach), newTerraces(reach)
	var sums []mark
	index := map[[3]int32]int{}
	for i := range s.Patches {
		p := &s.Patches[i]
		if p.Level() && p.Kind() == station.Flat {
			if l := (level{o.from.Direction(p.Position()), p.Normal().Z > 0}); o.facing(l.up).add(l.at) {
				o.levels = append(o.levels, l)
			}
		}
		if !p.Upright() {
			continue
		}
		at, normal := o.from.Direction(p.Position()), o.from.Direction(p.Normal())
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
	o.volleys = newVolleys(s.probes)
	o.swept = s.Swept()
	o.levels = slices.Clone(geom.Thin(o.levels, maxLevels))
	return o
}

// terraces is the heights of the floors, or of the ceilings, in each cell of a plan.
type terraces struct {
	first   *geom.Grid[int32] // the position of a cell's first height, or 0
	heights []height
}

type height struct {
	z    float64
	next int32 // of the same cell, or 0
}

func newTerraces(b geom.Bounds) terraces {
	return terraces{geom.GridOver[int32](b, floorCellM), make([]height, 1)}
}

func (o *outline) facing(up bool) *terraces {
	if up {
		return &o.floors
	}
	return &o.ceilings
}

// add reports whether a place is within the plan, and at a height that is new to its cell.
func (t *terraces) add(at geom.Vec) bool {
	const sameM = 0.1 // less than a stair's step
	last := t.first.At(at.XY())
	if last == nil {
		return false
	}
	for ; *last != 0; last = &t.heights[*last].next {
		if math.Abs(t.heights[*last].z-at.Z) < sameM {
			return false
		}
	}
	*last = int32(len(t.heights))
	t.heights = append(t.heights, height{z: at.Z})
	return true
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
	g := o.floors.first
	left, bottom, w, h := g.Origin[0], g.Origin[1], float64(g.W), float64(g.H)
	for k := range levels { // the hottest loop of the search, so it finds its cells by itself
		l := &levels[k]
		x, y := (l.at.X+shift[0]-left)/floorCellM, (l.at.Y+shift[1]-bottom)/floorCellM
		if !(x >= 0 && y >= 0 && x < w && y < h) {
			continue
		}
		t := o.facing(l.up)
		for own := t.first.Cells[int(y)*g.W+int(x)]; own != 0; own = t.heights[own].next {
			rise := t.heights[own].z - l.at.Z
			if i := int(rise/binM + bins/2); i >= 2 && i < bins-3 {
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
