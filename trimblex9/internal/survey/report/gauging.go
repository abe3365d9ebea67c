package report

import (
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Gauging is a measurement of a registered site. Positions are in the project frame, and uncertainties hold
// 95 times in 100. It has the one part that its kind names.
type Gauging struct {
	Kind     string   `json:"kind"`
	Title    string   `json:"title"` // the result, in a line
	Notes    []string `json:"notes"`
	Stations []int    `json:"stations"` // whose points were used
	Checks   []Check  `json:"checks"`

	Distance *Distance `json:"distance,omitempty"`
	Cut      *Cut      `json:"cut,omitempty"`
	Flatness *Flatness `json:"flatness,omitempty"`
	Opening  *Opening  `json:"opening,omitempty"`
	Plumb    *Plumb    `json:"plumb,omitempty"`
}

// Failed reports whether a check failed.
func (g Gauging) Failed() bool {
	return slices.ContainsFunc(g.Checks, func(c Check) bool { return !c.OK })
}

// Lines returns the notes, and then each check that failed.
func (g Gauging) Lines() []string {
	lines := slices.Clone(g.Notes)
	for _, c := range g.Checks {
		if !c.OK {
			lines = append(lines, fmt.Sprintf("FAILED %s: %s.", c.Name, c.Detail))
		}
	}
	return lines
}

// Distance is between two picks. It is square to a pick that is a plane.
type Distance struct {
	LengthM       float64       `json:"length_m"`
	UncertaintyMM *float64      `json:"uncertainty_mm"` // null if that of a station is not known
	HorizontalM   float64       `json:"horizontal_m"`
	VerticalM     float64       `json:"vertical_m"`
	Ends          [2][3]float64 `json:"ends_m"`
}

// Cut is a section or an elevation. Its drawing has x along the line from From, and y as z.
type Cut struct {
	From   geom.XY    `json:"from"`
	To     geom.XY    `json:"to"`
	ZM     [2]float64 `json:"z_m"`
	CellMM float64    `json:"cell_mm"` // the finest detail that it holds
	Lines  int        `json:"lines"`
}

// Flatness describes a floor. Deviations are from the plane that fits it best, and positive above it.
type Flatness struct {
	AreaM2        float64    `json:"area_m2"`
	HeightM       float64    `json:"height_m"`
	RMSMM         float64    `json:"rms_mm"`
	UncertaintyMM float64    `json:"uncertainty_mm"`      // of a deviation
	GapMM         *float64   `json:"straightedge_gap_mm"` // the largest under 2 m; null if none fits
	GapAt         *geom.XY   `json:"straightedge_gap_at,omitempty"`
	Flaws         []Flaw     `json:"flaws"` // the largest first
	Level         *Levelness `json:"level"` // null unless the scans show the vertical
}

// Flaw is a dip or a bump.
type Flaw struct {
	DeviationMM float64 `json:"deviation_mm"`
	At          geom.XY `json:"at"`
	AreaM2      float64 `json:"area_m2"`
}

// Levelness says how far a floor is from horizontal.
type Levelness struct {
	RangeMM     float64 `json:"range_mm"` // from its lowest place to its highest
	SlopeMMPerM float64 `json:"slope_mm_per_m"`
	Lowest      geom.XY `json:"lowest"`
	Highest     geom.XY `json:"highest"`
}
