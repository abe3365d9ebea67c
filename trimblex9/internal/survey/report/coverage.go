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
