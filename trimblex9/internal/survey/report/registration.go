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

// The verdicts. The first three are trusted.
const (
	Frame     Verdict = "frame"
	Confirmed Verdict = "confirmed"
	Single    Verdict = "single"
	Doubtful  Verdict = "doubtful"
	Grouped   Verdict = "grouped"
	Ambiguous Verdict = "ambiguous"
	Unplaced  Verdict = "unplaced"
)

// Trusted reports whether the station counts for walls, coverage and measurements.
func (v Verdict) Trusted() bool { return v == Frame || v == Confirmed || v == Single }

// Station is one station's place in the project frame: a turn anticlockwise from above, then a shift.
type Station struct {
	Station           int           `json:"station"`
	ScanID            string        `json:"scan_id"`
	Placed            bool          `json:"placed"`
	TurnDeg           *float64      `json:"turn_deg"`
	XYZ               *[3]float64   `json:"xyz_m"`
	Verdict           Verdict       `json:"verdict"`
	CountsForCoverage bool          `json:"counts_for_coverage"`
	TiedTo            []int         `json:"tied_to"`
	Checks            StationChecks `json:"checks"`
	Reasons           []string      `json:"reasons"`
}

// Pose returns the station's pose, which means something only if it is placed.
func (s Station) Pose() geom.Pose {
	if !s.Placed {
		return geom.Pose{}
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
