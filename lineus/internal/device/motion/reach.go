package motion

import (
	"fmt"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

const (
	// keepOutX bounds the maker's keep-out zone, which has X below it and Y below 0.
	keepOutX = 700
	// sidewaysY is as far to either side as the maker's diagram goes.
	sidewaysY = 1550
	// rounding is how far whole machine units can move a line, and a little more.
	rounding = 1
)

// Fault is the reason why a place cannot be drawn.
type Fault string

// The faults.
const (
	TooFar  Fault = "too far from the arm"
	TooNear Fault = "too near the arm"
	KeepOut Fault = "in the keep-out zone, where the pen screw can hit the body"
)

// ReachError says where a drawing leaves the reach.
type ReachError struct {
	At      geom.Point // the first such place
	Machine Pos
	Fault   Fault
	Places  int // points out of reach, and lines that stray between two good points
}

func (e *ReachError) Error() string {
	return fmt.Sprintf(
		"the drawing is out of reach in %d place(s), first at (%.1f, %.1f) mm, machine X%d Y%d, which is %s; "+
			"move or shrink it, or set tile, or clip to cut it at the edge",
		e.Places,
		e.At.X,
		e.At.Y,
		e.Machine.X,
		e.Machine.Y,
		e.Fault,
	)
}

// reach is the region that the pen may enter, in machine units.
type reach struct{ rMax, rMin, xMin, keepOutX, keepOutY float64 }

func (a Arm) reach() reach {
	return reach{float64(a.RMax), float64(a.RMin), float64(a.XMin), keepOutX, 0}
}

func (r reach) grown(by float64) reach {
	return reach{r.rMax + by, max(r.rMin-by, 0), r.xMin - by, r.keepOutX - by, r.keepOutY - by}
}

func (r reach) fault(m geom.Point) Fault {
	switch radius := math.Hypot(m.X, m.Y); {
	case radius > r.rMax || math.IsNaN(radius):
		return TooFar
	case radius < r.rMin || m.X < r.xMin:
		return TooNear
	case m.X < r.keepOutX && m.Y < r.keepOutY:
		return KeepOut
	}
	return ""
}

// cuts returns, in order, 0, 1 and each t at which the line from p to q may cross the edge.
func (r reach) cuts(p, q geom.Point) []float64 {
	d := q.Sub(p)
	ts := append(make([]float64, 0, 9), 0, 1, (r.xMin-p.X)/d.X, (r.keepOutX-p.X)/d.X, (r.keepOutY-p.Y)/d.Y)
	for _, radius := range []float64{r.rMin, r.rMax} {
		nearest := -p.Dot(d) / d.Dot(d)
		foot := p.Lerp(q, nearest)
		half := math.Sqrt((radius*radius - foot.Dot(foot)) / d.Dot(d))
		ts = append(ts, nearest-half, nearest+half)
	}
	ts = slices.DeleteFunc(ts, func(t float64) bool { return math.IsNaN(t) || t < 0 || t > 1 })
	slices.Sort(ts)
	return slices.Compact(ts)
}

// strays finds a place where the line from p to q is outside by more than rounding.
func (r reach) strays(p, q geom.Point) (geom.Point, Fault) {
	r = r.grown(rounding)
	ts := r.cuts(p, q)
	for i := 1; i < len(ts); i++ {
		m := p.Lerp(q, (ts[i-1]+ts[i])/2)
		if f := r.fault(m); f != "" {
			return m, f
		}
	}
	return geom.Point{}, ""
}

// Reachable reports whether the pen may go to p.
func (a Arm) Reachable(p geom.Point) bool { return a.reach().fault(round(a.machine(p))) == "" }

// CheckReach returns nil if the pen may follow every stroke, between its points too.
func (a Arm) CheckReach(strokes []geom.Stroke) *ReachError {
	r := a.reach()
	var e *ReachError
	for _, s := range strokes {
		var last geom.Point
		lastGood := false
		for _, p := range s {
			m := round(a.machine(p))
			f := r.fault(m)
			good := f == ""
			if good && lastGood {
				var at geom.Point
				at, f = r.strays(last, m)
				p = a.page(at)
			}
			last, lastGood = m, good
			if f == "" {
				continue
			}
			if e == nil {
				e = &ReachError{At: p, Machine: a.ToMachine(p), Fault: f}
			}
			e.Places++
		}
	}
	return e
}

// Sideways finds a point that is in reach but farther to the side than the
// maker's diagram goes. One arm was measured to get there; another may not.
func (a Arm) Sideways(strokes []geom.Stroke) (at geom.Point, found bool) {
	for _, s := range strokes {
		for _, p := range s {
			if math.Abs(a.machine(p).Y) > sidewaysY && a.Reachable(p) {
				return p, true
			}
		}
	}
	return at, false
}

// Clip returns the parts of the strokes that are in reach.
func (a Arm) Clip(strokes []geom.Stroke) []geom.Stroke {
	// Cut inside the arcs, so that the new ends are still in reach once rounded.
	r := a.reach()
	r.rMax -= rounding
	r.rMin += rounding
	var kept []geom.Stroke
	for i, s := range strokes {
		if a.CheckReach(strokes[i:i+1]) == nil {
			kept = append(kept, s)
			continue
		}
		open := false
		for j := 1; j < len(s); j++ {
			p, q := a.machine(s[j-1]), a.machine(s[j])
			ts := r.cuts(p, q)
			for k := 1; k < len(ts); k++ {
				end := s[j-1].Lerp(s[j], ts[k])
				switch {
				case r.fault(p.Lerp(q, (ts[k-1]+ts[k])/2)) != "":
					open = false
				case !open:
					kept, open = append(kept, geom.Stroke{s[j-1].Lerp(s[j], ts[k-1]), end}), true
				case k == 1:
					kept[len(kept)-1] = append(kept[len(kept)-1], end)
				default: // the same straight line goes on
					piece := kept[len(kept)-1]
					piece[len(piece)-1] = end
				}
			}
		}
	}
	return kept
}

// Envelope returns the closed outline of the reach on the page.
func (a Arm) Envelope() geom.Stroke {
	r := a.reach()
	leftX := max(r.xMin, keepOutX)
	var outline geom.Stroke
	add := func(x, y float64) { outline = append(outline, a.page(geom.Point{X: x, Y: y})) }
	// arc runs to or from Y = 0, where the circle meets the line X = x.
	arc := func(radius, fromX, toX, side float64) {
		const steps = 48
		from, to := math.Acos(fromX/radius), math.Acos(toX/radius)
		for i := range steps + 1 {
			sin, cos := math.Sincos(from + (to-from)*float64(i)/steps)
			add(radius*cos, side*radius*sin)
		}
	}
	arc(r.rMax, leftX, r.rMax, -1)
	arc(r.rMax, r.rMax, r.xMin, 1)
	if r.rMin > r.xMin {
		arc(r.rMin, r.xMin, r.rMin, 1)
	} else {
		add(r.xMin, 0)
	}
	if r.rMin > leftX {
		arc(r.rMin, r.rMin, leftX, -1)
	} else {
		add(leftX, 0)
	}
	return append(slices.Compact(outline), outline[0])
}

// EnvelopeBounds returns the box round the reach, taken before the keep-out
// zone is cut from it. Its far corners are out of reach.
func (a Arm) EnvelopeBounds() geom.Rect {
	r := a.reach()
	y := math.Sqrt(r.rMax*r.rMax - r.xMin*r.xMin)
	return geom.Stroke{a.page(geom.Point{X: r.xMin, Y: -y}), a.page(geom.Point{X: r.rMax, Y: y})}.Bounds()
}
