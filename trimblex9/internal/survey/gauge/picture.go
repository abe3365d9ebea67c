package gauge

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strconv"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/diagram"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// stack puts pictures one below another.
func stack(panels []image.Image) image.Image {
	var size image.Point
	for _, p := range panels {
		size.X = max(size.X, p.Bounds().Dx())
		size.Y += p.Bounds().Dy()
	}
	all := canvas.New(size.X, size.Y, diagram.Paper)
	top := 0
	for _, p := range panels {
		draw.Draw(all.RGBA, p.Bounds().Add(image.Pt(0, top)), p, image.Point{}, draw.Src)
		top += p.Bounds().Dy()
	}
	return all.RGBA
}

var markPen = canvas.Pen{Color: diagram.Red, Width: 6}

func dot(sheet *diagram.Sheet, paint color.Color, at geom.XY, radius float64) {
	pixel := sheet.At(at)
	sheet.Fill(paint, canvas.Circle(canvas.Point{X: pixel[0], Y: pixel[1]}, radius))
}

// locator is a plan of the walls round a finding, with the stations that saw it.
func (s Survey) locator(f finding) image.Image {
	used := slices.DeleteFunc(
		s.trusted(),
		func(st report.Station) bool { return !slices.Contains(f.Stations, st.Station) },
	)
	var bounds geom.Bounds
	for _, p := range f.marks {
		bounds.Add(p)
	}
	for _, st := range used {
		bounds.Add(st.Pose().Shift.XY())
	}
	bounds = bounds.Grown(2)
	// A wide frame keeps the plan short.
	spare := geom.XY{max(0, 2*bounds.Size()[1]-bounds.Size()[0]) / 2, 0}
	bounds.Min, bounds.Max = bounds.Min.Sub(spare), bounds.Max.Add(spare)
	sheet := diagram.NewSheet(bounds, diagram.Page{
		Title: "Where, from above",
		Keys:  []diagram.Key{{Pen: markPen, Text: "measured"}, {Pen: canvas.Pen{Color: diagram.Blue}, Text: "station used"}},
	})
	for _, w := range s.Registration.Walls {
		if slices.ContainsFunc(used, func(st report.Station) bool { return standsBeside(w, st) }) {
			sheet.Line(canvas.Pen{Color: diagram.Slate, Width: 4}, []geom.XY{w.From, w.To})
		}
	}
	sheet.Line(markPen, f.marks)
	for _, st := range used {
		dot(sheet, diagram.Blue, st.Pose().Shift.XY(), 9)
		sheet.Label(diagram.Blue, st.Pose().Shift.XY(), geom.XY{0, 1}, strconv.Itoa(st.Station))
	}
	if len(f.marks) <= 2 {
		for i, p := range f.marks {
			dot(sheet, diagram.Red, p, 10)
			sheet.Label(diagram.Red, p, geom.XY{0, -1}, endName(i))
		}
	}
	return sheet.Finish().Image()
}

// standsBeside reports whether a wall is neither on the storey over a station's nor on the one under it.
func standsBeside(w report.Wall, st report.Station) bool {
	const underScannerM, overScannerM = 1.4, 0.8 // short of its floor, and of its ceiling
	z := st.Pose().Shift.Z
	return slices.Contains(w.SeenBy, st.Station) || w.ZM[1] > z-underScannerM && w.ZM[0] < z+overScannerM
}

func endName(i int) string { return string(rune('A' + i)) }

func blend(from, to color.RGBA, share float64) color.RGBA {
	share = min(max(share, 0), 1)
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + share*(float64(b)-float64(a))) }
	return color.RGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 255}
}
