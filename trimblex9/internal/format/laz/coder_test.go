package laz

import (
	"encoding/hex"
	"hash/crc32"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestStreamsHaveTheirKnownBytes(t *testing.T) {
	e, symbols := newEncoder(), newSymbolModel(4)
	for _, s := range []uint32{0, 1, 2, 3, 3, 3, 3, 3, 1, 0, 3, 3} {
		e.symbol(symbols, s)
	}
	assert.Equal(t, "1bfdc0000000", hex.EncodeToString(e.finish()))

	e, bits := newEncoder(), newBitModel()
	for _, bit := range []uint32{1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 1} {
		e.bit(&bits, bit)
	}
	e.raw(20, 0xABCDE)
	assert.Equal(t, "857d844765000000", hex.EncodeToString(e.finish()))

	e, symbols, bits = newEncoder(), newSymbolModel(3), newBitModel()
	for i := range uint32(100_000) {
		e.symbol(symbols, i%7%3)
		e.bit(&bits, oneIf(i%5 == 0))
	}
	assert.EqualValues(t, 0xC3B5E8DB, crc32.ChecksumIEEE(e.finish()))
}

func TestIntegersHaveTheirKnownBytesAndReadBack(t *testing.T) {
	values := []int32{0, 1, -1, 2, 1000, -70000, math.MinInt32}
	e, coder := newEncoder(), newIntegerCoder(32)
	for _, v := range values {
		coder.put(e, 0, v)
	}
	stream := e.finish()
	assert.Equal(t, "000f794f8408ed49d9000000", hex.EncodeToString(stream))
	d, coder := newDecoder(stream), newIntegerCoder(32)
	for _, v := range values {
		assert.Equal(t, v, coder.difference(d, 0))
	}
	assert.False(t, d.corrupt)
	assert.Empty(t, d.data)
}

func TestTrackerPredictsItsKnownMedians(t *testing.T) {
	var steps tracker
	var medians []int32
	for _, v := range []int32{5, 7, 9, -3, 8, 2, 1, 1} {
		steps.feed(v)
		medians = append(medians, steps.median())
	}
	assert.Equal(t, []int32{0, 0, 5, 5, 5, 5, 2, 1}, medians)
}
