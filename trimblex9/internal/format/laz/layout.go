// Package laz compresses and decompresses the points of LAS files. Package las holds the rest of such a file.
//
// Points come in chunks that are coded apart, and so on several processors. Each field is predicted from the points
// before it, and the difference goes through an adaptive arithmetic coder. Position, intensity, colour and the
// source id are kept.
package laz

import "encoding/binary"

var le = binary.LittleEndian

// Point is what is kept of a LAS record.
type Point struct {
	X, Y, Z   int32
	Intensity uint16
	Color     [3]uint16
	Source    uint16
}

// Layout is the shape of a file's records before compression.
type Layout struct {
	Format     int // from 0 to LastFormat
	RecordSize int
}

// LastFormat is the highest point format.
const LastFormat = 10

// formats gives each point format's least size, and where its colour is.
var formats = [LastFormat + 1]struct{ size, colorAt int }{
	{20, 0}, {28, 0}, {26, 20}, {34, 28}, {57, 0}, {63, 28}, {30, 0}, {36, 30}, {38, 30}, {59, 0}, {67, 30},
}

// Plain returns the layout of a format with no extra bytes.
func Plain(format int) Layout { return Layout{format, formats[format].size} }

// HasColor reports whether the records have one.
func (l Layout) HasColor() bool { return formats[l.Format].colorAt > 0 }

// IsLayered reports whether the format is one of those that came with LAS 1.4.
func (l Layout) IsLayered() bool { return l.Format >= 6 }

func (l Layout) hasTime() bool   { return l.Format == 1 || l.Format == 3 }
func (l Layout) extraBytes() int { return l.RecordSize - formats[l.Format].size }

func (l Layout) sourceAt() int {
	if l.IsLayered() {
		return 20
	}
	return 18
}

// Point reads a record.
func (l Layout) Point(record []byte) Point {
	p := Point{
		X:         int32(le.Uint32(record)),
		Y:         int32(le.Uint32(record[4:])),
		Z:         int32(le.Uint32(record[8:])),
		Intensity: le.Uint16(record[12:]),
		Source:    le.Uint16(record[l.sourceAt():]),
	}
	if at := formats[l.Format].colorAt; at > 0 {
		p.Color = [3]uint16{le.Uint16(record[at:]), le.Uint16(record[at+2:]), le.Uint16(record[at+4:])}
	}
	return p
}

// AppendRecord writes a point as the only return of its pulse, with every other field zero.
func (l Layout) AppendRecord(out []byte, p Point) []byte {
	out = append(out, make([]byte, l.RecordSize)...)
	record := out[len(out)-l.RecordSize:]
	le.PutUint32(record, uint32(p.X))
	le.PutUint32(record[4:], uint32(p.Y))
	le.PutUint32(record[8:], uint32(p.Z))
	le.PutUint16(record[12:], p.Intensity)
	le.PutUint16(record[l.sourceAt():], p.Source)
	record[14] = 0x09
	if l.IsLayered() {
		record[14] = 0x11
	}
	if at := formats[l.Format].colorAt; at > 0 {
		le.PutUint16(record[at:], p.Color[0])
		le.PutUint16(record[at+2:], p.Color[1])
		le.PutUint16(record[at+4:], p.Color[2])
	}
	return out
}
