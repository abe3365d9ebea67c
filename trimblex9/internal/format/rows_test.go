package format_test

import (
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
)

const (
	csvSample = "x,y,z,intensity,red,green,blue\n10,21,30,1,255,0,0\n8,20,30.5,0,0,0,255\n"
	ptsSample = "1\n10 21 30 2047 255 0 0\n1\n8 20 30.5 -2048 0 0 255\n"
	pcdHeader = "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z _ intensity rgb\nSIZE 4 4 4 1 2 4\nTYPE F F F U U U\n" +
		"COUNT 1 1 1 2 1 1\nWIDTH 3\nHEIGHT 1\nVIEWPOINT 1 2 3 1 0 0 0\nPOINTS 3\nDATA "
	pcdSample = pcdHeader + "ascii\n10 21 30 0 0 255 16711680\nnan nan nan 0 0 0 0\n8 20 30.5 0 0 0 255\n"
)

func csvWith(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(csvSample) }

func TestRowsAsPeopleSaveThem(t *testing.T) {
	utf16 := "\xff\xfe"
	for _, b := range []byte(csvWith(",", "\t")) {
		utf16 += string([]byte{b, 0})
	}
	for _, text := range []string{
		csvSample, ptsSample, pcdSample, utf16,
		strings.NewReplacer("U U U", "U U F", "16711680", "2.3418052e-38").Replace(pcdSample),
		"\ufeff" + csvWith("\n", "\r\n"), csvWith("\n", "\r"), csvWith("\n", ",,\n,,,\n"), csvWith(",", ", "),
		csvWith(",", ";", ".", ","), csvWith(",", " ", ".", ","), csvWith("30.5", `"30,5"`),
		csvWith("blue\n", "blue\nm,m,m\n"),
		"Survey of 2 May\n\n" + csvWith("x,y,z", `"X (m)","Y [m]",Z_m`),
		"//X Y Z R G B Intensity\n2\n10 21 30 255 0 0 1\n8 20 30.5 0 0 255 0\n",
		"Name,Northing,Easting,Elevation,I,R,G,B,Note\nA,21,10,30,1,255,0,0,\"a, b\"\nB,20,8,30.5,0,0,0,255\n",
		"# from a scanner\n10 21 30 0 0 1 65535 255 0 0\n  8  20 30.5 0.6 0.8 0 0 0 0 255\n",
		"FIELDS x y z intensity red green blue\nSIZE 4 4 4 1 1 1 1\nTYPE F F F U U U U\nPOINTS 2\nDATA ascii\n" +
			"10 21 30 255 255 0 0\n8 20 30.5 0 0 0 255\n",
		"10 21 30 255 0 0 65535\n8 20 30.5 0 0 255 0\n",
	} {
		points, err := decode(t, []byte(text))
		require.NoError(t, err, text)
		assert.Equal(t, samplePoints, points, text)
	}
	assert.Equal(t, []cloud.Point{{X: 1.5, Y: -2, Z: 3e-3}}, mustDecode(t, []byte("1.5 -2 3e-3")))
	for _, above := range []string{"North Field survey", "Job 12 2031", "POINT_X POINT_Y POINT_Z", "# 1a 2 3"} {
		assert.Equal(t, []cloud.Point{{X: 1, Y: 2, Z: 3}}, mustDecode(t, []byte(above+"\n1 2 3\n")), above)
	}
}

