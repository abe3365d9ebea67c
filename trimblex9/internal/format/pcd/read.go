package pcd

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/text"
)

var le = binary.LittleEndian

// record gives the value of a field of one point. A packed colour is given as its bits.
type record func(*field) float64

type file struct {
	header
	r                       io.ReaderAt
	size                    int64
	x, y, z, intensity, rgb *field
	channels                []*field // red, green and blue, if the colour is not packed
	each                    func(visit func(record) error) error
}

// Read checks the header, and returns the file's points. Its VIEWPOINT is where they were seen from, and moves nothing.
func Read(r io.ReaderAt, size int64) (cloud.Cloud, error) {
	h, err := readHeader(text.NewReader(r, size, text.Place{}))
	if err != nil {
		return nil, err
	}
	f := &file{header: h, r: r, size: size}
	f.x, f.y, f.z = h.find("x"), h.find("y"), h.find("z")
	f.intensity = h.find("intensity")
	f.rgb = h.find("rgb", "rgba")
	channels := []*field{h.find("red", "r"), h.find("green", "g"), h.find("blue", "b")}
	if f.rgb == nil && !slices.Contains(channels, nil) {
		f.channels = channels
	}
	if f.x == nil || f.y == nil || f.z == nil {
		return nil, errors.New("its points lack x, y or z")
	}
	f.each = map[string]func(func(record) error) error{
		"ascii":             f.eachRow,
		"binary":            f.eachRecord,
		"binary_compressed": f.eachCompressed,
	}[h.encoding]
	if f.each == nil {
		return nil, fmt.Errorf("its DATA is %.40q, which is not known", h.encoding)
	}
	scan := cloud.Scan{
		Points:       f.read,
		Records:      h.points,
		HasIntensity: f.intensity != nil,
		HasColor:     f.rgb != nil || f.channels != nil,
		Resolution:   cloud.FloatResolution,
		Unread:       f.unread(),
	}
	if f.x.size == 8 || h.encoding == "ascii" {
		scan.Resolution = cloud.DoubleResolution
	}
	return cloud.Cloud{scan}, nil
}

// used returns the fields that are read.
func (f *file) used() []*field {
	all := append([]*field{f.x, f.y, f.z, f.intensity, f.rgb}, f.channels...)
	return slices.DeleteFunc(all, func(of *field) bool { return of == nil })
}

// unread returns the names of the others, but for padding.
func (f *file) unread() (names []string) {
	used := f.used()
	for i, of := range f.fields {
		if of.name != "_" && !slices.Contains(used, &f.fields[i]) {
			names = append(names, of.name)
		}
	}
	return names
}

func (f *field) isPackedColor() bool { return f.name == "rgb" || f.name == "rgba" }

