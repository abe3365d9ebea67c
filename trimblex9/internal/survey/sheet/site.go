package sheet

import (
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/wall"
)

// SiteName is the Name of the site plan.
const SiteName = "siteplan"

// Site draws what stands outdoors: walls with their lengths, vegetation and the stations.
// toMap takes the project frame to the one whose y axis is shown.
func Site(r report.Registration, layout wall.Layout, toMap geom.Pose, options Options) *Sheet {
	stations := slices.DeleteFunc(slices.Clone(r.Stations), func(s report.Station) bool { return !s.Verdict.Trusted() })
	var lines [][2]geom.XY
	for _, w := range r.Walls {
		lines = append(lines, [2]geom.XY{w.From, w.To})
	}
	for _, station := range stations {
		at := station.Pose().Shift.XY()
		lines = append(lines, [2]geom.XY{at, at})
	}
	s := newSheet(lines, options)
	s.Name = SiteName
	s.Caption = "Site plan"
	s.toMap = toMap
	for _, outline := range layout.Foliage {
		s.lineInField(plantLayer, outline...)
	}
	for _, detail := range layout.Details {
		s.lineInField(detailLayer, detail[:]...)
	}
	for _, station := range stations {
		s.drawStation(station)
	}
	for _, w := range r.Walls {
		ends := s.place(w.To, w.From) // so that the side that was seen is on the left
		switch w.Kind {
		case report.Building:
			s.line(buildingLayer, ends...)
			s.dimension(ends[0], ends[1], "~"+s.length(geom.Round(w.LengthM, 2)), nil)
		case report.LowWall:
			s.line(lowWallLayer, ends...)
		}
	}
	s.frame().key(s.drawn(siteSymbols), []string{
		"Triangles are stations. Only what they saw is drawn,",
		"so lengths are rough, and a wall may go on unseen.",
	})
	return s
}

func (s *Sheet) drawStation(station report.Station) {
	at := s.toPaper(station.Pose().Shift.XY())
	s.ring(stationLayer, at.Add(geom.XY{0, 1.6}), at.Add(geom.XY{-1.4, -0.8}), at.Add(geom.XY{1.4, -0.8}))
	number := fmt.Sprint(station.Station)
	s.write(text{layer: stationLayer, words: number, at: at.Add(geom.XY{2, -0.8}), heightMM: smallMM})
}
