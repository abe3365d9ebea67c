package crs

import (
	"cmp"
	"encoding/binary"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

// GeoKeysID is the id of the LAS record that holds the GeoTIFF keys.
const GeoKeysID = 34735

// The keys, and the values of modelKey.
const (
	modelKey        = 1024
	geographicKey   = 2048
	projectedKey    = 3072
	projectionKey   = 3074
	linearUnitKey   = 3076
	verticalKey     = 4096
	verticalUnitKey = 4099

	projectedModel  = 1
	geographicModel = 2
)

// decodeKeys returns the keys whose value is in the directory itself.
func decodeKeys(directory []byte) map[uint16]int {
	const entrySize = 8 // the directory's head is as long
	le := binary.LittleEndian
	keys := map[uint16]int{}
	for at := entrySize; at+entrySize <= len(directory); at += entrySize {
		if location := le.Uint16(directory[at+2:]); location == 0 {
			keys[le.Uint16(directory[at:])] = int(le.Uint16(directory[at+6:]))
		}
	}
	return keys
}

func encodeKeys(kind string, horizontal, height int) []byte {
	entries := [][4]uint16{{modelKey, 0, 1, projectedModel}, {projectedKey, 0, 1, uint16(horizontal)}}
	if kind == geographic {
		entries = [][4]uint16{{modelKey, 0, 1, geographicModel}, {geographicKey, 0, 1, uint16(horizontal)}}
	}
	if height != 0 {
		entries = append(entries, [4]uint16{verticalKey, 0, 1, uint16(height)})
	}
	head := [4]uint16{1, 1, 0, uint16(len(entries))}
	directory, _ := binary.Append(nil, binary.LittleEndian, append([][4]uint16{head}, entries...)) // of fixed size
	return directory
}

// completeFromKeys lets a key that gives a unit overrule the unit of a code. The code then misnames the system.
// It returns the codes that do name it, or 0.
func completeFromKeys(s *cloud.System) (code, height int) {
	keys := decodeKeys(s.GeoTIFF[GeoKeysID])
	code, height = keys[projectedKey], keys[verticalKey]
	stated := unitOfCode(keys[linearUnitKey])
	onlyGeographic := keys[modelKey] == 0 && code == 0 && stated == cloud.Unstated && keys[geographicKey] != 0
	if keys[modelKey] == geographicModel || onlyGeographic {
		code, stated = keys[geographicKey], cloud.Degrees
	}
	plan, up := lookUp(code), lookUp(height)
	s.Unit = cmp.Or(stated, plan.unit)
	s.HeightUnit = cmp.Or(unitOfCode(keys[verticalUnitKey]), up.unit)
	if up.kind != vertical || up.unit != s.HeightUnit {
		height = 0
	}
	if plan.kind == "" || plan.unit != s.Unit {
		return 0, 0
	}
	s.Name = epsgName(code, height)
	return code, height
}
