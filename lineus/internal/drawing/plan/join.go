package plan

import (
	"context"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing/route"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// Join is the planner's stages, which run in this order.
type Join struct {
	Explode bool    `json:"explode" default:"false"`
	Dedupe  bool    `json:"dedupe" default:"true"`
	Chain   bool    `json:"chain" default:"true"`
	OneLine bool    `json:"one_line" default:"false"`
	Weld    float64 `json:"weld" default:"0.3" min:"0" max:"20"`
}

// piece is a line between two nodes.
type piece struct {
	points geom.Stroke
	ends   [2]int
}

// Run joins strokes, none of them empty. bridges are the lines that OneLine added.
func (j Join) Run(ctx context.Context, strokes []geom.Stroke) (joined, bridges []geom.Stroke, err error) {
	n, dotNodes := newNodes(max(j.Weld, 1e-6)), newNodes(max(j.Weld, 1e-6))
	var lines, dots []geom.Stroke
	for _, s := range strokes {
		if s.Length() > 0 {
			lines = append(lines, slices.Compact(slices.Clone(s)))
		} else if known := len(dotNodes.at); dotNodes.of(s[0]) == known || !j.Dedupe {
			dots = append(dots, s[:1:1])
		}
	}
	var pieces []piece
	if j.Explode {
		pieces, err = explode(ctx, lines, n)
		if err != nil {
			return nil, nil, err
		}
	} else {
		for _, s := range lines {
			pieces = append(pieces, piece{s, [2]int{n.of(s[0]), n.of(s.Last())}})
		}
	}
	if j.Dedupe {
		pieces = dedupe(pieces, n.weld)
	}
	if j.Chain {
		joined = chain(pieces, len(n.at))
	} else {
		for _, p := range pieces {
			joined = append(joined, p.points)
		}
	}
	if joined = append(joined, dots...); j.OneLine && len(joined) > 1 {
		joined, bridges = oneLine(joined)
	}
	return joined, bridges, nil
}

// chain covers the pieces with the fewest trails. It ties every node of odd
// degree to one extra node, finds Euler circuits by Hierholzer's method, and
// cuts them at the ties: k odd nodes in a component give max(1, k/2) trails.
func chain(pieces []piece, nodeCount int) (trails []geom.Stroke) {
	// A half-edge is twice a piece's index, plus 1 to walk it backwards.
	leaving, hub := make([][]int, nodeCount+1), nodeCount
	link := func(i int) {
		for side, node := range pieces[i].ends {
			leaving[node] = append(leaving[node], 2*i+side)
		}
	}
	starts := []int{hub}
	for i := range pieces {
		link(i)
		starts = append(starts, pieces[i].ends[0])
	}
	for node := range nodeCount {
		if len(leaving[node])%2 == 1 {
			pieces = append(pieces, piece{ends: [2]int{hub, node}})
			link(len(pieces) - 1)
		}
	}

	used := make([]bool, len(pieces))
	for _, node := range starts {
		var path, circuit []int
		for {
			for len(leaving[node]) > 0 && used[leaving[node][0]/2] {
				leaving[node] = leaving[node][1:]
			}
			if len(leaving[node]) > 0 {
				half := leaving[node][0]
				used[half/2], path, node = true, append(path, half), pieces[half/2].ends[1-half%2]
			} else if len(path) > 0 {
				half := path[len(path)-1]
				path, circuit, node = path[:len(path)-1], append(circuit, half), pieces[half/2].ends[half%2]
			} else {
				break
			}
		}
		trails = append(trails, nil)
		for _, half := range slices.Backward(circuit) {
			points := pieces[half/2].points
			if points == nil {
				trails = append(trails, nil)
			} else if half%2 == 1 {
				points = points.Reversed()
			}
			trails[len(trails)-1] = append(trails[len(trails)-1], points...)
		}
	}
	for i := range trails {
		trails[i] = slices.Compact(trails[i])
	}
	return slices.DeleteFunc(trails, func(s geom.Stroke) bool { return len(s) == 0 })
}

// oneLine starts with the first trail and links the rest to it with curves that follow their directions.
func oneLine(trails []geom.Stroke) (joined, bridges []geom.Stroke) {
	const segments, pull = 10, 0.6
	line := slices.Clone(trails[0])
	for _, next := range route.Fast(trails[1:], line.Last()) {
		from, to := line.Last(), next[0]
		out := from.Sub(line[max(len(line)-2, 0)]).Unit().Scale(pull * from.Dist(to))
		in := next[min(1, len(next)-1)].Sub(to).Unit().Scale(pull * from.Dist(to))
		bridge := geom.Stroke{from}
		for i := 1.0; i < segments; i++ {
			t := i / segments // a cubic Hermite curve
			bridge = append(bridge, from.Lerp(to, t*t*(3-2*t)).Add(out.Scale(t*(1-t)*(1-t))).Sub(in.Scale(t*t*(1-t))))
		}
		line, bridges = append(append(line, bridge[1:]...), next...), append(bridges, append(bridge, to))
	}
	return []geom.Stroke{line}, bridges
}
