package drawing

import (
	"context"
	"fmt"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// needsTiles reports whether tiles were asked for, and the drawing will not go on one sheet as it lies.
func (w *work) needsTiles(a motion.Arm) bool {
	sheet := w.source.Paper
	if sheet == nil || !sheet.Tile {
		return false
	}
	all := w.strokes()
	return !sheet.Holds(geom.Bounds(all)) || a.CheckReach(all) != nil
}

// tiledPasses cuts the drawing into tiles, and gives a sheet to each that is not blank. Its first pen draws the marks.
func (w *work) tiledPasses(ctx context.Context) (passes []Pass, err error) {
	paper := w.source.Paper
	tiles, err := paper.Tiles(geom.Bounds(w.strokes()))
	if err != nil {
		return nil, err
	}
	sheets := 0
	for _, tile := range tiles {
		part := work{order: w.order}
		for _, s := range w.shares {
			s.lines = tile.ToSheet.Moved(within(s.lines, tile.Cut))
			s.hatching = tile.ToSheet.Moved(within(s.hatching, tile.Cut))
			part.shares = append(part.shares, s)
		}
		onSheet, err := part.passes(ctx)
		if err != nil {
			return nil, err
		}
		if len(onSheet) == 0 {
			continue
		}
		onSheet[0].Strokes = append(onSheet[0].Strokes, paper.Marks()...)
		for _, pass := range onSheet {
			pass.Sheet = sheets
			pass.Tile = &tile
			passes = append(passes, pass)
		}
		sheets++
	}
	if len(passes) == 0 {
		return nil, nothing(w.notes)
	}
	last := tiles[len(tiles)-1]
	const note = "The drawing is spread over %d sheet(s), in %d row(s) of %d; blank tiles get none. " +
		"Cut each along its marks and lay them edge to edge."
	w.notes = append(w.notes, fmt.Sprintf(note, sheets, last.Row, last.Column))
	return passes, nil
}
