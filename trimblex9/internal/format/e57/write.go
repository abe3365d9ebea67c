package e57

import (
	"cmp"
	"context"
	"io"
	"math"
	"math/bits"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

// perPacket records of up to 28 bytes fit a packet.
const perPacket = 2048

// Write stores each scan in its own frame, with its pose, its grid and what is known about it.
func Write(ctx context.Context, w io.WriterAt, c cloud.Cloud) (extent cloud.Extent, err error) {
	pages := &pageWriter{w: w}
	_, fillHeader := pages.reserve(0)
	var sections []*section
	for _, scan := range c {
		s := &section{Scan: rigid(scan)}
		if err := s.write(ctx, pages, &extent); err != nil {
			return extent, err
		}
		sections = append(sections, s)
	}
	tree := describe(sections, c.System())
	h := fileHeader{
		Magic:     [8]byte([]byte(Magic)),
		Major:     1,
		XMLAt:     physical(pages.at),
		XMLLength: uint64(len(tree)),
		PageSize:  pageSize,
	}
	pages.write(tree)
	pages.endPage()
	h.Size = physical(pages.at)
	fillHeader(h)
	return extent, pages.err
}

// rigid applies a pose that E57 cannot hold.
func rigid(scan cloud.Scan) cloud.Scan {
	if !scan.Pose.Turn.IsRotation() {
		if !scan.Pose.IsStill() {
			scan.Points = cloud.Cloud{scan}.Points
			scan.Lattice = nil
		}
		scan.Pose = cloud.Pose{Turn: cloud.Identity}
	}
	return scan
}

// section is one scan in the file.
type section struct {
	cloud.Scan
	at      int64
	lattice cloud.Lattice
	own     cloud.Extent // in the scan's frame

	lastRow, lastColumn int32

	streams     [8][]byte // x, y, z, state, intensity, red, green, blue
	row, column packer
	packet      []byte
}

func (s *section) hasGrid() bool { return s.Grid.Rows > 0 && s.Grid.Columns > 0 }

func (s *section) write(ctx context.Context, pages *pageWriter, extent *cloud.Extent) error {
	unposed := s.Scan
	unposed.Pose = cloud.Pose{}
	fitted, err := cloud.Cloud{unposed}.FitLattice(ctx)
	if err != nil {
		return err
	}
	s.lattice = *cmp.Or(fitted, new(cloud.LatticeNear(cloud.Point{})))
	var fill func(any)
	s.at, fill = pages.reserve(pageContent - sectionHeaderSize)
	header := sectionHeader{Kind: 1}
	header.IndexAt, header.DataAt = writeIndex(pages)
	s.row.width, s.column.width = bits.Len32(uint32(s.Grid.Rows-1)), bits.Len32(uint32(s.Grid.Columns-1))
	err = s.Points(ctx, func(batch []cloud.Point) error {
		for points := range slices.Chunk(batch, perPacket) {
			if s.own.Points == 0 && fitted == nil {
				s.lattice = cloud.LatticeNear(points[0])
			}
			if err := s.split(points); err != nil {
				return err
			}
			s.own.Add(points)
			pages.write(s.join())
		}
		s.Pose.Apply(batch)
		extent.Add(batch)
		return pages.err
	})
	if s.row.pending+s.column.pending > 0 || s.own.Points == 0 { // the index needs a packet to point at
		s.row.flush()
		s.column.flush()
		pages.write(s.join())
	}
	header.Length = uint64(pages.at - s.at)
	fill(header)
	return err
}

// split encodes the points field by field. The state, always 0 and so of no
// bits, tells readers that a point at the origin is real.
func (s *section) split(points []cloud.Point) error {
	for i := range points {
		p := &points[i]
		x, y, z, err := s.lattice.Snap(p)
		if err != nil {
			return err
		}
		for axis, v := range [3]int32{x, y, z} {
			s.streams[axis] = le.AppendUint32(s.streams[axis], uint32(int64(v)+math.MaxInt32))
		}
		for shade, v := range [4]uint16{p.Intensity, p.R, p.G, p.B} {
			s.streams[4+shade] = le.AppendUint16(s.streams[4+shade], v)
		}
		if s.hasGrid() {
			s.row.add(p.Row)
			s.column.add(p.Column)
			s.lastRow, s.lastColumn = max(s.lastRow, p.Row), max(s.lastColumn, p.Column)
		}
	}
	return nil
}

// join returns the packet of the streams that the scan has, and empties them.
func (s *section) join() []byte {
	streams := slices.Clone(s.streams[:4])
	if s.HasIntensity {
		streams = append(streams, s.streams[4])
	}
	if s.HasColor {
		streams = append(streams, s.streams[5:]...)
	}
	if s.hasGrid() {
		streams = append(streams, s.row.bytes, s.column.bytes)
	}
	packet := le.AppendUint16(append(s.packet[:0], dataPacket, 0, 0, 0), uint16(len(streams)))
	for _, stream := range streams {
		packet = le.AppendUint16(packet, uint16(len(stream)))
	}
	for _, stream := range streams {
		packet = append(packet, stream...)
	}
	s.packet = append(packet, make([]byte, -len(packet)&3)...)
	le.PutUint16(s.packet[2:], uint16(len(s.packet)-1))
	for i := range s.streams {
		s.streams[i] = s.streams[i][:0]
	}
	s.row.bytes, s.column.bytes = s.row.bytes[:0], s.column.bytes[:0]
	return s.packet
}
