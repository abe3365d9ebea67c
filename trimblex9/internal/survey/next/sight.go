package next

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// findHidden marks the empty cells that no station had in sight, leaving out slivers.
func (t *terrain) findHidden() {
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
			t.Around(i, 1, func(j int) { t.Cells[j].hidden, t.Cells[j].worth = true, 0.01 })
		}
	}
}

// weigh makes what is hidden beside a building worth far more than open land, since that is where its
// unseen sides are, most likely square to those seen. A wall that was seen too thinly counts as hidden.
func (t *terrain) weigh() {
	const beside, thinWall = 4.0, 10
	for i := range t.Cells {
		t.Cells[i].fromWall = math.Inf(1)
	}
	for i := range t.Cells {
		if wall := t.Cells[i]; wall.standing && wall.walled >= 2 {
			t.Around(i, int(standOff/t.Cell), func(j int) {
				c, d := &t.Cells[j], t.Centre(i).Dist(t.Centre(j))
				if d < c.fromWall && c.hidden && d <= beside {
					c.worth, c.grain = 1, wall.grain.Left()
				}
				c.fromWall = min(c.fromWall, d)
			})
		}
	}
	for i := range t.Cells {
		c, sharp := &t.Cells[i], 0
		if !c.standing || c.thin == 0 {
			continue
		}
		t.Around(i, 1, func(j int) { sharp += t.Cells[j].sharp })
		if float64(sharp) < 100*t.Cell {
			c.hidden, c.worth = true, thinWall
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
