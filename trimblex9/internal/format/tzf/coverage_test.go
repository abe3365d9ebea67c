package tzf

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

const turn = 2 * math.Pi

// beams says whether a column's beams were recorded, and whether they came back.
type beams func(col int) (fired, returned bool)

func everyBeam(int) (bool, bool) { return true, true }

// sweepOf encodes so many columns of a dome that has 1200, in three tiles.
func sweepOf(cols int, of beams) []byte {
	grid := Grid{Rows: 20, Cols: cols, StepH: turn / 1200, StepV: 0.09}
	file, _ := Encode(Sweep{grid, cloud.Identity, true, func(col int, cells []Cell) {
		fired, returned := of(col)
		for row := range cells {
			if fired {
				cells[row] = Cell{HA: float64(col) * grid.StepH, VA: float64(row) * grid.StepV, Intensity: 200}
			}
			if returned && row > 15 {
				cells[row].Range = 2
			}
		}
	}})
	return file
}

func TestCoverageIsJudgedFromTheCells(t *testing.T) {
	for name, c := range map[string]struct {
		cols        int
		beams       beams
		asked, want float64
	}{
		"a whole dome":           {1200, everyBeam, turn, 1},
		"two columns short":      {1198, everyBeam, turn, 1},
		"stopped at half":        {1200, func(c int) (bool, bool) { return c < 600, c < 600 }, turn, 0.5},
		"stopped at 99%":         {1200, func(c int) (bool, bool) { return c < 1188, c < 1188 }, 0, 0.99},
		"both faces half done":   {1200, func(c int) (bool, bool) { return c%600 < 300, c%600 < 300 }, 0, 0.5},
		"a narrow grid":          {600, everyBeam, turn, 0.5},
		"angles filled in":       {1200, func(c int) (bool, bool) { return true, c < 600 }, turn, 0.5},
		"a post against it":      {1200, func(c int) (bool, bool) { return true, c > 50 }, turn, 1},
		"an area, half of sky":   {600, func(c int) (bool, bool) { return true, c < 300 }, turn / 2, 1},
		"an area, half of swept": {600, func(c int) (bool, bool) { return c < 300, c < 300 }, 0, 0.5},
	} {
		data := sweepOf(c.cols, c.beams)
		f, err := Open(bytes.NewReader(data), int64(len(data)))
		require.NoError(t, err, name)
		got, err := f.Coverage(t.Context(), c.asked)
		require.NoError(t, err, name)
		assert.InDelta(t, c.want, got.Share(), 1e-9, name)
		assert.Equal(t, c.want == 1, got.Whole(), name)
	}
}

// rebuilt lays a file out again from its blocks, each changed by edit.
func rebuilt(file []byte, edit func(i int, block []byte) []byte) []byte {
	end := int(le.Uint64(file[metadataOffset:]))
	out := slices.Clone(file[:headerSize])
	for i, at := 0, headerSize; at < end; i++ {
		size := descriptorSize + int(le.Uint32(file[at+16:])) - lengthBias
		out = append(out, edit(i, slices.Clone(file[at:at+size]))...)
		at += size
	}
	le.PutUint64(out[metadataOffset:], uint64(len(out)))
	return append(out, file[end:]...)
}

func TestPaddingBetweenAndAfterBlocksIsSteppedOver(t *testing.T) {
	plain := sweepOf(1200, everyBeam)
	want, _, err := points(t, plain, nil)
	require.NoError(t, err)
	for _, filler := range []byte{0, 1, 0xFF} {
		for _, size := range []int{1, 3, 8, 59, 60, 4097} {
			padded := rebuilt(plain, func(_ int, block []byte) []byte {
				return append(block, bytes.Repeat([]byte{filler}, size)...)
			})
			got, _, err := points(t, padded, nil)
			require.NoError(t, err, "%d bytes of %#x", size, filler)
			require.True(t, slices.Equal(want, got), "%d bytes of %#x", size, filler)
		}
	}
}

func TestAWipedTileIsNotPadding(t *testing.T) {
	wiped := rebuilt(sweepOf(1200, everyBeam), func(i int, block []byte) []byte {
		if i/4 == 1 {
			clear(block)
		}
		return block
	})
	_, _, err := points(t, wiped, nil)
	assert.ErrorContains(t, err, "declares 4800 points and holds 2752")
}

func TestBadIntensityKeepsThePoints(t *testing.T) {
	for _, at := range []int{descriptorSize, descriptorSize + 3, 36, 44} { // the payload, the width, the size
		damaged := rebuilt(sweepOf(1200, everyBeam), func(i int, block []byte) []byte {
			if i == 7 {
				block[at] ^= 0x55
			}
			return block
		})
		all, f, err := points(t, damaged, nil)
		require.NoError(t, err)
		require.Len(t, all, 4800)
		assert.Equal(t, 1, f.LostIntensity())
		assert.NotZero(t, all[0].Intensity)
		assert.Zero(t, all[2400].Intensity)
	}
}

func TestVerifyNoticesEveryCut(t *testing.T) {
	whole := sweepOf(3, everyBeam)
	verify := func(data []byte) error { return Verify(t.Context(), bytes.NewReader(data), int64(len(data))) }
	assert.NoError(t, verify(whole))
	assert.NoError(t, verify(append(slices.Clone(whole), 0, 0, 0)))
	for _, cut := range []int{1, 40, 100, 500, len(whole) / 2} {
		assert.Error(t, verify(whole[:len(whole)-cut]), "%d bytes short", cut)
	}
	le.PutUint64(whole[0x50:], uint64(len(whole)+1))
	assert.ErrorContains(t, verify(whole), "sections up to")
}
