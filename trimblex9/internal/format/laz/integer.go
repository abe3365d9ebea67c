package laz

import (
	"math"
	"math/bits"
)

// modelledBits of a difference go through a model. Any lower ones are raw.
const modelledBits = 8

// integerCoder codes a value as its difference from a prediction: first the difference's size in bits, by a
// context, and then the difference among those of that size.
type integerCoder struct {
	bits   int // 16 or 32
	sizes  [22]*symbolModel
	small  bitModel
	bySize [32]*symbolModel
	// size is that of the last difference.
	size uint32
}

func newIntegerCoder(bits int) *integerCoder { return &integerCoder{bits: bits, small: newBitModel()} }

// difference returns what to add to the prediction.
func (c *integerCoder) difference(d *decoder, context uint32) int32 {
	size := d.symbol(lazy(&c.sizes[context], c.bits+1))
	c.size = size
	switch size {
	case 0:
		return int32(d.bit(&c.small))
	case 32:
		return math.MinInt32
	}
	code := d.symbol(lazy(&c.bySize[size], 1<<min(size, modelledBits)))
	if size > modelledBits {
		code = code<<(size-modelledBits) | d.raw(size-modelledBits)
	}
	if code >= 1<<(size-1) {
		return int32(code + 1)
	}
	return int32(code + 1 - 1<<size)
}

// put takes a difference that has wrapped at the coder's width.
func (c *integerCoder) put(e *encoder, context uint32, difference int32) {
	code := uint32(difference) - 1
	size := uint32(bits.Len32(code))
	if difference <= 0 {
		size = uint32(bits.Len32(-uint32(difference)))
		code += 1 << size
	}
	c.size = size
	e.symbol(lazy(&c.sizes[context], c.bits+1), size)
	switch {
	case size == 0:
		e.bit(&c.small, uint32(difference))
	case size <= modelledBits:
		e.symbol(lazy(&c.bySize[size], 1<<size), code)
	case size < 32:
		rest := size - modelledBits
		e.symbol(lazy(&c.bySize[size], 1<<modelledBits), code>>rest)
		e.raw(rest, code&(1<<rest-1))
	}
}
