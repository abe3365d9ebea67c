package register

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const (
	maxBaselineM = 50.0  // between the two scanners, along either axis
	minVoteCellM = 0.2   // two cells are less than a wardrobe is deep
	maxVoteCells = 40000 // a wider site gets larger cells
	sectors      = 72    // walls in one sector or the next face alike
)

// ballot counts votes for the shift between two outlines: every two pieces of wall that face alike vote for the
// shift that would join them. Walls that face along x and along y are counted apart, because a shift that both
// kinds support beats one that only slides a long wall along itself.
type ballot struct {
	facing [sectors][]mark
	bounds geom.Bounds
	cells  []tally
	scores []float32
}

// tally is, for the walls that face along each axis, their votes and the sum of the shifts along it that they ask for.
type tally struct{ votes, shifts [2]float32 }

func (t *tally) add(u *tally) {
	t.votes[0] += u.votes[0]
	t.votes[1] += u.votes[1]
	t.shifts[0] += u.shifts[0]
	t.shifts[1] += u.shifts[1]
}

// peak is a shift with more votes than those round it.
type peak struct {
	shift geom.XY
	votes float64
}

// ballots saves each pair the making of a megabyte of cells.
var ballots = sync.Pool{New: func() any { return &ballot{} }}

func sector(normal geom.XY) int { return int((normal.Angle()+math.Pi)/(2*math.Pi)*sectors) % sectors }

// open makes the ballot one for shifts onto an outline.
func (v *ballot) open(a *outline) {
	v.bounds = a.bounds
	for s := range v.facing {
		v.facing[s] = v.facing[s][:0]
	}
	for _, m := range a.marks {
		own := sector(m.normal)
		for _, s := range [...]int{own + sectors - 1, own, own + 1} {
			v.facing[s%sectors] = append(v.facing[s%sectors], m)
		}
	}
}

// peaks returns the shifts of an outline at a turn, the most voted first, and how far off they may be.
func (v *ballot) peaks(b *outline, turn float64) (found []peak, slack float64) {
	g := v.count(b, geom.Polar(turn))
	v.scores = slices.Grow(v.scores[:0], len(g.Cells))[:len(g.Cells)]
	clear(v.scores)
	s, above := v.scores, g.Cells[g.W:]
	for i := range len(above) - 1 { // each sum takes in four cells, so that no edge splits a peak
		const oneWay = 1e-4 // lets walls that all face one way make a peak, if a weak one
		x := g.Cells[i].votes[0] + g.Cells[i+1].votes[0] + above[i].votes[0] + above[i+1].votes[0]
		y := g.Cells[i].votes[1] + g.Cells[i+1].votes[1] + above[i].votes[1] + above[i+1].votes[1]
		s[i] = x*y + oneWay*(x+y)*(x+y)
	}
	for i := g.W + 1; i < len(s)-g.W-1; i++ {
		here := s[i]
		if here == 0 || here <= s[i-1] || here < s[i+1] || here <= s[i-g.W] || here < s[i+g.W] ||
			here <= max(s[i-g.W-1], s[i-g.W+1]) || here < max(s[i+g.W-1], s[i+g.W+1]) {
			continue
		}
		p := peak{g.Centre(i).Add(geom.XY{g.Cell / 2, g.Cell / 2}), math.Sqrt(float64(here))}
		t := g.Cells[i]
		t.add(&g.Cells[i+1])
		t.add(&above[i])
		t.add(&above[i+1])
		for axis, votes := range t.votes {
			if votes > 0 {
				p.shift[axis] = float64(t.shifts[axis] / votes)
			}
		}
		found = append(found, p)
	}
	slices.SortFunc(found, func(p, q peak) int { return cmp.Compare(q.votes, p.votes) })
	return found, g.Cell / 2
}

func (v *ballot) count(b *outline, by geom.XY) geom.Grid[tally] {
	g := v.grid(b, by)
	perMetre := 1 / g.Cell
	for _, m := range b.marks {
		from, normal := m.at.Turn(by), m.normal.Turn(by)
		axis := 0
		if math.Abs(normal[1]) > math.Abs(normal[0]) {
			axis = 1
		}
		corner := from.Add(g.Origin)
		facing := v.facing[sector(normal)]
		for i := range facing {
			to := &facing[i]
			x, y := int((to.at[0]-corner[0])*perMetre), int((to.at[1]-corner[1])*perMetre)
			if uint(x) < uint(g.W) && uint(y) < uint(g.H) {
				t, weight := &g.Cells[y*g.W+x], m.weight*to.weight
				t.votes[axis&1] += float32(weight)
				t.shifts[axis&1] += float32(weight * (to.at[axis&1] - from[axis&1]))
			}
		}
	}
	return g
}

// grid returns empty cells for every shift at which the outlines touch.
func (v *ballot) grid(b *outline, by geom.XY) geom.Grid[tally] {
	var turned, shifts geom.Bounds
	for _, m := range b.marks {
		turned.Add(m.at.Turn(by))
	}
	for _, far := range []geom.XY{v.bounds.Min.Sub(turned.Max), v.bounds.Max.Sub(turned.Min)} {
		shifts.Add(geom.XY{min(max(far[0], -maxBaselineM), maxBaselineM), min(max(far[1], -maxBaselineM), maxBaselineM)})
	}
	cell := max(minVoteCellM, math.Sqrt(shifts.Size()[0]*shifts.Size()[1]/maxVoteCells))
	shifts = shifts.Grown(3 * cell)
	w, h := int(shifts.Size()[0]/cell), int(shifts.Size()[1]/cell)
	v.cells = slices.Grow(v.cells[:0], w*h)[:w*h]
	clear(v.cells)
	return geom.Grid[tally]{Origin: shifts.Min, Cell: cell, W: w, H: h, Cells: v.cells}
}
