package las

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

// Write stores a cloud as point format 0, or 2 if it has colour.
func Write(ctx context.Context, w io.WriterAt, c cloud.Cloud) (cloud.Extent, error) {
	lattice, err := c.FitLattice(ctx)
	if err != nil {
		return cloud.Extent{}, err
	}
	return WriteOn(ctx, w, c, lattice)
}

// WriteOn is Write on a lattice. Nil chooses one near the first point.
func WriteOn(
	ctx context.Context,
	w io.WriterAt,
	c cloud.Cloud,
	lattice *cloud.Lattice,
) (extent cloud.Extent, err error) {
	size := headerSize
	if c.System() != nil && c.System().WKT != "" {
		size += binary.Size(extension{}) // only version 1.4 can hold WKT
	}
	body, color := io.NewOffsetWriter(w, int64(size)), c.HasColor()
	system, count := systemRecords(c.System())
	if _, err := body.Write(system); err != nil {
		return extent, err
	}
	var records []byte
	err = c.Points(ctx, func(batch []cloud.Point) (err error) {
		if lattice == nil && len(batch) > 0 {
			lattice = new(cloud.LatticeNear(batch[0]))
		}
		records, err = appendRecords(records[:0], batch, lattice, color)
		if err != nil {
			return err
		}
		extent.Add(batch)
		if extent.Points > math.MaxUint32 {
			return errors.New("LAS is written with at most 4,294,967,295 points; write E57 instead")
		}
		_, err = body.Write(records)
		return err
	})
	if err != nil {
		return extent, err
	}
	h := headerFor(extent, color)
	h.Size, h.Records, h.PointsAt = uint16(size), count, uint32(size+len(system))
	if lattice != nil {
		h.Offset, h.Scale = lattice.Origin, lattice.Step
	}
	if size > headerSize {
		const wktFlag = 16
		h.Minor, h.Flags = 4, wktFlag
		err = binary.Write(
			io.NewOffsetWriter(w, headerSize),
			le,
			extension{Count: uint64(h.Count), ByReturn: [15]uint64{uint64(h.Count)}},
		)
	}
	return extent, errors.Join(err, binary.Write(io.NewOffsetWriter(w, 0), le, h))
}

// extension is what version 1.4 adds to the header.
type extension struct {
	_        [20]byte
	Count    uint64
	ByReturn [15]uint64
}

func appendRecords(out []byte, batch []cloud.Point, lattice *cloud.Lattice, color bool) ([]byte, error) {
	const firstOfOne = 0x09
	for i := range batch {
		p := &batch[i]
		x, y, z, err := lattice.Snap(p)
		if err != nil {
			return nil, err
		}
		out = le.AppendUint32(le.AppendUint32(le.AppendUint32(out, uint32(x)), uint32(y)), uint32(z))
		out = le.AppendUint64(out, uint64(p.Intensity)|firstOfOne<<16)
		if color {
			out = le.AppendUint16(le.AppendUint16(le.AppendUint16(out, p.R), p.G), p.B)
		}
	}
	return out, nil
}

func headerFor(extent cloud.Extent, color bool) header {
	today := time.Now().UTC()
	h := header{
		Major:    1,
		Minor:    2,
		Day:      uint16(today.YearDay()),
		Year:     uint16(today.Year()),
		Count:    uint32(extent.Points),
		ByReturn: [5]uint32{uint32(extent.Points)},
		Scale:    [3]float64{cloud.Step, cloud.Step, cloud.Step},
	}
	if color {
		h.Format = 2
	}
	h.RecordSize = uint16(layouts[h.Format].size)
	copy(h.Magic[:], Magic)
	copy(h.System[:], "OTHER")
	copy(h.Software[:], "trimblex9-mcp")
	for axis := range h.Bounds {
		h.Bounds[axis].Max, h.Bounds[axis].Min = extent.Max[axis], extent.Min[axis]
	}
	return h
}
