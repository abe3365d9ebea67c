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
// Version 1 lacks each patch's last two bytes, the number of its surface.
const (
	magic      = "trimblex9 station 2\n"
	patchBytes = 22
	headBytes  = len(magic) + 16 + 2*depthCols*depthRows

	magic1      = "trimblex9 station 1\n"
	patchBytes1 = 20
)

// ErrStale reports stored bytes that are damaged or of a later version. Prepare the scan again.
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

// UnmarshalBinary reads what MarshalBinary wrote, in this version or an earlier one.
func (s *Station) UnmarshalBinary(b []byte) error {
	size := patchBytes
	dated := bytes.HasPrefix(b, []byte(magic1))
	if dated {
		size = patchBytes1
	} else if !bytes.HasPrefix(b, []byte(magic)) {
		return ErrStale
	}
	end := len(b) - 4
	if end < headBytes || (end-headBytes)%size != 0 || le.Uint32(b[end:]) != crc32.ChecksumIEEE(b[:end]) {
		return ErrStale
	}
	head, body := b[len(magic):], b[headBytes:end]
	read := Station{
		Points:  int64(le.Uint64(head)),
		Step:    math.Float64frombits(le.Uint64(head[8:])),
		Patches: make([]Patch, len(body)/size),
		Dated:   dated,
		depth:   make(depthMap, depthCols*depthRows),
	}
	for i := range read.depth {
		read.depth[i] = le.Uint16(head[16+2*i:])
	}
	for i := range read.Patches {
		p := &read.Patches[i]
		p.unmarshal(body[i*size:][:size])
		if p.flags>>2 > 2 || !(p.Position().Len() < MaxRange+1) {
			return ErrStale
		}
	}
	if !(read.Step > 0 && read.Step < 1) {
		return ErrStale
	}
	if dated {
		findSurfaces(read.Patches)
	}
	*s = read
	return nil
}

func (p *Patch) unmarshal(record []byte) {
	for a := range 3 {
		p.at[a] = math.Float32frombits(le.Uint32(record[6*a:]))
		p.normal[a] = int16(le.Uint16(record[6*a+4:]))
	}
	p.thickness = record[18]
	p.flags = record[19]
	if len(record) == patchBytes {
		p.surface = le.Uint16(record[20:])
	}
}
