package format_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/e57"
)

func contentsOf(t *testing.T, path string) format.Contents {
	data := load(t, path)
	contents, err := format.Read(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	return contents
}

func cellsOf(t *testing.T, c cloud.Cloud) (cells [][2]int32) {
	points, err := collect(t.Context(), c)
	require.NoError(t, err)
	for _, p := range points {
		cells = append(cells, [2]int32{p.Row, p.Column})
	}
	return cells
}

func TestRealGridsGoOnIntoE57(t *testing.T) {
	for name, last := range map[string][2]int32{
		"pumpAVisualReferenceImage.e57": {1073, 344},
		"complex-transform.ptx":         {5, 1},
	} {
		source := contentsOf(t, testenv.Data(t, "trimblex9/formats/"+name))
		path := store(t, ".e57", source.Cloud)
		cells := cellsOf(t, contentsOf(t, path).Cloud)
		require.True(t, assert.ObjectsAreEqual(cellsOf(t, source.Cloud), cells), name)
		var greatest [2]int32
		distinct := map[[2]int32]bool{}
		for _, cell := range cells {
			greatest = [2]int32{max(greatest[0], cell[0]), max(greatest[1], cell[1])}
			distinct[cell] = true
		}
		assert.Equal(t, last, greatest, name)
		assert.Equal(t, len(cells), len(distinct), name)
		assert.Equal(t, len(cells), len(pdalRead(t, path, "X")), name)
	}
}

func TestWhatIsKnownOfAScanGoesOnButItsPhotoIsNamed(t *testing.T) {
	pump := contentsOf(t, testenv.Data(t, "trimblex9/formats/pumpAVisualReferenceImage.e57"))
	file, err := os.Create(filepath.Join(t.TempDir(), "thin.e57"))
	require.NoError(t, err)
	defer file.Close()
	converted, err := format.Convert(t.Context(), pump, format.Reduction{Thin: 1}, e57.Write, file, func(_, _ float64) {})
	require.NoError(t, err)
	assert.Equal(t, []string{`embedded photos are left out: "pumpVisual"`}, converted.Warnings)

	c := of(samplePoints...)
	c[0].About = cloud.About{
		Name:   "Küche <1> & ]]>",
		Taken:  time.Date(2017, 1, 1, 0, 0, 0, 0, time.UTC),
		Vendor: "V",
		Model:  "M",
		Serial: "7",
	}
	path := store(t, ".e57", c)
	assert.Equal(t, c[0].About, contentsOf(t, path).Cloud[0].About)
	assert.Contains(t, logical(load(t, path)), ">1167264018.000<", "GPS week 1930, and 18 leap seconds")
}

// logical returns an E57 file without its checksums.
func logical(data []byte) string {
	var content []byte
	for ; len(data) > 0; data = data[1024:] {
		content = append(content, data[:1020]...)
	}
	return string(content)
}

func TestEveryE57ScanHasAnIndexAndAQuaternionWithPositiveW(t *testing.T) {
	var c cloud.Cloud
	for i := range 24 {
		scan := of(samplePoints[:i%3]...)[0]
		scan.Pose = turned(float64(i)*math.Pi/12, float64(i%4), [3]float64{})
		c = append(c, scan)
	}
	content := logical(load(t, store(t, ".e57", c)))
	at := func(physical uint64) []byte { return []byte(content[physical/1024*1020+physical%1024:]) }
	ws := regexp.MustCompile(`<w type="Float">(.)`).FindAllStringSubmatch(content, -1)
	sections := regexp.MustCompile(`fileOffset="(\d+)"`).FindAllStringSubmatch(content, -1)
	require.Len(t, sections, len(c))
	for i, section := range sections {
		assert.NotEqual(t, "-", ws[i][1])
		offset, err := strconv.ParseUint(section[1], 10, 64)
		require.NoError(t, err)
		dataAt, indexAt := binary.LittleEndian.Uint64(at(offset)[16:]), binary.LittleEndian.Uint64(at(offset)[24:])
		want := binary.LittleEndian.AppendUint64([]byte{0, 0, 31, 0, 1, 23: 0}, dataAt)
		assert.Equal(t, want, at(indexAt)[:32])
		assert.EqualValues(t, 1, at(dataAt)[0], "a data packet")
	}
}
