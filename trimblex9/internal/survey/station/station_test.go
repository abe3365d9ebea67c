package station_test

import (
	"context"
	"encoding/binary"
	"hash/crc32"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// room is 8 × 6 × 3 m with a pillar 2 m east of a scanner that faces east, 1.5 m up in the middle.
func room(t testing.TB) (*station.Station, station.View) {
	site := world.Hall(8, 6)
	site.Block(geom.XY{2, 0}, 0, geom.XY{0.5, 0.5}, 0, 3)
	sc := sitetest.Scanner{Pose: geom.Pose{Shift: geom.Vec{Z: 1.5}}, Step: 0.012, Seed: 1}
	return sitetest.Placed(t, site, 1, sc).Station, sc.View()
}

func TestAPreparedRoom(t *testing.T) {
	s, view := room(t)
	assert.InEpsilon(t, 0.012, s.Step, 0.1)
	assert.True(t, s.Indoors())

	wall := s.Nearest(geom.Vec{X: -4, Y: 1}, 0.1)
	require.NotNil(t, wall)
	assert.Equal(t, station.Flat, wall.Kind())
	assert.InDelta(t, -4, wall.Position().X, 0.001)
	assert.InDelta(t, 1, wall.Normal().X, 0.001)

	assert.Equal(t, station.Through, s.Sees(geom.Vec{X: -3}))
	assert.Equal(t, station.Reached, s.Sees(geom.Vec{X: -4}))
	assert.Equal(t, station.Hidden, s.Sees(geom.Vec{X: 3.5}))

	floor := geom.Vec{X: -2.5, Y: 1, Z: -1.5}
	x, y, inside := view.Pixel(floor)
	require.True(t, inside)
	found, ok := s.Ground(view.Direction(x, y))
	require.True(t, ok)
	assert.InDelta(t, 0, found.Sub(floor).Len(), 0.01)
	_, ok = s.Ground(geom.Vec{X: 3.5, Z: -1.5}.Unit())
	assert.False(t, ok, "the pillar is in the way")

	between := sitetest.Between(1)
	for range 50 {
		p := geom.Vec{X: between(-5, 5), Y: between(-4, 4), Z: between(-2, 2)}
		box, nearest, inBox := geom.Bounds{Min: p.XY(), Max: p.XY()}.Grown(1), math.Inf(1), 0
		for i := range s.Patches {
			at := s.Patches[i].Position()
			nearest = min(nearest, at.Sub(p).Len())
			if box.Holds(at.XY()) {
				inBox++
			}
		}
		assert.InDelta(t, nearest, s.Nearest(p, 10).Position().Sub(p).Len(), 1e-5)
		s.Within(box, func(*station.Patch) { inBox-- })
		assert.Zero(t, inBox)
	}

	move := geom.Pose{Tilt: geom.XY{0.02, 0.01}, Turn: 1, Shift: geom.Vec{X: 0.5, Z: 0.2}}.Motion()
	for range 20 {
		var points []geom.Vec
		for range station.Batch {
			points = append(points, geom.Vec{X: between(-5, 5), Y: between(-4, 4), Z: between(-2, 2)})
		}
		var sights [station.Batch]station.Sight
		s.SeesEach(&sights, points, &move, 0.1)
		for i, p := range points {
			assert.Equal(t, s.SeesRoughly(move.Point(p), 0.1), sights[i])
		}
	}
}

func TestDistantGroundOnASlope(t *testing.T) {
	site := world.Site{Slope: geom.XY{0.05, -0.03}}
	sc := sitetest.Scanner{Pose: geom.Pose{Shift: geom.Vec{Z: 1.5}}, Step: 0.006}
	s := sitetest.Placed(t, site, 1, sc)
	for i := range 30 {
		at := geom.Polar(float64(i)).Scale(3 + float64(i)/2)
		want := at.At(site.Slope.Dot(at) - 1.5)
		got, ok := s.Ground(want.Unit())
		require.True(t, ok, at)
		assert.InDelta(t, 0, got.Sub(want).Len(), 0.3, at)
	}
}

func TestPointsThatCannotBeAStation(t *testing.T) {
	_, err := station.Prepare(t.Context(), station.Points([]geom.Vec{{X: 500_000, Y: 5_400_000}}))
	assert.ErrorIs(t, err, station.ErrNotAStation)

	s, err := station.Prepare(t.Context(), station.Points([]geom.Vec{{X: math.NaN()}, {Y: math.Inf(1)}, {}, {X: 2}}))
	require.NoError(t, err)
	assert.Len(t, s.Patches, 1)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = station.Prepare(ctx, station.Points([]geom.Vec{{X: 2}}))
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAStoredStationComesBackWholeOrNotAtAll(t *testing.T) {
	s, _ := room(t)
	data, err := s.MarshalBinary()
	require.NoError(t, err)
	var back station.Station
	require.NoError(t, back.UnmarshalBinary(data))
	assert.True(t, assert.ObjectsAreEqual(*s, back))
	assert.ErrorIs(t, back.UnmarshalBinary(data[:len(data)-20]), station.ErrStale)
	data[len(data)/2]++
	assert.ErrorIs(t, back.UnmarshalBinary(data), station.ErrStale)
}

// The fuzzer writes the patches; the head and the checksum are made to fit.
func FuzzUnmarshal(f *testing.F) {
	empty, err := station.Prepare(f.Context(), station.Points(nil))
	require.NoError(f, err)
	head, err := empty.MarshalBinary()
	require.NoError(f, err)
	f.Add(make([]byte, 440))
	f.Fuzz(func(t *testing.T, patches []byte) {
		data := append(head[:len(head)-4:len(head)-4], patches...)
		var s station.Station
		if s.UnmarshalBinary(binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))) == nil {
			s.Nearest(geom.Vec{X: 1}, 100)
			s.Indoors()
			assert.Len(t, s.Patches, len(patches)/22)
		}
	})
}
