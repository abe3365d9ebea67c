package scene

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/expr"
)

// numbers is a fixed list of numbers, any of which may be an expression.
type numbers []*expr.Expr

// readNumbers reads a list of count items. Where lone is set, one bare item
// stands for them all. An absent value is read from otherwise, or is nil.
func readNumbers(name string, value raw, otherwise string, count int, lone bool) (all numbers, err error) {
	if value == nil && otherwise == "" {
		return nil, nil
	}
	if value == nil {
		value = raw(otherwise)
	}
	var items []raw
	if json.Unmarshal(value, &items) != nil && lone {
		for range count {
			items = append(items, value)
		}
	}
	if len(items) != count {
		return nil, fmt.Errorf("%s must have %d number(s), and is %.60s", name, count, value)
	}
	for _, item := range items {
		source := string(item)
		_ = json.Unmarshal(item, &source) // what is no string is an expression as it stands
		e, err := expr.Parse(source)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		all = append(all, e)
	}
	return all, nil
}

func (all numbers) eval(vars *expr.Vars) ([]float64, error) {
	values := make([]float64, len(all))
	for i, e := range all {
		value, err := e.Eval(vars)
		if err != nil {
			return nil, err
		}
		values[i] = value
	}
	return values, nil
}

// box returns [x, y, w, h] as a box, or nil if there is none.
func (all numbers) box(vars *expr.Vars) (*geom.Rect, error) {
	v, err := all.eval(vars)
	if err != nil || all == nil {
		return nil, err
	}
	box, err := Box(v[0], v[1], v[2], v[3])
	return &box, err
}

// Box returns the box with this corner and size, if it has room for anything.
func Box(x, y, w, h float64) (geom.Rect, error) {
	box := geom.Rect{Min: geom.Point{X: x, Y: y}, Max: geom.Point{X: x + w, Y: y + h}}
	if w <= 0 || h <= 0 || !box.Within(maxMM) {
		const needs = "it needs a width and height above 0"
		return box, fmt.Errorf("the box at (%g, %g) is %g by %g mm; %s, within %g mm of the page", x, y, w, h, needs, maxMM)
	}
	return box, nil
}

// placement is a shape's transform and box.
type placement struct{ move, box numbers }

func (s *shape) placement() (p placement, err error) {
	m := or(s.Transform, move{})
	scale, errScale := readNumbers("scale", m.Scale, "1", 2, true)
	rotate, errRotate := readNumbers("rotate", m.Rotate, "0", 1, true)
	about, errAbout := readNumbers("about", m.About, "[0,0]", 2, false)
	translate, errTranslate := readNumbers("translate", m.Translate, "[0,0]", 2, false)
	p.move = slices.Concat(scale, rotate, about, translate)
	box := s.Box
	if box == nil {
		box = s.Fit
	}
	p.box, err = readNumbers("box", box, "", 4, false)
	return p, cmp.Or(errScale, errRotate, errAbout, errTranslate, err)
}

// matrix places one instance. It is fitted to its own box, or else to otherwise if that is not nil.
func (p placement) matrix(vars *expr.Vars, f *figure, otherwise *geom.Rect) (geom.Matrix, error) {
	v, err := p.move.eval(vars)
	if err != nil {
		return geom.Matrix{}, err
	}
	scale := geom.Scaling(v[0], v[1])
	rotate := geom.Rotation(v[2] * math.Pi / 180)
	about := geom.Point{X: v[3], Y: v[4]}
	translate := geom.Translation(geom.Point{X: v[5], Y: v[6]})
	m := translate.After(rotate.After(scale).About(about))
	bounds := f.bounds(m).Rect
	if !bounds.Within(maxUnits) {
		return m, errors.New("a coordinate is absurdly large")
	}
	box, err := p.box.box(vars)
	box = cmp.Or(box, f.room, otherwise)
	if err != nil || box == nil || f.sized {
		return m, err
	}
	m = geom.Fitting(bounds, *box).After(m)
	if f.align != nil {
		spare := box.Size().Sub(f.bounds(m).Size())
		m = geom.Translation(geom.Point{X: (f.align.X - 0.5) * spare.X, Y: (f.align.Y - 0.5) * spare.Y}).After(m)
	}
	return m, nil
}
