package paper

import (
	"fmt"
	"math"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

const (
	maxTiles  = 200
	markMM    = 3   // the band round a tile that its marks take
	markGapMM = 0.5 // between a mark and the corner that it points at
)

// Tile is the part of a large drawing that goes on one sheet.
type Tile struct {
	Row, Column int         // from 1
	Cut         geom.Rect   // in the drawing
	ToSheet     geom.Matrix // from the drawing
}

// window is where a tile lies on every sheet.
func (s *Sheet) window() geom.Rect { return s.Room().Grow(-markMM) }

// Tiles covers a box, row by row.
func (s *Sheet) Tiles(box geom.Rect) (tiles []Tile, err error) {
	window := s.window()
	size := window.Size()
	if min(size.X, size.Y) < markMM {
		return nil, fmt.Errorf("the margins leave no room for a tile and its %d mm marks", markMM)
	}
	columns := max(1, math.Ceil((box.Size().X-slackMM)/size.X))
	rows := max(1, math.Ceil((box.Size().Y-slackMM)/size.Y))
	if rows*columns > maxTiles {
		return nil, fmt.Errorf("a drawing of %.0f by %.0f mm would take %.0f sheets, and the limit is %d; make it smaller",
			box.Size().X, box.Size().Y, rows*columns, maxTiles)
	}
	grid := centred(box.Centre(), geom.Point{X: columns * size.X, Y: rows * size.Y})
	for row := range int(rows) {
		for column := range int(columns) {
			corner := grid.Min.Add(geom.Point{X: float64(column) * size.X, Y: float64(row) * size.Y})
			cut := geom.Rect{Min: corner, Max: corner.Add(size)}
			tiles = append(tiles, Tile{
				Row:     row + 1,
				Column:  column + 1,
				Cut:     pastEdge(cut, grid),
				ToSheet: geom.Translation(window.Min.Sub(corner)),
			})
		}
	}
	return tiles, nil
}

// pastEdge moves a tile's outer sides out a little, so that it keeps a line along the grid's edge.
func pastEdge(tile, grid geom.Rect) geom.Rect {
	inner := grid.Grow(-slackMM)
	if tile.Min.X < inner.Min.X {
		tile.Min.X -= slackMM
	}
	if tile.Min.Y < inner.Min.Y {
		tile.Min.Y -= slackMM
	}
	if tile.Max.X > inner.Max.X {
		tile.Max.X += slackMM
	}
	if tile.Max.Y > inner.Max.Y {
		tile.Max.Y += slackMM
	}
	return tile
}

// Marks returns the crop marks on a sheet: each side of the tile, carried on a little past both its ends.
func (s *Sheet) Marks() (marks []geom.Stroke) {
	corners := s.window().Outline()
	for i, corner := range corners[:4] {
		for _, neighbour := range []geom.Point{corners[(i+3)%4], corners[i+1]} {
			outward := corner.Sub(neighbour).Unit()
			marks = append(marks, geom.Stroke{corner.Add(outward.Scale(markGapMM)), corner.Add(outward.Scale(markMM))})
		}
	}
	return marks
}

// String says where the tile belongs. No tile says nothing.
func (t *Tile) String() string {
	if t == nil {
		return ""
	}
	return fmt.Sprintf("row %d, column %d", t.Row, t.Column)
}
