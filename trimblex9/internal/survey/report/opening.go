package report

import "github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"

// Opening is the size of a hole in a wall. The sizes are null, and Values empty, unless every check passed.
type Opening struct {
	WidthMM       *int           `json:"opening_width_mm"`
	HeightMM      *int           `json:"opening_height_mm"`
	UncertaintyMM *int           `json:"uncertainty_mm"`
	Values        []Value        `json:"values"`
	Checks        []Check        `json:"checks"`
	Details       OpeningDetails `json:"details"`
}

// Value is one measured length.
type Value struct {
	Name         string  `json:"name"`
	ValueM       float64 `json:"value_m"`
	UncertaintyM float64 `json:"uncertainty_m"`
	Basis        string  `json:"basis"`
}

// OpeningDetails describes how an opening was seen.
type OpeningDetails struct {
	DistanceM    float64  `json:"distance_m"`
	SpacingMM    float64  `json:"spacing_mm"`
	RingEmptyPct float64  `json:"ring_empty_pct"`
	Points       int      `json:"points"`
	Sides        Sides    `json:"sides"`
	Centre       geom.Vec `json:"-"` // in the scan's frame
}

// Sides are the margins of an opening, as seen from the scanner.
type Sides struct {
	Left   Margin `json:"left"`
	Right  Margin `json:"right"`
	Bottom Margin `json:"bottom"`
	Top    Margin `json:"top"`
}

// Margin says whether one side of an opening has enough wall.
type Margin struct {
	OK      bool    `json:"ok"`
	WallPct float64 `json:"wall_pct"` // share of lines with 50 mm of wall
}
