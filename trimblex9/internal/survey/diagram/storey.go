package diagram

import (
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

var (
	seenKey   = Key{canvas.Pen{Color: Ink, Width: 6}, "wall"}
	unseenKey = Key{canvas.Pen{Color: Amber, Width: 4, Dash: []float64{6, 9}}, "not seen"}
	windowKey = Key{canvas.Pen{Color: rgb(0x4fb3d9), Width: 6}, "window"}
)

// storeyMap draws the floor plan's walls. Doors are gaps.
func (m Map) storeyMap() *Drawing {
	lines := map[string][][]geom.XY{}
	add := func(key Key, w report.RoomWall, parts []report.Span) {
		for _, part := range parts {
			lines[key.Text] = append(lines[key.Text], []geom.XY{w.At(part[0]), w.At(part[1])})
		}
	}
	for _, room := range m.Storey.Rooms {
		for _, w := range room.Walls {
			var holes []report.Span
			for _, o := range m.Storey.Openings {
				hole, pierced := w.PiercedBy(o)
				if !pierced {
					continue
				}
				holes = append(holes, hole)
				if o.Kind == report.Window {
					add(windowKey, w, []report.Span{hole})
				}
			}
			add(seenKey, w, report.Less([]report.Span{{0, w.LengthM}}, slices.Concat(holes, w.Unseen)...))
			add(unseenKey, w, report.Less(w.Unseen, holes...))
		}
	}
	for _, other := range m.Storey.OtherWalls {
		lines[seenKey.Text] = append(lines[seenKey.Text], other[:])
	}
	keys := slices.DeleteFunc([]Key{seenKey, unseenKey, windowKey}, func(k Key) bool { return lines[k.Text] == nil })
	s := m.sheet(append(m.stationKeys(), keys...), false)
	s.Rule()
	for _, key := range keys {
		s.Line(key.Pen, lines[key.Text]...)
	}
	m.annotate(s)
	return s.Finish()
}

// framed returns the ends of the walls that the map should hold.
func (m Map) framed() (lines [][2]geom.XY) {
	if m.Storey != nil {
		return append(m.Storey.Faces(), m.Storey.OtherWalls...)
	}
	for _, w := range m.Registration.Walls {
		lines = append(lines, [2]geom.XY{w.From, w.To})
	}
	return lines
}

// shown returns the stations that did not stand on another storey.
func (m Map) shown() []report.Station {
	const lowestM, highestM = 0.3, 3.0 // of a scanner above its floor, for one that has no storey as yet
	return slices.DeleteFunc(slices.Clone(m.Registration.Stations), func(s report.Station) bool {
		if m.Storey == nil || !s.Placed || slices.Contains(m.Storey.Stations, s.Station) {
			return false
		}
		above := s.Pose().Shift.Z - m.Storey.FloorM
		return m.Storeys > 1 && (above < lowestM || above > highestM)
	})
}

func (m Map) title() string {
	if m.Storey == nil || m.Storeys < 2 {
		return m.Registration.Summary
	}
	return fmt.Sprintf("Storey %d of %d. %s", m.Storey.Storey, m.Storeys, m.Registration.Summary)
}
