package register

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

func TestADoorIsLightFromAnyFloor(t *testing.T) {
	upright := func(width, low, high float64) matter {
		var e extent
		e.add(geom.Vec{Z: low}, geom.Vec{Y: 1})
		e.add(geom.Vec{X: width, Z: high}, geom.Vec{Y: 1})
		return e.matter(0, true)
	}
	assert.Equal(t, light, upright(0.85, 0, 2.08))
	assert.Equal(t, light, upright(0.85, 1.7, 3.45), "from the half landing below it")
	assert.Equal(t, fixed, upright(0.85, 0.6, 2.5), "a pier behind a chest")
	assert.Equal(t, fixed, upright(3, 1.7, 3.45))
}
