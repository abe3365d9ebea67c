package floorplan

// block is a rectangle of cells: its first and last column, and its first and last row, in the order of the edges.
type block [4]int

func (f *face) blockOf(region []int) block {
	b := block{f.W, -1, f.H, -1}
	for _, i := range region {
		x, y := i%f.W, i/f.W
		b = block{min(b[startEdge], x), max(b[endEdge], x), min(b[sillEdge], y), max(b[headEdge], y)}
	}
	return b
}

// growToWall moves one edge of a block outwards until wall lies along it, and reports whether it found some.
// If it did not, the edge stays.
func (f *face) growToWall(b *block, edge, farthest int, surface finding) bool {
	step := 2*(edge%2) - 1
	grown := *b
	grown[edge] -= step // its own last strip may be mostly wall already
	for range farthest + 1 {
		grown[edge] += step
		next := grown
		next[edge^1] = next[edge]
		if next[startEdge] < 0 || next[endEdge] >= f.W || next[sillEdge] < 0 || next[headEdge] >= f.H {
			return false
		}
		if f.isWall(next, surface) {
			b[edge] = grown[edge] - step
			return true
		}
	}
	return false
}

// isWall reports whether a strip of cells has more surface than gaps. Its ends may be on the opening's other edges.
func (f *face) isWall(strip block, surface finding) bool {
	var solids, gaps, all int
	for x := strip[startEdge]; x <= strip[endEdge]; x++ {
		for y := strip[sillEdge]; y <= strip[headEdge]; y++ {
			all++
			if found := f.Cells[y*f.W+x]; found&surface != 0 {
				solids++
			} else if found&(through|blank|solid) != 0 {
				gaps++
			}
		}
	}
	return solids > gaps && solids > min(2, all/3)
}

// hiddenWithin counts the columns, from a jamb of a block inwards, that nobody saw open.
func (f *face) hiddenWithin(b block, edge int) (n int) {
	heights := span{float64(b[sillEdge]) * cellM, float64(b[headEdge]+1) * cellM}
	for n < b[endEdge]-b[startEdge] && f.cellsIn(b[edge]+n*int(inwards(edge)), heights, through|blank, solid) == 0 {
		n++
	}
	return n
}