func (f *field) decode(data []byte) float64 {
	var padded [8]byte
	copy(padded[:f.size], data)
	bits := le.Uint64(padded[:])
	switch unused := 64 - 8*f.size; {
	case f.kind == "U" || f.isPackedColor():
		return float64(bits)
	case f.kind == "I":
		return float64(int64(bits) << unused >> unused)
	case f.size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func (f *file) truncated(points int64) error {
	return fmt.Errorf("truncated: it declares %d points and ends after %d", f.points, points)
}

func (f *file) eachRow(visit func(record) error) (err error) {
	lines := text.NewReader(f.r, f.size, f.body)
	var row []float64
	value := func(of *field) float64 {
		v := row[of.column]
		// A colour of type F is written either as the float that has its bits, which is tiny or negative, or as them.
		if of.isPackedColor() && of.kind == "F" && v < 1 {
			return float64(math.Float32bits(float32(v)))
		}
		return v
	}
	for i := range f.points {
		row, err = lines.Numbers(row)
		switch {
		case errors.Is(err, io.EOF):
			return f.truncated(i)
		case err != nil:
			return err
		case len(row) != f.width:
			return lines.Errorf("has %d numbers where %d are due", len(row), f.width)
		}
		if err := visit(value); err != nil {
			return err
		}
	}
	if _, err := lines.Next(); err == nil {
		return lines.Errorf("is a point more than the file declares")
	}
	return nil
}

func (f *file) eachRecord(visit func(record) error) error {
	in := bufio.NewReaderSize(io.NewSectionReader(f.r, f.body.Offset, f.size-f.body.Offset), maxRecord)
	data := make([]byte, f.stride)
	value := func(of *field) float64 { return of.decode(data[of.at:]) }
	for i := range f.points {
		if _, err := io.ReadFull(in, data); err != nil {
			return f.truncated(i)
		}
		if err := visit(value); err != nil {
			return err
		}
	}
	return nil
}

// eachCompressed has an expander for each field that is used, since the file holds one field after another.
func (f *file) eachCompressed(visit func(record) error) error {
	var sizes struct{ Packed, Expanded uint32 }
	err := binary.Read(io.NewSectionReader(f.r, f.body.Offset, f.size), le, &sizes)
	expanded := int64(sizes.Expanded)
	if err != nil || f.points > expanded || f.points*int64(f.stride) != expanded || expanded > lzfGain*f.size {
		return errLZF
	}
	expand := func() io.Reader {
		return newExpander(io.NewSectionReader(f.r, f.body.Offset+int64(binary.Size(sizes)), int64(sizes.Packed)))
	}
	if n, err := io.Copy(io.Discard, io.LimitReader(expand(), expanded+1)); err != nil || n != expanded {
		return errLZF
	}
	used := f.used()
	columns := make([]io.Reader, len(used))
	for i, of := range used {
		columns[i] = expand()
		if _, err := io.CopyN(io.Discard, columns[i], int64(of.at)*f.points); err != nil {
			return err
		}
	}
	data := make([]byte, f.stride)
	value := func(of *field) float64 { return of.decode(data[of.at:]) }
	for range f.points {
		for i, of := range used {
			if _, err := io.ReadFull(columns[i], data[of.at:of.at+of.size*of.count]); err != nil {
				return err
			}
		}
		if err := visit(value); err != nil {
			return err
		}
	}
	return nil
}

// levels finds black and white from the values of some fields, if the file has them.
func (f *file) levels(ctx context.Context, fields ...*field) (cloud.Levels, error) {
	if len(fields) == 0 || fields[0] == nil {
		return cloud.Levels{}, nil
	}
	var least, greatest float64
	err := f.each(func(value record) error {
		for _, of := range fields {
			if v := value(of); math.Abs(v) <= math.MaxFloat32 {
				least, greatest = min(least, v), max(greatest, v)
			}
		}
		return ctx.Err()
	})
	return cloud.LevelsFor(least, greatest), err
}

func (f *file) read(ctx context.Context, visit func([]cloud.Point) error) error {
	grey, err := f.levels(ctx, f.intensity)
	if err != nil {
		return err
	}
	color, err := f.levels(ctx, f.channels...)
	if err != nil {
		return err
	}
	out := cloud.NewBatcher(ctx, visit)
	err = f.each(func(value record) error {
		p := cloud.Point{X: value(f.x), Y: value(f.y), Z: value(f.z)}
		if f.intensity != nil {
			p.Intensity = grey.Scale(value(f.intensity))
		}
		if f.rgb != nil {
			packed := int64(value(f.rgb))
			p.R, p.G, p.B = 257*uint16(packed>>16&0xFF), 257*uint16(packed>>8&0xFF), 257*uint16(packed&0xFF)
		}
		if c := f.channels; c != nil {
			p.R, p.G, p.B = color.Scale(value(c[0])), color.Scale(value(c[1])), color.Scale(value(c[2]))
		}
		return out.Add(p)
	})
	if err != nil {
		return err
	}
	return out.Flush()
}
