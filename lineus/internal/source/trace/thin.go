package trace

import (
	"math/bits"
	"slices"
)

// The bits of a ring.
const (
	north uint8 = 1 << (2 * iota)
	east
	south
	west
)

// keepersByPass are the sets of neighbours that keep a pixel, in each of the two passes.
var keepersByPass = [][2]uint8{
	{north | east | south, east | south | west},
	{north | east | west, north | south | west},
}

// thin wears the mask down to lines one pixel wide, by Zhang and Suen's
// method. A pixel needs three neighbours to go, as Lü and Wang advise, and is
// checked again as it goes, so that diagonals and dots do not vanish.
func (m *mask) thin() {
	listed := make([]bool, len(m.on))
	var edge, doomed []int // edge has the pixels whose surroundings changed lately
	list := func(i int) {
		if m.on[i] && !listed[i] {
			listed[i] = true
			edge = append(edge, i)
		}
	}
	for i, on := range m.on {
		if on && m.ring(i) != 0xff {
			list(i)
		}
	}
	for changed := true; changed; {
		changed = false
		for _, keepers := range keepersByPass {
			doomed = doomed[:0]
			for _, i := range edge {
				ring := m.ring(i)
				n, runs := bits.OnesCount8(ring), bits.OnesCount8(ring&^bits.RotateLeft8(ring, 1))
				if n >= 3 && n <= 6 && runs == 1 && ring&keepers[0] != keepers[0] && ring&keepers[1] != keepers[1] {
					doomed = append(doomed, i)
				}
			}
			for _, i := range doomed {
				if removable(m.ring(i)) {
					m.on[i] = false
					changed = true
					for _, offset := range m.around {
						list(i + offset)
					}
				}
			}
			edge = slices.DeleteFunc(edge, func(i int) bool { return !m.on[i] })
		}
	}
	// The corner pixel of a stair step would look like a junction.
	for _, i := range m.pixels() {
		if ring := m.ring(i); ring&(north|south) != 0 && ring&(east|west) != 0 && removable(ring) {
			m.on[i] = false
		}
	}
}

// removable reports whether taking out a pixel neither parts, removes nor opens anything (Yokoi's number is 1).
func removable(ring uint8) bool {
	gaps := ^ring
	closed := gaps & bits.RotateLeft8(gaps, -1) & bits.RotateLeft8(gaps, -2)
	return bits.OnesCount8(gaps&^closed&(north|east|south|west)) == 1
}
