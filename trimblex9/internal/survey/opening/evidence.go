package opening

import (
	"fmt"
	"image"
	"image/color"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/diagram"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

var (
	wallColor    = color.RGBA{0xb9, 0xc0, 0xc8, 0xff}
	openColor    = color.RGBA{0xa9, 0xe4, 0xb9, 0xff}
	blockedColor = color.RGBA{0xff, 0xd9, 0x8a, 0xff}
)

// evidence draws the face upright as the scanner saw it, with sizes only if the checks passed.
func (f *face) evidence(h hole, result report.Opening) image.Image {
	page := diagram.Page{Title: "Opening not measured", Keys: []diagram.Key{
		{Pen: canvas.Pen{Color: wallColor}, Text: "wall"},
		{Pen: canvas.Pen{Color: openColor}, Text: "opening"},
		{Pen: canvas.Pen{Color: blockedColor}, Text: "hidden by something nearer"},
	}}
	if result.WidthMM != nil {
		page.Title = fmt.Sprintf(
			"Opening %d × %d mm, ± %d mm, seen from %.1f m",
			*result.WidthMM,
			*result.HeightMM,
			*result.UncertaintyMM,
			result.Details.DistanceM,
		)
	}
	for _, c := range result.Checks {
		if !c.OK && c.Value != nil {
			page.Notes = append(page.Notes, fmt.Sprintf("Failed: %s, %g %s (%s).", c.Name, *c.Value, c.Unit, c.Detail))
		} else if !c.OK {
			page.Notes = append(page.Notes, fmt.Sprintf("Failed: %s (%s).", c.Name, c.Detail))
		}
	}
	sheet := diagram.NewSheet(h.box.Grown(0.2*h.box.Size().Len()), page)
	sheet.Shade(func(p geom.XY) color.RGBA {
		switch c := f.At(p); {
		case c == nil:
			return diagram.Paper
		case result.WidthMM != nil && !c.isBlocked() && h.box.Grown(f.Cell).Holds(p) && !h.box.Grown(-f.Cell).Holds(p):
			if h.box.Holds(p) { // the edges were located more finely than the cells
				return openColor
			}
			return wallColor
		case c.isWall():
			return wallColor
		case c.isBlocked():
			return blockedColor
		case h.box.Holds(p):
			return openColor
		case c.shaded > 0:
			return wallColor
		}
		return diagram.Paper
	})
	centre, size := h.centre(), h.box.Size()
	for axis := range 2 {
		half, tick := sides[2*axis+1].way().Scale(size[axis]/2), sides[3-2*axis].way().Scale(0.015*size.Len())
		from, to := centre.Sub(half), centre.Add(half)
		sheet.Line(
			canvas.Pen{Color: diagram.Red, Width: 4},
			[]geom.XY{from, to},
			[]geom.XY{from.Sub(tick), from.Add(tick)},
			[]geom.XY{to.Sub(tick), to.Add(tick)},
		)
	}
	if result.WidthMM != nil {
		sheet.Label(
			diagram.Ink,
			centre.Sub(geom.XY{size[0] / 4, 0}),
			geom.XY{0, 1},
			fmt.Sprintf("%d mm wide", *result.WidthMM),
		)
		sheet.Label(
			diagram.Ink,
			centre.Sub(geom.XY{0, size[1] / 4}),
			geom.XY{1, 0},
			fmt.Sprintf("%d mm high", *result.HeightMM),
		)
	}
	return sheet.Finish().Image()
}
