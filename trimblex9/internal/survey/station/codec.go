package station

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
)

// A stored station is, little-endian: this line, u64 points, f64 step, the depth map as u16, 22 bytes
// for each patch, and a CRC-32 of all that. The version changes with anything that Prepare does.
const (
	magic      = "trimblex9 station 2\n"
	patchBytes = 22
	headBytes  = len(magic) + 16 + 2*depthCols*depthRows
)

// ErrStale reports stored bytes that are damaged or of another version. Prepare the scan again.
var ErrStale = errors.New("the stored station is damaged or from another version")

var le = binary.LittleEndian

// MarshalBinary returns the station for storing or sending.
func (s *Station) MarshalBinary() ([]byte, error) {
	b := append(make([]byte, 0, headBytes+patchBytes*len(s.Patches)+4), magic...)
	b = le.AppendUint64(b, uint64(s.Points))
	b = le.AppendUint64(b, math.Float64bits(s.Step))
	for _, cm := range s.depth {
		b = le.AppendUint16(b, cm)
	}
	for _, p := range s.Patches {
		for a := range 3 {
			b = le.AppendUint16(le.AppendUint32(b, math.Float32bits(p.at[a])), uint16(p.normal[a]))
		}
		b = append(b, p.thickness, p.flags)
		b = le.AppendUint16(b, p.surface)
	}
	return le.AppendUint32(b, crc32.ChecksumIEEE(b)), nil
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (s *Station) UnmarshalBinary(b []byte) error {
	end := len(b) - 4
	if end < headBytes || (end-headBytes)%patchBytes != 0 || !bytes.HasPrefix(b, []byte(magic)) ||
		le.Uint32(b[end:]) != crc32.ChecksumIEEE(b[:end]) {
		return ErrStale
	}
	head, body := b[len(magic):], b[headBytes:end]
	read := Station{
		Points:  int64(le.Uint64(head)),
		Step:    math.Float64frombits(le.Uint64(head[8:])),
		Patches: make([]Patch, len(body)/patchBytes),
		depth:   make(depthMap, depthCols*depthRows),
	}
	for i := range read.depth {
		read.depth[i] = le.Uint16(head[16+2*i:])
	}
	for i := range read.Patches {
		p, record := &read.Patches[i], body[i*patchBytes:]
		for a := range 3 {
			p.at[a], p.normal[a] = math.Float32frombits(le.Uint32(record[6*a:])), int16(le.Uint16(record[6*a+4:]))
		}
		p.thickness, p.flags = record[18], record[19]
		p.surface = le.Uint16(record[20:])
		if p.flags>>2 > 2 || !(p.Position().Len() < MaxRange+1) {
			return ErrStale
		}
	}
	if !(read.Step > 0 && read.Step < 1) {
		return ErrStale
	}
	*s = read
	return nil
}
