package las

import (
	"bytes"
	"fmt"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/crs"
)

// The records that name a coordinate system. Two more follow the GeoTIFF keys with their longer values.
const (
	systemOwner = "LASF_Projection"
	wktID       = 2112
	lastGeoID   = crs.GeoKeysID + 2
)

// systemIn returns the coordinate system that some records name, or nil.
func systemIn(records []record) *cloud.System {
	s := &cloud.System{GeoTIFF: map[uint16][]byte{}}
	for _, r := range records {
		switch {
		case r.owner != systemOwner:
		case r.id == wktID:
			s.WKT = string(bytes.TrimRight(r.payload, "\x00"))
		case r.id >= crs.GeoKeysID && r.id <= lastGeoID:
			s.GeoTIFF[r.id] = r.payload
		}
	}
	if !Keeps(s) {
		return nil
	}
	crs.Complete(s)
	return s
}

// systemRecords returns the records for a system, which may be nil.
func systemRecords(s *cloud.System) (records []record) {
	if s == nil {
		return nil
	}
	for id := uint16(crs.GeoKeysID); id <= lastGeoID; id++ {
		if s.GeoTIFF[id] != nil {
			records = append(records, record{systemOwner, id, s.GeoTIFF[id]})
		}
	}
	if s.WKT != "" {
		records = append(records, record{systemOwner, wktID, []byte(s.WKT + "\x00")})
	}
	return records
}

// Keeps reports whether LAS and LAZ hold a coordinate system.
func Keeps(s *cloud.System) bool { return s.WKT != "" || s.GeoTIFF[crs.GeoKeysID] != nil }

// inWKT returns a system, which may be nil, with its WKT if that is known. The readers of point formats 6 and up
// look for nothing else.
func inWKT(s *cloud.System) *cloud.System {
	if s == nil {
		return nil
	}
	defined := *s
	defined.WKT, _ = crs.Define(s) // the keys remain
	return &defined
}

// checkDefined refuses a system that COPC cannot state.
func checkDefined(s *cloud.System) error {
	if s == nil {
		return nil
	}
	if _, err := crs.Define(s); err != nil {
		return fmt.Errorf("COPC would lose the coordinate system, since %w; write .laz, which keeps it", err)
	}
	return nil
}
