package geom

// Grid is a rectangle of square cells, row after row from the corner Origin.
type Grid[T any] struct {
	Origin XY
	Cell   float64
	W, H   int
	Cells  []T
}

// NewGrid returns a grid of zero values.
func NewGrid[T any](origin XY, cell float64, w, h int) *Grid[T] {
	return &Grid[T]{origin, cell, w, h, make([]T, w*h)}
}

// Index returns the cell that holds p, or false outside the grid.
func (g *Grid[T]) Index(p XY) (int, bool) {
	x, y := (p[0]-g.Origin[0])/g.Cell, (p[1]-g.Origin[1])/g.Cell
	if !(x >= 0 && y >= 0 && x < float64(g.W) && y < float64(g.H)) {
		return 0, false
	}
	return int(y)*g.W + int(x), true
}

// At returns the cell that holds p, or nil outside the grid.
func (g *Grid[T]) At(p XY) *T {
	if i, ok := g.Index(p); ok {
		return &g.Cells[i]
	}
	return nil
}

// Centre returns the middle of cell i.
func (g *Grid[T]) Centre(i int) XY {
	return g.Origin.Add(XY{float64(i%g.W) + 0.5, float64(i/g.W) + 0.5}.Scale(g.Cell))
}

// Around visits the square of cells within reach cells of i, and i itself.
func (g *Grid[T]) Around(i, reach int, visit func(j int)) {
	x0, y0 := i%g.W, i/g.W
	for y := max(0, y0-reach); y <= min(g.H-1, y0+reach); y++ {
		for x := max(0, x0-reach); x <= min(g.W-1, x0+reach); x++ {
			visit(y*g.W + x)
		}
	}
}

// Regions returns the groups of cells that are members, joined edge to edge. A nil joined joins all neighbours.
func (g *Grid[T]) Regions(member func(i int) bool, joined func(i, j int) bool) [][]int {
	var regions [][]int
	taken := make([]bool, len(g.Cells))
	for seed := range g.Cells {
		if taken[seed] || !member(seed) {
			continue
		}
		taken[seed] = true
		region := []int{seed}
		for k := 0; k < len(region); k++ {
			i := region[k]
			for _, step := range [...][2]int{{1, 0}, {-1, 0}, {0, 1}, {0, -1}} {
				x, y := i%g.W+step[0], i/g.W+step[1]
				j := y*g.W + x
				if x >= 0 && x < g.W && y >= 0 && y < g.H && !taken[j] && member(j) && (joined == nil || joined(i, j)) {
					taken[j] = true
					region = append(region, j)
				}
			}
		}
		regions = append(regions, region)
	}
	return regions
}

// GridOver returns a grid that covers the bounds.
func GridOver[T any](b Bounds, cell float64) *Grid[T] {
	size := b.Size()
	return NewGrid[T](b.Min, cell, int(size[0]/cell)+1, int(size[1]/cell)+1)
}
