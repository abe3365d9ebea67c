package register

import (
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const (
	vicinityCellM = 2 * linkRadiusM
	vicinityBits  = 19
)

// vicinity marks the cells, by a hash, that come within the link radius of a station's flat patches. Most patches of
// one scan have none of another near them, and this says so far sooner than the k-d tree does.
type vicinity [1 << vicinityBits / 64]uint64

func vicinityCell(p geom.Vec) (x, y, z uint32) {
	const positive = 1 << 12 // cells: more than any pose moves a patch
	return uint32(p.X/vicinityCellM + positive), uint32(p.Y/vicinityCellM + positive), uint32(p.Z/vicinityCellM + positive)
}

func vicinityBit(x, y, z uint32) uint32 {
	return (x*0x9E3779B1 + y*0x85EBCA77 + z*0xC2B2AE3D) >> (32 - vicinityBits)
}

func newVicinity(s *station.Station) *vicinity {
	v := new(vicinity)
	for i := range s.Patches {
		if s.Patches[i].Kind() != station.Flat {
			continue
		}
		x, y, z := vicinityCell(s.Patches[i].Position().Sub(geom.Vec{X: linkRadiusM, Y: linkRadiusM, Z: linkRadiusM}))
		for corner := range uint32(8) {
			bit := vicinityBit(x+corner&1, y+corner>>1&1, z+corner>>2)
			v[bit/64] |= 1 << (bit % 64)
		}
	}
	return v
}

// nearest returns the patch nearest to p within a radius, or nil if there is none or no flat one.
func (s *scan) nearest(p geom.Vec, radius float64) *station.Patch {
	if bit := vicinityBit(vicinityCell(p)); radius <= linkRadiusM && s.vicinity()[bit/64]&(1<<(bit%64)) == 0 {
		return nil
	}
	return s.Nearest(p, radius)
}
