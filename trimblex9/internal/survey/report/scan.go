package report

import "github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"

// Coverage says how densely one scan saw its surroundings and what lay in shadow.
type Coverage struct {
	ScanID       string         `json:"scan_id"`
	PointCount   int64          `json:"point_count"`
	AngleStepRad float64        `json:"angle_step_rad"`
	SpacingMM    Spacing        `json:"spacing_mm"`
	Classes      []SpacingClass `json:"classes"`
	Plan         CoveragePlan   `json:"plan"`
	View         CoverageView   `json:"view"`
	ImageURL     string         `json:"image_url"`
}

// Spacing is the distance between points, in millimetres.
type Spacing struct {
	P10 float64 `json:"p10"`
	P50 float64 `json:"p50"`
	P90 float64 `json:"p90"`
}

// SpacingClass is the share of points up to one spacing.
type SpacingClass struct {
	Name  string   `json:"name"`
	MaxMM *float64 `json:"max_mm"`
	Share float64  `json:"share"`
}

// CoveragePlan describes the scan from above.
type CoveragePlan struct {
	CellM             float64  `json:"cell_m"`
	RadiusM           float64  `json:"radius_m"`
	OriginM           geom.XY  `json:"origin_m"`
	Width             int      `json:"width"`
	Height            int      `json:"height"`
	SeenM2            float64  `json:"seen_m2"`
	ShadowsAssessed   bool     `json:"shadows_assessed"`
	ShadowM2          *float64 `json:"shadow_m2"`
	ShadowShare       *float64 `json:"shadow_share"`
	BeyondRadiusShare float64  `json:"beyond_radius_share"`
}

// CoverageView is the thinning that a 3-D viewer would get.
type CoverageView struct {
	Points int64 `json:"points"`
	Stride int   `json:"stride"`
}

// Plan ranks the spots for the next station. Positions are in the frame of the scan.
type Plan struct {
	ScanID          string      `json:"scan_id"`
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
