package format_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/crs"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/las"
)

func opened(t *testing.T, path string) format.Contents {
	data := load(t, path)
	contents, err := format.Read(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	return contents
}

func inSystem(t *testing.T, c cloud.Cloud, name string) cloud.Cloud {
	var err error
	c[0].System, err = crs.Parse(name)
	require.NoError(t, err)
	return c
}

func TestDegreesSurviveEveryPairOfFormats(t *testing.T) {
	var want []cloud.Point
	for i := range 400 {
		want = append(want, cloud.Point{X: 8.5417 + float64(i%20)*1e-7, Y: 47.3769 + float64(i/20)*1e-7, Z: 408.25})
	}
	c := inSystem(t, of(want...), "EPSG:4326")
	c[0].Lattice = &cloud.Lattice{Step: [3]float64{1e-7, 1e-7, 0.01}}
	source := opened(t, store(t, ".las", c))
	assert.Contains(t, source.Unit(), "degrees")
	for _, first := range endings {
		between := opened(t, store(t, first, source.Cloud))
		for _, second := range endings {
			got := mustDecode(t, load(t, store(t, second, between.Cloud)))
			require.Len(t, got, len(want))
			for i := range want {
				require.InDeltaSlice(t, xyz(want[i]), xyz(got[i]), 1e-9, "%s to %s", first, second)
			}
		}
	}
}

func TestOnlyAStatedUnitIsGiven(t *testing.T) {
	const unstated = "units that the input does not state"
	assert.Equal(t, unstated, opened(t, store(t, ".las", of(samplePoints...))).Unit())
	assert.Equal(t, unstated, opened(t, store(t, ".ply", of(samplePoints...))).Unit())
	assert.Equal(t, "m", opened(t, store(t, ".e57", of(samplePoints...))).Unit())
	for _, ending := range []string{".las", ".e57"} {
		contents := opened(t, store(t, ending, inSystem(t, of(samplePoints...), "EPSG:2263")))
		assert.Equal(t, "US survey ft", contents.Unit(), ending)
		assert.Equal(t, "EPSG:2263", contents.System().Name, ending)
	}
}

func TestOnlyMetresAreConvertedToE57(t *testing.T) {
	convert := func(system string) error {
		in, err := os.Open(store(t, ".las", inSystem(t, of(samplePoints...), system)))
		require.NoError(t, err)
		defer in.Close()
		out, err := filedir.New(t.TempDir()).Create("out.e57", false)
		require.NoError(t, err)
		defer out.Close()
		_, err = format.ConvertFile(t.Context(), in, out, format.Reduction{}, func(_, _ float64) {})
		return err
	}
	assert.NoError(t, convert("EPSG:2056"))
	assert.ErrorContains(t, convert("EPSG:2263"), "is in US survey ft")
	assert.ErrorContains(t, convert("EPSG:4326"), "is in degrees")
}

// keyed returns the sample's points in the system of some GeoTIFF keys.
func keyed(t *testing.T, keys ...uint16) cloud.Cloud {
	directory, err := binary.Append(nil, binary.LittleEndian, append([]uint16{1, 1, 0, uint16(len(keys) / 4)}, keys...))
	require.NoError(t, err)
	c := of(samplePoints...)
	c[0].System = &cloud.System{GeoTIFF: map[uint16][]byte{crs.GeoKeysID: directory}}
	return c
}

func TestPDALReadsASystemGivenByItsCodes(t *testing.T) {
	reads := func(ending string, c cloud.Cloud, want string) {
		info, err := exec.Command(testenv.Program(t, "pdal"), "info", "--metadata", store(t, ending, c)).Output()
		require.NoError(t, err)
		assert.Regexp(t, `"compoundwkt": ".*`+want, string(info), ending)
	}
	for _, ending := range []string{".las", ".copc.laz"} {
		reads(ending, inSystem(t, of(samplePoints...), "EPSG:2056+5728"), "LV95.*LN02")
	}
	reads(".copc.laz", keyed(t, 3072, 0, 1, 26910, 4099, 0, 1, 9003), "UTM zone 10N.*VERT_CS.*US survey foot")
}

func TestCOPCIsRefusedWhereItWouldLoseTheSystem(t *testing.T) {
	out, err := os.Create(filepath.Join(t.TempDir(), "out.copc.laz"))
	require.NoError(t, err)
	defer out.Close()
	for _, c := range []cloud.Cloud{keyed(t, 3072, 0, 1, 32767), keyed(t, 3072, 0, 1, 32118, 3076, 0, 1, 9002)} {
		_, err = las.WriteCOPC(t.Context(), out, c)
		assert.ErrorContains(t, err, "would lose the coordinate system")
	}
}
