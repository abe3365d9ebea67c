package diagram

import (
	"fmt"
	"image/color"
	"slices"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// placeColors tell a station's places apart. Blue is kept for trusted stations.
var placeColors = []color.RGBA{Red, Green, rgb(0x8e44ad), rgb(0xc77700), rgb(0x008b9a), rgb(0xc2317f)}

// Rivals draws the places where a station may have stood, lettered, on the map of the trusted stations.
// Round each place it draws the nearby walls that the station saw, as they would lie from there.
func Rivals(m Map, of report.Station, scan *station.Station) *Drawing {
	const sightM = 4.0 // of the walls drawn round a place: about a room
	trusted := slices.DeleteFunc(slices.Clone(m.Registration.Stations), func(s report.Station) bool {
		return !s.Verdict.Trusted()
	})
	page := Page{
		Title: fmt.Sprintf("Where did station %d stand?", of.Station),
		Keys:  []Key{{canvas.Pen{Color: Blue}, "trusted station"}},
	}
	var bounds geom.Bounds
	for i, p := range of.Places {
		bounds.Add(geom.XY{p.XYZ[0], p.XYZ[1]})
		pen := canvas.Pen{Color: placeColors[i%len(placeColors)], Width: 5}
		page.Keys = append(page.Keys, Key{pen, "its walls from " + p.Place})
		page.Notes = append(page.Notes, placeNote(p, trusted))
	}
	s := NewSheet(bounds.Grown(sightM+1), page)
	s.grid(1, Mist)
	s.Line(canvas.Pen{Color: Slate, Width: 9}, append(m.walls(report.Building), m.walls(report.LowWall)...)...)
	for i, p := range of.Places {
		pen := canvas.Pen{Color: placeColors[i%len(placeColors)], Width: 4}
		s.Line(pen, wallStrokes(station.Placed{Station: scan, Pose: p.Matrix.Pose()}, sightM)...)
	}
	s.stations(
		slices.DeleteFunc(trusted, func(t report.Station) bool { return !s.frame.Holds(s.At(t.Pose().Shift.XY())) }),
	)
	for i, p := range of.Places {
		s.markPlace(p, placeColors[i%len(placeColors)])
	}
	return s.Finish()
}

// markPlace marks a place with its heading, and its letter clear of the others: places may lie one above another.
func (s *Sheet) markPlace(p report.Place, paint color.RGBA) {
	at := geom.XY{p.XYZ[0], p.XYZ[1]}
	centre := s.At(at)
	s.Stroke(canvas.Pen{Color: paint, Width: 6}, path(centre, centre.Add(geom.Polar(-p.TurnDeg*geom.Degree).Scale(30))))
	s.Fill(paint, canvas.Circle(pt(centre), 14))
	s.Label(paint, at, geom.XY{0, 1}, p.Place)
}

func placeNote(p report.Place, trusted []report.Station) string {
	const storeyM = 1.0 // more than tripods differ by
	note := p.Place + ":"
	for _, t := range trusted {
		if t.Station != p.Beside {
			continue
		}
		off := p.Matrix.Pose().Shift.Sub(t.Pose().Shift)
		note += fmt.Sprintf(" %.1f m from station %d", off.XY().Len(), t.Station)
		if off.Z > storeyM {
			note += fmt.Sprintf(" and %.1f m above it", off.Z)
		} else if off.Z < -storeyM {
			note += fmt.Sprintf(" and %.1f m below it", -off.Z)
		}
	}
	if p.Note != "" {
		note += "; " + p.Note
	}
	return note + "."
}

// wallStrokes returns a short line for each piece of wall within a distance of a station.
func wallStrokes(s station.Placed, distance float64) (strokes [][]geom.XY) {
	drawn := map[[2]int32]bool{}
	s.Each(func(p *station.Patch, at, normal geom.Vec) {
		cell := at.XY().Cell(station.PatchSize)
		if !p.Upright() || p.Kind() != station.Flat || p.Position().XY().Len() > distance || drawn[cell] {
			return
		}
		drawn[cell] = true
		along := normal.XY().Left().Scale(station.PatchSize / 2)
		strokes = append(strokes, []geom.XY{at.XY().Sub(along), at.XY().Add(along)})
	})
	return strokes
}
