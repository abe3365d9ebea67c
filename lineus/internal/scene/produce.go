package scene

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
	"github.com/devicemcp/devicemcp/lineus/internal/source/expr"
)

// figure is what a producer makes, in its own units.
type figure struct {
	lines []geom.Stroke
	frame *geom.Rect  // what is fitted to a box, if not the lines
	align *geom.Point // where it sits in a box with room to spare, from 0 to 1 each way; nil is the middle
	room  *geom.Rect  // its box, if the shape has none
	sized bool        // it has its size and place already
	// redraw makes it again for this many millimetres on paper to a unit. Most need not.
	redraw func(scale float64) (layer.Stack, error)
}

func (f *figure) bounds(m geom.Matrix) (e geom.Extent) {
	strokes := f.lines
	if f.frame != nil {
		strokes = []geom.Stroke{f.frame.Outline()}
	}
	for _, s := range strokes {
		for _, p := range s {
			e.Add(m.Apply(p))
		}
	}
	return e
}

// maker makes one instance of a shape, whose box may be nil.
type maker func(vars *expr.Vars, box *geom.Rect) (*figure, error)

func constant(f *figure, err error) (maker, error) {
	return func(*expr.Vars, *geom.Rect) (*figure, error) { return f, nil }, err
}

func (*compilation) path(s *shape) (maker, error) {
	return constant(readPaths(slices.Concat(raw("["), s.Path, raw("]"))))
}

func (*compilation) paths(s *shape) (maker, error) { return constant(readPaths(s.Paths)) }

func (c *compilation) param(s *shape) (maker, error) {
	const maxSteps = 20_000
	p, repeat := s.Param, max(s.Repeat, 1)
	span, errT := readNumbers("t", p.T, "[0,1,100]", 3, false)
	x, errX := readNumbers("x", p.X, `"t"`, 1, true)
	y, errY := readNumbers("y", p.Y, `"t"`, 1, true)
	if err := errors.Join(errT, errX, errY); err != nil {
		return nil, err
	}
	// Every instance is paid for before any is made, so that too much is refused at once.
	spans := make([][]float64, repeat)
	points := 0
	for i := range spans {
		t, err := span.eval(&expr.Vars{I: float64(i), N: float64(repeat)})
		if err != nil {
			return nil, err
		}
		if t[2] < 2 || t[2] > maxSteps {
			return nil, fmt.Errorf("t has %g steps, and may have 2 to %d", t[2], maxSteps)
		}
		spans[i] = t
		points += int(t[2])
	}
	if c.points+points > MaxPoints {
		return nil, errTooManyPoints
	}
	if err := c.spend(points * (x[0].Cost + y[0].Cost)); err != nil {
		return nil, err
	}
	return func(vars *expr.Vars, _ *geom.Rect) (*figure, error) {
		t, at := spans[int(vars.I)], *vars
		s := make(geom.Stroke, int(t[2]))
		for i := range s {
			at.T = t[0] + (t[1]-t[0])*float64(i)/float64(len(s)-1)
			if i == len(s)-1 {
				at.T = t[1]
			}
			u, errU := x[0].Eval(&at)
			v, errV := y[0].Eval(&at)
			if err := cmp.Or(errU, errV); err != nil {
				return nil, err
			}
			s[i] = geom.Point{X: u, Y: v}
		}
		return &figure{lines: []geom.Stroke{s}}, nil
	}, nil
}

func readPaths(value raw) (*figure, error) {
	var paths [][][]json.Number // which also takes a number in quotes
	errForm := errors.New("a path is a list of points, each exactly two finite numbers; for expressions use param")
	if json.Unmarshal(value, &paths) != nil {
		return nil, errForm
	}
	f := &figure{}
	for _, path := range paths {
		var s geom.Stroke
		for _, p := range path {
			if len(p) != 2 {
				return nil, errForm
			}
			u, errU := p[0].Float64()
			v, errV := p[1].Float64()
			if errU != nil || errV != nil {
				return nil, errForm
			}
			s = append(s, geom.Point{X: u, Y: v})
		}
		if len(s) > 0 {
			f.lines = append(f.lines, s)
		}
	}
	return f, nil
}

// finisher returns the function that smooths and closes a shape's lines.
func (c *compilation) finisher(s *shape, p *producer) (func([]geom.Stroke) ([]geom.Stroke, error), error) {
	const maxSamples = 100
	samples, closed := 0, s.Closed || s.Param != nil && s.Param.Closed
	switch text := strings.Trim(string(s.Smooth), `"`); {
	case p.smooth > 0 && (text == "" || text == "true"):
		samples = p.smooth
	case text == "true":
		samples = 12
	case text != "" && text != "false":
		n, err := strconv.ParseFloat(text, 64)
		if valid := err == nil && n >= 0 && n <= maxSamples; !valid {
			return nil, fmt.Errorf("smooth is %.20s, and must be true, false or 0 to %d", s.Smooth, maxSamples)
		}
		samples = int(n)
	}
	return func(lines []geom.Stroke) ([]geom.Stroke, error) {
		c.points += geom.Points(lines) * max(samples, 1)
		if c.points > MaxPoints {
			return nil, errTooManyPoints
		}
		lines = slices.Clone(lines)
		for i, line := range lines {
			if samples > 0 {
				lines[i] = geom.Smooth(line, samples, closed || s.SVG != nil && line[0] == line.Last())
			} else if closed && len(line) > 2 {
				lines[i] = append(slices.Clip(line), line[0])
			}
		}
		return lines, nil
	}, nil
}

func (c *compilation) doodle(s *shape) (maker, error) {
	set, err := c.Doodles.Get(c.ctx, *s.Doodle, or(s.Source, "auto"))
	if err != nil {
		return nil, err
	}
	pick := or(s.Pick, 0)
	if pick < 0 || pick >= len(set.Drawings) {
		return nil, fmt.Errorf("pick is %d, and %s has 0 to %d", pick, *s.Doodle, len(set.Drawings)-1)
	}
	lines := slices.DeleteFunc(set.Drawings[pick].Strokes(), func(s geom.Stroke) bool { return len(s) < 2 })
	return constant(&figure{lines: lines}, nil)
}
