package las

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync/atomic"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/laz"
)

type file struct {
	header
	r       io.ReaderAt
	size    int64
	count   int64
	layout  laz.Layout
	records []record
	// each visits the points as the file stores them.
	each func(context.Context, func([]laz.Point) error) error
	// gain takes its colours to 16 bits. It is zero until they have been looked at.
	gain atomic.Uint32
}

// Read checks the header, and returns the file's points.
func Read(r io.ReaderAt, size int64) (cloud.Cloud, error) {
	f := &file{r: r, size: size}
	for _, step := range []func() error{f.readHeader, f.checkHeader, f.findPoints} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	pulses := f.layout.Pulses()
	pulses.AdjustedTime = f.Minor >= 2 && f.Flags&adjustedTimeFlag != 0
	return cloud.Cloud{{
		Points:       f.points,
		Records:      f.count,
		HasIntensity: true,
		HasColor:     f.layout.HasColor(),
		Pulses:       pulses,
		System:       systemIn(f.records),
		Lattice:      &cloud.Lattice{Origin: f.Offset, Step: f.Scale},
		Resolution:   min(math.Abs(f.Scale[0]), math.Abs(f.Scale[1]), math.Abs(f.Scale[2])),
	}}, nil
}

func (f *file) readHeader() error {
	in := io.NewSectionReader(f.r, 0, f.size)
	if err := binary.Read(in, le, &f.header); err != nil || string(f.Magic[:]) != Magic {
		return errors.New("truncated or not LAS: it has no whole header")
	}
	f.count = int64(f.Count)
	f.layout = laz.Layout{Format: int(f.Format & formatBits), RecordSize: int(f.RecordSize)}
	before := io.NewSectionReader(f.r, int64(f.Size), int64(f.PointsAt)-int64(f.Size))
	f.records = readRecords(before, f.Records, shortSize)
	var more extension
	if f.Minor < 4 || f.Size < headerSize+extensionSize || binary.Read(in, le, &more) != nil {
		return nil
	}
	if more.Count != 0 {
		f.count = int64(min(more.Count, math.MaxInt64))
	}
	if more.RecordsAt > 0 {
		after := io.NewSectionReader(f.r, more.RecordsAt, f.size-more.RecordsAt)
		f.records = append(f.records, readRecords(after, more.Records, longSize)...)
	}
	return nil
}

func (f *file) checkHeader() error {
	format := f.layout.Format
	if f.Major != 1 || format > laz.LastFormat {
		return fmt.Errorf("LAS %d.%d with point format %d is not known", f.Major, f.Minor, format)
	}
	if f.layout.RecordSize < laz.Plain(format).RecordSize || f.PointsAt < headerSize {
		const text = "malformed: records of %d bytes from byte %d cannot be point format %d"
		return fmt.Errorf(text, f.RecordSize, f.PointsAt, format)
	}
	for axis, scale := range f.Scale {
		if scale == 0 || !(math.Abs(scale) < 1e9 && math.Abs(f.Offset[axis]) < 1e11) {
			return fmt.Errorf("malformed: its scale is %g and its offset %g", f.Scale, f.Offset)
		}
	}
	return nil
}

func (f *file) findPoints() error {
	if f.Format&^formatBits != 0 {
		return f.findCompressed()
	}
	f.each = f.eachPlain
	room := f.size - int64(f.PointsAt)
	fit := max(room, 0) / int64(f.RecordSize)
	switch {
	case room < 0 || f.count > fit:
		return fmt.Errorf("truncated: it declares %d points and has room for %d", f.count, fit)
	case f.count == 0 && f.Minor < 3 && fit > 0:
		return fmt.Errorf("malformed: it declares no points but holds %d bytes of them; its writer did not finish", room)
	}
	return nil
}

func (f *file) findCompressed() error {
	var description []byte
	for _, r := range f.records {
		if r.owner == laz.Owner && r.id == laz.RecordID {
			description = r.payload
		}
	}
	reader, err := laz.NewReader(f.r, f.size, f.layout, description, int64(f.PointsAt), f.count)
	if err != nil {
		return err
	}
	f.each = reader.Each
	return nil
}

func (f *file) eachPlain(ctx context.Context, visit func([]laz.Point) error) error {
	const readSize = 1 << 18
	stride := int64(f.RecordSize)
	in := io.NewSectionReader(f.r, int64(f.PointsAt), f.count*stride)
	records := make([]byte, min(f.count, readSize/stride)*stride)
	batch := make([]laz.Point, int64(len(records))/stride)
	for left := in.Size(); left > 0; left -= int64(len(records)) {
		records = records[:min(left, int64(len(records)))]
		if _, err := io.ReadFull(in, records); err != nil {
			return err
		}
		batch = batch[:int64(len(records))/stride]
		for i := range batch {
			f.layout.Decode(&batch[i], records[int64(i)*stride:])
		}
		if err := cmp.Or(ctx.Err(), visit(batch)); err != nil {
			return err
		}
	}
	return nil
}

// colorGain is 257 for a file that keeps 8-bit colour in its 16-bit fields.
func (f *file) colorGain(ctx context.Context) (uint16, error) {
	if gain := f.gain.Load(); gain != 0 || !f.layout.HasColor() {
		return uint16(gain), nil
	}
	errWide := errors.New("16 bits")
	err := f.each(ctx, func(batch []laz.Point) error {
		for i := range batch {
			if c := &batch[i].Color; c[0]|c[1]|c[2] > math.MaxUint8 {
				return errWide
			}
		}
		return nil
	})
	switch {
	case errors.Is(err, errWide):
		f.gain.Store(1)
	case err != nil:
		return 0, err
	default:
		f.gain.Store(257)
	}
	return uint16(f.gain.Load()), nil
}

func (f *file) points(ctx context.Context, visit func([]cloud.Point) error) error {
	gain, err := f.colorGain(ctx)
	if err != nil {
		return err
	}
	out := make([]cloud.Point, min(f.count, cloud.BatchSize))
	return f.each(ctx, func(stored []laz.Point) error {
		for batch := range slices.Chunk(stored, cloud.BatchSize) {
			kept := 0
			for i := range batch {
				f.place(&out[kept], &batch[i], gain)
				if out[kept].IsPlace() {
					kept++
				}
			}
			if kept == 0 {
				continue
			}
			if err := visit(out[:kept]); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
}

// place sets the fields one by one, since copying a whole point would take as long as all the rest.
func (f *file) place(to *cloud.Point, p *laz.Point, gain uint16) {
	to.X = float64(p.X)*f.Scale[0] + f.Offset[0]
	to.Y = float64(p.Y)*f.Scale[1] + f.Offset[1]
	to.Z = float64(p.Z)*f.Scale[2] + f.Offset[2]
	to.Intensity = p.Intensity
	to.R, to.G, to.B = gain*p.Color[0], gain*p.Color[1], gain*p.Color[2]
	to.Row, to.Column = 0, 0
	to.Station = p.Source
	to.Pulse = p.Pulse
	to.Time = p.Time
}
