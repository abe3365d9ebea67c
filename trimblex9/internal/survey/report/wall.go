package report

import "github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"

// The kinds of wall.
const (
	Building   = "building"
	LowWall    = "low wall"
	Vegetation = "vegetation"
)

// Wall is a straight run in the plan. The side that was seen is on the right, going from From to To.
type Wall struct {
	WallID   string     `json:"wall_id"`
	From     geom.XY    `json:"from"`
	To       geom.XY    `json:"to"`
	LengthM  float64    `json:"length_m"`
	ZM       [2]float64 `json:"z_m"`
	SeenBy   []int      `json:"seen_by"`
	Kind     string     `json:"kind"`
	Flatness float64    `json:"flatness"`
	HeightM  float64    `json:"height_m,omitempty"`
}

// Face returns the side of the wall that was seen. Its height is near the foot, since a wall may go on up a stairwell.
func (w Wall) Face() Face {
	const overFootM = 1.0
	z := geom.Round(min(w.ZM[0]+overFootM, (w.ZM[0]+w.ZM[1])/2), 2)
	return Face{From: w.From, To: w.To, Side: Right, ZM: &z}
}

// OnStoreyOf reports whether the wall reaches a face's height, or the face has none.
func (w Wall) OnStoreyOf(f Face) bool {
	const slackM = 0.5 // a wall's heights change as more of it is seen
	return f.ZM == nil || Span{w.ZM[0] - slackM, w.ZM[1] + slackM}.Holds(*f.ZM)
}

// Side names one side of a line, going from its start to its end.
type Side string

// The sides.
const (
	Left  Side = "left"
	Right Side = "right"
)

// Face is one side of a stretch of wall, in the project frame. Without a Side, the better seen one is meant.
type Face struct {
	From geom.XY `json:"from"`
	To   geom.XY `json:"to"`
	Side Side    `json:"side,omitempty"`
	// ZM is any height on the face, and says which storey's wall is meant.
	ZM *float64 `json:"z_m,omitempty"`
}

// Length returns the length in metres.
func (f Face) Length() float64 { return f.From.Dist(f.To) }

// At returns the point s metres from the start.
func (f Face) At(s float64) geom.XY { return f.From.Add(f.To.Sub(f.From).Unit().Scale(s)) }

// Outward returns the unit direction from the face into the open.
func (f Face) Outward() geom.XY {
	left := f.To.Sub(f.From).Unit().Left()
	if f.Side == Left {
		return left
	}
	return left.Scale(-1)
}

// Moved returns the face in another frame.
func (f Face) Moved(by geom.Pose) Face {
	m := by.Motion()
	moved := Face{From: m.XY(f.From).Round(), To: m.XY(f.To).Round(), Side: f.Side}
	if f.ZM != nil {
		moved.ZM = new(geom.Round(m.Point(f.From.At(*f.ZM)).Z, 2))
	}
	return moved
}

// FaceCoverage says how much of a face the trusted stations saw.
type FaceCoverage struct {
	LengthM   float64       `json:"length_m"`
	SeenShare float64       `json:"seen_share"`
	Covered   bool          `json:"covered"`
	HeightM   *[2]float64   `json:"height_m"`
	SpacingMM *FaceSpacing  `json:"spacing_mm"`
	Stations  []FaceStation `json:"stations"`
	Unseen    []Stretch     `json:"unseen"`
	Face      Face          `json:"face"` // with the side and the storey that were judged
}

// FaceSpacing is the distance between points on a face, in millimetres.
type FaceSpacing struct {
	P50 float64 `json:"p50"`
	P90 float64 `json:"p90"`
}

// FaceStation is what one station alone saw of a face.
type FaceStation struct {
	Station   int     `json:"station"`
	ScanID    string  `json:"scan_id"`
	SeenShare float64 `json:"seen_share"`
}

// Stretch is a part of a face.
type Stretch struct {
	From    geom.XY  `json:"from"`
	To      geom.XY  `json:"to"`
	LengthM float64  `json:"length_m"`
	Subject *Subject `json:"subject,omitempty"`
}

// Subject gives the columns of a station's preview that look towards a stretch.
type Subject struct {
	ScanID  string `json:"scan_id"`
	Station int    `json:"station"`
	X0      int    `json:"x0"`
	X1      int    `json:"x1"`
	Query   string `json:"query"`
}
