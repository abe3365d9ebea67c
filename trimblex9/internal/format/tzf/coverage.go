package tzf

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

const (
	// missingShare of a sweep may be absent from a whole one. A real dome's grid is up to two columns short of a turn.
	missingShare = 0.002
	// missingColumns may be absent besides, since a window is rounded to whole columns.
	missingColumns = 2
	// blankShare of a dome's columns may have beams and no return, as behind something that stands against the
	// scanner. All others see the ground at least, so more than this is a sweep that was filled in, not taken.
	blankShare = 0.1
)

// Coverage compares the horizontal angle that a file covers with the one that was asked for, in radians.
type Coverage struct {
	SweptRad, AskedRad float64

	stepRad float64
}

// Whole reports whether the sweep ran to its end.
func (c Coverage) Whole() bool {
	return c.AskedRad-c.SweptRad <= missingShare*c.AskedRad+missingColumns*c.stepRad
}

// Share returns how much of the sweep is there, from 0 to 1.
func (c Coverage) Share() float64 {
	if c.Whole() {
		return 1
	}
	return c.SweptRad / c.AskedRad
}

func (c Coverage) String() string {
	const degree = math.Pi / 180
	return fmt.Sprintf("%.4g° of the %.4g° asked for", math.Floor(c.SweptRad/degree*10)/10, c.AskedRad/degree)
}

// Coverage judges from the file's cells how much of a sweep of askedRad it holds. Zero asks for the file's own grid.
//
// How a real scanner files a stopped sweep is not known, so every way counts as missing: a grid that is too narrow,
// absent tiles, and columns in which no beam was recorded.
func (f *File) Coverage(ctx context.Context, askedRad float64) (Coverage, error) {
	if askedRad == 0 {
		askedRad = min(float64(f.Cols)*f.StepH, 2*math.Pi)
	}
	swept := map[int]bool{} // by column
	if err := f.markColumns(ctx, rangeComponent, hasReturn, swept); err != nil {
		return Coverage{}, err
	}
	blank := float64(f.Cols-len(swept)) / float64(f.Cols)
	if !f.IsDome() || blank <= blankShare {
		if err := f.markColumns(ctx, verticalComponent, hasAngles, swept); err != nil {
			return Coverage{}, err
		}
	}
	return Coverage{SweptRad: min(float64(len(swept))*f.StepH, askedRad), AskedRad: askedRad, stepRad: f.StepH}, nil
}

// markColumns marks each column whose cells of one component pass a test in some tile.
func (f *File) markColumns(ctx context.Context, component int, test func([]byte) bool, marked map[int]bool) error {
	var p planes
	// The last tile of each column is the ground, which usually has a return, and so saves decoding the others.
	for _, t := range slices.Backward(f.tiles) {
		b := t[component]
		firstCol := int(b.TileCol) * f.edge
		rows := min(int(b.Height), f.Rows-int(b.TileRow)*f.edge)
		decoded := false
		for line := range min(int(b.Width), f.Cols-firstCol) {
			if rows <= 0 || marked[firstCol+line] {
				continue
			}
			if !decoded {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := f.decodeBlock(&p, b); err != nil {
					return err
				}
				decoded = true
			}
			if test(p.cells[component][4*line*int(b.Height):][:4*rows]) {
				marked[firstCol+line] = true
			}
		}
	}
	return nil
}

func hasReturn(ranges []byte) bool {
	for cell := range slices.Chunk(ranges, 4) {
		if isReturn(le.Uint32(cell)) {
			return true
		}
	}
	return false
}

func hasAngles(changes []byte) bool {
	return slices.ContainsFunc(changes, func(b byte) bool { return b != 0 })
}

// Verify checks that no part of a scan file is missing: its sections begin within it, every tile decodes, and it
// holds the points that it declares.
func Verify(ctx context.Context, r io.ReaderAt, size int64) error {
	f, err := Open(r, size)
	if err != nil {
		return err
	}
	if err := checkSections(r, size); err != nil {
		return err
	}
	var points int64
	err = f.Scan(nil).Points(ctx, func(batch []cloud.Point) error {
		points += int64(len(batch))
		return nil
	})
	if err == nil && points != f.Declared {
		return f.miscounted(points)
	}
	return err
}
