package plan

import (
	"cmp"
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

// Joined is what joining makes.
type Joined struct {
	Lines   []geom.Stroke
	Bridges []geom.Stroke // what OneLine added
	Gaps    []geom.Point  // junctions from which the trails turn away, so that the arm's rounding parts them
}

// Run joins strokes, none of them empty.
func (j Join) Run(ctx context.Context, strokes []geom.Stroke) (Joined, error) {
	n := newNodes(max(j.Weld, 1e-6))
	lines, dots := j.separate(strokes)
	pieces, err := j.cut(ctx, lines, n)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return Joined{}, err
	}
	if j.Dedupe {
		pieces = dedupe(pieces, n.weld)
	}
	if err := ctx.Err(); err != nil {
		return Joined{}, err
	}

	var joined Joined
	if j.Chain {
		joined.Lines, joined.Gaps = chain(pieces, len(n.at))
	} else {
		for _, p := range pieces {
			joined.Lines = append(joined.Lines, p.points)
		}
	}
	joined.Lines = append(joined.Lines, dots...)
	if j.OneLine && len(joined.Lines) > 1 {
		joined.Lines, joined.Bridges = oneLine(joined.Lines)
	}
	return joined, ctx.Err()
}

// separate parts the lines from the dots, which are not joined.
func (j Join) separate(strokes []geom.Stroke) (lines, dots []geom.Stroke) {
	seen := newNodes(max(j.Weld, 1e-6))
	for _, s := range strokes {
		if s.Length() > 0 {
			lines = append(lines, slices.Compact(slices.Clone(s)))
			continue
		}
		known := len(seen.at)
		if isNew := seen.of(s[0]) == known; isNew || !j.Dedupe {
			dots = append(dots, s[:1:1])
		}
	}
	return lines, dots
}

func (j Join) cut(ctx context.Context, lines []geom.Stroke, n *nodes) ([]piece, error) {
	if j.Explode {
		return explode(ctx, lines, n)
	}
	if j.Chain {
		lines = mend(lines)
	}
	return whole(lines, n), nil
}

// whole makes a piece of each line.
func whole(lines []geom.Stroke, n *nodes) []piece {
	pieces := make([]piece, len(lines))
	for i, s := range lines {
		pieces[i] = piece{s, [2]int{n.of(s[0]), n.of(s.Last())}}
	}
	return pieces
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
			swing := out.Scale(t * (1 - t) * (1 - t)).Sub(in.Scale(t * t * (1 - t)))
			bridge = append(bridge, from.Lerp(to, t*t*(3-2*t)).Add(swing))
		}
		line = append(append(line, bridge[1:]...), next...)
		bridges = append(bridges, append(bridge, to))
	}
	return []geom.Stroke{line}, bridges
}
