package geom

import (
	"iter"
	"math"
)

// Grid finds points by place. They are numbered from 0 as they are added.
type Grid struct {
	cell   float64
	newest map[uint64]int32 // in each cell, plus 1
	older  []int32          // the point before each in its cell, plus 1
}

// NewGrid returns an empty grid with cells of this side.
func NewGrid(cell float64) Grid { return Grid{cell: cell, newest: map[uint64]int32{}} }

func (g *Grid) index(v float64) int64 { return int64(math.Floor(v / g.cell)) }

// key may give cells that are billions apart the same number, which only costs time.
func key(x, y int64) uint64 { return uint64(x)<<32 | uint64(uint32(y)) }

// Add adds the next point.
func (g *Grid) Add(p Point) {
	k := key(g.index(p.X), g.index(p.Y))
	g.older = append(g.older, g.newest[k])
	g.newest[k] = int32(len(g.older))
}

// Near yields every point within reach of p on both axes, and some beyond.
func (g *Grid) Near(p Point, reach float64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for x := g.index(p.X - reach); x <= g.index(p.X+reach); x++ {
			for y := g.index(p.Y - reach); y <= g.index(p.Y+reach); y++ {
				for i := g.newest[key(x, y)]; i > 0; i = g.older[i-1] {
					if !yield(int(i - 1)) {
						return
					}
				}
			}
		}
	}
}
