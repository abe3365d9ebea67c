package next

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const (
	gridSide  = 160
	eyeHeight = 1.5 // m; anything lower hides ground but not walls
	maxTies   = 8   // stations that a spot is weighed against for registration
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
	stations []station.Placed
	home     int
	rays     [][][2]int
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
	t := &terrain{Grid: geom.NewGrid[cell](geom.XY{-half, -half}, size, gridSide, gridSide), stations: stations, rays: rays(gridSide / 2)}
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
	if p.Kind() != station.Flat || !p.Upright() {
		return
	}
	if height > 2.2 {
		c.walled++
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

// findHidden marks the empty cells that no station had in sight, leaving out slivers. Those beside a
// building are worth far more than open land, since that is where its unseen sides are.
func (t *terrain) findHidden() {
	const besideBuilding = 4.0 // m
	for k, s := range t.stations {
		if from, ok := t.Index(s.Pose.Shift.XY()); ok {
			t.look(from, gridSide, func(i int, groundInSight bool) {
				if c := &t.Cells[i]; groundInSight {
					c.open, c.inView = true, c.inView || k == 0
				}
			})
		}
	}
	for i := range t.Cells {
		dark := t.Centre(i).Len() > 1.5 && t.Centre(i).Len() < t.Cell*gridSide/2
		t.Around(i, 1, func(j int) { dark = dark && !t.Cells[j].open && !t.Cells[j].filled })
		if dark {
			t.Around(i, 1, func(j int) { t.Cells[j].hidden, t.Cells[j].worth = true, max(t.Cells[j].worth, 0.01) })
		}
	}
	for i := range t.Cells {
		if t.Cells[i].standing && t.Cells[i].walled >= 2 {
			t.Around(i, int(besideBuilding/t.Cell), func(j int) { t.Cells[j].worth = 1 })
		}
	}
}

// rays returns the cells along lines in every direction, each stepping across an edge so that none slips through a corner.
func rays(length int) [][][2]int {
	all := make([][][2]int, 720)
	for k := range all {
		way := geom.Polar((float64(k) + 0.5) * 2 * math.Pi / float64(len(all)))
		dx, dy := int(math.Copysign(1, way[0])), int(math.Copysign(1, way[1]))
		for x, y := 0, 0; x*x+y*y < 4*length*length; {
			if (float64(x*dx)+0.5)*math.Abs(way[1]) < (float64(y*dy)+0.5)*math.Abs(way[0]) {
				x += dx
			} else {
				y += dy
			}
			all[k] = append(all[k], [2]int{x, y})
		}
	}
	return all
}

// look visits, perhaps more than once, the cells in sight from one, out to a number of cells.
// Past something low the ground is out of sight, but what is tall still shows.
func (t *terrain) look(from, reach int, visit func(i int, groundInSight bool)) {
	x0, y0 := from%gridSide, from/gridSide
	for _, ray := range t.rays {
		ground := true
		for _, step := range ray {
			x, y := x0+step[0], y0+step[1]
			if uint(x) >= gridSide || uint(y) >= gridSide || step[0]*step[0]+step[1]*step[1] > reach*reach {
				break
			}
			i := y*gridSide + x
			c := &t.Cells[i]
			tall := c.standing && c.top > eyeHeight
			if ground || tall {
				visit(i, ground)
			}
			if tall {
				break
			}
			ground = ground && !c.standing
		}
	}
}
