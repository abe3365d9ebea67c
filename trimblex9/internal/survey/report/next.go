package report

import "github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"

// Plan ranks the spots for the next station. Frame says which frame its positions are in.
type Plan struct {
	ScanID          string      `json:"scan_id"`
	Frame           string      `json:"frame"`
	PreviewSize     [2]int      `json:"preview_size"`
	CellM           float64     `json:"cell_m"`
	RadiusM         float64     `json:"radius_m"`
	MinStepM        float64     `json:"min_step_m"`
	HiddenM2        float64     `json:"hidden_m2"`
	StillHiddenM2   float64     `json:"still_hidden_m2"`
	SpotsTried      int         `json:"spots_tried"`
	StationsUsed    int         `json:"stations_used"`
	SubjectPx       *[2]int     `json:"subject_px,omitempty"`
	SubjectHiddenM2 *float64    `json:"subject_hidden_m2,omitempty"`
	Reason          string      `json:"reason,omitempty"`
	Candidates      []Candidate `json:"candidates"`
}

// Candidate is one spot for the next station.
type Candidate struct {
	Rank           int       `json:"rank"`
	XY             geom.XY   `json:"xy_m"`
	ProjectXY      *geom.XY  `json:"project_xy_m,omitempty"` // if the scan is trusted
	DistanceM      float64   `json:"distance_m"`
	WalkM          float64   `json:"walk_m"`
	SeesHiddenM2   float64   `json:"sees_hidden_m2"`
	SharedSurfaceM float64   `json:"shared_surface_m"`
	PreviewPx      *[2]int   `json:"preview_px"`
	Landmark       *Landmark `json:"landmark"`
}

// Landmark is a standing thing by which a person can find a spot.
type Landmark struct {
	XY          geom.XY `json:"xy_m"`
	DistanceM   float64 `json:"distance_m"`
	HeightM     float64 `json:"height_m"`
	FootprintM2 float64 `json:"footprint_m2"`
	Shape       string  `json:"shape"`
	PreviewPx   *[2]int `json:"preview_px"`
}

// Proposal marks the next station on a preview, in its pixels.
type Proposal struct {
	Marker Marker  `json:"marker"`
	Note   string  `json:"note"`
	Labels []Label `json:"labels"`
	Boxes  []Box   `json:"boxes"`
}

// Marker is where the tripod's feet go.
type Marker struct {
	X         int      `json:"x"`
	Y         int      `json:"y"`
	Label     string   `json:"label"`
	DistanceM *float64 `json:"distance_m,omitempty"`
}

// Label names a point. Kind is landmark, seen or hidden.
type Label struct {
	X    int    `json:"x"`
	Y    int    `json:"y"`
	Text string `json:"text"`
	Kind string `json:"kind"`
}

// Box names a region. X1 < X0 crosses the seam.
type Box struct {
	X0   int    `json:"x0"`
	Y0   int    `json:"y0"`
	X1   int    `json:"x1"`
	Y1   int    `json:"y1"`
	Text string `json:"text"`
	Kind string `json:"kind"`
}
