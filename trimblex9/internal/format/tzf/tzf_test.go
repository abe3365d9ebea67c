package tzf

import (
	"bytes"
	"encoding/binary"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

func points(t testing.TB, data []byte, preview *image.Gray) (all []cloud.Point, f *File, err error) {
	f, err = Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, nil, err
	}
	err = f.Scan(preview).Points(t.Context(), func(batch []cloud.Point) error { all = append(all, batch...); return nil })
	return all, f, err
}

// byHand lays out a file of one line of three cells by byte offsets, without Encode.
func byHand(rotation [9]float64) []byte {
	file := append([]byte(Magic), make([]byte, 0x5C-8)...)
	for component, cells := range [][3]int32{{42500, 0, 42500}, {1400000, 503, 503}, {-2000000, -1, -2}} {
		payload, _ := binary.Append([]byte{12, 11 << 2}, le, cells) // Snappy: 12 bytes, one literal
		d := make([]byte, 60)
		for at, v := range map[int]uint32{16: uint32(len(payload) + 28), 20: uint32(component + 1), 36: 1, 40: 3, 44: 12,
			48: math.Float32bits(10)} {
			le.PutUint32(d[at:], v)
		}
		file = slices.Concat(file, d, payload)
	}
	le.PutUint64(file[0x10:], uint64(len(file)))
	m := make([]byte, 0x8C)
	_, _ = binary.Encode(m[0x10:], le, [4]float64{0.001, 0.0005, 1.4, -2})
	_, _ = binary.Encode(m[0x30:], le, [4]uint32{3, 1, 512, 2})
	_, _ = binary.Encode(m[0x44:], le, rotation)
	return append(file, m...)
}

func assertAt(t *testing.T, p cloud.Point, tolerance float64, xyz ...float64) {
	t.Helper()
	assert.InDeltaSlice(t, xyz, []float64{p.X, p.Y, p.Z}, tolerance)
}

func TestPublishedCheckVector(t *testing.T) {
	all, f, err := points(t, byHand([9]float64{1, 0, 0, 0, 1, 0, 0, 0, -1}), nil)
	require.NoError(t, err)
	require.Len(t, all, 2)
	assert.False(t, f.Levelled, "a mirror is no rotation")
	assert.Equal(t, Grid{3, 1, 0.001, 0.0005, 2, 1.4}, f.Grid)
	assertAt(t, all[0], 5e-5, -1.7429, -3.8083, 0.7224)
	assertAt(t, all[1], 5e-5, -1.7432, -3.8089, 0.7181)

	sin, cos := math.Sincos(0.02)
	all, f, err = points(
		t,
		byHand([9]float64{cos, 0, sin, 0, 1, 0, -sin, 0, cos}),
		&image.Gray{Pix: []byte{1, 2, 3}, Stride: 1, Rect: image.Rect(0, 0, 1, 3)},
	)
	require.NoError(t, err)
	assert.True(t, f.Levelled)
	assertAt(t, all[1], 5e-5, -1.7572, -3.8089, 0.6831)
	assert.EqualValues(t, 3*257, all[1].Intensity)
}

func TestDamageIsRefused(t *testing.T) {
	const first, second = 0x5C, 0x5C + 74
	for want, damage := range map[string]map[int]uint32{
		"wrong first bytes":         {0: 1},
		"metadata lies outside":     {0x14: 1},
		"payload lies outside":      {first + 16: 1 << 30},
		"implausible":               {first + 36: 1 << 20},
		"twice":                     {second + 20: 1},
		"an angle is missing":       {second + 20: 7},
		"differ in size":            {second + 36: 3, second + 40: 1},
		"declares 4000000000 bytes": {first + 44: 4e9},
		"range scale":               {first + 48: 0},
		"neither DEFLATE":           {first + 60: 5},
		"corrupt":                   {first + 60: 12 | 3<<10},
	} {
		file := byHand([9]float64{})
		for at, v := range damage {
			le.PutUint32(file[at:], v)
		}
		_, _, err := points(t, file, nil)
		assert.ErrorContains(t, err, want)
	}
}

func TestPayloadCannotClaimMoreThanItHolds(t *testing.T) {
	d := descriptor{Component: rangeComponent, Size: 16 << 20}
	for _, payload := range [][]byte{append(le.AppendUint32(nil, d.Size), 0x78, 1, 3, 0), binary.AppendUvarint(nil,
		uint64(d.Size))} {
		assert.Zero(t, testing.AllocsPerRun(1, func() {
			if _, err := d.unpack(nil, payload); err == nil {
				t.Error("it was taken")
			}
		}))
	}
}

