// Package scene compiles the scene language to strokes on the page.
//
// Every shape is placed first, through its transform, its box and the scene's
// fit. Only then is anything hatched, hidden or joined, so that spacings and
// tolerances are millimetres on paper.
package scene

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing/plan"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
	"github.com/devicemcp/devicemcp/lineus/internal/paper"
	"github.com/devicemcp/devicemcp/lineus/internal/source/doodle"
	"github.com/devicemcp/devicemcp/lineus/internal/source/expr"
	"github.com/devicemcp/devicemcp/lineus/internal/source/font"
)

// MaxPoints is the most points that a scene may make, before thinning.
const MaxPoints = 1_000_000

const (
	maxInstances = 100_000
	maxWork      = 200_000_000 // about one operation of an expression each
	maxUnits     = 1e12        // of a coordinate before it is fitted
	maxMM        = 1e6         // of one on the page

	maxBatchPoints = 5 * MaxPoints
)

var errTooManyPoints = fmt.Errorf(
	"the scene makes more than %d points or %d shapes; lower repeat, steps or smooth",
	MaxPoints,
	maxInstances,
)

type shapeError struct {
	index int
	cause error
}

func (e shapeError) Error() string { return fmt.Sprintf("shapes[%d]: %v", e.index, e.cause) }

// Compiler has what scenes draw on.
type Compiler struct {
	Page    geom.Rect
	Paper   *paper.Sheet         // nil if none was named
	Reaches func(geom.Rect) bool // whether the arm can draw all round a box
	NibMM   float64              // the width of the pen's line; 0 keeps every detail
	Fonts   *font.Library
	Doodles doodle.Library
	// ReadFile reads a file that a scene names.
	ReadFile func(name string, limit int64) ([]byte, error)
}

// Drawing is strokes in page millimetres, with what planning them needs to know.
type Drawing struct {
	layer.Stack
	Warnings []string

	ID       string                // of the scene, if it was one
	HiddenMM *float64              // ink removed, if occlusion was on
	Join     *plan.Join            // how each pen's lines are to be joined; nil leaves them
	Filled   func(geom.Point) bool // whether a place is in a fill; nil if there are none
	Paper    *paper.Sheet          // nil if none was named
	Canvas   *geom.Rect            // of a document at true size
}

// instance is one repeat of a shape.
type instance struct {
	*figure
	shape  int
	matrix geom.Matrix
	fill   *fill
	opaque bool
	finish func([]geom.Stroke) ([]geom.Stroke, error)
	pen    layer.Layer // its name, colour and kind
	layers layer.Stack // its strokes, once it is on the page
}

type compilation struct {
	*Compiler
	ctx          context.Context
	instances    []instance
	warnings     []string
	points, work int

	ownFaces  map[string]*font.Face // by file name
	fitted    bool                  // the scene has a fit
	stacked   []int                 // the texts that nothing places, which share the page
	fillPaper bool                  // fit the paper even if the drawing is within its margins
	batch     *batch                // nil for a scene on its own
	making    instanceID            // what a producer is at work on
}

func (c *compilation) spend(work int) error {
	c.work += work
	if c.work > maxWork {
		return errors.New("the scene is too much work; use fewer points, shorter expressions or fewer pictures")
	}
	return c.ctx.Err()
}

func (c *compilation) warn(warnings ...string) {
	const most = 40
	for _, w := range warnings {
		if len(c.warnings) < most && !slices.Contains(c.warnings, w) {
			c.warnings = append(c.warnings, w)
		}
	}
}

// Compile makes a scene's strokes. The same scene and files always give the same ones.
func (c *Compiler) Compile(ctx context.Context, source Source) (Drawing, error) {
	s, id, err := parse(source)
	if err != nil {
		return Drawing{}, err
	}
	run := &compilation{Compiler: c, ctx: ctx}
	d, err := run.compile(s)
	d.ID = id
	return d, err
}

func (c *compilation) compile(s sceneSyntax) (Drawing, error) {
	join, errJoin := switched[plan.Join]("join", s.Join)
	occlusion, errOcclude := switched[occlude]("occlude", s.Occlude)
	fit, errFit := readNumbers("fit", s.Fit, "", 4, false)
	box, errBox := fit.box(&expr.Vars{N: 1})
	if err := errors.Join(errJoin, errOcclude, errFit, errBox); err != nil {
		return Drawing{}, err
	}

	c.survey(s)
	for i := range s.Shapes {
		if err := c.add(i, &s.Shapes[i]); err != nil {
			return Drawing{}, shapeError{i, err}
		}
	}
	toPage := c.fit(box)
	for i := range c.instances {
		if err := c.moveToPage(&c.instances[i], toPage); err != nil {
			return Drawing{}, shapeError{c.instances[i].shape, err}
		}
	}
	d, err := paint(c.ctx, c.instances, occlusion, c.NibMM)
	if err != nil {
		return Drawing{}, err
	}
	d.Warnings = c.warnings
	d.Join = join
	d.Paper = c.Paper
	if len(d.Stack) == 0 && len(d.Warnings) == 0 {
		d.Warnings = []string{whyEmpty(s)}
	}
	return d, nil
}

