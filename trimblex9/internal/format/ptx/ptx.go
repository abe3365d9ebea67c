// Package ptx reads PTX: text, with a pose and a grid of beams for each scan.
package ptx

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/text"
)

const maxScans = 10_000

// Read finds the file's scans.
func Read(r io.ReaderAt, size int64) (c cloud.Cloud, err error) {
	lines := text.NewReader(r, size, text.Place{})
	var least, greatest float64 // intensity, in the whole file
	for len(c) <= maxScans {
		scan, err := readHeader(lines)
		if errors.Is(err, io.EOF) && len(c) > 0 {
			return c, nil
		}
		if err != nil {
			return nil, fmt.Errorf("truncated or not PTX: the header of scan %d: %w", len(c)+1, err)
		}
		start := lines.Place
		width, err := skipBeams(lines, scan.Records, func(v float64) { least, greatest = min(least, v), max(greatest, v) })
		if err != nil {
			return nil, fmt.Errorf("scan %d: %w", len(c)+1, err)
		}
		scan.HasIntensity, scan.HasColor = hasIntensity(width), width >= 6
		scan.Points = func(ctx context.Context, visit func([]cloud.Point) error) error {
			return readBeams(
				text.NewReader(r, size, start),
				scan.Grid,
				width,
				cloud.LevelsFor(least, greatest),
				cloud.NewBatcher(ctx, visit),
			)
		}
		c = append(c, scan)
	}
	return nil, fmt.Errorf("it holds more than %d scans", maxScans)
}

// readHeader gives io.EOF only if the file ends before the header begins.
func readHeader(lines *text.Reader) (scan cloud.Scan, err error) {
	var rows [10][]float64
	for i, want := range [10]int{1, 1, 3, 3, 3, 3, 4, 4, 4, 4} {
		rows[i], err = lines.Numbers(nil)
		if errors.Is(err, io.EOF) && i > 0 {
			return scan, io.ErrUnexpectedEOF
		} else if err != nil {
			return scan, err
		}
		if len(rows[i]) != want {
			return scan, lines.Errorf("has %d numbers where %d are due", len(rows[i]), want)
		}
		for _, n := range rows[i] {
			if !(math.Abs(n) < 1e9) || want == 1 && (n < 0 || n != math.Trunc(n)) {
				return scan, lines.Errorf("holds the impossible value %g", n)
			}
		}
	}
	// The matrix is for row vectors, with the translation in its last row.
	turn := cloud.Matrix{[3]float64(rows[6]), [3]float64(rows[7]), [3]float64(rows[8])}.Transposed()
	if turn == (cloud.Matrix{}) {
		return scan, lines.Errorf("ends a matrix of zeros")
	}
	return cloud.Scan{
		Records:    int64(rows[0][0]) * int64(rows[1][0]),
		Grid:       cloud.Grid{Columns: int32(rows[0][0]), Rows: int32(rows[1][0])},
		Resolution: cloud.FloatResolution,
		Pose:       cloud.Pose{Turn: turn, Shift: [3]float64(rows[9])},
	}, nil
}

// skipBeams notes each intensity, and returns how many numbers a point has. A
// missed beam may have fewer.
func skipBeams(lines *text.Reader, count int64, note func(intensity float64)) (width int, err error) {
	var beam []float64
	for i := range count {
		beam, err = lines.Numbers(beam)
		if err == nil && !missed(beam) {
			width = cmp.Or(width, len(beam))
			if hasIntensity(len(beam)) && math.Abs(beam[3]) <= math.MaxFloat32 {
				note(beam[3])
			}
		}
		if errors.Is(err, io.EOF) {
			return 0, fmt.Errorf("truncated: it declares %d beams and ends after %d", count, i)
		}
		if err != nil {
			return 0, err
		}
	}
	return width, nil
}

func hasIntensity(width int) bool { return width == 4 || width >= 7 }

func missed(beam []float64) bool { return len(beam) >= 3 && [3]float64(beam) == [3]float64{} }

func readBeams(lines *text.Reader, grid cloud.Grid, width int, grey cloud.Levels, out *cloud.Batcher) (err error) {
	var beam []float64
	rows := int64(grid.Rows)
	for i := range rows * int64(grid.Columns) {
		beam, err = lines.Numbers(beam)
		if err != nil {
			return err
		}
		p := cloud.Missed
		if !missed(beam) {
			if len(beam) != width || width < 3 || width == 5 {
				return lines.Errorf("has %d numbers; every point needs the same ones: x y z, then intensity, then r g b", len(beam))
			}
			p = pointOf(beam, grey)
			p.Row, p.Column = int32(i%rows), int32(i/rows)
		}
		if err := out.Add(p); err != nil {
			return err
		}
	}
	return out.Flush()
}

func pointOf(beam []float64, grey cloud.Levels) cloud.Point {
	p, rest := cloud.Point{X: beam[0], Y: beam[1], Z: beam[2]}, beam[3:]
	if hasIntensity(len(beam)) {
		p.Intensity, rest = grey.Scale(rest[0]), rest[1:]
	}
	if eightBits := (cloud.Levels{White: 255}); len(rest) >= 3 {
		p.R, p.G, p.B = eightBits.Scale(rest[0]), eightBits.Scale(rest[1]), eightBits.Scale(rest[2])
	}
	return p
}

// Recognise reports whether a file that begins so has the two counts of a PTX grid.
func Recognise(head []byte) bool { return gridSize.Match(text.TrimStart(head)) }

var gridSize = regexp.MustCompile(`^\d+[ \t]*[\r\n]\s*\d+[ \t]*([\r\n]|$)`)
