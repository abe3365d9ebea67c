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
	Fonts   *font.Library
	Doodles doodle.Library
	// ReadFile reads a file that a scene names.
	ReadFile func(name string, limit int64) ([]byte, error)
}

// Drawing is strokes in page millimetres, with what the checks need to know about them.
type Drawing struct {
	Lines, Hatching []geom.Stroke
	Warnings        []string

	ID       string                // of the scene, if it was one
	HiddenMM *float64              // ink removed, if occlusion was on
	Chained  bool                  // the planner made the lines, so their direction is free
	Bridges  []geom.Stroke         // what one_line added
	Filled   func(geom.Point) bool // whether a place is in a fill; nil if there are none
}

// instance is one repeat of a shape.
type instance struct {
	*figure
	shape  int
	matrix geom.Matrix
	fill   *fill
	opaque bool
	finish func([]geom.Stroke) ([]geom.Stroke, error)
}

type compilation struct {
	*Compiler
	ctx          context.Context
	instances    []instance
	warnings     []string
	points, work int
}

func (c *compilation) spend(work int) error {
	if c.work += work; c.work > maxWork {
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
	d, err := c.compile(ctx, s)
	d.ID = id
	return d, err
}

func (c *Compiler) compile(ctx context.Context, s sceneSyntax) (Drawing, error) {
	join, err1 := switched[plan.Join]("join", s.Join)
	occlusion, err2 := switched[occlude]("occlude", s.Occlude)
	fit, err3 := readNumbers("fit", s.Fit, "", 4, false)
	box, err4 := fit.box(&expr.Vars{N: 1})
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return Drawing{}, err
	}

	run := &compilation{Compiler: c, ctx: ctx}
	for i := range s.Shapes {
		if err := run.add(i, &s.Shapes[i]); err != nil {
			return Drawing{}, shapeError{i, err}
		}
	}
	if err := run.toPage(box); err != nil {
		return Drawing{}, err
	}
	d, err := paint(run.instances, occlusion)
	if d.Warnings = run.warnings; err == nil && join != nil {
		d.Chained = join.Chain
		d.Lines, d.Bridges, err = join.Run(d.Lines)
	}
	return d, err
}

// add makes and places a shape's instances.
func (c *compilation) add(index int, s *shape) error {
	producer, err := s.producer()
	if err != nil {
		return err
	}
	place, err1 := s.placement()
	filling, err2 := switched[fill]("fill", s.Fill)
	finish, err3 := c.finisher(s)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}
	produce, err := c.maker(s, producer)
	if err != nil {
		return err
	}
	var page *geom.Rect
	if producer == "doodle" || producer == "trace" || producer == "stipple" {
		page = &c.Page
	}
	repeat := max(s.Repeat, 1)
	if len(c.instances)+repeat > maxInstances {
		return errTooManyPoints
	}
	for i := range repeat {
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
		if f.lines, err = finish(f.lines); err != nil {
			return err
		}
		m, err := place.matrix(vars, &f, page)
		if err != nil {
			return err
		}
		c.instances = append(c.instances, instance{&f, index, m, filling, or(s.Opaque, true), finish})
	}
	return c.spend(0)
}

// toPage fits the whole to a box, if there is one, and moves every instance's strokes to the page.
func (c *compilation) toPage(box *geom.Rect) error {
	fit := geom.Identity
	if box != nil {
		var all geom.Extent
		for _, it := range c.instances {
			if e := it.bounds(it.matrix); e.Any {
				all.Add(e.Min, e.Max)
			}
		}
		fit = geom.Fitting(all.Rect, *box)
	}
	for i := range c.instances {
		if err := c.moveToPage(&c.instances[i], fit); err != nil {
			return shapeError{c.instances[i].shape, err}
		}
	}
	return nil
}

func (c *compilation) moveToPage(it *instance, fit geom.Matrix) (err error) {
	it.matrix = fit.After(it.matrix)
	if !it.bounds(it.matrix).Within(maxMM) {
		return fmt.Errorf("it reaches more than %g mm from the page; give it a box", maxMM)
	}
	if it.redraw != nil {
		c.points -= geom.Points(it.lines)
		if it.lines, it.hatching, err = it.redraw(it.matrix.Stretch()); err != nil {
			return err
		}
		c.points += geom.Points(it.hatching)
		if it.lines, err = it.finish(it.lines); err != nil {
			return err
		}
	}
	it.lines, it.hatching = it.matrix.Moved(it.lines), it.matrix.Moved(it.hatching)
	return nil
}
