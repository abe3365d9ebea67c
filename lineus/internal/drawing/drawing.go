// Package drawing is the one pipeline that every input goes through, whether
// it is then previewed, exported or drawn: clip, thin, order, check, compile.
package drawing

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/check"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/plan"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/scene"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
)

// Options are what every drawing tool takes.
type Options struct {
	Speed *int   `json:"speed,omitempty" desc:"Pen-down step size, clamped to 2..30. Small is slow and sharp. The default is 5, or LINEUS_SPEED."`
	Order string `json:"order" default:"human" desc:"human: rows top to bottom, left to right, best for text. fast: the least travel. asis: as given."`
	Clip  bool   `json:"clip" default:"false" desc:"Cut the drawing at the edge of the arm's reach. Otherwise one that leaves it is refused."`
}

// Plan is a drawing as the arm would make it.
type Plan struct {
	Source   scene.Drawing
	Strokes  []geom.Stroke // in the order drawn
	Order    plan.Order
	Program  motion.Program
	Estimate time.Duration
	Findings []check.Finding
}

// New plans a drawing. One that the arm cannot draw is still planned, and its findings say why.
func New(a motion.Arm, source scene.Drawing, o Options) (*Plan, error) {
	order, err := plan.ParseOrder(o.Order)
	if err != nil {
		return nil, err
	}
	p := &Plan{Source: source, Order: order}
	lines, hatching := plan.Thin(source.Lines, plan.MinStepMM), plan.Thin(source.Hatching, plan.MinStepMM)
	notes := source.Warnings
	if o.Clip && a.CheckReach(slices.Concat(lines, hatching)) != nil {
		before := geom.Ink(lines) + geom.Ink(hatching)
		lines, hatching = a.Clip(lines), a.Clip(hatching)
		notes = append(
			slices.Clip(notes),
			fmt.Sprintf("What is out of reach was cut off: %.1f mm of line.", before-geom.Ink(lines)-geom.Ink(hatching)),
		)
	}
	if len(lines)+len(hatching) == 0 {
		return nil, nothing(notes)
	}
	if source.Chained && order == plan.Human { // rows would scatter what the planner has joined
		p.Strokes = append(plan.Fast.Sort(lines), order.Sort(hatching)...)
	} else {
		p.Strokes = order.Sort(slices.Concat(lines, hatching))
	}
	p.Program = a.Compile(p.Strokes, a.Speed(o.Speed))
	p.Estimate = a.Estimate(p.Program)

	filled := source.Filled
	if filled == nil {
		filled = func(geom.Point) bool { return false }
	}
	p.Findings = check.Arm(a, p.Strokes, p.Program.Speed)
	for _, note := range notes {
		p.Findings = append(p.Findings, check.Finding{Kind: check.Note, Message: note})
	}
	p.Findings = slices.Concat(p.Findings, check.Crowding(lines, filled), check.Bridges(source.Bridges, lines))
	return p, nil
}

func nothing(notes []string) error {
	return errors.New(strings.TrimSuffix("there is nothing to draw. "+strings.Join(notes, " "), ". "))
}

// Places lists the findings' places. The diagnostic picture numbers them from 1 in this order.
func (p *Plan) Places() (places []geom.Point) {
	for _, f := range p.Findings {
		places = append(places, f.Places...)
	}
	return places
}

// Format is a kind of exported file.
type Format string

// The formats, by their files' ending.
const (
	SVG   Format = ".svg"
	GCode Format = ".gcode"
)

// FormatOf returns the format that a file's name asks for.
func FormatOf(name string) (Format, error) {
	format := Format(strings.ToLower(filepath.Ext(name)))
	if format != SVG && format != GCode {
		return "", fmt.Errorf("the name %.80q must end in .svg or .gcode", name)
	}
	return format, nil
}

// Export writes the plan as a file. G-code that would take the arm out of its reach is refused.
func (p *Plan) Export(a motion.Arm, format Format) ([]byte, error) {
	if format == GCode {
		if err := a.CheckReach(p.Strokes); err != nil {
			return nil, err
		}
		return a.GCode(p.Program), nil
	}
	var out bytes.Buffer
	err := svg.Write(&out, p.Strokes, geom.Bounds(p.Strokes, []geom.Stroke{a.Page().Outline()}))
	return out.Bytes(), err
}

// ForAnyPlotter orders a drawing with no regard to this arm's reach, limits or coarseness.
func ForAnyPlotter(source scene.Drawing, order plan.Order) ([]geom.Stroke, error) {
	strokes := plan.Thin(append(source.Lines, source.Hatching...), 0)
	if len(strokes) == 0 {
		return nil, nothing(source.Warnings)
	}
	return order.Sort(strokes), nil
}
