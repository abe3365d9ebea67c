package plumb

import (
	"fmt"
	"image"
	"image/color"
	"math"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/diagram"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

var (
	featureColor = color.RGBA{0x9a, 0xa3, 0xad, 0xff}
	planeColor   = color.RGBA{0xf3, 0xee, 0xe2, 0xff}
)

// evidence is a heat map of the face as seen from its open side. It carries figures only for an answer.
func (s *surface) evidence(face report.Face, reply report.Plumb) image.Image {
	full := 0.025 // m from the plane at full colour
	page := diagram.Page{Title: "No answer: " + reply.Reason}
	proud, behind := "proud of the plane", "behind it"
	if a := reply.Answer; a != nil {
		full = max(0.005, math.Ceil(a.FlatP95MM/5)*0.005)
		proud, behind = fmt.Sprintf("%.0f mm proud", 1000*full), fmt.Sprintf("%.0f mm behind", 1000*full)
		page.Title, page.Notes = captions(a, reply.Tolerance)
	}
	page.Keys = []diagram.Key{
		{Pen: canvas.Pen{Color: diagram.Red}, Text: proud},
		{Pen: canvas.Pen{Color: planeColor}, Text: "on it"},
		{Pen: canvas.Pen{Color: diagram.Blue}, Text: behind},
		{Pen: canvas.Pen{Color: featureColor}, Text: "left out"},
	}
	bounds := geom.Bounds{Min: s.Origin, Max: geom.XY{face.Length(), s.Origin[1] + float64(s.H)*s.Cell}}
	sheet := diagram.NewSheet(bounds.Grown(0.02*face.Length()), page)
	sheet.Shade(func(p geom.XY) color.RGBA {
		if face.Side == report.Left {
			p[0] = face.Length() - p[0]
		}
		switch c := s.At(p); {
		case c != nil && c.wall && c.depth >= 0:
			return blend(planeColor, diagram.Red, c.depth/full)
		case c != nil && c.wall:
			return blend(planeColor, diagram.Blue, -c.depth/full)
		case c != nil && c.other:
			return featureColor
		}
		return diagram.Paper
	})
	return sheet.Finish().Image()
}

func captions(a *report.PlumbAnswer, tolerance *report.Tolerance) (title string, notes []string) {
	title = fmt.Sprintf(
		"Out of plumb by %.1f ± %.1f mm (%s) over %.2f m",
		math.Abs(a.OutOfPlumbMM),
		a.UncertaintyMM,
		a.OutOfPlumbIn,
		a.OverM,
	)
	if a.Leans != "" {
		notes = append(notes, fmt.Sprintf("The top leans %s, by %.2f mm/m.", a.Leans, math.Abs(a.LeanMMPerM)))
	}
	notes = append(
		notes,
		fmt.Sprintf("Flat to %.1f mm RMS; %.0f%% of 3 m lengths are straight within 6 mm.", a.FlatRMSMM, a.StraightedgeOKPct),
	)
	if a.Within != nil {
		word := "Outside"
		if *a.Within {
			word = "Within"
		}
		notes = append(notes, fmt.Sprintf("%s the %.1f mm allowed (%s).", word, *a.AllowedMM, tolerance.Words))
	}
	return title, notes
}

func blend(from, to color.RGBA, share float64) color.RGBA {
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + min(1, share)*(float64(b)-float64(a))) }
	return color.RGBA{mix(from.R, to.R), mix(from.G, to.G), mix(from.B, to.B), 255}
}
