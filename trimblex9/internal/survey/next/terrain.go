package next

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const (
	gridSide     = 160
	eyeHeight    = 1.5  // m; anything lower hides ground but not walls
	storey       = 2.2  // m; anything flat and higher is a building
	sharpSpacing = 0.09 // m between points
	standOff     = 5.0  // m; from this far a building is seen well
	maxTies      = 8    // stations that a spot is weighed against for registration
)

// cell is one square of the plan.
type cell struct {
	floor    float64 // lowest surface that faces up, +Inf without one
	level    float64 // height of the ground, seen or carried on from nearby
	top      float64 // of what stands here, above the ground
	extent   geom.Bounds
	faces    []face
	ground   bool // ground was seen here
	filled   bool // anything was seen here, below head height
	standing bool
	walled   int  // flat upright patches a storey above the ground
	open     bool // in some station's line of sight
	inView   bool // in the present station's line of sight
	hidden   bool
	worth    float64 // of seeing it, if it is hidden
	grain    geom.XY // the way that a wall here runs, or is likely to; a view along it is worth little
	fromWall float64 // distance to a building
	sharp    int     // upright patches whose points are close together
	thin     int     // patches a storey up whose points are not
}

// face is the upright surface that one station saw in a cell, facing one way.
type face struct {
	station int
	normal  geom.XY
	area    float64
}

// terrain is the site from above, in the frame of the present station, which is the first.
type terrain struct {
	*geom.Grid[cell]
	stations  []station.Placed
	home      int
	rays      [][][2]int
	sharpOnly bool    // a spot reveals only what it would sample closely enough to count as seen
	leastGain float64 // hidden square metres that a spot must reveal to be proposed
}

// reaches returns how far the station saw in each degree that has a return.
func reaches(s *station.Station) []float64 {
	var farthest [360]float64
	for i := range s.Patches {
		p := s.Patches[i].Position().XY()
		degree := int(p.Angle()/geom.Degree+360) % 360
		farthest[degree] = max(farthest[degree], p.Len())
	}
	var found []float64
	for _, r := range farthest {
		if r > 0 {
			found = append(found, r)
		}
	}
	return found
}

// tripodFloor returns the height of the ground round the tripod.
func tripodFloor(s *station.Station) (float64, bool) {
	var heights []float64
	s.Within(geom.Bounds{}.Grown(3), func(p *station.Patch) {
		if z := p.Position().Z; p.Level() && p.Normal().Z > 0 && z < -0.3 {
			heights = append(heights, z)
		}
	})
	return geom.Quantile(heights, 0.3), len(heights) >= 20
}

func newTerrain(stations []station.Placed, size, floor float64) *terrain {
	half := size * gridSide / 2
	t := &terrain{
		Grid:      geom.NewGrid[cell](geom.XY{-half, -half}, size, gridSide, gridSide),
		stations:  stations,
		leastGain: 1,
		rays:      rays(gridSide / 2),
	}
	t.home, _ = t.Index(geom.XY{})
	for i := range t.Cells {
		t.Cells[i].floor = math.Inf(1)
	}
	t.each(func(_ int, c *cell, p *station.Patch, at, normal geom.Vec) {
		// Distant ground is too thinly sampled to have a normal.
		if p.Kind() >= station.Smooth && normal.Z > 0.8 || p.Kind() == station.Sparse {
			c.floor = min(c.floor, at.Z)
		}
	})
	t.spreadGround(floor)
	t.each(t.stand)
	t.findHidden()
	t.weigh()
	return t
}

func (t *terrain) each(visit func(station int, c *cell, p *station.Patch, at, normal geom.Vec)) {
	for i, s := range t.stations {
		s.Each(func(p *station.Patch, at, normal geom.Vec) {
			if c := t.At(at.XY()); c != nil {
				visit(i, c, p, at, normal)
			}
		})
	}
}

// spreadGround follows the ground outwards from the tripod, up and down slopes but not onto tables or cars.
// Seen ground is followed first, and only then carried across what was not seen.
func (t *terrain) spreadGround(floor float64) {
	const step, slope = 0.12, 0.3
	blind := make([]float64, len(t.Cells)) // distance from ground that was seen
	reached := make([]bool, len(t.Cells))
	t.Cells[t.home].level, reached[t.home] = floor, true
	for seen, unseen := []int{t.home}, []int(nil); len(seen)+len(unseen) > 0; {
		queue := &seen
		if len(seen) == 0 {
			queue = &unseen
		}
		i := (*queue)[0]
		*queue = (*queue)[1:]
		t.Around(i, 1, func(j int) {
			if reached[j] {
				return
			}
			c := &t.Cells[j]
			reached[j], c.level, blind[j] = true, t.Cells[i].level, blind[i]+t.Cell
			if math.Abs(c.floor-c.level) <= step+min(slope*blind[j], 0.4+0.03*blind[j]) {
				c.level, c.ground, blind[j] = c.floor, true, 0
				seen = append(seen, j)
			} else {
				unseen = append(unseen, j)
			}
		})
	}
}

func (t *terrain) stand(s int, c *cell, p *station.Patch, at, normal geom.Vec) {
	height := at.Z - c.level
	if height <= 2 {
		c.filled = true
	}
	if height >= 0.3 && height <= 2 {
		c.standing = true
		c.extent.Add(at.XY())
	}
	if height <= 2 || p.Upright() {
		c.top = max(c.top, height)
	}
	switch sharp := t.stations[s].Spacing(p) <= sharpSpacing; {
	case p.Upright() && sharp:
		c.sharp++
	case height > storey && (p.Upright() || p.Kind() == station.Sparse):
		c.thin++
	}
	if p.Kind() != station.Flat || !p.Upright() {
		return
	}
	if height > storey {
		c.walled, c.grain = c.walled+1, normal.XY().Left()
	}
	if s >= maxTies {
		return
	}
	const area = station.PatchSize * station.PatchSize
	for i := range c.faces {
		if f := &c.faces[i]; f.station == s && f.normal.Dot(normal.XY()) > 0.9 {
			f.area += area
			return
		}
	}
	c.faces = append(c.faces, face{s, normal.XY(), area})
}
