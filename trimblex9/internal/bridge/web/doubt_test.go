//go:build !race

package web_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func TestThePersonSaysWhereADoubtedStationStood(t *testing.T) {
	// A bare hall looks the same from both ends.
	hall := &world.World{Site: world.Hall(9, 6), Spots: []geom.XY{{-2, 1}, {1.5, -0.5}}}
	s := newSite(t, scannersim.Options{World: hall, Density: 0.1}, "Hall")
	for i, at := range hall.Spots {
		s.Scanner.MoveTripod(hall.Stand(at, uint64(i+1)))
		s.awaitJob(askAs[api.Job](s, s.PersonToken, "POST /scans", s.dome("")))
		s.awaitRegistration(i + 1)
	}
	becomes := func(verdict report.Verdict) report.Station {
		return await(s, "GET /projects/"+s.project+"/registration", func(r report.Registration) bool {
			return r.Stations[1].Verdict == verdict
		}).Stations[1]
	}
	places := becomes(report.Ambiguous).Places

	p := s.signedIn(s.PersonToken)
	p.see("Station 2 is not trusted")
	p.look("doubted")
	p.tap("It stood at B")
	p.see("accepted the place of station 2")
	assert.InDeltaSlice(t, places[1].XYZ[:], becomes(report.Accepted).XYZ[:], 0.01)
	p.lose("is not trusted")

	p.tap("Undo")
	becomes(report.Ambiguous)
	p.tap("Leave station 2 out")
	p.see("left station 2 out")
	becomes(report.LeftOut)
}
