package report

import "github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"

// The verdicts on a plumb question.
const (
	NotYet     = "not_yet"
	DoesNotFit = "does_not_fit"
	Answer     = "answer"
)

// Plumb is the reply to a plumb question. Only the verdict Answer carries figures.
type Plumb struct {
	Verdict   string       `json:"verdict"`
	Reason    string       `json:"reason"`
	SeenPct   float64      `json:"seen_pct"`
	Stations  []int        `json:"stations"`
	Tolerance *Tolerance   `json:"tolerance,omitempty"`
	Face      PlumbFace    `json:"face"`
	Unseen    []Stretch    `json:"unseen,omitempty"`
	Answer    *PlumbAnswer `json:"answer,omitempty"`
}

// PlumbFace is the stretch that was judged.
type PlumbFace struct {
	From    geom.XY `json:"from"`
	To      geom.XY `json:"to"`
	LengthM float64 `json:"length_m"`
	RunsOn  *RunsOn `json:"runs_on"`
}

// RunsOn says how far the wall continues past the ends of a face.
type RunsOn struct {
	PastFromM float64 `json:"past_from_m"`
	PastToM   float64 `json:"past_to_m"`
}

// PlumbAnswer gives a wall's lean, positive when the top leans towards the stations, and its flatness.
type PlumbAnswer struct {
	OutOfPlumbMM          float64  `json:"out_of_plumb_mm"`
	OutOfPlumbIn          string   `json:"out_of_plumb_in"`
	UncertaintyMM         float64  `json:"uncertainty_mm"`
	OverM                 float64  `json:"over_m"`
	Leans                 string   `json:"leans,omitempty"`
	LeanMMPerM            float64  `json:"lean_mm_per_m"`
	LeanUncertaintyMMPerM float64  `json:"lean_uncertainty_mm_per_m"`
	FlatRMSMM             float64  `json:"flat_rms_mm"`
	FlatP95MM             float64  `json:"flat_p95_mm"`
	StraightedgeOKPct     float64  `json:"straightedge_ok_pct"`
	WorstStripMMPerM      float64  `json:"worst_strip_mm_per_m"`
	Stations              []int    `json:"stations"`
	AllowedMM             *float64 `json:"allowed_mm,omitempty"`
	AllowedIn             string   `json:"allowed_in,omitempty"`
	Within                *bool    `json:"within,omitempty"`
	ToleranceNote         string   `json:"tolerance_note,omitempty"`
}
