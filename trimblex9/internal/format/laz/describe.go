package laz

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// The variable-length record that describes the compression.
const (
	Owner    = "laszip encoded"
	RecordID = 22204
)

const (
	pointwiseScheme = 2
	layeredScheme   = 3
	// variableChunks stands for the size of chunks whose table gives each one's.
	variableChunks = math.MaxUint32
	// maxExtraBytes bounds the models that a record needs.
	maxExtraBytes = 1024
)

// description is that record. Its items follow.
type description struct {
	Scheme, Coder uint16
	Major, Minor  uint8
	Revision      uint16
	_             uint32
	ChunkSize     uint32
	Unused        [2]int64
	Items         uint16
}

// item is a slice of the record that has a coding of its own.
type item struct{ Kind, Size, Version uint16 }

func (l Layout) scheme() uint16 {
	if l.IsLayered() {
		return layeredScheme
	}
	return pointwiseScheme
}

// items returns those of a layout, or nil for one with waveforms.
func (l Layout) items() []item {
	core, time, color := item{6, 20, 2}, item{7, 8, 2}, item{8, 6, 2}
	core14, color14, infrared := item{10, 30, 3}, item{11, 6, 3}, item{12, 8, 3}
	items := [LastFormat + 1][]item{
		0: {core},
		1: {core, time},
		2: {core, color},
		3: {core, time, color},
		6: {core14},
		7: {core14, color14},
		8: {core14, infrared},
	}[l.Format]
	switch extra := uint16(l.extraBytes()); {
	case items == nil || extra == 0:
		return items
	case l.IsLayered():
		return append(items, item{14, extra, 3})
	default:
		return append(items, item{0, extra, 2})
	}
}

// Describe returns the record for chunks of ChunkSize points, or of any size.
func Describe(l Layout, variable bool) []byte {
	items := l.items()
	d := description{Scheme: l.scheme(), Major: 3, Minor: 4, Revision: 3, ChunkSize: ChunkSize}
	d.Unused = [2]int64{-1, -1}
	d.Items = uint16(len(items))
	if variable {
		d.ChunkSize = variableChunks
	}
	record, _ := binary.Append(nil, le, d) // they have fixed sizes
	record, _ = binary.Append(record, le, items)
	return record
}

// readDescription checks a record against a layout. It tells whether the colour, if any, is of version 3.
func readDescription(l Layout, record []byte) (chunkSize uint32, version3 bool, err error) {
	var d description
	size, err := binary.Decode(record, le, &d)
	want := l.items()
	switch {
	case err != nil || len(record) != size+int(d.Items)*binary.Size(item{}) || d.ChunkSize == 0:
		return 0, false, errors.New("malformed: it is marked as LAZ, and does not say how it is compressed")
	case want == nil:
		return 0, false, fmt.Errorf("LAZ with waveforms (point format %d) is not read; decompress it to LAS", l.Format)
	case d.Scheme != l.scheme() || d.Coder != 0:
		return 0, false, fmt.Errorf("LAZ of scheme %d and coder %d is not read; decompress it to LAS", d.Scheme, d.Coder)
	case l.extraBytes() > maxExtraBytes:
		return 0, false, fmt.Errorf("its records have over %d extra bytes; decompress it to LAS", maxExtraBytes)
	case int(d.Items) != len(want):
		return 0, false, fmt.Errorf("malformed: %d compressed items are not point format %d", d.Items, l.Format)
	}
	items := make([]item, d.Items)
	_, _ = binary.Decode(record[size:], le, items) // the length was checked
	for i, it := range items {
		if it.Kind != want[i].Kind || it.Size != want[i].Size {
			return 0, false, fmt.Errorf("malformed: its compressed items are not point format %d", l.Format)
		}
		if it.Version != want[i].Version && (!l.IsLayered() || it.Version != 4) {
			return 0, false, fmt.Errorf("LAZ items of version %d are not read; decompress it to LAS", it.Version)
		}
	}
	return d.ChunkSize, l.HasColor() && items[1].Version == 3, nil
}
