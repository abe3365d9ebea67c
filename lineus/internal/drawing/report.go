package drawing

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing/check"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/plan"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
)

// Report is a plan in figures. Previews, plans, exports and draws all give the same one.
type Report struct {
	SceneID      string       `json:"scene_id,omitempty" desc:"A digest of the scene. No tool takes it."`
	Strokes      int          `json:"strokes"`
	Points       int          `json:"points" desc:"After thinning: what the arm is sent."`
	SourcePoints int          `json:"source_points" desc:"Before thinning."`
	BoxMM        [4]float64   `json:"bbox_mm" desc:"umin, vmin, umax, vmax."`
	InkMM        float64      `json:"ink_mm"`
	TravelMM     int          `json:"pen_up_travel_mm"`
	HiddenMM     *float64     `json:"hidden_mm,omitempty" desc:"Ink removed by occlusion."`
	Speed        int          `json:"speed"`
	Order        plan.Order   `json:"order"`
	EstimatedS   float64      `json:"estimated_s"`
	PaperMM      *[4]float64  `json:"paper_mm,omitempty" desc:"Where the paper lies."`
	Passes       []PassReport `json:"passes,omitempty"`
	Warnings     []string     `json:"warnings"`
	Findings     []Finding    `json:"findings" desc:"The warnings as data, one for each place."`
}

// PassReport is one pen's work on one sheet.
type PassReport struct {
	Sheet   int     `json:"sheet"` // from 1
	Tile    string  `json:"tile,omitempty"`
	Pen     string  `json:"pen,omitempty"`
	Color   string  `json:"color,omitempty"`
	Strokes int     `json:"strokes"`
	InkMM   float64 `json:"ink_mm"`
}

func (pass Pass) report() PassReport {
	r := PassReport{
		Sheet:   pass.Sheet + 1,
		Tile:    pass.Tile.String(),
		Pen:     pass.Pen.Name,
		Strokes: len(pass.Strokes),
		InkMM:   Round(geom.Ink(pass.Strokes), 1),
	}
	if pass.Pen.Name != "" && pass.Pen.Color.A != 0 {
		r.Color = layer.Hex(pass.Pen.Color)
	}
	return r
}

func (r PassReport) String() string {
	what := strings.Trim(r.Tile+", "+r.Pen, ", ")
	return fmt.Sprintf("%s: %d strokes, %.0f mm", what, r.Strokes, r.InkMM)
}

// Finding is one place that a warning is about.
type Finding struct {
	Kind    check.Kind  `json:"kind"`
	Warning int         `json:"warning" desc:"Its index in warnings."`
	Number  int         `json:"number,omitempty" desc:"Its ring in the diagnostic picture."`
	AtMM    *[2]float64 `json:"at_mm,omitempty"`
}

// Round rounds to a number of decimals.
func Round(v float64, decimals int) float64 {
	if rounded := math.Round(v*math.Pow10(decimals)) / math.Pow10(decimals); rounded != 0 {
		return rounded
	}
	return 0 // never -0
}

// Corners returns a box as umin, vmin, umax and vmax, to two decimals.
func Corners(box geom.Rect) [4]float64 {
	return [4]float64{Round(box.Min.X, 2), Round(box.Min.Y, 2), Round(box.Max.X, 2), Round(box.Max.Y, 2)}
}

// Report returns the plan's figures.
func (p *Plan) Report() Report {
	strokes := p.Strokes()
	r := Report{
		SceneID:      p.Source.ID,
		Strokes:      len(strokes),
		Points:       geom.Points(strokes),
		SourcePoints: geom.Points(p.Source.Strokes()),
		BoxMM:        Corners(geom.Bounds(strokes)),
		InkMM:        Round(geom.Ink(strokes), 2),
		Speed:        p.Passes[0].Program.Speed,
		Order:        p.Order,
		EstimatedS:   Round(p.Estimate.Seconds(), 1),
	}
	if hidden := p.Source.HiddenMM; hidden != nil {
		r.HiddenMM = new(Round(*hidden, 1))
	}
	if p.Source.Paper != nil {
		r.PaperMM = new(Corners(p.Source.Paper.Edge))
	}
	travel := 0.0
	for _, pass := range p.Passes {
		travel += geom.Travel(pass.Strokes)
		if pass.Pen.Name != "" || pass.Tile != nil {
			r.Passes = append(r.Passes, pass.report())
		}
	}
	r.TravelMM = int(math.Round(travel))

	number := 0
	for i, f := range p.Findings {
		r.Warnings = append(r.Warnings, f.Message)
		if len(f.Places) == 0 {
			r.Findings = append(r.Findings, Finding{Kind: f.Kind, Warning: i})
		}
		for _, at := range f.Places {
			number++
			r.Findings = append(r.Findings, Finding{f.Kind, i, number, &[2]float64{Round(at.X, 1), Round(at.Y, 1)}})
		}
	}
	return r
}

// String gives the figures in a sentence, and then the warnings with their ring numbers.
func (r Report) String() string {
	lines := []string{fmt.Sprintf("%d strokes, %d points, %.0f mm of line and %d mm of travel: about %v.",
		r.Strokes, r.Points, r.InkMM, r.TravelMM, time.Duration(math.Ceil(r.EstimatedS))*time.Second)}
	if box := r.PaperMM; box != nil {
		const where = "The paper is %.4g by %.4g mm. Lay it centred on the page, with its top-left corner at (%g, %g)."
		lines = append(lines, fmt.Sprintf(where, box[2]-box[0], box[3]-box[1], box[0], box[1]))
	}
	for i, pass := range r.Passes {
		lines = append(lines, fmt.Sprintf("Pass %d, %v.", i+1, pass))
	}
	if len(r.Warnings) > 0 {
		lines = append(lines, "DRAWING CHECKS:")
	}
	for i, warning := range r.Warnings {
		line := []string{"-"}
		for _, f := range r.Findings {
			if f.Warning == i && f.Number > 0 {
				line = append(line, fmt.Sprintf("[%d]", f.Number))
			}
		}
		lines = append(lines, strings.Join(slices.Concat(line, []string{warning}), " "))
	}
	return strings.Join(lines, "\n")
}
