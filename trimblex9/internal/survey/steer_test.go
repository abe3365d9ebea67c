//go:build !race

package survey_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/building"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// twins is a corridor of rooms that are exact copies. Stations 1 and 2 stand before two of the doors, and 3 in the
// room of the second. Only the corridor's ends, which no room looks onto, tell its places apart.
func twins(t *testing.T) *visit { return tour(t, twinRooms(), outing{levelled: true}) }

func twinRooms() *building.Building {
	b := &building.Building{Site: world.Hall(20, 8)}
	block := func(x0, x1, y0, y1, bottom, top float64) {
		b.Site.Block(geom.XY{(x0 + x1) / 2, (y0 + y1) / 2}, 0, geom.XY{x1 - x0, y1 - y0}, bottom, top)
	}
	for x := -10.0; x < 10; x += 4 {
		block(x, x+0.12, -4, 2, 0, 3)
		block(x, x+0.5, 1.88, 2, 0, 3)
		block(x+0.5, x+1.35, 1.88, 2, 2.05, 3)
		block(x+1.35, x+4, 1.88, 2, 0, 3)
	}
	block(-10, -9, 3.3, 4, 0, 2.4)
	block(8.5, 9.3, 3.5, 4, 0, 1.8)
	for i, at := range []geom.XY{{-5, 2.9}, {-1.1, 2.9}, {-0.4, -0.7}} {
		b.Stops = append(b.Stops, building.Stop{Pose: geom.Pose{Turn: float64(i), Shift: at.At(1.5)}})
	}
	return b
}

func (v *visit) steer(choices ...report.Choice) (report.Registration, error) {
	state, err := survey.Register(v.t.Context(), v.inputs, survey.Options{Previous: v.state, Choices: choices})
	if err != nil {
		return report.Registration{}, err
	}
	v.state = state
	return state.Registration, nil
}

// truePlace returns the letter of the place where a station really stood.
func (v *visit) truePlace(i int) string {
	places := v.state.Registration.Stations[i].Places
	k := slices.IndexFunc(places, func(p report.Place) bool {
		return p.Matrix.Pose().Near(v.fromTruth().Mul(v.scanners[i].Pose), 0.02, geom.Degree)
	})
	require.GreaterOrEqual(v.t, k, 0, "the true place is not among %v", places)
	return places[k].Place
}

func TestSteering(t *testing.T) {
	v := twins(t)
	third := v.register().Stations[2]
	require.Equal(t, report.Ambiguous, third.Verdict)
	require.GreaterOrEqual(t, len(third.Places), 2)
	assert.False(t, third.Placed)
	assert.Equal(t, "A", v.truePlace(2), "the order of scanning suggests it")
	assert.Contains(t, third.Places[0].Note, "station 2, which was scanned just before")
	unsteered := v.state

	t.Run("the picture", func(t *testing.T) {
		drawing, ok := v.asSite().Rivals(3)
		require.True(t, ok)
		for _, text := range []string{"Where did station 3 stand?", ">A<", ">B<", "m from station 2"} {
			assert.Contains(t, string(drawing.SVG()), text)
		}
		_, ok = v.asSite().Rivals(1)
		assert.False(t, ok)
	})

	t.Run("near", func(t *testing.T) {
		r, err := v.steer(report.Choice{Kind: report.Near, Station: 3, Other: 2, By: "the agent"})
		require.NoError(t, err)
		assert.Equal(t, 3, v.trusted(), r.Summary)
		assert.True(t, v.worst().within(0.003, 0.05), v.worst())
		assert.Contains(t, r.Stations[2].Reasons, "the agent said that station 3 is near station 2")

		_, err = v.steer(report.Choice{Kind: report.Near, Station: 3, Other: 2, WithinM: 1, By: "the agent"})
		require.NoError(t, err)
		assert.False(t, v.state.Registration.Stations[2].Verdict.Trusted(), "it fits nowhere as near as that")
	})

	t.Run("forbid", func(t *testing.T) {
		r, err := v.steer(report.Choice{Kind: report.Forbid, Station: 1, Other: 2, By: "operator"})
		require.NoError(t, err)
		assert.NotContains(t, r.Stations[0].TiedTo, 2)
		assert.Contains(t, fmt.Sprint(r.RejectedPairs), "forbidden")
	})

	t.Run("leave out", func(t *testing.T) {
		r, err := v.steer(report.Choice{Kind: report.LeaveOut, Station: 3, By: "operator"})
		require.NoError(t, err)
		assert.Equal(t, report.LeftOut, r.Stations[2].Verdict)
		assert.Equal(t, []string{"operator left station 3 out"}, r.Stations[2].Reasons)
		assert.Contains(t, r.Summary, "1 left out")
	})

	t.Run("accept", func(t *testing.T) {
		for _, place := range third.Places[:2] {
			choice := report.Choice{Kind: report.Accept, Station: 3, Place: place.Place, By: "operator"}
			pinned, err := unsteered.Pin(choice)
			require.NoError(t, err)
			for _, c := range []report.Choice{choice, pinned} {
				r, err := v.steer(c)
				require.NoError(t, err)
				got := r.Stations[2]
				assert.Equal(t, report.Accepted, got.Verdict)
				assert.True(t, got.CountsForCoverage)
				assert.True(t, got.Pose().Near(place.Matrix.Pose(), 0.01, 0.1*geom.Degree), place.Place)
				assert.Equal(t, "operator accepted the place of station 3", got.Reasons[0])
			}
		}
	})

	for message, c := range map[string]report.Choice{
		"there is no station 9":          {Kind: report.Near, Station: 3, Other: 9},
		"two different stations":         {Kind: report.Forbid, Station: 3, Other: 3},
		"name one of station 3's places": {Kind: report.Accept, Station: 3},
		"nothing to accept":              {Kind: report.Accept, Station: 1},
		"is not one of near":             {Kind: "trust", Station: 1},
	} {
		_, err := v.steer(c)
		assert.ErrorIs(t, err, survey.ErrChoice)
		assert.ErrorContains(t, err, message)
	}
}

func TestExactCopiesArePlacedOnceEachIsSaidToBeNearItsDoor(t *testing.T) {
	b := twinRooms()
	for x := -10.0; x < 10; x += 4 { // furniture that does not show through the door
		b.Site.Block(geom.XY{x + 3.3, 1.2}, 0, geom.XY{0.8, 0.7}, 0, 2)
		b.Site.Block(geom.XY{x + 3.4, -0.3}, 0, geom.XY{0.7, 1.1}, 0, 1.2)
	}
	b.Stops = append(b.Stops, building.Stop{Pose: geom.Pose{Shift: geom.Vec{X: -4.5, Y: -0.5, Z: 1.5}}})
	v := tour(t, b, outing{levelled: true})
	_, err := v.steer(
		report.Choice{Kind: report.Near, Station: 3, Other: 2},
		report.Choice{Kind: report.Near, Station: 4, Other: 1},
	)
	require.NoError(t, err)
	assert.Empty(t, v.untrusted())
	assert.True(t, v.worst().within(0.003, 0.05), v.worst())
}
