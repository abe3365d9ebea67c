package format_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
)

// endings are those of the written formats that keep the order of points.
var endings = []string{".las", ".laz", ".ply", ".e57"}

func collect(ctx context.Context, c cloud.Cloud) (all []cloud.Point, err error) {
	err = c.Points(ctx, func(batch []cloud.Point) error { all = append(all, batch...); return nil })
	return all, err
}

func decode(t testing.TB, data []byte) ([]cloud.Point, error) {
	contents, err := format.Read(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	return collect(t.Context(), contents.Cloud)
}

func mustDecode(t testing.TB, data []byte) []cloud.Point {
	t.Helper()
	points, err := decode(t, data)
	require.NoError(t, err)
	return points
}

func load(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

func store(t testing.TB, ending string, c cloud.Cloud) string {
	to, err := format.ForFile(ending)
	require.NoError(t, err)
	f, err := os.Create(filepath.Join(t.TempDir(), "cloud"+ending))
	require.NoError(t, err)
	defer f.Close()
	_, err = to.Write(t.Context(), f, c)
	require.NoError(t, err)
	return f.Name()
}

func of(points ...cloud.Point) cloud.Cloud {
	return cloud.Cloud{{Points: cloud.Of(points), HasIntensity: true, HasColor: true}}
}

func xyz(p cloud.Point) []float64 { return []float64{p.X, p.Y, p.Z} }

// requireSame allows for the writers' 0.1 mm, and for PLY's 8-bit colour.
func requireSame(t *testing.T, want, got []cloud.Point) {
	t.Helper()
	require.Equal(t, len(want), len(got))
	for i, a := range want {
		b := got[i]
		near := max(math.Abs(a.X-b.X), math.Abs(a.Y-b.Y), math.Abs(a.Z-b.Z)) < 0.00009
		if !near || a.Intensity != b.Intensity || a.R>>8 != b.R>>8 || a.G>>8 != b.G>>8 || a.B>>8 != b.B>>8 {
			require.Equal(t, a, b, "point %d", i)
		}
	}
}

func TestRealFilesGiveTheirKnownValues(t *testing.T) {
	checkKnownValues(t, testenv.Data(t, "trimblex9/formats"))
	checkKnownValues(t, testenv.Data(t, "trimblex9/laz"))
}

func checkKnownValues(t *testing.T, dir string) {
	var expected map[string]struct {
		Records, Valid              int
		First, Last, Min, Max, Mean []float64
	}
	require.NoError(t, json.Unmarshal(load(t, filepath.Join(dir, "expected.json")), &expected))
	require.NotEmpty(t, expected)
	for name, want := range expected {
		t.Run(name, func(t *testing.T) {
			data := load(t, filepath.Join(dir, name))
			contents, err := format.Read(bytes.NewReader(data), int64(len(data)))
			require.NoError(t, err)
			points := mustDecode(t, data)
			assert.EqualValues(t, want.Records, contents.Records())
			require.Equal(t, want.Valid, len(points))
			for _, ending := range endings {
				requireSame(t, points, mustDecode(t, load(t, store(t, ending, contents.Cloud))))
			}
			if want.Valid == 0 {
				return
			}
			var extent cloud.Extent
			extent.Add(points)
			mean := make([]float64, 3)
			for _, p := range points {
				for axis, v := range xyz(p) {
					mean[axis] += v / float64(len(points))
				}
			}
			for _, pair := range [][2][]float64{
				{want.First, xyz(points[0])}, {want.Last, xyz(points[len(points)-1])}, {want.Min, extent.Min[:]}, {want.Max,
					extent.Max[:]}, {want.Mean, mean},
			} {
				assert.InDeltaSlice(t, pair[0], pair[1], 1e-6)
			}
		})
	}
}

func turned(angle, tilt float64, shift [3]float64) cloud.Pose {
	s, c := math.Sincos(angle)
	st, ct := math.Sincos(tilt)
	return cloud.Pose{Turn: cloud.Matrix{{c, -s * ct, s * st}, {s, c * ct, -c * st}, {0, st, ct}}, Shift: shift}
}

// scattered is posed scans of random points, some of them empty.
func scattered(seed uint64, most int, origin float64) (c cloud.Cloud) {
	random := rand.New(rand.NewPCG(seed, 0))
	shade := func() uint16 { return uint16(random.Uint32()) | 0x100 }
	for i := range 4 {
		points := make([]cloud.Point, random.IntN(most)*min(1, 3-i))
		for k := range points {
			points[k] = cloud.Point{
				X:         20 * random.NormFloat64(),
				Y:         20 * random.NormFloat64(),
				Z:         random.NormFloat64(),
				Intensity: shade(),
				R:         shade(),
				G:         shade(),
				B:         shade(),
			}
		}
		scan := of(points...)[0]
		scan.Pose = turned(7*random.Float64(), 7*random.Float64(), [3]float64{5, origin + float64(i), 0})
		c = append(c, scan)
	}
	return c
}

func TestWrittenCloudsReadBack(t *testing.T) {
	clouds := map[string]cloud.Cloud{
		"nothing":        of(),
		"the origin":     of(cloud.Point{}),
		"1 mm apart":     of(cloud.Point{X: 1}, cloud.Point{X: 1.001, R: 65535}),
		"a wall far off": of(cloud.Point{X: 5e5, Y: 5_400_000.001}, cloud.Point{X: 5e5 + 0.001, Y: 5_400_000.002, Z: 3}),
		"near, then far": of(append(make([]cloud.Point, 9000), cloud.Point{Y: 99_000.001})...),
		"a scaled pose": {
			{Points: cloud.Of([]cloud.Point{{X: 1}}), Pose: cloud.Pose{Turn: cloud.Matrix{{2}, {0, 2}, {0, 0, 2}}}},
		},
	}
	for seed := range uint64(6) {
		clouds[fmt.Sprint("seed ", seed)] = scattered(seed, 9000, float64(seed%2)*5e6)
	}
	for name, c := range clouds {
		want, err := collect(t.Context(), c)
		require.NoError(t, err)
		for _, ending := range endings {
			t.Run(name+ending, func(t *testing.T) { requireSame(t, want, mustDecode(t, load(t, store(t, ending, c)))) })
		}
	}
}

func TestEightBitColourInLASStaysWhite(t *testing.T) {
	points := mustDecode(t, load(t, store(t, ".las", of(cloud.Point{R: 255, G: 255, B: 255}, cloud.Point{R: 10}))))
	assert.Equal(t, []cloud.Point{{R: 65535, G: 65535, B: 65535}, {R: 2570}}, points)
	dark := []cloud.Point{{R: 255}, {R: 256}}
	assert.Equal(t, dark, mustDecode(t, load(t, store(t, ".las", of(dark...)))), "the choice is made once for the file")
}

const (
	ptxSample = "1\n3\n10 20 30\n0 1 0\n-1 0 0\n0 0 1\n0 1 0 0\n-1 0 0 0\n0 0 1 0\n10 20 30 1\n0 0 0 0.5\n1 0 0 1 " +
		"255 0 0\n0 2 0.5 0 0 0 255\n"
	plySample = "ply\nformat ascii 1.0\ncomment é\nelement camera 1\nproperty list uchar int ids\nelement vertex " +
		"3\nproperty float x\nproperty float y\n" +
		"property float z\nproperty float intensity\nproperty uchar red\nproperty uchar green\nproperty uchar " +
		"blue\nelement face 1\n" +
		"property list uchar int vertex_indices\nend_header\n2 7 8\n10 21 30 255 255 0 0\nnan nan nan 0 0 0 0\n8 20 " +
		"30.5 0 0 0 255\n3 0 1 2\n"
)

var samplePoints = []cloud.Point{{X: 10, Y: 21, Z: 30, Intensity: 65535, R: 65535}, {X: 8, Y: 20, Z: 30.5, B: 65535}}

func offTheGrid(points []cloud.Point) []cloud.Point {
	for i := range points {
		points[i].Row, points[i].Column = 0, 0
	}
	return points
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	for _, sample := range []string{ptxSample, plySample} {
		for _, text := range []string{
			sample, strings.TrimSpace(sample), "\ufeff" + sample, "\n" + sample + "\n\n",
			strings.ReplaceAll(sample, "\n", "\r\n"), strings.ReplaceAll(sample, "\n", " \n\n"), strings.ReplaceAll(sample,
				" ", "\t "),
		} {
			assert.Equal(t, samplePoints, offTheGrid(mustDecode(t, []byte(text))), text)
		}
	}
}

func TestShadesAreScaledByWhatTheFileHolds(t *testing.T) {
	assert.Equal(
		t,
		samplePoints,
		mustDecode(t, []byte(strings.ReplaceAll(plySample, "property uchar", "property ushort"))),
	)
	bright := strings.Replace(ptxSample, "1 0 0 1 255", "1 0 0 255 255", 1)
	assert.Equal(t, samplePoints, offTheGrid(mustDecode(t, []byte(bright))))
	grey := mustDecode(
		t,
		[]byte(strings.NewReplacer("1 0 0 1 255", "1 0 0 255 255", "0.5 0 0", "0.5 51 0").Replace(ptxSample)),
	)
	assert.EqualValues(t, 65535/5, grey[1].Intensity)
}

func TestBigEndianPLYWhoseFirstByteIsANewline(t *testing.T) {
	header := "ply\r\nformat binary_big_endian 1.0\r\nelement vertex 1\r\nproperty list uint8 int8 l\r\nproperty " +
		"short x\r\nproperty double y\r\nproperty uint z\r\nend_header\r\n"
	data, err := binary.Append([]byte(header+"\n0123456789"), binary.BigEndian, struct {
		X int16
		Y float64
		Z uint32
	}{-2, 0.5, 3e9})
	require.NoError(t, err)
	assert.Equal(t, []cloud.Point{{X: -2, Y: 0.5, Z: 3e9}}, mustDecode(t, data))
}

func TestBadFilesGetAClearError(t *testing.T) {
	changed := func(ending string, at int, to ...byte) string {
		data := load(t, store(t, ending, of(samplePoints...)))
		copy(data[at:], to)
		return string(data)
	}
	for text, want := range map[string]string{
		"": "empty",
		strings.ReplaceAll(plySample, "\n", "\r"):                         "bare CR",
		"\xff\xfep\x00l\x00":                                              "none of the formats",
		strings.Replace(ptxSample, "0.5 0 0", "0,5 0 0", 1):               `line 13 holds "0,5"`,
		strings.Replace(ptxSample, "1\n3\n", "99999\n99999\n", 1):         "declares 9999800001 beams and ends after 3",
		strings.TrimSuffix(ptxSample, " 255\n"):                           "line 13 has 6 numbers",
		strings.Replace(plySample, "vertex 3", "vertex 9000000000000", 1): "truncated",
		strings.Replace(plySample, "vertex 3", "vertex 4", 1):             "line 21 has 4 numbers",
		changed(".las", 104, 0x82):                                        "LAZ",
		changed(".las", 107, 255, 255, 255, 255):                          "declares 4294967295 points and has room for 2",
		changed(".las", 107, 0):                                           "did not finish",
		changed(".las", 131, make([]byte, 8)...):                          "scale",
		changed(".e57", 2100, 1):                                          "fails its checksum",
	} {
		_, err := decode(t, []byte(text))
		assert.ErrorContains(t, err, want)
	}
	for _, ending := range endings {
		data := load(t, store(t, ending, scattered(1, 30, 0)))
		for size := 0; size < len(data); size += 13 {
			_, err := decode(t, data[:size])
			require.Error(t, err, "%s cut to %d bytes", ending, size)
		}
	}
	_, err := format.ForFile("cloud.dwg")
	assert.ErrorContains(t, err, "end the name in one of .laz")
}

func TestFailedConversionLosesNothing(t *testing.T) {
	convert := func(from, to string) error {
		in, err := os.Open(from)
		require.NoError(t, err)
		defer in.Close()
		out, err := filedir.Create(to, 0o644)
		require.NoError(t, err)
		defer out.Close()
		_, err = format.ConvertFile(t.Context(), in, out, format.Reduction{}, func(_, _ float64) {})
		return err
	}
	older := store(t, ".las", of(samplePoints...))
	assert.ErrorContains(t, convert(older, older), "its own input")
	assert.ErrorContains(t, convert(store(t, ".ply", of(cloud.Point{}, cloud.Point{X: 5e5})), older), "214 km")
	requireSame(t, samplePoints, mustDecode(t, load(t, older)))
}

// fuzz checks that whatever a reader takes can be written again.
func fuzz(f *testing.F, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		contents, err := format.Read(bytes.NewReader(resealed(data)), int64(len(data)))
		if err != nil {
			return
		}
		to, _ := format.Named("ply")
		if extent, err := to.Write(t.Context(), nowhere{}, contents.Cloud); err == nil {
			require.False(t, math.IsNaN(extent.Min[0]+extent.Max[1]))
			require.LessOrEqual(t, extent.Points, max(contents.Records(), 8*int64(len(data))))
		}
	})
}

// resealed mends an E57's checksums, so that the fuzzer gets past them.
func resealed(data []byte) []byte {
	data = bytes.Clone(data)
	for page := data; len(page) >= 1024 && bytes.HasPrefix(data, []byte("ASTM")); page = page[1024:] {
		binary.BigEndian.PutUint32(page[1020:], crc32.Checksum(page[:1020], crc32.MakeTable(crc32.Castagnoli)))
	}
	return data
}

type nowhere struct{}

func (nowhere) WriteAt(p []byte, _ int64) (int, error) { return len(p), nil }

func small(f *testing.F, ending string) []byte { return load(f, store(f, ending, of(samplePoints...))) }

func FuzzLAS(f *testing.F) { fuzz(f, small(f, ".las")) }
func FuzzE57(f *testing.F) { fuzz(f, small(f, ".e57")) }
func FuzzPLY(f *testing.F) { fuzz(f, small(f, ".ply"), []byte(plySample)) }
func FuzzPTX(f *testing.F) { fuzz(f, []byte(ptxSample)) }
