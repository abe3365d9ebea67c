package region

import (
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// Cover is a fill that hides what lies beneath.
type Cover struct {
	*Area
	Floor  int                 // the first item that it can hide
	Spares func(item int) bool // which of the others it does not; may be nil
	Edged  bool                // its own edge is drawn, so a line beneath that edge would be drawn twice
	Clear  float64             // the share of what lies beneath that shows through

	seen int // the last search that found it
}

func (one *Cover) reaches(item int) bool {
	return one.Floor <= item && (one.Spares == nil || !one.Spares(item))
}

const (
	gridSide = 64
	dimmest  = 0.3 // the share of a line that must show through its covers for it to be drawn
)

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

// at returns the covers that may hold p.
func (c *Covers) at(p geom.Point) (near []*Cover) {
	if c.cells != nil {
		c.each(geom.Rect{Min: p, Max: p}, func(cell *[]*Cover) { near = *cell })
	}
	return near
}

// Add adds a cover.
func (c *Covers) Add(one *Cover) {
	if c.cells == nil {
		c.cells = make([][]*Cover, gridSide*gridSide)
	}
	const cost = 25 // it takes memory
	c.each(one.box, func(cell *[]*Cover) {
		*cell = append(*cell, one)
		*one.work += cost
	})
}

// Hides reports whether p lies in a cover of an item.
func (c *Covers) Hides(p geom.Point, index int) bool {
	return slices.ContainsFunc(c.at(p), func(one *Cover) bool { return one.reaches(index) && one.Contains(p) })
}

// Top returns the cover with the highest floor that holds p and reaches an item, or nil.
func (c *Covers) Top(p geom.Point, index int) (top *Cover) {
	for _, one := range slices.Backward(c.at(p)) {
		*one.work++
		if (top == nil || one.Floor > top.Floor) && one.reaches(index) && one.Contains(p) {
			top = one
		}
	}
	return top
}

// search is a question about the covers of an item that come within reach of a line.
type search struct {
	index int
	reach float64
	work  *int
	all   bool // even where one of them holds the whole line
}

// crossings finds the covers, and appends each t at which the line from p to q may cross their edges.
func (c *Covers) crossings(p, q geom.Point, s search, ts []float64) []float64 {
	box := geom.Stroke{p, q}.Bounds().Grow(s.reach)
	c.searches++
	c.near = c.near[:0]
	buried, given := false, len(ts)
	c.each(box, func(cell *[]*Cover) {
		for i := 0; i < len(*cell) && !buried; i++ {
			one := (*cell)[i]
			*s.work += 2
			if one.seen == c.searches || !one.box.Meets(box.Min, box.Max) || !one.reaches(s.index) {
				continue
			}
			one.seen = c.searches
			c.near = append(c.near, one)
			known := len(ts)
			ts = one.crossings(p, q, ts)

			// Under a deep pile, one cover that holds the whole line makes the rest needless.
			mayBury := !s.all && one.Clear == 0 && len(ts) == known
			buried = mayBury && one.Contains(p.Lerp(q, early)) && banksAt(p, q, early, s.reach).count(one.Contains) == 2
			if buried {
				c.near = append(c.near[:0], one)
				ts = ts[:given]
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
		shows := 1.0
		for i := 0; i < len(c.near) && shows > dimmest; i++ {
			if c.near[i].Contains(p) {
				shows *= c.near[i].Clear
			}
		}
		return shows <= dimmest
	}
	edged := func(p geom.Point) bool {
		return slices.ContainsFunc(c.near, func(one *Cover) bool { return one.Edged && one.Contains(p) })
	}
	return k.sift(lines, sieve{
		crossings: func(p, q geom.Point, ts []float64) []float64 {
			return c.crossings(p, q, search{index: index, reach: reach, work: &k.Work}, ts)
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

// Against returns the parts of an item's lines that show against what is beside them: the top one of
// the fills in c, or nil for bare paper. If the lines are the edge of an area, only its outside counts.
func (k *Knife) Against(
	lines []geom.Stroke,
	edgeOf *Area,
	c *Covers,
	index int,
	shows func(*Cover) bool,
) []geom.Stroke {
	reach := k.EdgeMM * k.Unit
	return k.sift(lines, sieve{
		crossings: func(p, q geom.Point, ts []float64) []float64 {
			if c.cells == nil {
				return ts
			}
			return c.crossings(p, q, search{index: index, reach: reach, work: &k.Work, all: true}, ts)
		},
		keep: func(p, q geom.Point) bool {
			touching := banksAt(p, q, early, probeMM*k.Unit)
			for side, beside := range banksAt(p, q, early, reach) {
				outside := edgeOf == nil || !edgeOf.Contains(touching[side])
				if outside && shows(c.Top(beside, index)) {
					return true
				}
			}
			return false
		},
	})
}
