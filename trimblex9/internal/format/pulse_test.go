package format_test

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
)

// pulsed returns points whose every attribute sometimes stays, sometimes steps and sometimes jumps.
func pulsed(wide bool) (cloud.Cloud, []cloud.Point) {
	random := rand.New(rand.NewPCG(1, 2))
	change := func(value *uint8, below int) {
		if random.IntN(3) == 0 {
			*value = uint8(random.IntN(below))
		}
	}
	times := []float64{1e5, 2e5, 3e8, 4e8, 5, 6e3}
	var p cloud.Point
	var points []cloud.Point
	var number, count, flags, degrees, clock uint8
	returns, classes, flagBits := 8, 12, uint8(0xC7)
	if wide {
		returns, classes, flagBits = 16, 256, 0xFF
	}
	for i := range 6000 {
		change(&number, returns)
		change(&count, returns)
		change(&flags, 256)
		change(&degrees, 181)
		change(&p.Pulse.Class, classes)
		change(&p.Pulse.User, 256)
		change(&clock, len(times))
		times[clock] += 1e-5 * []float64{0, 1, 1, 1, 3, 40, 900, -2, -30}[random.IntN(9)]
		p.Time = math.Float64bits(times[clock])
		p.Pulse.Returns, p.Pulse.Flags = (number|count<<4)^0x11, flags&flagBits
		p.Pulse.Angle = int16(math.Round((float64(degrees) - 90) / 0.006))
		p.X, p.Y, p.Z = float64(i), float64(random.IntN(99)), float64(random.IntN(9))
		p.Intensity, p.R, p.G = uint16(random.IntN(3)), uint16(random.IntN(1<<16)), uint16(random.IntN(999))
		points = append(points, p)
	}
	c := of(points...)
	c[0].Pulses = cloud.Pulses{Timed: true, Wide: wide, AdjustedTime: true}
	return c, points
}

func requirePulses(t *testing.T, want, got []cloud.Point) {
	t.Helper()
	requireSame(t, want, got)
	for i := range want {
		if want[i].Pulse != got[i].Pulse || want[i].Time != got[i].Time {
			require.Equal(t, want[i], got[i], "point %d", i)
		}
	}
}

func TestClassesReturnsAndTimesAreKept(t *testing.T) {
	t.Parallel()
	for _, wide := range []bool{false, true} {
		c, want := pulsed(wide)
		for _, ending := range []string{".las", ".laz", ".copc.laz"} {
			path := store(t, ending, c)
			requirePulses(t, want, sorted(mustDecode(t, load(t, path))))
			assert.True(t, opened(t, path).Pulses().AdjustedTime)
		}
	}
}

func TestPDALDecodesOurClassesReturnsAndTimes(t *testing.T) {
	t.Parallel()
	for _, wide := range []bool{false, true} {
		c, want := pulsed(wide)
		requirePulses(t, want, decompressed(t, store(t, ".laz", c)))
	}
}

func TestARealClassifiedFileIsTheSameToPDALOnceConverted(t *testing.T) {
	t.Parallel()
	const fields = "GpsTime,X,Y,Z,Classification,ReturnNumber,NumberOfReturns,ScanDirectionFlag,UserData,PointSourceId"
	read := func(path string) [][]float64 {
		return slices.SortedFunc(slices.Values(pdalRead(t, path, fields)), slices.Compare)
	}
	for name, ending := range map[string]string{"extra.laz": ".copc.laz", "autzen_clip_native.copc.laz": ".laz"} {
		path := testenv.Data(t, "trimblex9/laz/"+name)
		assert.True(t, slices.EqualFunc(read(path), read(store(t, ending, opened(t, path).Cloud)), slices.Equal), name)
	}
}

func TestWhatAConversionLeavesOutIsNamed(t *testing.T) {
	warnings := func(path, name string) []string {
		in, err := os.Open(path)
		require.NoError(t, err)
		defer in.Close()
		out, err := filedir.New(t.TempDir()).Create(name, false)
		require.NoError(t, err)
		defer out.Close()
		converted, err := format.ConvertFile(t.Context(), in, out, format.Reduction{}, func(_, _ float64) {})
		require.NoError(t, err)
		return converted.Warnings
	}
	c, _ := pulsed(false)
	assert.Empty(t, warnings(store(t, ".las", c), "out.laz"))
	assert.Empty(t, warnings(store(t, ".copc.laz", of(samplePoints...)), "out.ply"))
	assert.Regexp(t, "holds no classes", warnings(store(t, ".las", c), "out.ply"))
	assert.Regexp(t, "extra bytes are left out", warnings(testenv.Data(t, "trimblex9/laz/extra.laz"), "out.laz"))
}
