// Package laz compresses and decompresses the points of LAS files. Package las holds the rest of such a file.
//
// Points come in chunks that are coded apart, and so on several processors. Each field is predicted from the points
// before it, and the difference goes through an adaptive arithmetic coder. All is kept but infrared,
// waveforms and extra bytes.
package laz

import (
	"encoding/binary"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

var le = binary.LittleEndian

// Point is what is kept of a LAS record.
type Point struct {
	X, Y, Z   int32
	Intensity uint16
	Color     [3]uint16
	Source    uint16
	cloud.Pulse
	Time uint64 // the bits of its GPS time
}

// Layout is the shape of a file's records before compression.
type Layout struct {
	Format     int // from 0 to LastFormat
	RecordSize int
}

// LastFormat is the highest point format.
const LastFormat = 10

// formats gives each point format's least size, and where its time and colour are.
var formats = [LastFormat + 1]struct{ size, timeAt, colorAt int }{
	{20, 0, 0}, {28, 20, 0}, {26, 0, 20}, {34, 20, 28}, {57, 20, 0}, {63, 20, 28},
	{30, 22, 0}, {36, 22, 30}, {38, 22, 30}, {59, 22, 0}, {67, 22, 30},
}

// Plain returns the layout of a format with no extra bytes.
func Plain(format int) Layout { return Layout{format, formats[format].size} }

// HasColor reports whether the records have one.
func (l Layout) HasColor() bool { return formats[l.Format].colorAt > 0 }

// IsLayered reports whether the format is one of those that came with LAS 1.4.
func (l Layout) IsLayered() bool { return l.Format >= 6 }

// HasTime reports whether the records have one.
func (l Layout) HasTime() bool { return formats[l.Format].timeAt > 0 }

// Keeping returns the plain layout that holds what is kept of some points.
func Keeping(pulses cloud.Pulses, color bool) Layout {
	if pulses.Wide {
		return Plain(6 + int(oneIf(color)))
	}
	return Plain(int(oneIf(pulses.Timed) + 2*oneIf(color)))
}

// Pulses returns what the records hold.
func (l Layout) Pulses() cloud.Pulses {
	pulses := cloud.Pulses{Timed: l.HasTime(), Wide: l.IsLayered()}
	pulses.Unread = l.RecordSize > Keeping(pulses, l.HasColor()).RecordSize
	return pulses
}

func (l Layout) extraBytes() int { return l.RecordSize - formats[l.Format].size }

func (l Layout) sourceAt() int {
	if l.IsLayered() {
		return 20
	}
	return 18
}

// Point reads a record.
func (l Layout) Point(record []byte) (p Point) {
	l.Decode(&p, record)
	return p
}

// Decode is Point in place, which saves much of the time that a plain file takes.
func (l Layout) Decode(p *Point, record []byte) {
	*p = Point{}
	p.X = int32(le.Uint32(record))
	p.Y = int32(le.Uint32(record[4:]))
	p.Z = int32(le.Uint32(record[8:]))
	p.Intensity = le.Uint16(record[12:])
	p.Source = le.Uint16(record[l.sourceAt():])
	if l.IsLayered() {
		p.Returns, p.Flags, p.Class, p.User = record[14]^onlyReturn, record[15], record[16], record[17]
		p.Angle = int16(le.Uint16(record[18:]))
	} else if le.Uint32(record[14:]) != narrowZero {
		p.Pulse = narrow{record[14], record[15], record[16], record[17]}.pulse()
	}
	if at := formats[l.Format].timeAt; at > 0 {
		p.Time = le.Uint64(record[at:])
	}
	if at := formats[l.Format].colorAt; at > 0 {
		p.Color = [3]uint16{le.Uint16(record[at:]), le.Uint16(record[at+2:]), le.Uint16(record[at+4:])}
	}
}

// AppendRecord writes a point.
func (l Layout) AppendRecord(out []byte, p Point) []byte {
	out = append(out, make([]byte, l.RecordSize)...)
	record := out[len(out)-l.RecordSize:]
	le.PutUint32(record, uint32(p.X))
	le.PutUint32(record[4:], uint32(p.Y))
	le.PutUint32(record[8:], uint32(p.Z))
	le.PutUint16(record[12:], p.Intensity)
	le.PutUint16(record[l.sourceAt():], p.Source)
	switch {
	case l.IsLayered():
		record[14], record[15], record[16], record[17] = p.Returns^onlyReturn, p.Flags, p.Class, p.User
		le.PutUint16(record[18:], uint16(p.Angle))
	case p.Pulse == cloud.Pulse{}:
		record[14] = narrowZero
	default:
		n := narrowed(p.Pulse)
		record[14], record[15], record[16], record[17] = n.returns, n.class, n.angle, n.user
	}
	if at := formats[l.Format].timeAt; at > 0 {
		le.PutUint64(record[at:], p.Time)
	}
	if at := formats[l.Format].colorAt; at > 0 {
		le.PutUint16(record[at:], p.Color[0])
		le.PutUint16(record[at+2:], p.Color[1])
		le.PutUint16(record[at+4:], p.Color[2])
	}
	return out
}
