package geom_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

func vec(r *rand.Rand) geom.Vec {
	return geom.Vec{X: r.NormFloat64(), Y: r.NormFloat64(), Z: r.NormFloat64()}
}

func TestPosesComposeAsTheirMotionsDo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 100 {
		p, q, v := geom.Pose{Turn: 9 * r.Float64(), Shift: vec(r)}, geom.Pose{Turn: -9 * r.Float64(), Shift: vec(r)}, vec(r)
		assert.InDelta(t, 0, p.Mul(q).Motion().Point(v).Sub(p.Motion().Point(q.Motion().Point(v))).Len(), 1e-12)
		assert.True(t, p.Mul(p.To(q)).Near(q, 1e-12, 1e-12))
	}
	assert.InDelta(t, 1, geom.Pose{Turn: math.Pi / 2}.Motion().XY(geom.XY{1, 0})[1], 1e-12, "anticlockwise")
}

func TestAPlaneIsFoundAtAnyAngleAndDistance(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 100 {
		normal, centre := vec(r).Unit(), vec(r).Scale(30)
		var m geom.Moments
		for range 500 {
			v := vec(r).Scale(0.1)
			m.Add(centre.Add(v).Add(normal.Scale(0.001*r.NormFloat64() - v.Dot(normal))))
		}
		plane := m.Plane()
		assert.InDelta(t, 0, plane.Normal.Cross(normal).Len(), 0.003)
		assert.InDelta(t, 0.001, plane.Thickness, 0.0002)
		assert.InDelta(t, 0.1, plane.Width, 0.02)
	}
	var lone geom.Moments
	lone.Add(geom.Vec{X: 1})
	assert.Zero(t, lone.Plane().Width)
}

func TestSolve(t *testing.T) {
	eq := geom.NewSystem(2)
	eq.Observe([]float64{1, 1}, 3, 1)
	_, ok := eq.Solve()
	assert.False(t, ok)
	eq.Observe([]float64{1, -1}, -1, 5)
	x, ok := eq.Solve()
	require.True(t, ok)
	assert.InDeltaSlice(t, []float64{1, 2}, x, 1e-12)
}
