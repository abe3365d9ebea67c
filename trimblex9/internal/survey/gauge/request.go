package gauge

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Kind is what to measure.
type Kind string

// The kinds.
const (
	Distance  Kind = "distance"
	Section   Kind = "section"
	Elevation Kind = "elevation"
	Flatness  Kind = "flatness"
	Opening   Kind = "opening"
	Plumb     Kind = "plumb"
)

// Snap is what an end of a distance moves to.
type Snap string

// The snaps.
const (
	Point  Snap = "point"  // the nearest place on any surface
	Plane  Snap = "plane"  // the nearest flat surface, which the distance is then square to
	Corner Snap = "corner" // where three flat surfaces meet
)

// Description tells a model how to ask.
const Description = "Measures the registered site at full resolution, and shows what was measured and where. " +
	"Points are rough [x, y, z] in the project frame, within 0.3 m of what they mean; the walls give ends and heights. " +
	"distance: two points, with snap. section: the vertical cut along two points. " +
	"elevation: a wall_id seen square on, or all within depth_m to the left of two points. Both save a DXF. " +
	"flatness: the floor round one point, or inside three or more. " +
	"opening: a window or door, by a point at its middle. plumb: a wall_id, or two points along a wall. " +
	"Distance and opening need z; flatness and plumb do where storeys are stacked. Look at the picture, and report every failed check."

// Request asks for one measurement.
type Request struct {
	Kind        Kind        `json:"kind" enum:"distance,section,elevation,flatness,opening,plumb" desc:"What to measure."`
	Points      [][]float64 `json:"points,omitempty" max:"100" desc:"Each [x, y] or [x, y, z], in metres."`
	Snap        []Snap      `json:"snap,omitempty" max:"2" enum:"point,plane,corner" desc:"For each end of a distance, or one for both."`
	WallID      string      `json:"wall_id,omitempty" desc:"A wall of the registration, in place of two points."`
	DepthM      float64     `json:"depth_m,omitempty" desc:"How far an elevation looks; 2 if left out."`
	RadiusM     float64     `json:"radius_m,omitempty" desc:"Round one point: of the floor (10), or that holds the opening (1.5)."`
	ToleranceMM float64     `json:"tolerance_mm,omitempty" desc:"Allowed out of plumb, or gap under a 2 m straightedge."`
	Levelled    bool        `json:"levelled,omitempty" desc:"The user says that the scans were levelled. Never assume it."`
}

// Limits, in metres.
const (
	maxPoints     = 100
	maxCoordinate = 1e8
	maxReach      = 50  // of a depth or a radius
	maxLength     = 300 // of a line
	minLength     = 0.2
)

// Check refuses a request that no survey could answer, or that gives what its kind would ignore.
func (r Request) Check() error {
	if err := r.checkPoints(); err != nil {
		return err
	}
	for _, snap := range r.Snap {
		if snap != Point && snap != Plane && snap != Corner {
			return refuse("snap %.32q is not one of point, plane and corner", snap)
		}
	}
	if r.Levelled && r.Kind != Plumb && r.Kind != Flatness {
		return refuse("%s takes no levelled", r.Kind)
	}
	for _, option := range []struct {
		name  string
		value float64
		most  float64
		kinds []Kind
	}{
		{"snap", float64(len(r.Snap)), 2, []Kind{Distance}},
		{"depth_m", r.DepthM, maxReach, []Kind{Elevation}},
		{"radius_m", r.RadiusM, maxReach, []Kind{Flatness, Opening}},
		{"tolerance_mm", r.ToleranceMM, 1000, []Kind{Flatness, Plumb}},
	} {
		if !(option.value >= 0 && option.value <= option.most) {
			return refuse("%s must be above 0 and at most %g", option.name, option.most)
		}
		if option.value != 0 && !slices.Contains(option.kinds, r.Kind) {
			return refuse("%s takes no %s", r.Kind, option.name)
		}
	}
	return nil
}

func (r Request) checkPoints() error {
	var fits bool
	var takes string
	least := 2
	switch n := len(r.Points); r.Kind {
	case Distance:
		fits, least = n == 2 && r.WallID == "", 3
		takes = "two points"
	case Opening:
		fits, least = n == 1 && r.WallID == "", 3
		takes = "one point, at the opening's middle"
	case Section:
		fits = n == 2 && r.WallID == ""
		takes = "two points"
	case Elevation, Plumb:
		fits = n == 2 && r.WallID == "" || n == 0 && r.WallID != ""
		takes = "either a wall or two points"
	case Flatness:
		fits = (n == 1 || n >= 3 && n <= maxPoints && r.RadiusM == 0) && r.WallID == ""
		takes = "one point on the floor, or 3 to 100 round a part of it and no radius"
	default:
		return refuse("kind %.32q is not one of distance, section, elevation, flatness, opening and plumb", r.Kind)
	}
	if !fits {
		return refuse("%s takes %s", r.Kind, takes)
	}
	isOdd := func(v float64) bool { return !(math.Abs(v) < maxCoordinate) }
	for i, p := range r.Points {
		if len(p) < least || len(p) > 3 || slices.ContainsFunc(p, isOdd) {
			return refuse("point %d must be %s, in metres", i+1, map[int]string{2: "x, y or x, y, z", 3: "x, y, z"}[least])
		}
	}
	return nil
}

// at returns a point, at height 0 if it has none.
func (r Request) at(i int) geom.Vec {
	p := append(slices.Clone(r.Points[i]), 0)
	return geom.Vec{X: p[0], Y: p[1], Z: p[2]}
}

func (r Request) snap(end int) Snap {
	if len(r.Snap) == 0 {
		return Point
	}
	return r.Snap[min(end, len(r.Snap)-1)]
}
