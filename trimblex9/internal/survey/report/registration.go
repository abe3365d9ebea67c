// Package report holds the survey engine's results, in the JSON shapes that the bridge serves.
package report

import (
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Registration says where the stations of a project stand and how far each can be trusted.
type Registration struct {
	ProjectID        string         `json:"project_id"`
	Frame            string         `json:"frame"`
	Summary          string         `json:"summary"`
	UpdatedAt        *time.Time     `json:"updated_at"`
	RegisteringJobID *string        `json:"registering_job_id"`
	PlanURL          string         `json:"plan_url"`
	Choices          []Choice       `json:"choices,omitempty"` // those that it followed
	Control          *Control       `json:"control,omitempty"`
	PairsTried       int            `json:"pairs_tried"`
	Stations         []Station      `json:"stations"`
	Pairs            []Pair         `json:"pairs"`
	RejectedPairs    []RejectedPair `json:"rejected_pairs"`
	Walls            []Wall         `json:"walls"`
}

// Unregistered returns the registration of a project that has had none.
func Unregistered() Registration {
	return Registration{
		Summary:  "Not registered yet: take a full dome.",
		Stations: []Station{}, Pairs: []Pair{}, RejectedPairs: []RejectedPair{}, Walls: []Wall{},
	}
}

// Verdict says how far a station's pose can be trusted.
type Verdict string

// The verdicts. The first five are trusted.
const (
	Frame     Verdict = "frame"
	Confirmed Verdict = "confirmed"
	Single    Verdict = "single"
	Accepted  Verdict = "accepted" // by a person
	Supplied  Verdict = "supplied" // by its file, and no other scan overlaps it enough to check
	Doubtful  Verdict = "doubtful"
	Grouped   Verdict = "grouped"
	Ambiguous Verdict = "ambiguous"
	Unplaced  Verdict = "unplaced"
	LeftOut   Verdict = "left_out"
)

// Verdicts lists them all, the best first.
var Verdicts = []Verdict{Frame, Confirmed, Single, Accepted, Supplied, Doubtful, Grouped, Ambiguous, Unplaced, LeftOut}

// Trusted reports whether the station counts for walls, coverage and measurements.
func (v Verdict) Trusted() bool {
	return v == Frame || v == Confirmed || v == Single || v == Accepted || v == Supplied
}

// Level says where a station's vertical comes from.
type Level string

// The sources of a vertical.
const (
	LevelKnown  Level = "known"  // the scanner levelled the scan
	LevelAgreed Level = "agreed" // the scan does not say, but stands parallel to its neighbours, so its tilt is locked
	LevelSolved Level = "solved" // its tilt comes from the registration, or from its file's pose
)

// Station is one station's place in the project frame. Matrix is its whole pose; TurnDeg, anticlockwise
// from above, and XYZ give the same but for any tilt.
type Station struct {
	Station           int           `json:"station"`
	ScanID            string        `json:"scan_id"`
	Fingerprint       string        `json:"fingerprint,omitempty"` // of its file, in a survey of files
	Placed            bool          `json:"placed"`
	TurnDeg           *float64      `json:"turn_deg"`
	XYZ               *[3]float64   `json:"xyz_m"`
	Matrix            *Matrix       `json:"pose"`
	TiltDeg           float64       `json:"tilt_deg,omitempty"`
	Level             Level         `json:"level,omitempty"`
	Uncertainty                     // of a trusted station that has ties
	Verdict           Verdict       `json:"verdict"`
	CountsForCoverage bool          `json:"counts_for_coverage"`
	TiedTo            []int         `json:"tied_to"`
	Checks            StationChecks `json:"checks"`
	Reasons           []string      `json:"reasons"`
	Places            []Place       `json:"places,omitempty"` // of a station that is not trusted
}

// Uncertainty bounds a station's error in the project frame, 95 times in 100. It is null where it is not known.
type Uncertainty struct {
	UncertaintyMM       *float64 `json:"uncertainty_mm"`        // of the scanner's position
	UncertaintyDeg      *float64 `json:"uncertainty_deg"`       // of its rotation
	PointsUncertaintyMM *float64 `json:"points_uncertainty_mm"` // that both give to 95% of the surface that it saw
}

// Place gives the station a pose.
func (s *Station) Place(pose geom.Pose) {
	s.Placed = true
	s.Matrix = new(MatrixOf(pose))
	s.XYZ = new(s.Matrix.Shift())
	s.TurnDeg = new(geom.Round(pose.Turn/geom.Degree, 5))
	s.TiltDeg = geom.Round(pose.Tilt.Len()/geom.Degree, 4)
}

// Pose returns the station's pose, which means something only if it is placed.
func (s Station) Pose() geom.Pose {
	switch {
	case !s.Placed:
		return geom.Pose{}
	case s.Matrix != nil:
		return s.Matrix.Pose()
	}
	return geom.Pose{Turn: *s.TurnDeg * geom.Degree, Shift: geom.Vec{X: s.XYZ[0], Y: s.XYZ[1], Z: s.XYZ[2]}}
}

// StationChecks are medians over a station's neighbours, null where there is none.
type StationChecks struct {
	SurfaceMM *[2]float64 `json:"surface_mm"` // gap between shared surfaces: median and 90th percentile
	FreeSpace *float64    `json:"free_space"` // share of upright points where the other station saw through
	GroundMM  *float64    `json:"ground_mm"`
}

// Pair is a fit between two stations that entered the adjustment.
type Pair struct {
	Stations   [2]int  `json:"stations"`
	RMSMM      float64 `json:"rms_mm"`
	Matches    int     `json:"matches"`
	Constraint float64 `json:"constraint"` // share of the matches that hold the weakest direction
	ResolvedBy string  `json:"resolved_by"`
	LeftMM     float64 `json:"left_mm"` // how far the adjustment left the pair from its own fit
	Outlier    bool    `json:"outlier"`
}

// RejectedPair is a pair of stations that gave no tie.
type RejectedPair struct {
	Stations [2]int  `json:"stations"`
	RMSMM    float64 `json:"rms_mm"`
	Matches  int     `json:"matches"`
	Why      string  `json:"why"`
}
