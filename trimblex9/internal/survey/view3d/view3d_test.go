package view3d_test

import (
	"bufio"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/view3d"
)

type decoded struct {
	xyz                [3]float64 // in the project frame
	intensity, station byte
}

// decode reads a chunk by the package's own description of it.
func decode(t *testing.T, header view3d.Header, chunk string) []decoded {
	unpacked, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(chunk)))
	require.NoError(t, err)
	r := bufio.NewReader(unpacked)
	count, err := binary.ReadUvarint(r)
	require.NoError(t, err)
	points := make([]decoded, count)
	var mm [3]int64
	for i := range points {
		for axis := range mm {
			step, _ := binary.ReadVarint(r) // a short chunk shows in the rest's length
			mm[axis] += step
			points[i].xyz[axis] = header.Origin[axis] + float64(mm[axis])/1000
		}
	}
	rest, err := io.ReadAll(r)
	require.NoError(t, err)
	require.Equal(t, 2*len(points), len(rest))
	for i := range points {
		points[i].intensity = rest[i]
		points[i].station = rest[len(points)+i]
	}
	return points
}

// globe scans, on a grid of angles, a room that is a ball of one radius to the east and another to the west.
func globe(centre [3]float64, eastM, westM float64) cloud.Scan {
	var points []cloud.Point
	for across := 0.005; across < 2*math.Pi; across += 0.01 {
		for up := -1.5; up < 1.5; up += 0.005 {
			r := westM
			if math.Cos(across) > 0 {
				r = eastM
			}
			level := r * math.Cos(up)
			p := cloud.Point{X: level * math.Cos(across), Y: level * math.Sin(across), Z: r * math.Sin(up)}
			p.Intensity = uint16(r) << 8
			points = append(points, p)
		}
	}
	pose := cloud.Pose{Turn: cloud.Identity, Shift: centre}
	return cloud.Scan{Points: cloud.Of(points), Records: int64(len(points)), Pose: pose, HasIntensity: true}
}

func TestThinningIsEvenAndKeepsMillimetresFarFromTheOrigin(t *testing.T) {
	centres := [][3]float64{{2_683_000.1234, 1_248_000.5678, 400}, {2_683_100, 1_247_950, 403}}
	stations := []view3d.Station{{4, globe(centres[0], 12, 4)}, {7, globe(centres[1], 12, 4)}}
	view, err := view3d.Sample(t.Context(), stations, 200_000, func(float64) {})
	require.NoError(t, err)
	assert.Equal(t, 2*stations[0].Scan.Records, view.Header.Scanned)
	assert.InDelta(t, 199_000, view.Header.Points, 1000)
	require.Greater(t, len(view.Chunks), 1)

	total := 0
	for _, chunk := range view.Chunks {
		var onFar, onNear, worstM float64
		for _, p := range decode(t, view.Header, chunk) {
			c := centres[p.station]
			radius := math.Hypot(math.Hypot(p.xyz[0]-c[0], p.xyz[1]-c[1]), p.xyz[2]-c[2])
			worstM = max(worstM, math.Abs(radius-float64(p.intensity)))
			if p.intensity == 12 {
				onFar++
			} else {
				onNear++
			}
			total++
		}
		assert.Less(t, worstM, 0.001)
		assert.InDelta(t, 9, onFar/onNear, 1, "as many points in each half, but nine times the area")
	}
	assert.Equal(t, view.Header.Points, total)

	again, err := view3d.Sample(t.Context(), stations, 200_000, func(float64) {})
	require.NoError(t, err)
	assert.True(t, assert.ObjectsAreEqual(view, again), "the same each time")
}

func TestStoreysAreFoundUnderCeilingsOnly(t *testing.T) {
	stand := func(z float64, planes ...float64) view3d.Station {
		var points []cloud.Point
		for _, height := range planes {
			for i := range 400 {
				points = append(points, cloud.Point{X: float64(i%20)/10 - 1, Y: float64(i/20)/10 - 1, Z: height - z})
			}
		}
		pose := cloud.Pose{Turn: cloud.Identity, Shift: [3]float64{0, 0, z}}
		return view3d.Station{Scan: cloud.Scan{Points: cloud.Of(points), Pose: pose}}
	}
	stations := []view3d.Station{stand(0, -1.52, 1.22), stand(3, 1.48, 4.02), stand(0.1, -1.52, 0.92), stand(9, 7.5)}
	view, err := view3d.Sample(t.Context(), stations, 1000, func(float64) {})
	require.NoError(t, err)
	require.Len(t, view.Header.Storeys, 2)
	var heights []float64
	for _, s := range view.Header.Storeys {
		heights = append(heights, s.Floor, s.Ceiling)
	}
	assert.InDeltaSlice(t, []float64{-1.52, 0.92, 1.48, 4.02}, heights, 0.03)
}
