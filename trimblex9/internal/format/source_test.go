package format_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

func TestEachPointKeepsItsStationInLASAndLAZ(t *testing.T) {
	t.Parallel()
	var points []cloud.Point
	for i := range 3000 {
		points = append(points, cloud.Point{X: float64(i), Station: []uint16{1, 2, 250, 65535, 0}[i*i/700%5]})
	}
	stations := func(points []cloud.Point) (stations []uint16) {
		for _, p := range sorted(points) {
			stations = append(stations, p.Station)
		}
		return stations
	}
	for _, ending := range []string{".las", ".laz", ".copc.laz"} {
		path := store(t, ending, of(points...))
		assert.Equal(t, stations(points), stations(mustDecode(t, load(t, path))), ending)
		for _, row := range pdalRead(t, path, "X,PointSourceId") {
			require.EqualValues(t, points[int(row[0]+0.5)].Station, row[1], ending)
		}
	}
	for _, pointFormat := range []string{"3", "7"} {
		options := []string{"--writers.las.minor_version=4", "--writers.las.dataformat_id=" + pointFormat}
		theirs := translated(t, store(t, ".las", of(points...)), "pdal.laz", options...)
		assert.Equal(t, stations(points), stations(mustDecode(t, load(t, theirs))), pointFormat)
	}
}