func TestDoubtfulRowsAreRefusedWithTheCause(t *testing.T) {
	for _, c := range [][2]string{
		{"1,5000.25,2000.5,100\n2,5001.25,2000.5,100\n", "add a first line"},
		{"1.5 2 3 9 255 0 0\n", "add a first line"},
		{"7,5000.25,2000.5,100\n3,5001.25,2000.5,100\n5,5002.5,2000.5,101\n9,5003.5,2000.5,99\n", "add a first line"},
		{"1 0 6.5 7.25 5.5 236\n0 1 6.75 7.5 5.25 12\n", "add a first line"}, // row, column, x, y, z, intensity
		{"CP1,5000.25,2000.5,100\n", "no header"},
		{"Local Northing,Local Easting,Ortho Height\n20.5,10.5,3\n", "line 1 seems to name"},
		{"# POINT_Y POINT_X POINT_Z\n20.5 10.5 3\n", "line 1 seems to name"},
		{"Hochwert;Rechtswert;Höhe\n20,5;10,5;3\n", "line 1 seems to name"},
		{"\"x\" \"y\" \"z\"\n\"1\" 10.5 20.5 3\n", "line 2 has one cell more"}, // as R writes a table
		{"1O.5,20.5,3\n11.5,20.5,3\n", `line 1 has "1O.5" as its x`},
		{"#N/A,20.5,3\n11.5,20.5,3\n", `line 1 has "#N/A" as its x`},
		{"1 2 3\n4 5\n", "line 2 has 2 cells"},
		{csvWith("8,", "#N/A,"), `has "#N/A" as its x`},
		{"1 2 3\n4\n", "line 2 has 1 cells"},
		{csvWith("30.5", ""), `line 3 has "" as its z`},
		{"x;y;z\n1,234;2.5;3\n", "some a comma"},
		{"3\n1 2 3\n4 5 6\n", "lacks 1 of the points"},
		{"1\n1 2 3\n4 5 6\n", "a point more"},
		{strings.Replace(pcdSample, "POINTS 3", "POINTS 4", 1), "ends after 3"},
	} {
		_, err := decode(t, []byte(c[0]))
		assert.ErrorContains(t, err, c[1])
	}
}

func TestAHeaderStatesTheUnit(t *testing.T) {
	for header, want := range map[string]string{
		"x,y,z":                       "units that the input does not state",
		"X (m),Y (m),Z (m)":           "m",
		"East [ft],North [ft],Z [ft]": "ft",
		"X（ft）,Y（ft）,Z（ft）":           "ft",
		"x_mm,y_mm,z_mm":              "mm",
		"x,y,z\nusft,usft,m":          "US survey ft, with heights in m",
		"x,y,Height (ft)":             "units that the input does not state, with heights in ft",
		"lon,lat,height":              "degrees, with heights in a unit that the input does not state",
		"X (ft) Y (ft) Z (ft)":        "ft",
	} {
		row := "8.5,47.3,400\n"
		if !strings.Contains(header, ",") {
			row = "8.5 47.3 400\n"
		}
		assert.Equal(t, want, opened(t, written(t, header+"\n"+row)).Unit(), header)
	}
}

func TestRowsConvertWithAWordOnWhatIsLost(t *testing.T) {
	convert := func(text, name string, keep format.Reduction) ([]string, error) {
		in, err := os.Open(written(t, text))
		require.NoError(t, err)
		defer in.Close()
		out, err := filedir.New(t.TempDir()).Create(name, false)
		require.NoError(t, err)
		defer out.Close()
		c, err := format.ConvertFile(t.Context(), in, out, keep, func(_, _ float64) {})
		return c.Warnings, err
	}
	const feet = "x (ft),y (ft),z (ft)\n1,2,3\n"
	_, err := convert(feet, "a.e57", format.Reduction{})
	assert.ErrorContains(t, err, "the input is in ft")
	_, err = convert("lon,lat,z\n8.5,47.3,400\n", "a.las", format.Reduction{Thin: 0.01})
	assert.ErrorContains(t, err, "cannot thin a cloud in degrees")
	const classedPLY = "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float z\n" +
		"property uchar class\nend_header\n1 2 3 2\n"
	classedPCD := strings.Replace(pcdSample, "intensity", "label", 1)
	for text, want := range map[string][]string{
		classedPLY:                      {`columns are left out: "class"`},
		classedPCD:                      {`columns are left out: "label"`},
		"x (m),y (m),z (m)\n1,2,3\n":    nil,
		feet:                            {"the output does not state the unit, which is ft; the numbers are unchanged"},
		"x,y,z,Class,Time\n1,2,3,2,9\n": {`columns are left out: "Class", "Time"`},
	} {
		warnings, err := convert(text, "a.copc.laz", format.Reduction{})
		require.NoError(t, err, text)
		assert.Equal(t, want, warnings, text)
	}
}

