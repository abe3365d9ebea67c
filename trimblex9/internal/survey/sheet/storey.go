package sheet

import (
	"fmt"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// StoreyName is the Name of a storey's sheet.
func StoreyName(storey int) string { return fmt.Sprint("floorplan-", storey) }

// Storeys draws a sheet for each storey, those of one building at one scale and in one place.
func Storeys(plan report.FloorPlan, options Options) (sheets []*Sheet) {
	for _, storey := range plan.Storeys {
		s := newSheet(buildingOf(storey, plan), options)
		s.Name = StoreyName(storey.Storey)
		s.Caption = fmt.Sprintf("Floor plan, storey %d", storey.Storey)
		for _, flight := range storey.Stairs {
			s.drawFlight(flight, flight.Foot, flight.Head, "UP")
		}
		for _, flight := range flightsUpTo(storey, plan) {
			s.drawFlight(flight, flight.Head, flight.Foot, "DN")
		}
		s.drawStorey(storey)
		level := "Level " + s.level(storey.FloorM-plan.Storeys[0].FloorM)
		if options.OnMap {
			level = "Floor at " + s.level(storey.FloorM)
		}
		s.describeStorey(s.frame(level), storey)
		sheets = append(sheets, s)
	}
	return sheets
}

// buildingOf returns the walls of a storey, and of those above and below it.
func buildingOf(storey report.Storey, plan report.FloorPlan) (lines [][2]geom.XY) {
	own := boundsOf(storey.Faces(), geom.Still)
	for _, other := range plan.Storeys {
		if own.Meets(boundsOf(other.Faces(), geom.Still)) {
			lines = append(lines, other.Faces()...)
		}
	}
	return lines
}

func (s *Sheet) drawStorey(storey report.Storey) {
	for _, other := range storey.OtherWalls {
		s.lineInField(otherWallLayer, other[:]...)
	}
	for _, face := range storey.LowWalls {
		s.line(partitionLayer, s.place(face[:]...)...)
	}
	var bands []band
	for _, room := range storey.Rooms {
		bands = append(bands, bandsOf(room, storey.Openings)...)
		s.ring(roomLayer, s.place(room.Outline...)...)
		for _, hole := range room.Holes {
			if isPillar(hole) {
				s.fillPillar(hole)
			}
		}
		for _, corners := range room.Voids {
			s.drawVoid(s.place(corners...))
		}
		for _, corners := range room.Projections {
			if !reachesIntoRoom(corners, storey.Rooms) {
				s.fill(unbackedLayer, s.place(corners...)...)
			}
			s.line(unseenLayer, s.place(corners[1], corners[2], corners[3], corners[0])...)
		}
	}
	// Where two rooms' walls cross, the one that was measured lies on top.
	for _, draw := range []func(band){s.drawBack, s.drawNominal, s.drawMeasured, s.drawFace} {
		for _, b := range bands {
			draw(b)
		}
	}
	for _, o := range storey.Openings {
		s.drawOpening(o, bands)
	}
	s.dimensionOverall(storey)
	for _, room := range storey.Rooms {
		s.label(room)
	}
	for _, room := range storey.Rooms {
		s.dimensionRoom(room)
	}
	for _, o := range storey.Openings {
		s.tag(o, bands)
	}
}

// reachesIntoRoom reports whether the back of a projection, whose depth may be a guess, lies in a room.
func reachesIntoRoom(corners []geom.XY, rooms []report.Room) bool {
	back := corners[2].Add(corners[3]).Scale(0.5)
	return slices.ContainsFunc(rooms, func(r report.Room) bool { return geom.Inside(back, r.Outline) })
}

func (s *Sheet) roomArea(r report.Room) string {
	const doubtfulShare = 0.02
	if !r.Enclosed || r.AreaUncertaintyM2 > doubtfulShare*r.AreaM2 {
		return s.roughArea(r.AreaM2)
	}
	return s.area(r.AreaM2)
}

func (s *Sheet) ceiling(r report.Room) string {
	if r.HeightsM != nil {
		return s.length(r.HeightsM[0]) + " to " + s.length(r.HeightsM[1])
	}
	return s.figure(r.HeightM, r.HeightUncertaintyMM)
}

func (s *Sheet) describeStorey(p *panel, storey report.Storey) {
	const headingAndNotes = 7 // lines
	symbols := s.drawn(storeySymbols)
	if slices.ContainsFunc(storey.Openings, func(o report.Aperture) bool { return isShut(o) && o.Kind != report.Window }) {
		symbols = append(symbols, symbol{doorLayer, "Door, seen only shut", shutDoorLines})
	}
	keyLines := len(symbols) + headingAndNotes
	rooms := [][]string{{"Room", "Area", "Ceiling", ""}}
	total := report.Room{Enclosed: true}
	for _, r := range storey.Rooms {
		note := ""
		if !r.Enclosed {
			note = "not closed"
			total.Enclosed = false
		}
		rooms = append(rooms, []string{r.Name, s.roomArea(r), s.ceiling(r), note})
		total.AreaM2 += r.AreaM2
		total.AreaUncertaintyM2 += r.AreaUncertaintyM2
	}
	rooms = append(rooms, []string{"Total", s.roomArea(total)})
	p.table("Rooms", []float64{0, 30, 66, 84}, rooms, keyLines+min(len(storey.Openings)+3, 12))
	if len(storey.Openings) > 0 {
		openings := [][]string{{"Mark", "Width", "Height", "Sill"}}
		byName := func(a, b report.Aperture) int { return strings.Compare(a.Name, b.Name) }
		for _, o := range slices.SortedFunc(slices.Values(storey.Openings), byName) {
			row := []string{o.Name, s.figure(o.WidthM, o.WidthUncertaintyMM), s.figure(o.HeightM, o.HeightUncertaintyMM)}
			sill, note := "", ""
			if o.Kind == report.Window {
				sill = s.figure(o.SillM, o.SillUncertaintyMM)
			}
			if isShut(o) {
				note = "shut"
			}
			openings = append(openings, append(row, sill, note))
		}
		p.table("Doors and windows", []float64{0, 30, 51, 72, 84}, openings, keyLines)
	}
	p.key(symbols, s.notesOn(storey))
}

// isShut reports whether no scan saw an opening open.
func isShut(o report.Aperture) bool { return o.Shut && o.Leaf == nil }

// notesOn explains the marks that a storey's drawing and schedules have.
func (s *Sheet) notesOn(storey report.Storey) []string {
	notes := []string{"Dimensions are between wall faces."}
	if slices.ContainsFunc(s.texts, func(t text) bool { return strings.Contains(t.words, "~") }) {
		notes[0] += " ~ marks a rough one."
	}
	if slices.ContainsFunc(storey.Openings, func(o report.Aperture) bool { return o.Leaf != nil }) {
		notes = append(notes, "A swing is drawn where the leaf was seen open.")
	}
	if slices.ContainsFunc(storey.Openings, isShut) {
		notes = append(notes, "Shut: filled by a leaf or a blind, or only a niche.")
	}
	return notes
}
