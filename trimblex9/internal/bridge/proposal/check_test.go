package proposal

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

func TestDirections(t *testing.T) {
	for _, text := range []string{
		"right beside the gate", "Stand right by the post", "at a right angle to the fence", "where you left the bag",
		"by the upright at least 2 m from the Westbury sign", "set up by the new shed",
	} {
		assert.NoError(t, checkDirections("the note", text), text)
	}
	for text, word := range map[string]string{
		"go northeast": "northeast", "the South-West corner": "South", "3 m NW of it": "NW", "the eastern wall": "eastern",
		"left of the gate": "left", "the spot is left of the gate": "left", "turn right at the gate": "right",
		"on your right by the gate": "right", "the right-hand post": "right", "the leftmost tree": "leftmost",
		"keep to the path, right. By the gate": "right", "walk counter-clockwise": "clockwise",
	} {
		assert.ErrorContains(t, checkDirections("the note", text), `"`+word+`"`, text)
	}
}

func TestCheck(t *testing.T) {
	dome := station.View{Width: 2000, Height: 800, SpanHA: 2 * math.Pi}
	type proposal = report.Proposal
	for want, change := range map[string]func(*proposal){
		"":                          func(*proposal) {},
		"the marker (2000, 500)":    func(p *proposal) { p.Marker.X, p.Note = 2000, "" },
		"note is required":          func(p *proposal) { p.Note = " " },
		"4 labels and boxes":        func(p *proposal) { p.Boxes = append(p.Boxes, p.Boxes[0], p.Boxes[0]) },
		`unknown kind "door"`:       func(p *proposal) { p.Boxes[0].Kind = "door" },
		"says nothing":              func(p *proposal) { p.Marker.Label = "Set up station 2 here!" },
		"is outside":                func(p *proposal) { p.Labels[0].Y = 800 },
		"y0 < y1":                   func(p *proposal) { p.Boxes[0].Y1 = 100 },
		"is 510 px from the marker": func(p *proposal) { p.Labels[0].X = 500 },
		"must be a landmark":        func(p *proposal) { p.Labels[0].Kind = "seen" },
		"at most 30":                func(p *proposal) { p.Labels[0].Text = strings.Repeat("é", 31) },
		"must name a landmark":      func(p *proposal) { p.Note = "By the tree." },
		`a box says "north"`:        func(p *proposal) { p.Boxes[0].Text = "north wall" },
		`marker.label says "Left"`:  func(p *proposal) { p.Marker.Label = "Left of the path" },
	} {
		// The label and the box lie across the seam from the marker.
		p := proposal{
			Marker: report.Marker{X: 1990, Y: 500, Label: "on the path"},
			Note:   "Two steps from the Gate.",
			Labels: []report.Label{
				{X: 40, Y: 400, Text: "gate"},
			},
			Boxes: []report.Box{{X0: 1900, Y0: 100, X1: 100, Y1: 300, Kind: "hidden"}},
		}
		change(&p)
		if err := check(normalised(p), dome); want == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, want)
		}
	}
}
