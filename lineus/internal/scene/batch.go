package scene

import (
	"context"
	"fmt"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// batch is the room that the rows of a batch take between them. Each row is
// laid out as if it took all of that, so they agree in size, baseline and turn.
type batch struct {
	blocks map[instanceID]geom.Extent // of text, from its left edge and first baseline
	whole  geom.Extent
}

type instanceID struct{ shape, repeat int }

// RowError is the failure of one row of a batch.
type RowError struct {
	Row   int // from 0
	Cause error
}

func (e RowError) Error() string { return fmt.Sprintf("row %d: %v", e.Row+1, e.Cause) }

// CompileBatch compiles scenes that differ only in their text.
func (c *Compiler) CompileBatch(ctx context.Context, sources []Source) ([]Drawing, error) {
	scenes := make([]sceneSyntax, len(sources))
	ids := make([]string, len(sources))
	for row, source := range sources {
		var err error
		scenes[row], ids[row], err = parse(source)
		if err != nil {
			return nil, RowError{row, err}
		}
	}

	// The text is measured first, because where it lands decides the room that a whole row takes.
	shared := &batch{blocks: map[instanceID]geom.Extent{}}
	for _, textOnly := range []bool{true, false} {
		for row, s := range scenes {
			run := &compilation{Compiler: c, ctx: ctx, batch: shared}
			if err := run.measure(s, textOnly); err != nil {
				return nil, RowError{row, err}
			}
		}
	}
	drawings := make([]Drawing, len(scenes))
	points := 0
	for row, s := range scenes {
		run := &compilation{Compiler: c, ctx: ctx, batch: shared}
		d, err := run.compile(s)
		if err != nil {
			return nil, RowError{row, err}
		}
		points += geom.Points(d.Strokes())
		if points > maxBatchPoints {
			return nil, fmt.Errorf("the batch makes more than %d points; draw it in parts", maxBatchPoints)
		}
		d.ID = ids[row]
		drawings[row] = d
	}
	return drawings, nil
}

// measure adds the room that a row's text takes, or that all of it does, to the batch's.
func (c *compilation) measure(s sceneSyntax, textOnly bool) error {
	if !textOnly && s.Fit == nil && c.Paper == nil {
		return nil // nothing will ask
	}
	c.survey(s)
	for i := range s.Shapes {
		if textOnly && s.Shapes[i].Text == nil {
			continue
		}
		if err := c.add(i, &s.Shapes[i]); err != nil {
			return shapeError{i, err}
		}
	}
	if !textOnly {
		c.bounds()
	}
	return nil
}

// block returns the box that the instance being made, a block of text, is laid
// out by. That is its own, or in a batch the box that holds every row's, in
// which it sits align of the way across.
func (c *compilation) block(text []geom.Stroke, align float64) geom.Rect {
	own := geom.Bounds(text)
	if c.batch == nil || len(text) == 0 {
		return own
	}
	all := c.batch.blocks[c.making]
	all.Add(geom.Point{Y: own.Min.Y}, geom.Point{X: own.Size().X, Y: own.Max.Y})
	c.batch.blocks[c.making] = all
	left := own.Min.X - align*(all.Size().X-own.Size().X)
	return geom.Translation(geom.Point{X: left}).Bounds(all.Rect)
}
