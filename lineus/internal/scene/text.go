package scene

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/expr"
	"github.com/devicemcp/devicemcp/lineus/internal/source/font"
	"github.com/devicemcp/devicemcp/shared/schema"
)

// textLine is one item of a text's list.
type textLine struct {
	S    string `json:"s"`
	Font string `json:"font,omitempty"`
}

func (c *compilation) textLines(s *shape) (lines []font.Line, err error) {
	const maxText = 40_000
	if len(s.Text) > maxText {
		return nil, fmt.Errorf("the text is longer than %d bytes", maxText)
	}
	var items []raw
	if json.Unmarshal(s.Text, &items) != nil {
		items = []raw{s.Text}
	}
	for _, item := range items {
		line := textLine{string(item), or(s.Font, font.Default)}
		switch item[0] {
		case '{':
			err = schema.For[textLine]().Decode(item, &line)
		case '"':
			err = json.Unmarshal(item, &line.S)
		}
		if err != nil {
			return nil, fmt.Errorf("text: %w", err)
		}
		face, err := c.Fonts.Face(c.ctx, line.Font)
		if err != nil {
			return nil, err
		}
		lines = append(lines, font.Line{Text: line.S, Face: face})
	}
	return lines, nil
}

func (c *compilation) text(s *shape) (maker, error) {
	const unsized = 10 // the capital height of text that has no box
	lines, err := c.textLines(s)
	align := map[string]float64{"center": 0.5, "right": 1}[or(s.Align, "left")]
	return func(_ *expr.Vars, box *geom.Rect) (*figure, error) {
		height, layout := or(s.Height, unsized), font.Layout{Align: align, Leading: or(s.Leading, 1.4), Even: c.batch != nil}
		f := &figure{sized: s.Height != nil && box != nil}
		if f.sized {
			layout.Width = box.Size().X / height
		}
		var warnings []string
		f.lines, warnings = font.Set(lines, layout)
		c.warn(warnings...)
		geom.Scaling(height, height).Move(f.lines)
		if s.Align != nil {
			f.align = &align
		}
		block := c.block(f.lines, or(f.align, 0.5))
		if c.batch != nil && len(f.lines) > 0 && !f.sized {
			f.frame = &block
		}
		if f.sized {
			block = c.block(f.lines, align)
			geom.Translation(box.Min.Sub(block.Min).Add(geom.Point{X: align * (box.Size().X - block.Size().X)})).Move(f.lines)
			if over := block.Size().Y - box.Size().Y; over > 0.05 {
				c.warn(
					fmt.Sprintf("The text runs %g mm past the foot of its box; lower its height or enlarge the box.", math.Ceil(over)),
				)
			}
		}
		return f, nil
	}, err
}
