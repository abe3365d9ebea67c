//go:build !race

package survey_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/wall"
)

// onMap takes a building to Swiss map coordinates.
var onMap = geom.Pose{Turn: 0.6, Shift: geom.Vec{X: 2_683_000.25, Y: 1_247_000.75, Z: 410.5}}

func TestSuppliedPoses(t *testing.T) {
	hotel := sitetest.Example(t, "hotel")
	hotel.Stops = hotel.Stops[:6]
	v := tour(t, hotel, outing{tilt: geom.Degree})
	truth := func(i int) geom.Pose { return onMap.Mul(v.scanners[i].Pose) }
	// register supplies the true poses, each moved by its error in the building's frame.
	register := func(t *testing.T, refine bool, errors map[int]geom.Vec, without ...int) report.Registration {
		inputs := slices.Clone(v.inputs)
		for i := range inputs {
			if !slices.Contains(without, i) {
				inputs[i].Supplied = new(onMap.Mul(geom.Pose{Shift: errors[i]}).Mul(v.scanners[i].Pose))
			}
		}
		var err error
		v.state, err = survey.Register(t.Context(), inputs, survey.Options{Refine: refine, Previous: v.state})
		require.NoError(t, err)
		return v.state.Registration
	}

	t.Run("one that is a little out says by how much", func(t *testing.T) {
		const outM = 0.012
		s := register(t, false, map[int]geom.Vec{2: {Z: outM}}).Stations[2]
		require.True(t, s.Verdict.Trusted())
		assert.GreaterOrEqual(t, *s.UncertaintyMM, 1000*outM)
	})

	t.Run("right ones are kept", func(t *testing.T) {
		r := register(t, false, nil)
		assert.Contains(t, r.Frame, "supplied")
		for i, s := range r.Stations {
			assert.Equal(t, report.Confirmed, s.Verdict, s.Reasons)
			assert.True(t, offsetOf(s.Pose(), truth(i)).within(2e-5, 1e-6), "station %d moved", i+1)
		}
		corridor := onMap.Motion().XY(geom.XY{6, 7.6})
		k := slices.IndexFunc(r.Walls, func(w report.Wall) bool {
			off := corridor.Sub(w.From).Dot(w.Face().Outward())
			return w.LengthM > 4 && -0.005 < off && off < 0.005
		})
		require.GreaterOrEqual(t, k, 0, "the walls are on the map too")
		seen, err := v.asSite().Cover(r.Walls[k].Face())
		require.NoError(t, err)
		var atHome []station.Placed
		for i, in := range v.inputs {
			atHome = append(atHome, station.Placed{Station: in.Station, Pose: v.scanners[i].Pose})
		}
		want, err := wall.Cover(r.Walls[k].Face().Moved(onMap.Inverse()), atHome)
		require.NoError(t, err)
		assert.Greater(t, want.SeenShare, 0.5)
		assert.InDelta(t, want.SeenShare, seen.SeenShare, 0.001, "as it is near the origin")
		assert.Contains(t, string(v.asSite().Minimap(nil).SVG()), ">26829")
	})

	for name, off := range map[string]geom.Vec{
		"3 cm": {X: 0.03}, "40 cm": {Y: 0.4}, "in the next room": {X: -4}, "in thin air": {Y: 80},
	} {
		t.Run("one is "+name, func(t *testing.T) {
			r := register(t, false, map[int]geom.Vec{5: off})
			assert.Equal(t, []string{"6 doubtful"}, v.untrusted())
			assert.Contains(t, fmt.Sprint(r.Stations[5].Reasons), "from its supplied pose")
			assert.InDelta(t, off.Len(), offsetOf(r.Stations[5].Pose(), truth(5)).metres, 1e-4, "it is kept all the same")
		})
	}

	t.Run("refine", func(t *testing.T) {
		for _, errors := range []map[int]geom.Vec{{5: {X: -4}, 2: {X: 0.1, Z: 0.05}}, {0: {X: 0.3}}} {
			r := register(t, true, errors)
			assert.Empty(t, v.untrusted())
			for i, s := range r.Stations {
				assert.True(t, offsetOf(s.Pose(), truth(i)).within(0.002, 0.02), "%d: %v", i+1, offsetOf(s.Pose(), truth(i)))
			}
		}
	})

	t.Run("a station without one joins them", func(t *testing.T) {
		first := register(t, false, nil, 0).Stations[0]
		assert.True(t, first.Verdict.Trusted())
		assert.True(t, offsetOf(first.Pose(), truth(0)).within(0.002, 0.02))
	})

	t.Run("rooms that see nothing of each other are kept unchecked", func(t *testing.T) {
		inputs := []survey.Input{v.inputs[2], v.inputs[5]}
		inputs[0].Supplied, inputs[1].Supplied = new(truth(2)), new(truth(5))
		state, err := survey.Register(t.Context(), inputs, survey.Options{})
		require.NoError(t, err)
		for _, s := range state.Registration.Stations {
			assert.Equal(t, report.Supplied, s.Verdict)
			assert.Nil(t, s.UncertaintyMM)
		}
	})
}

// Nothing holds the pair up or along the street, so a fit of it drifts.
func TestSuppliedFloorsThatShareOnlyTheViewAcrossTheStreet(t *testing.T) {
	var site world.Site
	box := func(x0, x1, y0, y1, z0, z1 float64) {
		site.Boxes = append(site.Boxes, world.Box{Min: geom.Vec{X: x0, Y: y0, Z: z0}, Max: geom.Vec{X: x1, Y: y1, Z: z1}})
	}
	box(-20, 30, -8.3, -8, 0, 8)
	box(-0.3, 0, -0.3, 6.3, 0, 6.6)
	box(12, 12.3, -0.3, 6.3, 0, 6.6)
	box(0, 12, 6, 6.3, 0, 6.6)
	box(6, 6.12, 0, 6, 3.3, 6.3)
	for _, z := range []float64{0, 3.3} {
		box(0, 12, -0.3, 0, z, z+0.9)
		box(0, 12, -0.3, 0, z+2.3, z+3)
		box(0, 2, -0.3, 0, z, z+3)
		box(3.5, 7, -0.3, 0, z, z+3)
		box(0, 12, -0.3, 6, z+3, z+3.3)
	}
	var inputs []survey.Input
	for i, at := range []geom.Vec{{X: 2.5, Y: 3.6, Z: 1.5}, {X: 3, Y: 2.5, Z: 4.8}} {
		scanner := sitetest.Scanner{Pose: geom.Pose{Turn: float64(i), Shift: at}, Step: 0.008, Seed: uint64(i + 1)}
		prepared, err := station.Prepare(t.Context(), sitetest.Dome(site, scanner))
		require.NoError(t, err)
		inputs = append(
			inputs,
			survey.Input{ScanID: fmt.Sprint(i), Station: prepared, Supplied: new(onMap.Mul(scanner.Pose))},
		)
	}
	right := *inputs[1].Supplied
	for acrossM, want := range map[float64]report.Verdict{0: report.Supplied, 0.03: report.Doubtful, 0.1: report.Doubtful} {
		inputs[1].Supplied = new(onMap.Mul(geom.Pose{Shift: geom.Vec{Y: acrossM}}).Mul(onMap.Inverse()).Mul(right))
		state, err := survey.Register(t.Context(), inputs, survey.Options{})
		require.NoError(t, err)
		assert.Equal(t, want, state.Registration.Stations[1].Verdict, "%g m out", acrossM)
	}
}
