package las

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/laz"
)

// Write stores a cloud in the least point format that holds it.
func Write(ctx context.Context, w io.WriterAt, c cloud.Cloud) (cloud.Extent, error) {
	lattice, err := c.FitLattice(ctx)
	if err != nil {
		return cloud.Extent{}, err
	}
	return WriteOn(ctx, w, c, lattice)
}

// WriteOn is Write on a lattice. Nil chooses one near the first point.
func WriteOn(ctx context.Context, w io.WriterAt, c cloud.Cloud, lattice *cloud.Lattice) (cloud.Extent, error) {
	o := newOutput(c, c.Pulses())
	o.lattice = lattice
	body := io.NewOffsetWriter(w, o.pointsAt())
	var records []byte
	err := o.snap(ctx, c, func(batch []laz.Point) error {
		records = records[:0]
		for _, p := range batch {
			records = o.layout.AppendRecord(records, p)
		}
		_, err := body.Write(records)
		return err
	})
	if err != nil {
		return o.extent, err
	}
	return o.extent, o.writeHead(w)
}

// WriteLAZ is Write, compressed.
func WriteLAZ(ctx context.Context, w io.WriterAt, c cloud.Cloud) (_ cloud.Extent, err error) {
	o := newOutput(c, c.Pulses())
	o.compress(false)
	o.lattice, err = c.FitLattice(ctx)
	if err != nil {
		return o.extent, err
	}
	chunks := laz.NewWriter(w, o.layout, o.pointsAt())
	var chunk []laz.Point
	err = o.snap(ctx, c, func(batch []laz.Point) error {
		chunk = append(chunk, batch...)
		for len(chunk) >= laz.ChunkSize {
			full := chunk[:laz.ChunkSize]
			chunk = append(make([]laz.Point, 0, laz.ChunkSize+cloud.BatchSize), chunk[laz.ChunkSize:]...)
			if err := chunks.Add(full); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && len(chunk) > 0 {
		err = chunks.Add(chunk)
	}
	if err == nil {
		_, err = chunks.Finish(false)
	}
	if err != nil {
		return o.extent, err
	}
	return o.extent, o.writeHead(w)
}

// output is all of a file but its points.
type output struct {
	layout       laz.Layout
	compressed   bool
	hasWKT       bool
	adjustedTime bool
	records      []record
	more         extension
	lattice      *cloud.Lattice
	extent       cloud.Extent
	times        [2]float64 // the least and greatest
}

func newOutput(c cloud.Cloud, pulses cloud.Pulses) *output {
	system := c.System()
	if pulses.Wide {
		system = inWKT(system)
	}
	return &output{
		layout:       laz.Keeping(pulses, c.HasColor()),
		records:      systemRecords(system),
		hasWKT:       system != nil && system.WKT != "",
		adjustedTime: pulses.AdjustedTime,
		times:        [2]float64{math.Inf(1), math.Inf(-1)},
	}
}

func (o *output) compress(variableChunks bool) {
	o.compressed = true
	o.records = append(o.records, record{laz.Owner, laz.RecordID, laz.Describe(o.layout, variableChunks)})
}

// isVersion14 is false where version 1.2, which more programs read, will do.
func (o *output) isVersion14() bool { return o.hasWKT || o.layout.IsLayered() }

func (o *output) headerSize() int {
	if o.isVersion14() {
		return headerSize + extensionSize
	}
	return headerSize
}

func (o *output) encodeRecords() (data []byte) {
	for _, r := range o.records {
		data = r.appendTo(data, shortSize)
	}
	return data
}

func (o *output) pointsAt() int64 { return int64(o.headerSize() + len(o.encodeRecords())) }

// snap visits the cloud's points on the lattice, and measures them.
func (o *output) snap(ctx context.Context, c cloud.Cloud, visit func([]laz.Point) error) error {
	var snapped []laz.Point
	err := c.Points(ctx, func(batch []cloud.Point) error {
		if o.lattice == nil && len(batch) > 0 {
			o.lattice = new(cloud.LatticeNear(batch[0]))
		}
		snapped = snapped[:0]
		for i := range batch {
			p := &batch[i]
			x, y, z, err := o.lattice.Snap(p)
			if err != nil {
				return err
			}
			snapped = append(snapped, laz.Point{
				X: x, Y: y, Z: z,
				Intensity: p.Intensity,
				Color:     [3]uint16{p.R, p.G, p.B},
				Source:    p.Station,
				Pulse:     p.Pulse,
				Time:      p.Time,
			})
			o.count(p)
		}
		o.extent.Add(batch)
		if o.extent.Points > math.MaxUint32 {
			return errors.New("LAS is written with at most 4,294,967,295 points; write E57 instead")
		}
		return visit(snapped)
	})
	if o.lattice == nil {
		o.lattice = new(cloud.LatticeNear(cloud.Point{}))
	}
	return err
}

// count adds a point to those of its return, and to the span of times.
func (o *output) count(p *cloud.Point) {
	if number, _ := laz.ReturnOf(p.Pulse); number > 0 {
		o.more.ByReturn[number-1]++
	}
	time := math.Float64frombits(p.Time)
	if time < o.times[0] {
		o.times[0] = time
	}
	if time > o.times[1] {
		o.times[1] = time
	}
}

// writeHead writes all that comes before the points, once they are known.
func (o *output) writeHead(w io.WriterAt) error {
	head, _ := binary.Append(nil, le, o.header()) // they have fixed sizes
	if o.isVersion14() {
		o.more.Count = uint64(o.extent.Points)
		head, _ = binary.Append(head, le, o.more)
	}
	_, err := w.WriteAt(append(head, o.encodeRecords()...), 0)
	return err
}

func (o *output) header() header {
	today := time.Now().UTC()
	h := header{
		Magic:      [4]byte([]byte(Magic)),
		Major:      1,
		Minor:      2,
		Day:        uint16(today.YearDay()),
		Year:       uint16(today.Year()),
		Size:       uint16(o.headerSize()),
		PointsAt:   uint32(o.pointsAt()),
		Records:    uint32(len(o.records)),
		Format:     uint8(o.layout.Format),
		RecordSize: uint16(o.layout.RecordSize),
		Scale:      o.lattice.Step,
		Offset:     o.lattice.Origin,
	}
	if o.isVersion14() {
		h.Minor = 4
		h.Flags = wktFlag
	}
	if o.adjustedTime {
		h.Flags |= adjustedTimeFlag
	}
	if !o.layout.IsLayered() {
		h.Count = uint32(o.extent.Points)
		for i := range h.ByReturn {
			h.ByReturn[i] = uint32(o.more.ByReturn[i])
		}
	}
	if o.compressed {
		h.Format |= compressedBit
	}
	copy(h.System[:], "OTHER")
	copy(h.Software[:], "trimblex9-mcp")
	for axis := range h.Bounds {
		h.Bounds[axis].Max, h.Bounds[axis].Min = o.extent.Max[axis], o.extent.Min[axis]
	}
	return h
}