func written(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "rows.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func compressedPCD(t testing.TB) []byte {
	nan := float32(math.NaN())
	coordinates, err := binary.Append(nil, binary.LittleEndian, []float32{10, nan, 8, 21, nan, 20, 30, nan, 30.5})
	require.NoError(t, err)
	packed := "\x1f" + string(coordinates[:32]) + "\x04" + string(coordinates[32:]) + "\x00" +
		"\x60\x00" + // five more of that zero
		"\x11\xff\x00\x00\x00\x00\x00" + "\x00\x00\xff\x00\x00\x00\x00\x00\xff\x00\x00\x00"
	sizes, err := binary.Append(nil, binary.LittleEndian, []uint32{uint32(len(packed)), 60})
	require.NoError(t, err)
	return []byte(pcdHeader + "binary_compressed\n" + string(sizes) + packed)
}

func TestCompressedPCD(t *testing.T) { assert.Equal(t, samplePoints, mustDecode(t, compressedPCD(t))) }

func TestTextAndPCDThatPDALWritesAreRead(t *testing.T) {
	t.Parallel()
	path := store(t, ".las", scattered(2, 500, 0))
	want := mustDecode(t, load(t, path))
	for name, options := range map[string][]string{
		"all.csv":    {"--writers.text.precision=4"},
		"ascii.pcd":  {"--writers.pcd.compression=ascii", "--writers.pcd.precision=4"},
		"binary.pcd": {"--writers.pcd.compression=binary"},
	} {
		got := mustDecode(t, load(t, translated(t, path, name, options...)))
		require.Len(t, got, len(want), name)
		for i := range want {
			require.InDeltaSlice(t, xyz(want[i]), xyz(got[i]), 0.00002, name)
			require.Equal(t, want[i].Intensity, got[i].Intensity, name)
			require.Equal(t, [3]uint16{want[i].R, want[i].G, want[i].B}, [3]uint16{got[i].R, got[i].G, got[i].B}, name)
		}
	}
}

func TestCropAndThin(t *testing.T) {
	var floor []cloud.Point
	for i := range 100 * 100 {
		floor = append(floor, cloud.Point{X: float64(i%100)/100 + 0.005, Y: float64(i/100)/100 + 0.005})
	}
	moved := cloud.Pose{Turn: cloud.Identity, Shift: [3]float64{1000, -1, 0}}
	twice := cloud.Cloud{{Points: cloud.Of(floor), Pose: moved}, {Points: cloud.Of(floor), Pose: moved}}
	source := opened(t, store(t, ".e57", twice))
	convert := func(ending string, keep format.Reduction) (format.Converted, error) {
		to, err := format.ForFile(ending)
		require.NoError(t, err)
		out, err := os.Create(filepath.Join(t.TempDir(), "out"+ending))
		require.NoError(t, err)
		defer out.Close()
		return format.Convert(t.Context(), source, keep, to.Write, out, func(_, _ float64) {})
	}
	quarter := []float64{1000.5, -0.5, 1001, 0}
	for _, ending := range append([]string{".copc.laz"}, endings...) {
		for want, keep := range map[int64]format.Reduction{
			2 * 50 * 50: {Crop: quarter},
			10 * 10:     {Thin: 0.1},
			5 * 5:       {Crop: quarter, Thin: 0.1},
		} {
			c, err := convert(ending, keep)
			require.NoError(t, err)
			assert.Equal(t, [3]int64{want, 20_000 - want, 0}, [3]int64{c.Points, c.Removed, c.Dropped}, ending)
		}
	}
	for want, keep := range map[string]format.Reduction{
		"no point lies":  {Crop: []float64{1000, -1, 1, 1001, 0, 2}},
		"least values":   {Crop: []float64{1000, 1001, -1, 0}},
		"cannot thin to": {Thin: -1},
	} {
		_, err := convert(".las", keep)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzRows(f *testing.F) { fuzz(f, []byte(csvSample), []byte(ptsSample)) }
func FuzzPCD(f *testing.F)  { fuzz(f, []byte(pcdSample), compressedPCD(f)) }