func TestEncodeRoundTripsAcrossTiles(t *testing.T) {
	grid := Grid{Rows: 520, Cols: 515, StepH: 0.002, StepV: 0.003, StartHA: 6, StartVA: 0.5}
	rangeOf := func(row, col int) float64 { return float64((row + col) % 7) }
	for _, snappy := range []bool{false, true} {
		file, count := Encode(Sweep{grid, cloud.Identity, snappy, func(col int, cells []Cell) {
			for row := range cells {
				cells[row] = Cell{rangeOf(row, col), 6 + float64(col)*0.002, 0.5 + float64(row)*0.003, uint8(row/4 + col/8)}
			}
		}})
		all, f, err := points(t, file, nil)
		require.NoError(t, err)
		require.Len(t, all, int(count))
		assert.Equal(t, count, f.Declared)
		assert.Equal(t, grid, f.Grid)
		for i := 0; i < len(all); i += 97 {
			p := all[i]
			r := math.Sqrt(p.X*p.X + p.Y*p.Y + p.Z*p.Z)
			row := int(math.Round((math.Acos(p.Z/r) - 0.5) / 0.003))
			col := int(math.Round(Wrap(-math.Atan2(p.Y, p.X)-5.999)/0.002 - 0.5))
			require.InDelta(t, rangeOf(row, col), r, 1e-9)
			require.InDelta(t, row/4+col/8, int(p.Intensity/257), 12)
		}
	}
}

var dome = Grid{1631, 4165, 1.508612e-3, 1.508612e-3, 3.57876, 0}

func TestAimWorkedExamples(t *testing.T) {
	const margin = 0.5 * math.Pi / 180
	area := Grid{874, 905, 5.028697e-4, 5.028718e-4, 5.163, 1.261}
	for _, tc := range []struct {
		grid          Grid
		width, height int
		box           Box
		margin        float64
		want          Window
	}{
		{dome, 2082, 815, Box{523, 418, 674, 564}, -1, Window{5.157147, 0.455710, 1.261973, 0.440785}},
		{dome, 2082, 815, Box{523, 418, 674, 564}, margin, Window{5.148420, 0.473164, 1.253247, 0.458238}},
		{dome, 2082, 815, Box{2040, 0, 60, 120}, margin, Window{3.443463, 0.325284, 0, 0.371016}},
		{area, 905, 874, Box{100, 200, 500, 700}, 0, Window{5.213287, 0.201148, 1.361574, 0.251436}},
	} {
		got, err := tc.grid.Aim(tc.width, tc.height, tc.box, tc.margin)
		require.NoError(t, err)
		assert.Equal(t, tc.want, got.Rounded())
		assert.True(t, tc.grid.Fits(tc.width, tc.height))
	}
	assert.False(t, dome.Fits(905, 874))
	_, err := area.Aim(905, 874, Box{800, 0, 20, 10}, 0)
	assert.ErrorContains(t, err, "no seam")
	_, err = dome.Aim(2082, 815, Box{2082, 0, 0, 10}, 0)
	assert.EqualError(t, err, "box has zero width")
	_, err = dome.Aim(2082, 815, Box{0, 10, 2083, 20}, 0)
	assert.EqualError(t, err, "box must lie within the 2082x815 preview with y0 < y1")
}

func TestRoundedWindowsStayWithinTheScannersLimits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		w, err := dome.Aim(2082, 815, Box{0, random.IntN(815), 1 + random.IntN(2082), 815}, 4*random.Float64())
		require.NoError(t, err)
		w = w.Rounded()
		require.True(
			t,
			w.StartHA >= 0 && w.StartHA < 2*math.Pi && w.DeltaHA <= 2*math.Pi && w.DeltaVA > 0 && w.StartVA+w.DeltaVA <= math.Pi,
			w,
		)
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(byHand([9]float64{}))
	file, _ := Encode(
		Sweep{Grid{2, 2, 0.01, 0.01, 0, 1}, cloud.Identity, false, func(_ int, cells []Cell) { cells[0].Range = 1 }},
	)
	f.Add(file)
	f.Fuzz(func(t *testing.T, data []byte) {
		all, _, _ := points(t, data, image.NewGray(image.Rect(0, 0, 3, 2)))
		for _, p := range all {
			require.False(t, math.IsNaN(p.X+p.Y+p.Z))
		}
	})
}
