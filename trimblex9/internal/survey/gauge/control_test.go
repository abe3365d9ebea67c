//go:build !race

package gauge

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func TestPointsInTheControlsCoordinatesAreAnsweredInThem(t *testing.T) {
	t.Parallel()
	s := surveyOf(t, world.Hall(6, 4), 0.01, nil, geom.XY{-1, 0.5})
	grid := geom.Pose{Shift: geom.Vec{X: 1000, Y: 5000, Z: 30}}
	s.Registration.Control = &report.Control{Matrix: report.MatrixOf(grid.Mul(onMap.Inverse()))}
	// The matrix is rounded to ten places, which at map coordinates is under a millimetre.
	const within = 0.002

	onGrid := [][]float64{{997, 5000, 31}, {1003, 5000, 31}}
	result := measure(t, s, Request{Kind: Distance, Points: onGrid, Snap: []Snap{Plane}})
	assert.InDelta(t, 6, result.Distance.LengthM, within)
	assert.InDeltaSlice(t, onGrid[0], result.Distance.Ends[0][:], within)
	assert.Contains(t, result.Notes, inControlNote)

	cut := measure(t, s, Request{Kind: Section, Points: [][]float64{{996, 5000}, {1004, 5000}}}).Cut
	assert.InDeltaSlice(t, []float64{30, 33}, cut.ZM[:], 0.01)

	inProject := [][]float64{mapped(-3, 0, 1), mapped(3, 0, 1)}
	result = measure(t, s, Request{Kind: Distance, Points: inProject, Snap: []Snap{Plane}})
	assert.InDeltaSlice(t, inProject[0], result.Distance.Ends[0][:], within)
	assert.NotContains(t, result.Notes, inControlNote)
}

func TestTheControlsTiltIsNotReadAsTheFloorsFall(t *testing.T) {
	t.Parallel()
	s := surveyOf(t, world.Hall(6, 4), 0.01, nil, geom.XY{-1, 0.5})
	grid := geom.Pose{Tilt: geom.XY{0.0007, 0}, Shift: geom.Vec{X: 1000, Y: 5000, Z: 30}}
	s.Registration.Control = &report.Control{Matrix: report.MatrixOf(grid.Mul(onMap.Inverse()))}
	moved, _ := s.inFrameOf(Request{Kind: Flatness, Points: [][]float64{{1000, 5000}}})
	stood := moved.Registration.Stations[0].Pose()
	assert.Less(t, stood.Tilt.Len(), 1e-8)
	assert.Less(t, stood.Shift.XY().Dist(geom.XY{999, 5000.5}), 0.003)
}
