// Package rows reads points as rows of text: XYZ, CSV and PTS. No standard fixes their columns, so these come from a
// header, or from the values where those leave one reading.
package rows

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

// Recognise reports whether a file that begins so has a header, or a row with three numbers.
func Recognise(head []byte) bool {
	if _, err := readLayout(bytes.NewReader(head)); !errors.Is(err, errNoPoints) {
		return true
	}
	for in := newLines(bytes.NewReader(head)); in.next(); {
		for _, separator := range separators {
			if len(numbers(split(nil, in.text, separator))) >= 3 {
				return true
			}
		}
	}
	return false
}

// IsPTS reports whether a file that begins so has a count of points, and then their rows.
func IsPTS(head []byte) bool {
	t, err := readLayout(bytes.NewReader(head))
	return err == nil && t.isPTS
}

type file struct {
	table
	r    io.ReaderAt
	size int64

	rows           int64
	decimals       int // the most that a coordinate has
	points, commas bool
	grey, color    cloud.Levels
}

// Read checks every row, and returns the file's points.
func Read(r io.ReaderAt, size int64) (cloud.Cloud, error) {
	t, err := readLayout(io.NewSectionReader(r, 0, size))
	if err != nil {
		return nil, err
	}
	f := &file{table: t, r: r, size: size}
	if err := f.survey(); err != nil {
		return nil, err
	}
	return cloud.Cloud{{
		Points:       f.read,
		Records:      f.rows,
		HasIntensity: f.columns[intensity] != absent,
		HasColor:     f.hasColor(),
		System:       f.header.system(f.columns),
		Unread:       f.header.unread(f.columns),
		Resolution:   max(math.Pow10(-f.decimals), cloud.DoubleResolution),
	}}, nil
}

// row is a line's cells, and the value of each field.
type row struct {
	cells  []string
	values [fieldCount]float64
}

// each visits the rows, and holds them to any counts that come before them.
func (f *file) each(visit func(*row) error) error {
	in := newLines(io.NewSectionReader(f.r, 0, f.size))
	var r row
	var counted bool
	var due int64
	for in.next() {
		if _, isComment := uncommented(in.text); isComment || in.number < f.firstLine {
			continue
		}
		r.cells = split(r.cells[:0], in.text, f.separator)
		if n, ok := count(r.cells); ok && due == 0 && (counted || in.number == f.firstLine) {
			counted, due = true, n
			continue
		}
		if in.number == f.firstLine && len(numbers(r.cells)) == 0 { // the units, under their headings
			continue
		}
		if counted && due == 0 {
			return in.errorf("is a point more than the file declares")
		}
		due--
		if err := f.parse(&r); err != nil {
			return in.errorf("%v", err)
		}
		if err := visit(&r); err != nil {
			return err
		}
	}
	if in.err() == nil && counted && due > 0 {
		return fmt.Errorf("truncated: it lacks %d of the points that it declares", due)
	}
	return in.err()
}

func (f *file) parse(r *row) error {
	if f.width != 0 && len(r.cells) != f.width {
		return fmt.Errorf("has %d cells, and the first row has %d", len(r.cells), f.width)
	}
	for field, column := range f.columns {
		if column == absent {
			continue
		}
		if column >= len(r.cells) {
			return fmt.Errorf("has no %s", headings[field][0])
		}
		v, ok := number(r.cells[column])
		if !ok {
			return fmt.Errorf("has %.40q as its %s, which is not a plain number", r.cells[column], headings[field][0])
		}
		r.values[field] = v
	}
	return nil
}

// survey counts the rows, and finds the coordinates' resolution and the shades' levels.
func (f *file) survey() error {
	var least, greatest [fieldCount]float64
	err := f.each(func(r *row) error {
		f.rows++
		for field := intensity; field < fieldCount; field++ {
			if v := r.values[field]; math.Abs(v) <= math.MaxFloat32 {
				least[field] = min(least[field], v)
				greatest[field] = max(greatest[field], v)
			}
		}
		for _, column := range f.columns[:intensity] {
			f.noteDecimals(r.cells[column])
		}
		return nil
	})
	if err == nil && f.points && f.commas {
		return errors.New("some of its coordinates have a point and some a comma; write them with a decimal point only")
	}
	f.color = cloud.LevelsFor(slices.Min(least[red:]), slices.Max(greatest[red:]))
	f.grey = cloud.LevelsFor(least[intensity], greatest[intensity])
	signed := cloud.Levels{Black: -2048, White: 2047} // the custom of PTS
	fitsAByte := least[intensity] >= 0 && greatest[intensity] <= math.MaxUint8
	if f.isPTS && !fitsAByte && least[intensity] >= signed.Black && greatest[intensity] <= signed.White {
		f.grey = signed
	}
	return err
}

func (f *file) noteDecimals(cell string) {
	const all = 9 // for a number with an exponent
	if mark := strings.IndexAny(cell, ".,"); mark >= 0 {
		f.points = f.points || cell[mark] == '.'
		f.commas = f.commas || cell[mark] == ','
		f.decimals = max(f.decimals, len(strings.TrimRight(cell, "0"))-mark-1)
	}
	if strings.ContainsAny(cell, "eE") {
		f.decimals = max(f.decimals, all)
	}
}

func (f *file) read(ctx context.Context, visit func([]cloud.Point) error) error {
	out := cloud.NewBatcher(ctx, visit)
	err := f.each(func(r *row) error {
		v := &r.values
		return out.Add(cloud.Point{
			X:         v[x],
			Y:         v[y],
			Z:         v[z],
			Intensity: f.grey.Scale(v[intensity]),
			R:         f.color.Scale(v[red]),
			G:         f.color.Scale(v[green]),
			B:         f.color.Scale(v[blue]),
		})
	})
	if err != nil {
		return err
	}
	return out.Flush()
}
