package format_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/rescue"
	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
)

// translated has PDAL write a file again under a new name.
func translated(t *testing.T, path, name string, options ...string) string {
	out := filepath.Join(t.TempDir(), name)
	arguments := append([]string{"translate", path, out}, options...)
	log, err := exec.Command(testenv.Program(t, "pdal"), arguments...).CombinedOutput()
	require.NoError(t, err, "%s", log)
	return out
}

// decompressed returns the points of a LAZ file as PDAL's decoder finds them.
func decompressed(t *testing.T, path string, options ...string) []cloud.Point {
	options = append(options, "--writers.las.forward=header,scale,offset")
	return mustDecode(t, load(t, translated(t, path, "plain.las", options...)))
}

func sorted(points []cloud.Point) []cloud.Point {
	return slices.SortedFunc(slices.Values(points), func(a, b cloud.Point) int {
		return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.Y, b.Y), cmp.Compare(a.Z, b.Z), cmp.Compare(a.R, b.R))
	})
}

func TestRealLAZHasTheFieldsThatPDALFinds(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob(filepath.Join(testenv.Data(t, "trimblex9/laz"), "*.laz"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		requirePulses(t, decompressed(t, path, "--reader=readers.las"), mustDecode(t, load(t, path)))
	}
}

func TestWhatPDALCompressesIsRead(t *testing.T) {
	t.Parallel()
	plain := store(t, ".las", scattered(5, 40_000, 0))
	for _, pointFormat := range []int{0, 1, 2, 3, 6, 7, 8} {
		path := translated(t, plain, "pdal.laz", fmt.Sprint("--writers.las.dataformat_id=", pointFormat),
			"--writers.las.minor_version=4", "--writers.las.forward=scale,offset")
		requireSame(t, decompressed(t, path), mustDecode(t, load(t, path)))
	}
}

func TestPDALReadsOurLAZAndCOPC(t *testing.T) {
	t.Parallel()
	many := scattered(7, 150_000, 5_400_000)
	grey := slices.Clone(many)
	for i := range grey {
		grey[i].HasColor = false
	}
	for name, c := range map[string]cloud.Cloud{"colour": many, "grey": grey, "one point": of(samplePoints[0])} {
		want := mustDecode(t, load(t, store(t, ".las", c)))
		require.True(t, name == "one point" || len(want) > 150_000, "several chunks and nodes")
		requireSame(t, want, decompressed(t, store(t, ".laz", c)))
		copc := store(t, ".copc.laz", c)
		requireSame(t, sorted(want), sorted(mustDecode(t, load(t, copc))))
		requireSame(t, sorted(want), sorted(decompressed(t, copc, "--reader=readers.copc", "--writers.las.minor_version=4")))
	}
}

// A query finds its points only if each is in a node that contains it.
func TestCOPCAnswersAQueryByItsOctree(t *testing.T) {
	t.Parallel()
	c := scattered(7, 150_000, 0)
	copc := store(t, ".copc.laz", c)
	all := mustDecode(t, load(t, copc))
	inside := slices.DeleteFunc(slices.Clone(all), func(p cloud.Point) bool {
		return p.X < 9.00005 || p.X > 14.00005 || p.Y < -12.00005 || p.Y > -6.00005
	})
	require.NotEmpty(t, inside)
	const box = "--readers.copc.bounds=([9.00005,14.00005],[-12.00005,-6.00005])"
	assert.Equal(t, len(inside), len(mustDecode(t, load(t, translated(t, copc, "box.las", box)))))
	coarse := mustDecode(t, load(t, translated(t, copc, "coarse.las", "--readers.copc.resolution=100")))
	assert.Less(t, len(coarse), len(all))
	assert.NotEmpty(t, coarse)
}

func TestCOPCOfNothingAndOfOnePlace(t *testing.T) {
	assert.Empty(t, mustDecode(t, load(t, store(t, ".copc.laz", of()))))
	assert.Len(t, mustDecode(t, load(t, store(t, ".copc.laz", of(make([]cloud.Point, 120_000)...)))), 120_000)
}

func TestBadLAZGetsAClearError(t *testing.T) {
	const descriptionAt, pointsAt = 227 + 54, 227 + 54 + 46
	good := string(load(t, store(t, ".laz", scattered(1, 300, 0))))
	changed := func(at int, to string) string { return good[:at] + to + good[at+len(to):] }
	for want, text := range map[string]string{
		"scheme 1":        changed(descriptionAt, "\x01"),
		"version 1":       changed(descriptionAt+38, "\x01"),
		"did not finish":  changed(pointsAt, "\x47\x01\x00\x00"),
		"lack":            changed(107, "\x00\x00\x01"),
		"does not decode": changed(107, "\x00\xC0"),
		"outside":         good[:len(good)/2],
		"does not say":    strings.Replace(good, "laszip", "lasZIP", 1),
	} {
		_, err := decode(t, []byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzLAZ(f *testing.F) {
	for _, ending := range []string{".laz", ".copc.laz"} {
		f.Add(load(f, store(f, ending, scattered(1, 9, 0))))
	}
	timed := load(f, store(f, ".laz", scattered(1, 9, 0)))
	f.Add(withTimes(timed))
	errEnough := errors.New("a few bytes can hold a great many points")
	f.Fuzz(func(t *testing.T, data []byte) {
		contents, err := format.Read(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return
		}
		var points int64
		err = contents.Points(t.Context(), func(batch []cloud.Point) error {
			points += int64(len(batch))
			return errEnough
		})
		require.LessOrEqual(t, points, contents.Records())
		require.NotErrorIs(t, err, rescue.ErrPanic)
	})
}

// withTimes relabels a file of point format 2 as format 1, whose times the fuzzer would not reach otherwise.
func withTimes(data []byte) []byte {
	const formatAt, secondItemAt = 104, 227 + 54 + 40
	copy(data[formatAt:], "\x81\x1c")
	copy(data[secondItemAt:], "\x07\x00\x08")
	return data
}
