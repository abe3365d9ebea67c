package las

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/crs"
)

// The records that name a coordinate system.
const (
	systemOwner = "LASF_Projection"
	wktID       = 2112
	geoKeysID   = crs.GeoKeysID
)

// recordHead opens a variable-length record. Its size and a description follow.
type recordHead struct {
	_     uint16
	Owner [16]byte
	ID    uint16
}

const descriptionSize = 32

// system reads the coordinate system, or nil. A damaged record ends the search,
// since the points do not depend on it.
func (f *file) system(size int64) *cloud.System {
	s := &cloud.System{GeoTIFF: map[uint16][]byte{}}
	scan(io.NewSectionReader(f.r, int64(f.Size), int64(f.PointsAt)-int64(f.Size)), f.Records, 2, s)
	var extended struct {
		At    int64
		Count uint32
	}
	if f.Minor >= 4 && binary.Read(io.NewSectionReader(f.r, extendedAt, size), le, &extended) == nil && extended.At > 0 {
		scan(io.NewSectionReader(f.r, extended.At, size-extended.At), extended.Count, 8, s)
	}
	if s.WKT == "" && s.GeoTIFF[geoKeysID] == nil {
		return nil
	}
	crs.Complete(s)
	return s
}

// scan goes through records whose size takes so many bytes.
func scan(in *io.SectionReader, count uint32, sizeBytes int, s *cloud.System) {
	for range min(count, 1000) {
		var head recordHead
		var size [8]byte
		if binary.Read(in, le, &head) != nil || binary.Read(in, le, size[:sizeBytes]) != nil {
			return
		}
		length := int64(le.Uint64(size[:]))
		at, err := in.Seek(descriptionSize+length, io.SeekCurrent)
		if err != nil || length < 0 || at > in.Size() {
			return
		}
		if string(bytes.TrimRight(head.Owner[:], "\x00")) != systemOwner || length == 0 || length >= math.MaxUint16 {
			continue
		}
		payload := make([]byte, length)
		if _, err := in.ReadAt(payload, at-length); err != nil {
			return
		}
		if head.ID == wktID {
			s.WKT = string(bytes.TrimRight(payload, "\x00"))
		} else if head.ID >= geoKeysID && head.ID <= geoKeysID+2 {
			s.GeoTIFF[head.ID] = payload
		}
	}
}

// systemRecords returns the variable-length records for a system, which may be nil.
func systemRecords(s *cloud.System) (records []byte, count uint32) {
	if s == nil {
		return nil, 0
	}
	add := func(id uint16, payload []byte) {
		head := recordHead{ID: id}
		copy(head.Owner[:], systemOwner)
		records, _ = binary.Append(records, le, head) // it has a fixed size
		records = append(le.AppendUint16(records, uint16(len(payload))), make([]byte, descriptionSize)...)
		records, count = append(records, payload...), count+1
	}
	for id := uint16(geoKeysID); id <= geoKeysID+2; id++ {
		if s.GeoTIFF[id] != nil {
			add(id, s.GeoTIFF[id])
		}
	}
	if s.WKT != "" {
		add(wktID, []byte(s.WKT+"\x00"))
	}
	return records, count
}

// Keeps reports whether a written file holds a coordinate system.
func Keeps(s *cloud.System) bool { return s.WKT != "" || s.GeoTIFF[geoKeysID] != nil }
