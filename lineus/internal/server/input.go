package server

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/paper"
	"github.com/devicemcp/devicemcp/lineus/internal/scene"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
	"github.com/devicemcp/devicemcp/shared/budget"
)

// input is a tool's description of a drawing. Every kind takes the same way from there.
type input interface {
	compile(context.Context, *scene.Compiler) (scene.Drawing, error)
	options() (drawing.Options, paper.Options)
}

// planBytes is the memory that planning and picturing a large drawing takes, apart
// from decoding a photo, which package bitmap does for one call at a time.
const planBytes = 64 << 20

// inTurn does heavy work once there is memory for it.
func inTurn[T any](ctx context.Context, work func() (T, error)) (result T, err error) {
	release, err := budget.Take(ctx, planBytes)
	if err != nil {
		return result, err
	}
	defer release()
	return work()
}

func (t *tools) plan(ctx context.Context, in input) (*drawing.Plan, error) {
	options, card := in.options()
	compiler, err := t.compiler.On(card)
	if err != nil {
		return nil, err
	}
	source, err := in.compile(ctx, compiler)
	if err != nil {
		return nil, err
	}
	return drawing.New(ctx, t.Arm, source, options)
}

// common is what every kind of drawing takes.
type common struct {
	drawing.Motion
	paper.Options
}

func (c common) options() (drawing.Options, paper.Options) {
	return drawing.Options{Motion: c.Motion}, c.Options
}

// layered is what the kinds take that have colours and layers.
type layered struct {
	common
	drawing.Pens
}

func (l layered) options() (drawing.Options, paper.Options) {
	return drawing.Options{Motion: l.Motion, Pens: l.Pens}, l.Options
}

type pathsInput struct {
	Paths [][][]float64 `json:"paths" desc:"Strokes, each a list of [u, v] points in mm. One point is a dot."`
	common
}

func (in pathsInput) compile(_ context.Context, c *scene.Compiler) (scene.Drawing, error) {
	return c.FromPaths(in.Paths)
}

type box struct {
	X float64  `json:"x,omitempty" desc:"Left edge of the box to fit into, in mm. The default is 0."`
	Y float64  `json:"y,omitempty" desc:"Top edge of the box. The default is 0."`
	W *float64 `json:"w,omitempty" desc:"Width of the box. The default reaches the page's right edge."`
	H *float64 `json:"h,omitempty" desc:"Height of the box. The default reaches the page's foot."`
}

// on returns the box on the page, or nil if none of it was given.
func (b box) on(page geom.Rect) (*geom.Rect, error) {
	if b == (box{}) {
		return nil, nil
	}
	w, h := page.Max.X-b.X, page.Max.Y-b.Y
	if b.W != nil {
		w = *b.W
	}
	if b.H != nil {
		h = *b.H
	}
	into, err := scene.Box(b.X, b.Y, w, h)
	return &into, err
}

type svgInput struct {
	SVG  string `json:"svg,omitempty" desc:"The SVG markup. Give this or file."`
	File string `json:"file,omitempty" desc:"The name of an SVG in the files directory, in place of svg."`
	box
	scene.SVGOptions
	layered
}

func (in svgInput) compile(ctx context.Context, c *scene.Compiler) (scene.Drawing, error) {
	into, err := in.on(c.Page)
	data := []byte(in.SVG)
	switch {
	case err != nil:
	case (in.SVG == "") == (in.File == ""):
		err = errors.New("give either svg, the markup, or file, the name of an SVG in the files directory")
	case in.Frame == "true" && (in.W != nil || in.H != nil):
		err = errors.New(`frame "true" keeps the size, so it takes no w or h; x and y move the drawing`)
	case in.File != "":
		data, err = c.ReadFile(in.File, svg.MaxBytes)
	case !strings.Contains(in.SVG, "<"):
		err = errors.New("svg must be markup; to name a file, use file")
	}
	if err != nil {
		return scene.Drawing{}, err
	}
	return c.FromSVG(ctx, data, into, in.SVGOptions)
}

type textInput struct {
	Text string `json:"text" desc:"The text. A newline starts a new line."`
	box
	lettering
	common
}

// lettering has the keys of a scene's text shape.
type lettering struct {
	Font   string  `json:"font" default:"futural" desc:"A name from list_fonts, or an SVG font's file."`
	Height float64 `json:"height,omitempty" above:"0" max:"1000" desc:"Capital height in mm. The text then wraps in the box, and is not scaled."`
	Align  string  `json:"align,omitempty" enum:"left,center,right" desc:"Aligns the lines, and the block in its box."`
	VAlign string  `json:"valign,omitempty" enum:"top,middle,bottom" desc:"The block in its box."`
	Vary   float64 `json:"vary,omitempty" min:"0" max:"3" desc:"1 is a naturally unsteady hand."`
	Seed   int     `json:"seed,omitempty" desc:"For vary."`
}

func (in textInput) compile(ctx context.Context, c *scene.Compiler) (scene.Drawing, error) {
	into, err := in.on(c.Page)
	if err != nil {
		return scene.Drawing{}, err
	}
	shape, err := json.Marshal(struct {
		Text string `json:"text"`
		lettering
	}{in.Text, in.lettering})
	if err != nil {
		return scene.Drawing{}, err
	}
	return c.FromShape(ctx, shape, into)
}

type sceneInput struct {
	Scene scene.Source `json:"scene" desc:"The scene. get_example(\"guide\") explains the language."`
	layered
}

func (in sceneInput) compile(ctx context.Context, c *scene.Compiler) (scene.Drawing, error) {
	return c.Compile(ctx, in.Scene)
}
