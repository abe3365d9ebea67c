package register

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

func TestAGroupKeepsItsShapeHoweverOftenItIsMoved(t *testing.T) {
	const count = 250
	truth := func(i int) geom.Pose { return geom.Pose{Turn: float64(i), Shift: geom.Vec{X: float64(i)}} }
	n := &network{groups: geom.NewSets(count), poses: slices.Repeat([]geom.Motion{geom.Still}, count)}
	for a := count - 2; a >= 0; a-- { // the whole group moves to each new station, always by the same one
		e := &edge{a: a, b: count - 1}
		n.merge(e.a, e.b, n.moveFor(e, Fit{Pose: truth(e.a).To(truth(e.b))}))
	}
	assert.InDelta(t, 0, distance(n.poses[0].To(n.poses[count/2]), truth(0).To(truth(count/2)).Motion()), 1e-6)
}