// survey notes what a shape needs to know of the whole scene.
func (c *compilation) survey(s sceneSyntax) {
	c.fitted = s.Fit != nil
	for i, one := range s.Shapes {
		placed := one.Box != nil || one.Fit != nil || one.Transform != nil || one.Along != nil || one.VAlign != nil
		if one.Text != nil && !placed {
			c.stacked = append(c.stacked, i)
		}
	}
}

func whyEmpty(s sceneSyntax) string {
	switch {
	case len(s.Shapes) == 0:
		return "The scene has no shapes."
	case slices.ContainsFunc(s.Shapes, func(one shape) bool { return one.Fill != nil }):
		return "A fill with no outline needs a spacing above 0, and a shape that is wider than that."
	case s.Shapes[0].Text != nil:
		return "The text is empty or all spaces."
	}
	return "Its shapes have no points."
}

// add makes and places a shape's instances.
func (c *compilation) add(index int, s *shape) error {
	producer, err := s.producer()
	if err != nil {
		return err
	}
	place, errPlace := s.placement()
	filling, errFill := switched[fill]("fill", s.Fill)
	finish, errFinish := c.finisher(s, producer)
	pen, errPen := s.pen(producer)
	if err := errors.Join(errPlace, errFill, errFinish, errPen); err != nil {
		return err
	}
	produce, err := producer.prepare(c, s)
	if err != nil {
		return err
	}
	var room *geom.Rect
	if producer.fillsPage {
		room = new(c.room())
	}
	repeat := max(s.Repeat, 1)
	if len(c.instances)+repeat > maxInstances {
		return errTooManyPoints
	}
	for i := range repeat {
		c.making = instanceID{index, i}
		vars := &expr.Vars{I: float64(i), N: float64(repeat)}
		box, err := place.box.box(vars)
		if err != nil {
			return err
		}
		made, err := produce(vars, box)
		if err != nil {
			return err
		}
		f := *made
		f.lines, err = finish(f.lines)
		if err != nil {
			return err
		}
		m, err := place.matrix(vars, &f, room)
		if err != nil {
			return err
		}
		c.instances = append(c.instances, instance{
			figure: &f, shape: index, matrix: m, fill: filling, opaque: or(s.Opaque, true), finish: finish, pen: pen,
		})
	}
	return c.spend(0)
}

// bounds returns the box round every instance, and in a batch round every row's.
func (c *compilation) bounds() geom.Rect {
	all := &geom.Extent{}
	if c.batch != nil {
		all = &c.batch.whole
	}
	for _, it := range c.instances {
		if e := it.bounds(it.matrix); e.Any {
			all.Add(e.Min, e.Max)
		}
	}
	return all.Rect
}

// fit returns what takes the whole into the scene's box, if it has one, and then onto the paper.
func (c *compilation) fit(box *geom.Rect) geom.Matrix {
	if box == nil && c.Paper == nil {
		return geom.Identity
	}
	bounds := c.bounds()
	fit := geom.Identity
	if box != nil {
		fit = box.Fit(bounds)
	}
	bounds = fit.Bounds(bounds)
	switch {
	case c.Paper != nil && c.fillPaper:
		return c.Paper.Fit(bounds).After(fit)
	case c.leavesMargins(bounds) && len(c.instances) > 0:
		refit := c.Paper.Refit(bounds)
		c.warn(refitted(refit))
		return refit.After(fit)
	}
	return fit
}

// moveToPage gives an instance its layers.
func (c *compilation) moveToPage(it *instance, fit geom.Matrix) error {
	it.matrix = fit.After(it.matrix)
	if !it.bounds(it.matrix).Within(maxMM) {
		return fmt.Errorf("it reaches more than %g mm from the page; give it a box", maxMM)
	}
	layers := layer.Stack{{Lines: it.lines}}
	if it.redraw != nil {
		var err error
		layers, err = c.redraw(it)
		if err != nil {
			return err
		}
	}
	for _, l := range layers {
		if it.pen.Name != "" {
			l.Name, l.Color, l.Group = it.pen.Name, it.pen.Color, false
		}
		l.Kind = max(l.Kind, it.pen.Kind)
		l.Lines = it.matrix.Moved(l.Lines)
		l.Hatching = it.matrix.Moved(l.Hatching)
		it.layers.Add(l)
	}
	return nil
}

// redraw makes an instance again, now that its size on paper is known.
func (c *compilation) redraw(it *instance) (layer.Stack, error) {
	layers, err := it.redraw(it.matrix.Stretch())
	if err != nil {
		return nil, err
	}
	c.points -= geom.Points(it.lines)
	for i := range layers {
		c.points += geom.Points(layers[i].Hatching)
		layers[i].Lines, err = it.finish(layers[i].Lines)
		if err != nil {
			return nil, err
		}
	}
	return layers, nil
}
