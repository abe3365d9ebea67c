// Package drawing is the one pipeline that every input goes through, whether it is then
// previewed, exported or drawn: share among pens, join, thin, tile or clip, order, check, compile.
package drawing

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/check"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/plan"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
	"github.com/devicemcp/devicemcp/lineus/internal/paper"
	"github.com/devicemcp/devicemcp/lineus/internal/scene"
)

// Options say how a drawing is planned.
type Options struct {
	Motion
	Pens
}

// Motion is what every drawing tool takes.
type Motion struct {
	Speed *int   `json:"speed,omitempty" desc:"Pen-down step size, clamped to 2..30. Small is slow and sharp. The default is 5, or LINEUS_SPEED."`
	Order string `json:"order" default:"human" desc:"human: rows top to bottom, left to right, best for text. fast: the least travel. asis: as given."`
	Clip  bool   `json:"clip" default:"false" desc:"Cut the drawing at the edge of the arm's reach. Otherwise one that leaves it is refused."`
}

// Pens is what the tools take whose drawings can have colours and layers.
type Pens struct {
	Pens    layer.Split `json:"pens,omitempty" enum:"one,color,layer" desc:"A pass for each colour or layer; the job waits between."`
	MaxPens int         `json:"max_pens,omitempty" min:"1" max:"500" desc:"The most alike then share."`
	Layers  Choices     `json:"layers,omitempty" desc:"Draw only these: a list of names, numbers or colours."`
}

// Choices pick layers. In JSON they are a list of strings and numbers, or just one.
type Choices []string

// UnmarshalJSON keeps a number as it is written.
func (c *Choices) UnmarshalJSON(data []byte) error {
	var items []json.RawMessage
	if json.Unmarshal(data, &items) != nil {
		items = []json.RawMessage{data}
	}
	for _, item := range items {
		choice := string(item)
		_ = json.Unmarshal(item, &choice) // what is no string stands as it is
		*c = append(*c, choice)
	}
	return nil
}

// Plan is a drawing as the arm would make it.
type Plan struct {
	Source   scene.Drawing
	Passes   []Pass // in the order drawn, sheet by sheet; at least one
	Order    plan.Order
	Estimate time.Duration // of drawing, without the waits between passes
	Findings []check.Finding
}

// Pass is what one pen draws on one sheet.
type Pass struct {
	Sheet   int         // from 0
	Tile    *paper.Tile // nil unless the drawing is spread over sheets
	Pen     layer.Pen
	Strokes []geom.Stroke // in the order drawn
	Program motion.Program
}

// New plans a drawing. One that the arm cannot draw is still planned, and its findings say why.
func New(ctx context.Context, a motion.Arm, source scene.Drawing, o Options) (*Plan, error) {
	w, err := begin(ctx, source, o, plan.MinStepMM)
	if err != nil {
		return nil, err
	}
	w.dropSpecks()
	tiled := w.needsTiles(a)
	if o.Clip && !tiled {
		w.clip(a)
	}
	if w.empty() {
		return nil, nothing(w.notes)
	}
	p := &Plan{Source: source, Order: w.order}
	if tiled {
		p.Passes, err = w.tiledPasses(ctx)
	} else {
		p.Passes, err = w.passes(ctx)
	}
	if err != nil {
		return nil, err
	}
	speed := a.Speed(o.Speed)
	for i := range p.Passes {
		pass := &p.Passes[i]
		pass.Program = a.Compile(pass.Strokes, speed)
		p.Estimate += a.Estimate(pass.Program)
	}
	p.Findings = slices.Concat(p.limits(a), w.findings(speed))
	return p, ctx.Err()
}

// ForAnyPlotter plans a drawing with no regard to this arm's reach, limits or coarseness. It has no programs.
func ForAnyPlotter(ctx context.Context, source scene.Drawing, o Options) (*Plan, error) {
	w, err := begin(ctx, source, o, 0)
	if err != nil {
		return nil, err
	}
	if w.empty() {
		return nil, nothing(w.notes)
	}
	passes, err := w.passes(ctx)
	return &Plan{Source: source, Passes: passes, Order: w.order, Findings: check.Notes(w.notes)}, err
}

func nothing(notes []string) error {
	return errors.New("there is nothing to draw. " + cmp.Or(strings.Join(notes, " "), "No stroke has a point."))
}

// Strokes returns the strokes of every pass.
func (p *Plan) Strokes() (strokes []geom.Stroke) {
	for _, pass := range p.Passes {
		strokes = append(strokes, pass.Strokes...)
	}
	return strokes
}

// Sheets returns the passes of each sheet.
func (p *Plan) Sheets() (sheets [][]Pass) {
	for i, pass := range p.Passes {
		if i == 0 || pass.Sheet != p.Passes[i-1].Sheet {
			sheets = append(sheets, nil)
		}
		sheets[len(sheets)-1] = append(sheets[len(sheets)-1], pass)
	}
	return sheets
}

// mostPoints returns the number of points on the fullest sheet.
func (p *Plan) mostPoints() (most int) {
	for _, sheet := range p.Sheets() {
		points := 0
		for _, pass := range sheet {
			points += geom.Points(pass.Strokes)
		}
		most = max(most, points)
	}
	return most
}

// offPaper finds a point that would miss the paper.
func (p *Plan) offPaper() (at geom.Point, found bool) {
	if p.Source.Paper == nil {
		return at, false
	}
	for _, s := range p.Strokes() {
		for _, point := range s {
			if !p.Source.Paper.Holds(geom.Rect{Min: point, Max: point}) {
				return point, true
			}
		}
	}
	return at, false
}

func (p *Plan) limits(a motion.Arm) []check.Finding {
	findings := check.Arm(a, p.Strokes(), p.mostPoints())
	if at, found := p.offPaper(); found {
		findings = append(findings, check.Finding{
			Kind:    check.OffPaper,
			Message: fmt.Sprintf("Drawing this will be refused: %v.", errOffPaper(at)),
			Places:  []geom.Point{at},
		})
	}
	return findings
}

func errOffPaper(at geom.Point) error {
	return fmt.Errorf("the drawing leaves the paper at (%.1f, %.1f) mm; use larger paper, or set tile or clip", at.X, at.Y)
}

// Refusal says why the plan must not be drawn, or is nil.
func (p *Plan) Refusal(a motion.Arm) error {
	if at, found := p.offPaper(); found {
		return errOffPaper(at)
	}
	if err := a.CheckReach(p.Strokes()); err != nil {
		return err
	}
	if points := p.mostPoints(); points > motion.MaxPoints {
		return fmt.Errorf("the drawing has %d points, and a sheet may have %d; simplify it or draw it in parts",
			points, motion.MaxPoints)
	}
	return nil
}

// Places lists the findings' places. The diagnostic picture numbers them from 1 in this order.
func (p *Plan) Places() (places []geom.Point) {
	for _, f := range p.Findings {
		places = append(places, f.Places...)
	}
	return places
}
