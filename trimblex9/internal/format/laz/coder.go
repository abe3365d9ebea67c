package laz

import "math"

// The arithmetic coder narrows a range to the share of each value in turn, and moves a byte whenever the range
// has become too small to be divided finely.

const (
	leastRange = 1 << 24
	// mostRawBits go in one step. More take two, the low 16 first.
	mostRawBits = 19
)

// decoder goes on after a fault, giving values that are in range but meaningless. Check corrupt.
type decoder struct {
	data         []byte
	value, width uint32
	corrupt      bool
}

func newDecoder(data []byte) *decoder {
	d := &decoder{data: data, width: math.MaxUint32}
	for range 4 {
		d.shift()
	}
	return d
}

func (d *decoder) shift() {
	d.value <<= 8
	if len(d.data) == 0 {
		d.corrupt = true
		return
	}
	d.value |= uint32(d.data[0])
	d.data = d.data[1:]
}

func (d *decoder) narrow(start, width uint32) {
	d.value -= start
	for ; width < leastRange; width <<= 8 {
		d.shift()
	}
	d.width = width
}

func (d *decoder) symbol(m *symbolModel) uint32 {
	unit := d.width >> symbolBits
	share := min(d.value/unit, 1<<symbolBits-1)
	s := uint32(m.hints[share>>(symbolBits-hintBits)])
	for m.starts[s+1] <= share {
		s++
	}
	d.narrow(m.part(s, unit, d.width))
	m.count(s)
	return s
}

// part returns a symbol's part of a range. The last symbol takes what rounding leaves.
func (m *symbolModel) part(s, unit, whole uint32) (start, width uint32) {
	start = m.starts[s] * unit
	if int(s) == len(m.counts)-1 {
		return start, whole - start
	}
	return start, m.starts[s+1]*unit - start
}

func (d *decoder) bit(m *bitModel) (bit uint32) {
	if split := m.zeroShare * (d.width >> bitBits); d.value < split {
		d.narrow(0, split)
	} else {
		bit = 1
		d.narrow(split, d.width-split)
	}
	m.count(bit)
	return bit
}

func (d *decoder) raw(bits uint32) uint32 {
	if bits > mostRawBits {
		low := d.raw(16)
		return low | d.raw(bits-16)<<16
	}
	unit := d.width >> bits
	v := d.value / unit
	if v>>bits != 0 {
		d.corrupt = true
		v = 0
	}
	d.narrow(v*unit, unit)
	return v
}

type encoder struct {
	data       []byte
	low, width uint32
}

func newEncoder() *encoder { return &encoder{width: math.MaxUint32} }

func (e *encoder) narrow(start, width uint32) {
	e.low += start
	if e.low < start {
		e.carry()
	}
	for ; width < leastRange; width <<= 8 {
		e.data = append(e.data, byte(e.low>>24))
		e.low <<= 8
	}
	e.width = width
}

func (e *encoder) carry() {
	for i := len(e.data) - 1; i >= 0; i-- {
		e.data[i]++
		if e.data[i] != 0 {
			return
		}
	}
}

func (e *encoder) symbol(m *symbolModel, s uint32) {
	e.narrow(m.part(s, e.width>>symbolBits, e.width))
	m.count(s)
}

func (e *encoder) bit(m *bitModel, bit uint32) {
	if split := m.zeroShare * (e.width >> bitBits); bit == 0 {
		e.narrow(0, split)
	} else {
		e.narrow(split, e.width-split)
	}
	m.count(bit)
}

func (e *encoder) raw(bits, v uint32) {
	if bits > mostRawBits {
		e.raw(16, v&0xFFFF)
		e.raw(bits-16, v>>16)
		return
	}
	unit := e.width >> bits
	e.narrow(v*unit, unit)
}

// finish returns the stream, with as many bytes as a decoder will take.
func (e *encoder) finish() []byte {
	if e.width > 2*leastRange {
		e.narrow(leastRange, leastRange>>1) // writes one byte
		return append(e.data, 0, 0, 0)
	}
	e.narrow(leastRange>>1, leastRange>>9) // writes two
	return append(e.data, 0, 0)
}
