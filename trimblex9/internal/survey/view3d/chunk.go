package view3d

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
)

// The first chunk is small, so that something is soon drawn. Each next one is twice as large, up to a limit.
const (
	firstChunk   = 50_000
	largestChunk = 400_000
)

// chunks encodes the kept points, lowest lots first.
func (s *sampler) chunks(ctx context.Context) ([]string, error) {
	starts := []int{0} // levels
	size := firstChunk
	held := 0
	for level, count := range s.counts[:s.limit] {
		if held >= size && count > 0 {
			starts = append(starts, level)
			size = min(2*size, largestChunk)
			held = 0
		}
		held += count
	}
	starts = append(starts, s.limit)
	return parallel.Map(ctx, len(starts)-1, func(i int) (string, error) {
		var points []placed
		for _, p := range s.kept {
			if starts[i] <= int(p.level) && int(p.level) < starts[i+1] {
				points = append(points, placed{curvePlace(p.mm), p})
			}
		}
		return encode(points)
	})
}

// placed is a point with its place on a curve through space, along which the steps between points are short.
type placed struct {
	place uint64
	point
}

// curvePlace interleaves the bits of a point's 16 mm cube (Morton order).
func curvePlace(mm [3]int32) (place uint64) {
	for axis, value := range mm {
		bits := uint64(value>>4+1<<20) & (1<<21 - 1)
		bits = (bits | bits<<32) & 0x1f00000000ffff
		bits = (bits | bits<<16) & 0x1f0000ff0000ff
		bits = (bits | bits<<8) & 0x100f00f00f00f00f
		bits = (bits | bits<<4) & 0x10c30c30c30c30c3
		bits = (bits | bits<<2) & 0x1249249249249249
		place |= bits << axis
	}
	return place
}

func encode(points []placed) (string, error) {
	slices.SortFunc(points, func(a, b placed) int { return cmp.Compare(a.place, b.place) })
	data := binary.AppendUvarint(nil, uint64(len(points)))
	var last [3]int32
	for _, p := range points {
		for axis, mm := range p.mm {
			data = binary.AppendVarint(data, int64(mm-last[axis]))
		}
		last = p.mm
	}
	for _, p := range points {
		data = append(data, p.intensity)
	}
	for _, p := range points {
		data = append(data, p.station)
	}
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write(data)
	err = errors.Join(err, packer.Close())
	return base64.StdEncoding.EncodeToString(packed.Bytes()), err
}
