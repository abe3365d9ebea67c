package plan

import "github.com/devicemcp/devicemcp/lineus/internal/geom"

// nodes gives one number to points that lie within weld of each other. The nearest earlier node wins.
type nodes struct {
	weld float64
	at   []geom.Point
	grid geom.Grid
}

func newNodes(weld float64) *nodes { return &nodes{weld: weld, grid: geom.NewGrid(2 * weld)} }

func (n *nodes) of(p geom.Point) int {
	found, nearest := -1, n.weld
	for i := range n.grid.Near(p, n.weld) {
		if d := p.Dist(n.at[i]); d < nearest || d == nearest && found < 0 {
			found, nearest = i, d
		}
	}
	if found < 0 {
		found = len(n.at)
		n.at = append(n.at, p)
		n.grid.Add(p)
	}
	return found
}
