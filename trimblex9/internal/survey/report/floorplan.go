package report

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// FloorPlanVersion is that of floorplan.json.
const FloorPlanVersion = 1

// NominalThicknessM is drawn for a wall whose other face nobody saw.
const NominalThicknessM = 0.12

// FloorPlan is a building's storeys, in metres. An outdoor site has none.
// Each uncertainty is meant to cover the error 95 times in 100.
type FloorPlan struct {
	Version  int      `json:"version"`
	Summary  string   `json:"summary"`
	Frame    string   `json:"frame"`
	Storeys  []Storey `json:"storeys"` // from the lowest up
	Outdoors []int    `json:"outdoor_stations,omitempty"`
}

// Storey is one floor.
type Storey struct {
	Storey             int          `json:"storey"` // from 1
	FloorM             float64      `json:"floor_m"`
	FloorUncertaintyMM float64      `json:"floor_uncertainty_mm"`
	Stations           []int        `json:"stations"`
	Rooms              []Room       `json:"rooms"`
	Openings           []Aperture   `json:"openings"`
	Stairs             []Flight     `json:"stairs"`
	OtherWalls         [][2]geom.XY `json:"other_walls"` // faces that reach the ceiling, and bound no room
	LowWalls           [][2]geom.XY `json:"low_walls"`   // both faces of each partition that stops short of it
}

// Faces returns the ends of every side of its rooms.
func (s Storey) Faces() (lines [][2]geom.XY) {
	for _, room := range s.Rooms {
		for _, w := range room.Walls {
			lines = append(lines, [2]geom.XY{w.From, w.To})
		}
	}
	return lines
}

// Flight is as much of a straight run of steps as was seen below its room's ceiling. It is good to a step or so.
type Flight struct {
	Foot   geom.XY `json:"foot"` // the middle of its lower end
	Head   geom.XY `json:"head"`
	WidthM float64 `json:"width_m"`
}

// Room is the space within walls that reach the ceiling.
type Room struct {
	Name    string      `json:"name"`
	Outline []geom.XY   `json:"outline"`         // anticlockwise, on the walls' faces
	Holes   [][]geom.XY `json:"holes,omitempty"` // columns and shafts, clockwise
	Walls   []RoomWall  `json:"walls"`           // the sides of the outline in order, and then of the holes
	// Projections are the corners of blocks that stand out from its walls, and are a cupboard's size. They are left out
	// of the area, and added to its uncertainty.
	Projections [][]geom.XY `json:"projections,omitempty"`
	// Voids are the corners of a rectangle round each large part that has no floor, and is left out of the area.
	Voids [][]geom.XY `json:"voids,omitempty"`
	// Enclosed is false if part of the outline is no wall, but only where the scans end.
	Enclosed            bool    `json:"enclosed"`
	AreaM2              float64 `json:"area_m2"`
	AreaUncertaintyM2   float64 `json:"area_uncertainty_m2"`
	FloorM              float64 `json:"floor_m"`
	HeightM             float64 `json:"height_m"`            // to the main part of its ceiling, or the mean of a slope
	HeightsM            *Span   `json:"heights_m,omitempty"` // the low and high parts of an uneven ceiling
	HeightUncertaintyMM float64 `json:"height_uncertainty_mm"`
	VolumeM3            float64 `json:"volume_m3"`
	VolumeUncertaintyM3 float64 `json:"volume_uncertainty_m3"`
	Stations            []int   `json:"stations"` // those that stood in it
}

// RoomWall is one side of a room, which lies to its left.
type RoomWall struct {
	From                geom.XY `json:"from"`
	To                  geom.XY `json:"to"`
	LengthM             float64 `json:"length_m"`
	LengthUncertaintyMM float64 `json:"length_uncertainty_mm"`
	// ThicknessM is null unless the wall's other face was seen, along Backed.
	ThicknessM             *float64 `json:"thickness_m"`
	ThicknessUncertaintyMM *float64 `json:"thickness_uncertainty_mm"`
	Backed                 []Span   `json:"other_face_seen_m,omitempty"`
	Unseen                 []Span   `json:"unseen_m,omitempty"`
}

// Way returns the wall's unit direction.
func (w RoomWall) Way() geom.XY { return w.To.Sub(w.From).Unit() }

// At returns the place so many metres from its start.
func (w RoomWall) At(along float64) geom.XY { return w.From.Add(w.Way().Scale(along)) }

// PiercedBy returns the stretch that an opening pierces, from either side.
func (w RoomWall) PiercedBy(o Aperture) (Span, bool) {
	const slackM, parallel = 0.05, 0.99
	from, to := o.From.Sub(w.From).Dot(w.Way()), o.To.Sub(w.From).Dot(w.Way())
	hole := Span{max(min(from, to), 0), min(max(from, to), w.LengthM)}
	behind, deepest := -w.Way().Cross(o.Place.Sub(w.From)), slackM
	if o.DepthM != nil && to < from {
		deepest += *o.DepthM
	}
	return hole, behind > -slackM && behind < deepest && math.Abs(to-from) > parallel*o.WidthM && hole.Length() > 0
}

// Span is a stretch of a wall: the metres from its start to each end of the stretch.
type Span [2]float64

// AnyHeight returns the span that holds every height.
func AnyHeight() Span { return Span{math.Inf(-1), math.Inf(1)} }

// Holds reports whether a value is in the span.
func (s Span) Holds(v float64) bool { return v >= s[0] && v <= s[1] }

// Length returns the stretch's length.
func (s Span) Length() float64 { return s[1] - s[0] }

// Less returns the parts of some spans that lie in none of others.
func Less(spans []Span, others ...Span) []Span {
	const leastM = 0.002
	for _, other := range others {
		var left []Span
		for _, s := range spans {
			for _, part := range []Span{{s[0], min(s[1], other[0])}, {max(s[0], other[1]), s[1]}} {
				if part.Length() > leastM {
					left = append(left, part)
				}
			}
		}
		spans = left
	}
	return spans
}

// ApertureKind tells a door from a window.
type ApertureKind string

// The kinds.
const (
	Door   ApertureKind = "door"
	Window ApertureKind = "window"
)

// Aperture is the hole that a door or a window makes in a wall.
type Aperture struct {
	Name  string       `json:"name"`
	Kind  ApertureKind `json:"kind"`
	Shut  bool         `json:"shut,omitempty"` // a leaf or a blind filled it, so it may be only a niche
	Rooms []string     `json:"rooms"`          // From and To are on the first one's wall, with that room to the left
	Place geom.XY      `json:"place"`          // its middle
	From  geom.XY      `json:"from"`
	To    geom.XY      `json:"to"`
	// Leaf runs from the hinge to the tip of a door that was seen standing open.
	Leaf *[2]geom.XY `json:"leaf,omitempty"`

	WidthM              float64  `json:"width_m"`
	WidthUncertaintyMM  float64  `json:"width_uncertainty_mm"`
	HeightM             float64  `json:"height_m"`
	HeightUncertaintyMM float64  `json:"height_uncertainty_mm"`
	SillM               float64  `json:"sill_m"` // above its room's floor
	SillUncertaintyMM   float64  `json:"sill_uncertainty_mm"`
	DepthM              *float64 `json:"depth_m"` // through its wall; null unless both faces were seen
}
