package measure

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func TestAMeasurementFailsOnceItsStationMoves(t *testing.T) {
	at := func(x float64) map[int]report.Matrix {
		return map[int]report.Matrix{2: report.MatrixOf(geom.Pose{Turn: 1, Shift: geom.Vec{X: x}})}
	}
	m := siteRecord{Poses: at(5)}
	m.Stations = []int{2}
	assert.False(t, m.judged(at(5.001)).Failed())
	assert.True(t, m.judged(at(5.01)).Failed())
	assert.True(t, m.judged(nil).Failed(), "it is no longer trusted")
}
