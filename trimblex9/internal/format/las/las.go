// Package las reads LAS 1.0 to 1.4, and writes LAS.
package las

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

var le = binary.LittleEndian

// Magic opens every LAS file.
const Magic = "LASF"

// header is the 227 bytes that all versions share.
type header struct {
	Magic            [4]byte
	_                uint16
	Flags            uint16
	_                [16]byte
	Major, Minor     uint8
	System, Software [32]byte
	Day, Year        uint16
	Size             uint16
	PointsAt         uint32
	Records          uint32 // of variable length, before the points
	Format           uint8
	RecordSize       uint16
	Count            uint32
	ByReturn         [5]uint32
	Scale, Offset    [3]float64
	Bounds           [3]struct{ Max, Min float64 }
}

const (
	headerSize  = 227
	extendedAt  = 235 // from version 1.4
	longCountAt = 247 // likewise
)

// layouts gives each point format's least size, and where its colour is.
var layouts = [...]struct{ size, colorAt int }{
	{20, 0}, {28, 0}, {26, 20}, {34, 28}, {57, 0}, {63, 28}, {30, 0}, {36, 30}, {38, 30}, {59, 0}, {67, 30},
}

type file struct {
	header
	r       io.ReaderAt
	count   uint64
	colorAt int
}

// Read checks the header, and returns the file's points.
func Read(r io.ReaderAt, size int64) (cloud.Cloud, error) {
	f := &file{r: r}
	if err := binary.Read(io.NewSectionReader(r, 0, size), le, &f.header); err != nil || string(f.Magic[:]) != Magic {
		return nil, errors.New("truncated or not LAS: it has no whole header")
	}
	f.count = uint64(f.Count)
	var long [8]byte
	_, err := r.ReadAt(long[:], longCountAt)
	if err == nil && f.Minor >= 4 && f.Size >= longCountAt+8 && le.Uint64(long[:]) != 0 {
		f.count = le.Uint64(long[:])
	}
	if err := f.check(size); err != nil {
		return nil, err
	}
	f.colorAt = layouts[f.Format].colorAt
	gain := sync.OnceValues(f.colorGain)
	points := func(ctx context.Context, visit func([]cloud.Point) error) error {
		gain, err := gain()
		if err != nil {
			return err
		}
		return f.points(cloud.NewBatcher(ctx, visit), gain)
	}
	return cloud.Cloud{{
		Points:       points,
		Records:      int64(f.count),
		HasIntensity: true,
		HasColor:     f.colorAt > 0,
		System:       f.system(size),
		Lattice:      &cloud.Lattice{Origin: f.Offset, Step: f.Scale},
		Resolution:   min(math.Abs(f.Scale[0]), math.Abs(f.Scale[1]), math.Abs(f.Scale[2])),
	}}, nil
}

func (f *file) check(size int64) error {
	switch room := size - int64(f.PointsAt); {
	case f.Format&0xC0 != 0:
		return errors.New(
			"this is LAZ, which is not read; decompress it to LAS first, for instance with `pdal translate` or laszip",
		)
	case f.Major != 1 || int(f.Format) >= len(layouts):
		return fmt.Errorf("LAS %d.%d with point format %d is not known", f.Major, f.Minor, f.Format)
	case int(f.RecordSize) < layouts[f.Format].size || f.PointsAt < headerSize:
		return fmt.Errorf(
			"malformed: records of %d bytes from byte %d cannot be point format %d",
			f.RecordSize,
			f.PointsAt,
			f.Format,
		)
	case room < 0 || f.count > uint64(room)/uint64(f.RecordSize):
		return fmt.Errorf("truncated: it declares %d points and has room for %d", f.count, max(room, 0)/int64(f.RecordSize))
	case f.count == 0 && f.Minor < 3 && room >= int64(f.RecordSize):
		return fmt.Errorf("malformed: it declares no points but holds %d bytes of them; its writer did not finish", room)
	}
	for axis, scale := range f.Scale {
		if scale == 0 || !(math.Abs(scale) < 1e9 && math.Abs(f.Offset[axis]) < 1e11) {
			return fmt.Errorf("malformed: its scale is %g and its offset %g", f.Scale, f.Offset)
		}
	}
	return nil
}

// chunks visits runs of whole records.
func (f *file) chunks(visit func(records []byte) error) error {
	stride := int64(f.RecordSize)
	left := int64(f.count) * stride
	buf := make([]byte, min(left, (1<<18)/stride*stride))
	for at := int64(f.PointsAt); left > 0; at, left = at+int64(len(buf)), left-int64(len(buf)) {
		buf = buf[:min(left, int64(len(buf)))]
		if _, err := f.r.ReadAt(buf, at); err != nil {
			return err
		}
		if err := visit(buf); err != nil {
			return err
		}
	}
	return nil
}

// colorGain is 257 for a file that keeps 8-bit colour in its 16-bit fields.
func (f *file) colorGain() (uint16, error) {
	if f.colorAt == 0 {
		return 0, nil
	}
	wide := errors.New("16 bits")
	err := f.chunks(func(records []byte) error {
		for at := f.colorAt; at < len(records); at += int(f.RecordSize) {
			if records[at+1]|records[at+3]|records[at+5] != 0 {
				return wide
			}
		}
		return nil
	})
	if errors.Is(err, wide) {
		return 1, nil
	}
	return 257, err
}

func (f *file) points(out *cloud.Batcher, gain uint16) error {
	err := f.chunks(func(records []byte) error {
		for ; len(records) > 0; records = records[f.RecordSize:] {
			p := cloud.Point{
				X:         f.coordinate(records, 0),
				Y:         f.coordinate(records, 1),
				Z:         f.coordinate(records, 2),
				Intensity: le.Uint16(records[12:]),
			}
			if rgb := records[f.colorAt:]; f.colorAt > 0 {
				p.R, p.G, p.B = gain*le.Uint16(rgb), gain*le.Uint16(rgb[2:]), gain*le.Uint16(rgb[4:])
			}
			if err := out.Add(p); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

func (f *file) coordinate(record []byte, axis int) float64 {
	return float64(int32(le.Uint32(record[4*axis:])))*f.Scale[axis] + f.Offset[axis]
}
