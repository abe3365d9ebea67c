package report

import "fmt"

// Control is how a registration fits the client's control points.
type Control struct {
	Verdict ControlVerdict `json:"verdict"`
	Summary string         `json:"summary"`
	CRS     string         `json:"crs,omitempty"` // as it was given
	// Matrix takes the project frame to east, north and height. It has no change of scale.
	Matrix Matrix `json:"pose"`
	// RMSMM is over the points in the fit, in three dimensions.
	RMSMM    float64             `json:"rms_mm"`
	Points   []Residual          `json:"points"`
	Stations []ControlledStation `json:"stations"` // the trusted ones
}

// ControlVerdict says how far a fit to control can be trusted.
type ControlVerdict string

// The verdicts on a fit.
const (
	ControlAgrees     ControlVerdict = "agrees"
	ControlHasBlunder ControlVerdict = "blunder"   // it agrees once the points named are left out
	ControlDisagrees  ControlVerdict = "disagrees" // a check point misses, or no one point explains the misfit
)

// ControlRole is what became of a control point.
type ControlRole string

// The roles.
const (
	Fitted  ControlRole = "fitted"
	Checked ControlRole = "check"
	Blunder ControlRole = "blunder" // found wrong, and left out of the fit
	Unused  ControlRole = "unused"  // its station is not there, or not trusted
)

// Residual is where the survey puts a control point, less where the control says that it is.
type Residual struct {
	Name    string      `json:"name"`
	Role    ControlRole `json:"role"`
	Station int         `json:"station,omitempty"`
	MM      *[3]float64 `json:"residual_mm"` // east, north, height; null if unused
	TotalMM *float64    `json:"total_mm"`
	Note    string      `json:"note,omitempty"`
}

// ControlledStation is a station's centre in the control's coordinates, in metres.
type ControlledStation struct {
	Station int     `json:"station"`
	East    float64 `json:"east"`
	North   float64 `json:"north"`
	Height  float64 `json:"height"`
}

func (r Residual) String() string {
	if r.MM == nil {
		return fmt.Sprintf("%s (%s): %s", r.Name, r.Role, r.Note)
	}
	const text = "%s (%s): %.1f mm; east %+.1f, north %+.1f, height %+.1f"
	return fmt.Sprintf(text, r.Name, r.Role, *r.TotalMM, r.MM[0], r.MM[1], r.MM[2])
}
