package next

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const (
	minShared = 5.0  // m of surface
	sightM    = 25.0 // beyond this a scan is too thin to count on
	maxSpots  = 900
)

// spot is a place for the tripod, and what a scan from there is expected to see.
type spot struct {
	cell    int
	walk    float64
	reveals []int32 // hidden cells
	shared  float64 // metres of surface in common with the station that it would tie to
	appeal  float64 // how much its ease and its chance of registering scale its worth
}

// walks returns the distance on foot to each cell, over ground that was seen; +Inf where there is no way.
func (t *terrain) walks() []float64 {
	passable := func(i int) bool {
		c := &t.Cells[i]
		near := t.Centre(i).Len() < 2.5 // the scanner cannot see its own feet
		t.Around(i, 2, func(j int) { near = near || t.Cells[j].ground })
		return !c.standing && (c.ground || c.open && near)
	}
	walk := make([]float64, len(t.Cells))
	for i := range walk {
		walk[i] = math.Inf(1)
	}
	walk[t.home] = 0
	for queue := []int{t.home}; len(queue) > 0; queue = queue[1:] {
		i := queue[0]
		t.Around(i, 1, func(j int) {
			across, along := i-i%gridSide+j%gridSide, j-j%gridSide+i%gridSide
			d := walk[i] + t.Centre(i).Dist(t.Centre(j))
			if d < walk[j]-1e-9 && (!t.Cells[across].standing || !t.Cells[along].standing) && passable(j) {
				walk[j], queue = d, append(queue, j)
			}
		})
	}
	return walk
}

func (t *terrain) clear(i int, distance float64) bool {
	free := true
	t.Around(i, int(math.Ceil(distance/t.Cell)), func(j int) { free = free && !t.Cells[j].standing })
	return free
}

// spots returns places on seen ground, clear of things, a step from here and from every earlier station.
func (t *terrain) spots(minStep float64, subject Subject) []spot {
	var spots []spot
	for i, walk := range t.walks() {
		at := t.Centre(i)
		ok := t.Cells[i].ground && !math.IsInf(walk, 1) && at.Len() >= minStep && at.Len() <= sightM && t.clear(i, 0.3)
		for _, s := range t.stations {
			ok = ok && at.Dist(s.Pose.Shift.XY()) >= 2
		}
		if ok && subject.faces(at) {
			spots = append(spots, spot{cell: i, walk: walk})
		}
	}
	return geom.Thin(spots, maxSpots)
}

// foresee fills in what a spot would see.
func (t *terrain) foresee(s spot) spot {
	type common struct {
		length, area float64
		normals      geom.Scatter
	}
	var with [maxTies]common
	var visited [gridSide * gridSide]bool
	at := t.Centre(s.cell)
	t.look(s.cell, int(sightM/t.Cell), func(i int, groundInSight bool) {
		c := &t.Cells[i]
		if visited[i] {
			return
		}
		visited[i] = true
		if c.hidden && (groundInSight || c.standing) {
			s.reveals = append(s.reveals, int32(i))
		}
		var counted [maxTies]bool
		for _, f := range c.faces {
			if f.normal.Dot(at.Sub(t.Centre(i)).Unit()) < 0.2 {
				continue
			}
			w := &with[f.station]
			w.area += f.area
			w.normals.Add(f.normal, f.area)
			if !counted[f.station] {
				w.length, counted[f.station] = w.length+t.Cell*max(math.Abs(f.normal[0]), math.Abs(f.normal[1])), true
			}
		}
	})
	// A tie needs walls that face two ways; one wall, however long, lets the station slide.
	for _, w := range with {
		hold := min(1, w.normals.Least()/max(4, 0.08*w.area), w.area/30)
		if appeal := 0.001 + hold*hold; w.length >= minShared && appeal > s.appeal {
			s.shared, s.appeal = w.length, appeal
		}
	}
	s.appeal /= 1 + s.walk/100
	if !t.Cells[s.cell].inView { // it cannot be pointed out in the picture
		s.appeal *= 0.1
	}
	s.appeal *= 0.5 + 0.5*min(1, t.Cells[s.cell].fromWall/standOff)
	if !t.clear(s.cell, 1) {
		s.appeal *= 0.7
	}
	return s
}

// gain returns the hidden area that a spot reveals, and its worth.
func (t *terrain) gain(s spot) (area, worth float64) {
	for _, i := range s.reveals {
		c := &t.Cells[i]
		if !c.hidden {
			continue
		}
		sight := t.Centre(int(i)).Sub(t.Centre(s.cell))
		if t.sharpOnly && !t.sharp(sight, c.grain) {
			continue
		}
		quality := min(1, 12/sight.Len())
		if c.grain != (geom.XY{}) {
			quality *= min(0.7, math.Abs(c.grain.Cross(sight.Unit()))) / 0.7
		}
		area, worth = area+t.Cell*t.Cell, worth+c.worth*quality
	}
	return area, worth * s.appeal
}

// sharp reports whether a scan like the present one would sample a wall closely, along a line of sight.
func (t *terrain) sharp(sight, grain geom.XY) bool {
	squareOn := math.Abs(grain.Cross(sight.Unit()))
	return sight.Len()*t.stations[0].Step <= sharpSpacing*math.Sqrt(squareOn)
}

func (t *terrain) hiddenArea() float64 {
	count := 0
	for i := range t.Cells {
		if t.Cells[i].hidden {
			count++
		}
	}
	return geom.Round(float64(count)*t.Cell*t.Cell, 1)
}
