package region

import (
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// Cover is a fill that hides what lies beneath.
type Cover struct {
	*Area
	Floor int  // the first item that it can hide
	Edged bool // its own edge is drawn, so a line beneath that edge would be drawn twice
	seen  int  // the last search that found it
}

const gridSide = 64

// Covers finds covers by place. Items are numbered back to front.
type Covers struct {
	box      geom.Rect
	cells    [][]*Cover
	searches int
	near     []*Cover // what the last search found
}

// NewCovers returns an empty set for a drawing that lies in box.
func NewCovers(box geom.Rect) *Covers { return &Covers{box: box} }

// each visits the cells under a box.
func (c *Covers) each(box geom.Rect, visit func(cell *[]*Cover)) {
	index := func(v, lo, hi float64) int {
		if hi <= lo {
			return 0
		}
		return int(min(max((v-lo)/(hi-lo)*gridSide, 0), gridSide-1))
	}
	left, right := index(box.Min.X, c.box.Min.X, c.box.Max.X), index(box.Max.X, c.box.Min.X, c.box.Max.X)
	top, bottom := index(box.Min.Y, c.box.Min.Y, c.box.Max.Y), index(box.Max.Y, c.box.Min.Y, c.box.Max.Y)
	for y := top; y <= bottom; y++ {
		for x := left; x <= right; x++ {
			visit(&c.cells[y*gridSide+x])
		}
	}
}

// Add adds a cover.
func (c *Covers) Add(one *Cover) {
	if c.cells == nil {
		c.cells = make([][]*Cover, gridSide*gridSide)
	}
	const cost = 25 // it takes memory
	c.each(one.box, func(cell *[]*Cover) { *cell, *one.work = append(*cell, one), *one.work+cost })
}

// crossings finds the covers of an item that come within reach of the line
// from p to q, and appends each t at which it may cross their edges.
func (c *Covers) crossings(p, q geom.Point, reach float64, index int, ts []float64, work *int) []float64 {
	box := geom.Stroke{p, q}.Bounds().Grow(reach)
	c.searches++
	c.near = c.near[:0]
	buried, given := false, len(ts)
	c.each(box, func(cell *[]*Cover) {
		for i := 0; i < len(*cell) && !buried; i++ {
			one := (*cell)[i]
			*work += 2
			if one.seen == c.searches || one.Floor > index || !one.box.Meets(box.Min, box.Max) {
				continue
			}
			known := len(ts)
			one.seen, c.near, ts = c.searches, append(c.near, one), one.crossings(p, q, ts)
			// Under a deep pile, one cover that holds the whole line makes the rest needless.
			buried = len(ts) == known && one.Contains(p.Lerp(q, early)) &&
				banksAt(p, q, early, reach).count(one.Contains) == 2
			if buried {
				c.near, ts = append(c.near[:0], one), ts[:given]
			}
		}
	})
	return ts
}

// Uncovered returns what shows of an item's lines. A line along a cover's edge
// is kept, unless once is set and the cover draws that edge itself.
func (k *Knife) Uncovered(lines []geom.Stroke, c *Covers, index int, once bool) []geom.Stroke {
	if c.cells == nil {
		return lines
	}
	reach := k.EdgeMM * k.Unit
	covered := func(p geom.Point) bool {
		return slices.ContainsFunc(c.near, func(one *Cover) bool { return one.Contains(p) })
	}
	edged := func(p geom.Point) bool {
		return slices.ContainsFunc(c.near, func(one *Cover) bool { return one.Edged && one.Contains(p) })
	}
	return k.sift(lines, sieve{
		crossings: func(p, q geom.Point, ts []float64) []float64 {
			return c.crossings(p, q, reach, index, ts, &k.Work)
		},
		keep: func(p, q geom.Point) bool {
			k.Work += len(c.near)
			if len(c.near) == 0 {
				return true
			}
			for _, t := range [...]float64{early, late, 0.02, 0.98} {
				if covered(p.Lerp(q, t)) && banksAt(p, q, t, reach).count(covered) == 2 {
					return false
				}
			}
			return !once || banksAt(p, q, early, reach).count(edged) == 0 || banksAt(p, q, late, reach).count(edged) == 0
		},
	})
}

// Upon returns the parts of lines that lie well inside any of an item's covers.
func (k *Knife) Upon(lines []geom.Stroke, c *Covers, index int) []geom.Stroke {
	if c.cells == nil {
		return nil
	}
	return k.sift(lines, sieve{
		crossings: func(p, q geom.Point, ts []float64) []float64 {
			return c.crossings(p, q, k.EdgeMM*k.Unit, index, ts, &k.Work)
		},
		keep: func(p, q geom.Point) bool {
			return slices.ContainsFunc(
				c.near,
				func(one *Cover) bool { return banksAt(p, q, early, k.EdgeMM*k.Unit).count(one.Contains) == 2 },
			)
		},
	})
}

// Hides reports whether p lies in a cover of an item.
func (c *Covers) Hides(p geom.Point, index int) bool {
	return slices.ContainsFunc(c.at(p), func(one *Cover) bool { return one.Floor <= index && one.Contains(p) })
}

// at returns the covers that may hold p.
func (c *Covers) at(p geom.Point) (near []*Cover) {
	if c.cells != nil {
		c.each(geom.Rect{Min: p, Max: p}, func(cell *[]*Cover) { near = *cell })
	}
	return near
}
