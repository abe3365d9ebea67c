package register

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const (
	markCell    = 0.25 // m
	floorCell   = 0.5  // m
	headingBins = 360
	maxMarks    = 2500
)

// scan is a station with the samples that matching draws on.
type scan struct {
	*station.Station
	rough, middling, fine sample
	solids                []geom.Vec // whatever is not floor or ceiling: evidence against a pose
}

// sample is some of the flat patches, those that are level drawn apart so that ground cannot crowd out walls.
type sample []stratum

// stratum is patches of which each stands for weight of the station's.
type stratum struct {
	patches []*station.Patch
	weight  float64
}

func newScan(s *station.Station) *scan {
	var steep, level, solids []*station.Patch
	for i := range s.Patches {
		p := &s.Patches[i]
		switch {
		case p.Kind() == station.Flat && p.Level():
			level = append(level, p)
		case p.Kind() == station.Flat:
			steep = append(steep, p)
		}
		if p.Kind() != station.Sparse && !p.Level() {
			solids = append(solids, p)
		}
	}
	draw := func(nSteep, nLevel int) sample {
		a, b := geom.Thin(steep, nSteep), geom.Thin(level, nLevel)
		return sample{{a, geom.Share(len(steep), len(a))}, {b, geom.Share(len(level), len(b))}}
	}
	sc := &scan{Station: s, rough: draw(350, 100), middling: draw(1500, 600), fine: draw(15000, 5000)}
	for _, p := range geom.Thin(solids, 2000) {
		sc.solids = append(sc.solids, p.Position())
	}
	return sc
}

// outline is a station seen from above, for the search that needs no starting pose.
type outline struct {
	marks    []mark
	headings [headingBins]float64 // how much wall faces each way
	floors   map[[2]int32][]floor
}

// mark is a piece of wall in plan.
type mark struct {
	at, normal geom.XY
	weight     float64
}

// floor is a level surface in one cell of the plan.
type floor struct {
	z  float64
	up bool
}

func newOutline(s *station.Station) *outline {
	o := &outline{floors: map[[2]int32][]floor{}}
	index := map[[3]int32]int{}
	for i := range s.Patches {
		p := &s.Patches[i]
		at, normal := p.Position().XY(), p.Normal().XY()
		if p.Level() {
			o.addFloor(at.Cell(floorCell), floor{p.Position().Z, p.Normal().Z > 0})
		} else if p.Upright() {
			cell := at.Cell(markCell)
			key := [3]int32{cell[0], cell[1], int32(math.Round(normal.Angle()/(math.Pi/3))+6) % 6}
			j, ok := index[key]
			if !ok {
				j, index[key], o.marks = len(o.marks), len(o.marks), append(o.marks, mark{})
			}
			m := &o.marks[j]
			*m = mark{m.at.Add(at), m.normal.Add(normal), m.weight + 1}
		}
	}
	var marks []mark
	for _, m := range o.marks {
		if m.weight >= 2 {
			m = mark{m.at.Scale(1 / m.weight), m.normal.Unit(), math.Sqrt(min(m.weight, 30))}
			marks = append(marks, m)
			o.addHeading(m)
		}
	}
	o.marks = geom.Thin(marks, maxMarks)
	return o
}

func (o *outline) addFloor(cell [2]int32, f floor) {
	for _, known := range o.floors[cell] {
		if known.up == f.up && math.Abs(known.z-f.z) < 0.15 {
			return
		}
	}
	o.floors[cell] = append(o.floors[cell], f)
}

func (o *outline) addHeading(m mark) {
	at := m.normal.Angle()/geom.Degree + headingBins
	for i := int(at) - 2; i <= int(at)+3; i++ {
		off := float64(i) - at
		o.headings[i%headingBins] += m.weight * math.Exp(-off*off/2)
	}
}
