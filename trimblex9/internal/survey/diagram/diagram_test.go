package diagram

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"image"
	"image/color"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func placedAt(number int, x, y float64, verdict report.Verdict) report.Station {
	return report.Station{Station: number, Placed: true, TurnDeg: new(0.0), XYZ: &[3]float64{x, y, 0}, Verdict: verdict}
}

func TestLabelsStayTextInsideAndApart(t *testing.T) {
	const name = `</text><script>&"`
	m := Map{Registration: report.Registration{Stations: []report.Station{
		placedAt(1, 0, 0, report.Confirmed), placedAt(2, 0.05, 0, report.Confirmed), placedAt(3, 20, 9, report.Doubtful),
		{Station: 4, Verdict: report.Unplaced, Reasons: []string{strings.Repeat("a long reason ", 20)}},
	}}}
	for i := range 6 {
		m.Targets = append(
			m.Targets,
			Target{fmt.Sprint(name, i), report.Face{From: geom.XY{2, 1}, To: geom.XY{6, 1}}, "open"},
		)
	}
	d := Minimap(m)
	var parsed struct {
		Texts []string `xml:"text"`
	}
	require.NoError(t, xml.NewDecoder(bytes.NewReader(d.SVG())).Decode(&parsed))
	assert.Contains(t, parsed.Texts, "3?")
	assert.Contains(t, strings.Join(parsed.Texts, ""), name+"5")
	assert.Contains(t, strings.Join(parsed.Texts, ""), "Station 4 is unplaced")

	c := crowd{frame: geom.Bounds{Max: geom.XY{float64(d.width), float64(d.height)}}}
	for _, s := range d.shapes {
		if line, ok := s.(text); ok {
			size := geom.XY{d.ruler.TextWidth(line.font, line.s), 0.72 * line.font.Size}
			box := boxAt(geom.XY{line.at.X + size[0]*(0.5-float64(line.font.Align)/2), line.at.Y - size[1]/2}, size)
			assert.True(t, c.free(box), "%q collides or runs off", line.s)
			c.taken = append(c.taken, box)
		}
	}
}

func TestTheTripodIsToScaleOnlyOnGround(t *testing.T) {
	site := world.Hall(14, 8)
	sc := sitetest.Scanner{Pose: geom.Pose{Shift: geom.Vec{Z: 1.5}}, Step: 0.012}
	scan, view := sitetest.Placed(t, site, 1, sc).Station, sc.View()
	preview := image.NewGray(image.Rect(0, 0, view.Width, view.Height))
	// amberRows counts the rows in which the tripod or its caption shows.
	amberRows := func(distance float64) (rows int) {
		at := view.Direction(2, 400).XY().Unit().Scale(distance) // beside the seam
		x, y, _ := view.Pixel(at.At(-1.5))
		img, got := Proposal(preview, view, scan, report.Proposal{
			Marker: report.Marker{X: int(x), Y: int(y)},
			Boxes:  []report.Box{{X0: view.Width - 60, Y0: 400, X1: 40, Y1: 500, Kind: "hidden"}},
		})
		require.NotNil(t, got)
		assert.InDelta(t, distance, *got, 0.1)
		for y := range img.Bounds().Dy() {
			for x := range img.Bounds().Dx() {
				if img.At(x, y) == color.Color(Amber) {
					rows++
					break
				}
			}
		}
		return rows
	}
	assert.InDelta(t, 1.6, float64(amberRows(3))/float64(amberRows(6)), 0.25)

	_, distance := Proposal(preview, view, scan, report.Proposal{Marker: report.Marker{X: 500, Y: 480}})
	assert.Nil(t, distance, "a wall")
}
