package register

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

var (
	wall      = Facet{GapUM: 100, ScatterUM: 200}
	desk      = Facet{GapUM: 100, ScatterUM: 200, Loose: true}
	movedJamb = Facet{GapUM: 12000, ScatterUM: 200}
	movedDesk = Facet{GapUM: 40000, ScatterUM: 200, Loose: true}
	swungLeaf = Facet{GapUM: 12000, ScatterUM: 4000, Loose: true}
)

func roomFit(walls int, others ...Facet) *Fit {
	facets := append(slices.Repeat([]Facet{wall}, walls), others...)
	return &Fit{Shared: 120, Walls: 60, Seen: 60, Constraint: 0.1, Noise: 0.0002, Facets: facets}
}

// siteOf returns the norm of a site where twenty fits are like one.
func siteOf(usual *Fit) *norm {
	m := &norm{noise: usual.Noise, copiedWalls: rareCopies, copiedRooms: rareCopies}
	m.learnCosts(slices.Repeat([]*Fit{usual}, 20))
	return m
}

func TestAFlawCountsByHowRareItIsOnItsSite(t *testing.T) {
	quiet, busy := siteOf(roomFit(6, desk, desk)), siteOf(roomFit(6, desk, movedDesk))
	assert.True(t, quiet.contradicts(roomFit(4, movedJamb)))
	assert.True(t, busy.contradicts(roomFit(4, movedJamb)))
	assert.True(t, quiet.contradicts(roomFit(4, movedDesk, movedDesk)))
	assert.True(t, busy.credible(roomFit(4, movedDesk, movedDesk)))
	assert.True(t, quiet.credible(roomFit(4, swungLeaf)))
	assert.True(t, quiet.credible(roomFit(30, movedJamb, movedDesk, desk, desk)), "one blind among the planes of a hall")
}

func TestNoNumberOfWallsRulesOutACopy(t *testing.T) {
	site := siteOf(roomFit(6, desk))
	lead := func(m *norm, f *Fit) float64 { return m.merit(f) - m.merit(roomFit(4)) }
	assert.Greater(t, lead(site, roomFit(20)), decisive)
	assert.Less(t, lead(site.overFloors(), roomFit(20)), decisive)
	assert.Greater(t, lead(site.overFloors(), roomFit(8, slices.Repeat([]Facet{desk}, 8)...)), decisive)

	site.learnCopies(slices.Repeat([]*Fit{roomFit(5, desk)}, 3), 9)
	assert.Less(t, lead(site, roomFit(20, desk, desk, desk, desk)), decisive)
}

func TestBetweenFloors(t *testing.T) {
	at := func(turn, x, z float64) geom.Motion {
		return geom.Pose{Turn: turn, Shift: geom.Vec{X: x, Z: z}}.Motion()
	}
	assert.True(t, betweenFloors(at(1, 5, 0), at(1, 5.2, -2.8)))
	assert.False(t, betweenFloors(at(1, 5, 0), at(1, 9, 2.8)), "and a room along")
	assert.False(t, betweenFloors(at(1, 5, 0), at(4, 5, 2.8)), "turned round")
	assert.False(t, betweenFloors(at(1, 5, 0), at(1, 5, 0.2)), "a step")
}

func TestTwoScansFromOneSpotThatDifferAreTakenForTwins(t *testing.T) {
	site := siteOf(roomFit(6, desk))
	apart, next := &edge{a: 0, b: 5}, &edge{a: 4, b: 5}
	refurnished := roomFit(20, movedDesk, movedDesk)
	assert.False(t, site.twins(apart, roomFit(20), false))
	assert.True(t, site.twins(apart, refurnished, true))
	assert.True(t, site.twins(next, refurnished, false))
	assert.False(t, site.twins(next, refurnished, true), "a scan that was repeated")
	refurnished.Pose.Shift.X = 2
	assert.False(t, site.twins(apart, refurnished, false))

	stair := roomFit(8, slices.Repeat([]Facet{desk}, 9)...)
	assert.Less(t, site.overTwins().merit(stair)-site.overTwins().merit(roomFit(4)), decisive)
}
