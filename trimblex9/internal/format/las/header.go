// Package las reads and writes LAS 1.0 to 1.4, plain or compressed as LAZ and COPC.
package las

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
)

var le = binary.LittleEndian

// Magic opens every LAS file.
const Magic = "LASF"

// header is the 227 bytes that all versions share.
type header struct {
	Magic            [4]byte
	_                uint16
	Flags            uint16
	_                [16]byte
	Major, Minor     uint8
	System, Software [32]byte
	Day, Year        uint16
	Size             uint16
	PointsAt         uint32
	Records          uint32 // of variable length, before the points
	Format           uint8
	RecordSize       uint16
	Count            uint32
	ByReturn         [5]uint32
	Scale, Offset    [3]float64
	Bounds           [3]struct{ Max, Min float64 }
}

// extension is what version 1.4 adds to the header.
type extension struct {
	_         uint64
	RecordsAt int64 // those after the points
	Records   uint32
	Count     uint64
	ByReturn  [15]uint64
}

const (
	headerSize    = 227
	extensionSize = 148
	formatAt      = 104
	// compressedBit is set in the point format of LAZ. Early writers set the next as well.
	compressedBit = 0x80
	formatBits    = 0x3F
)

// The flags of a header.
const (
	adjustedTimeFlag = 1
	wktFlag          = 16
)

// IsCompressed reports whether a file that begins so is LAZ, which COPC is too.
func IsCompressed(head []byte) bool {
	return bytes.HasPrefix(head, []byte(Magic)) && len(head) > formatAt && head[formatAt]&^formatBits != 0
}

// record is a variable-length record.
type record struct {
	owner   string
	id      uint16
	payload []byte
}

// recordHead opens a record. Its size and a description follow.
type recordHead struct {
	_     uint16
	Owner [16]byte
	ID    uint16
}

const descriptionSize = 32

// How many bytes the size of a record takes, before and after the points.
const (
	shortSize = 2
	longSize  = 8
)

// readRecords returns those of up to 64 kB. A damaged record ends the search, since the points may not depend on it.
func readRecords(in *io.SectionReader, count uint32, sizeBytes int) (records []record) {
	const most = 1000
	for range min(count, most) {
		var head recordHead
		var size [longSize]byte
		if binary.Read(in, le, &head) != nil || binary.Read(in, le, size[:sizeBytes]) != nil {
			break
		}
		length := int64(le.Uint64(size[:]))
		at, err := in.Seek(descriptionSize+length, io.SeekCurrent)
		if err != nil || length < 0 || at > in.Size() {
			break
		}
		if length == 0 || length >= math.MaxUint16 {
			continue
		}
		owner, _, _ := bytes.Cut(head.Owner[:], []byte{0})
		r := record{string(owner), head.ID, make([]byte, length)}
		if _, err := in.ReadAt(r.payload, at-length); err != nil {
			break
		}
		records = append(records, r)
	}
	return records
}

func (r record) appendTo(out []byte, sizeBytes int) []byte {
	head := recordHead{ID: r.id}
	copy(head.Owner[:], r.owner)
	out, _ = binary.Append(out, le, head) // it has a fixed size
	out = append(out, le.AppendUint64(nil, uint64(len(r.payload)))[:sizeBytes]...)
	out = append(out, make([]byte, descriptionSize)...)
	return append(out, r.payload...)
}
