package trace

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

const (
	junctionWidths = 1.2 // thinning bends a line for about this far round a junction
	tolerancePX    = 0.5
)

// finisher turns runs of pixels into smooth strokes.
type finisher struct {
	ink      *mask
	width    float64 // of a usual line
	window   int
	shortest float64 // a lone run under this is a dot or dust
}

func (f finisher) strokes(g *graph) (strokes []geom.Stroke) {
	dot := func(p geom.Point) {
		if f.ink.thickness(p) >= max(f.shortest, 0.7*f.width) {
			strokes = append(strokes, geom.Stroke{f.centreOfDot(p)})
		}
	}
	for _, r := range g.runs {
		if r.joined() == 0 && r.points.Length() < f.shortest {
			dot(r.points[len(r.points)/2])
		} else {
			strokes = append(strokes, geom.Simplify(f.line(r), tolerancePX))
		}
	}
	for _, n := range g.nodes {
		if n.lone {
			dot(n.at())
		}
	}
	return strokes
}

func (f finisher) centreOfDot(p geom.Point) geom.Point {
	for _, across := range []geom.Point{{X: 1}, {Y: 1}} {
		p = f.centred(p, across, 2*f.ink.thickness(p))
	}
	return p
}

func (f finisher) line(r *run) geom.Stroke {
	points := slices.Compact(r.points)
	if r.ends[0] == nil {
		loop := f.smooth(f.recentre(points[:len(points)-1], true), true)
		return append(loop, loop[0])
	}
	points = f.recentre(points, false)
	// Each end at a junction is cut back and led straight to its centre.
	var centres [2]geom.Stroke
	most := len(points) / 2
	for i, n := range r.ends {
		if len(n.runs) > 1 {
			centres[i] = geom.Stroke{n.at()}
			for cut := 0; cut < most && points[0].Dist(n.at()) < junctionWidths*f.width; cut++ {
				points = points[1:]
			}
		} else {
			points[0] = f.tip(points)
		}
		slices.Reverse(points)
	}
	return slices.Concat(centres[0], f.smooth(points, false), centres[1])
}

// tip returns a line's first point, moved out to where a round nib would have
// stopped: thinning eats a little from free ends.
func (f finisher) tip(points geom.Stroke) geom.Point {
	const reach = 5
	if len(points) <= reach {
		return points[0]
	}
	outward := points[0].Sub(points[reach]).Unit()
	room := f.ink.depth(points[0], outward, f.width+reach) - f.ink.thickness(points[reach])/2
	return points[0].Add(outward.Scale(max(room, 0)))
}

// recentre moves each point to the middle of the ink across the line, which
// thinning can miss by most of a pixel.
func (f finisher) recentre(points geom.Stroke, closed bool) geom.Stroke {
	const reach = 3
	moved := slices.Clone(points)
	n := len(points)
	for i, p := range points {
		before, after := max(i-reach, 0), min(i+reach, n-1)
		if closed {
			before, after = (i+reach*(n-1))%n, (i+reach)%n
		}
		along := points[after].Sub(points[before])
		if length := math.Hypot(along.X, along.Y); length > 0 {
			moved[i] = f.centred(p, geom.Point{X: -along.Y / length, Y: along.X / length}, 1.5*f.width+1)
		}
	}
	return moved
}

// centred returns the middle of the chord through p, or p if that is longer than widest.
func (f finisher) centred(p, across geom.Point, widest float64) geom.Point {
	ahead, behind := f.ink.depth(p, across, widest), f.ink.depth(p, across.Scale(-1), widest)
	if ahead+behind >= widest {
		return p
	}
	return p.Add(across.Scale((ahead - behind) / 2))
}

// smooth takes a moving average. Its window shrinks towards open ends, which stay put.
func (f finisher) smooth(points geom.Stroke, closed bool) geom.Stroke {
	n := len(points)
	smoothed := make(geom.Stroke, n)
	for i := range points {
		half := min(f.window/2, i, n-1-i)
		if closed {
			half = min(f.window/2, n/8)
		}
		for j := i - half; j <= i+half; j++ {
			smoothed[i] = smoothed[i].Add(points[(j+n)%n].Scale(1 / float64(2*half+1)))
		}
	}
	return smoothed
}
