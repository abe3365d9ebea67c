package direct

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

func (t *tools) aimTool() mcpserver.Tool {
	return mcpserver.NewTool(mcpserver.Decl{
		Name:  "scanner_preview_to_angles",
		Title: "Aim from a preview",
		Hints: mcpserver.Hints{ReadOnly: true, Idempotent: true},
		Description: "Turns a box on a downloaded preview into the angles of an area scan. " +
			"They hold only while the tripod has not moved.",
	}, t.aim)
}

type aimArgs struct {
	Scan      string  `json:"scan_filename" desc:"The downloaded .tzf."`
	Preview   string  `json:"preview_filename" desc:"The same scan's downloaded preview."`
	X0        int     `json:"x0" desc:"The box's left edge, in the preview file's pixels."`
	Y0        int     `json:"y0" desc:"Its top edge; y grows downward."`
	X1        int     `json:"x1" desc:"Its right edge. On a dome, less than x0 crosses the seam."`
	Y1        int     `json:"y1" desc:"Its bottom edge."`
	MarginDeg float64 `json:"margin_deg" default:"0.5" desc:"Degrees to add on every side; negative counts as 0."`
}

type aimed struct {
	StartHA float64 `json:"start_ha"`
	DeltaHA float64 `json:"delta_ha"`
	StartVA float64 `json:"start_va"`
	DeltaVA float64 `json:"delta_va"`
	Degrees struct {
		HA [2]float64 `json:"ha"`
		VA [2]float64 `json:"va"`
	} `json:"degrees" desc:"Start and extent on each axis."`
	CellsPerPixel [2]float64 `json:"preview_cells_per_px"`
}

func (t *tools) aim(_ context.Context, args aimArgs) (a aimed, _ error) {
	grid, err := t.readGrid(args.Scan)
	if err != nil {
		return a, err
	}
	width, height, err := t.previewSize(args.Preview)
	if err != nil {
		return a, err
	}
	const degree = math.Pi / 180
	box := tzf.Box{X0: args.X0, Y0: args.Y0, X1: args.X1, Y1: args.Y1}
	w, err := grid.Aim(width, height, box, min(args.MarginDeg, 360)*degree)
	if err != nil {
		return a, err
	}
	if !grid.Fits(width, height) {
		const text = "%s (%dx%d) is not the preview of %s (%dx%d cells); download both for the same scan"
		return a, fmt.Errorf(text, args.Preview, width, height, args.Scan, grid.Cols, grid.Rows)
	}
	a.Degrees.HA = [2]float64{geom.Round(w.StartHA/degree, 2), geom.Round(w.DeltaHA/degree, 2)}
	a.Degrees.VA = [2]float64{geom.Round(w.StartVA/degree, 2), geom.Round(w.DeltaVA/degree, 2)}
	sx, sy := grid.CellsPerPixel(width, height)
	a.CellsPerPixel = [2]float64{geom.Round(sx, 3), geom.Round(sy, 3)}
	w = w.Rounded()
	a.StartHA, a.DeltaHA, a.StartVA, a.DeltaVA = w.StartHA, w.DeltaHA, w.StartVA, w.DeltaVA
	return a, nil
}

func (t *tools) readGrid(name string) (grid tzf.Grid, err error) {
	f, err := t.open(name)
	if err != nil {
		return grid, err
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return grid, err
	}
	grid, err = tzf.ReadGrid(f, size)
	switch {
	case errors.Is(err, tzf.ErrTruncated), errors.Is(err, tzf.ErrNotAScan):
		return grid, fmt.Errorf("%s %w", name, err)
	case err != nil:
		return grid, fmt.Errorf("%s: %w", name, err)
	}
	return grid, nil
}

// previewSize reads a JPEG only as far as its frame header. image/jpeg would
// ask for more, and for a kind of JPEG that it can decode.
func (t *tools) previewSize(name string) (width, height int, err error) {
	f, err := t.open(name)
	if err != nil {
		return 0, 0, err
	}
	defer f.Close()
	in := bufio.NewReader(f)
	var marker, length uint16
	if binary.Read(in, binary.BigEndian, &marker) != nil || marker != 0xFFD8 {
		return 0, 0, fmt.Errorf("%s is not a JPEG", name)
	}
	malformed := fmt.Errorf("%s is a truncated or malformed JPEG", name)
	for binary.Read(in, binary.BigEndian, &marker) == nil && marker>>8 == 0xFF {
		if binary.Read(in, binary.BigEndian, &length) != nil || length < 2 {
			return 0, 0, malformed
		}
		if marker&0xF0 != 0xC0 || marker == 0xFFC4 || marker == 0xFFC8 || marker == 0xFFCC {
			_, _ = in.Discard(int(length) - 2) // the next read meets the end
			continue
		}
		var frame struct {
			_             uint8
			Height, Width uint16
		}
		if binary.Read(in, binary.BigEndian, &frame) != nil || frame.Width == 0 || frame.Height == 0 {
			return 0, 0, malformed
		}
		return int(frame.Width), int(frame.Height), nil
	}
	return 0, 0, fmt.Errorf("%s: no frame header found", name)
}
