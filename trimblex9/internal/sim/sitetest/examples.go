package sitetest

import (
	"embed"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/building"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

//go:embed testdata/*.json
var examples embed.FS

// Example returns a made-up building by name: hotel, hotel-bare, flat or storeys.
func Example(t testing.TB, name string) *building.Building {
	t.Helper()
	var file struct {
		Boxes    [][6]float64 // x0, x1, y0, y1, z0, z1
		Stations [][4]float64 // x, y, z, and the heading in degrees
	}
	data, err := examples.ReadFile("testdata/" + name + ".json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &file))
	b := &building.Building{}
	for _, v := range file.Boxes {
		box := world.Box{Min: geom.Vec{X: v[0], Y: v[2], Z: v[4]}, Max: geom.Vec{X: v[1], Y: v[3], Z: v[5]}}
		b.Site.Boxes = append(b.Site.Boxes, box)
	}
	for _, v := range file.Stations {
		pose := geom.Pose{Turn: v[3] * geom.Degree, Shift: geom.Vec{X: v[0], Y: v[1], Z: v[2]}}
		b.Stops = append(b.Stops, building.Stop{Pose: pose})
	}
	return b
}
