package trace

import (
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// mask is a set of pixels. A blank border spares every bounds check.
type mask struct {
	on            []bool
	width, height int
	around        [8]int // offsets to the neighbours, clockwise from north
}

func newMask(width, height int) *mask {
	s := width + 2
	return &mask{make([]bool, s*(height+2)), width, height, [8]int{-s, 1 - s, 1, s + 1, s, s - 1, -1, -s - 1}}
}

func (m *mask) index(x, y int) int { return (y+1)*(m.width+2) + x + 1 }

// centre returns the middle of a pixel.
func (m *mask) centre(i int) geom.Point {
	return geom.Point{X: float64(i%(m.width+2)) - 0.5, Y: float64(i/(m.width+2)) - 0.5}
}

func (m *mask) has(p geom.Point) bool {
	return p.X >= 0 && p.Y >= 0 && p.X < float64(m.width) && p.Y < float64(m.height) && m.on[m.index(int(p.X), int(p.Y))]
}

func (m *mask) clone() *mask {
	c := *m
	c.on = slices.Clone(m.on)
	return &c
}

func (m *mask) pixels() (all []int) {
	for i, on := range m.on {
		if on {
			all = append(all, i)
		}
	}
	return all
}

func (m *mask) count() int { return len(m.pixels()) }

// ring has one bit for each neighbour that is on, in the order of around.
func (m *mask) ring(i int) (ring uint8) {
	for bit, offset := range m.around {
		if m.on[i+offset] {
			ring |= 1 << bit
		}
	}
	return ring
}

func (m *mask) degree(i int) int { return bits.OnesCount8(m.ring(i)) }

// flood returns the pixels connected to i for which take returns true. take
// must return true only once for each.
func (m *mask) flood(i int, take func(int) bool) []int {
	if !m.on[i] || !take(i) {
		return nil
	}
	blob := []int{i}
	for n := 0; n < len(blob); n++ {
		for _, offset := range m.around {
			if j := blob[n] + offset; m.on[j] && take(j) {
				blob = append(blob, j)
			}
		}
	}
	return blob
}

// blobs yields the pixels of each connected patch.
func (m *mask) blobs() iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		seen := make([]bool, len(m.on))
		take := func(i int) bool {
			fresh := !seen[i]
			seen[i] = true
			return fresh
		}
		for i := range m.on {
			if blob := m.flood(i, take); blob != nil && !yield(blob) {
				return
			}
		}
	}
}

// despeckle removes blobs of less than area pixels.
func (m *mask) despeckle(area float64) {
	for blob := range m.blobs() {
		if float64(len(blob)) < area {
			for _, i := range blob {
				m.on[i] = false
			}
		}
	}
}

// depth returns how far the ink goes on from p along a unit direction, up to limit.
func (m *mask) depth(p, direction geom.Point, limit float64) float64 {
	const step = 0.25
	d := step / 2
	for d < limit && m.has(p.Add(direction.Scale(d))) {
		d += step
	}
	return d - step/2
}

// thickness returns the shortest of four chords through p.
func (m *mask) thickness(p geom.Point) float64 {
	least := 40.0
	const diagonal = math.Sqrt2 / 2
	for _, d := range []geom.Point{{X: 1}, {Y: 1}, {X: diagonal, Y: diagonal}, {X: diagonal, Y: -diagonal}} {
		least = min(least, m.depth(p, d, least)+m.depth(p, d.Scale(-1), least))
	}
	return least
}

// lineWidth returns the median thickness along the skeleton, which solid areas hardly sway.
func (m *mask) lineWidth(skeleton *mask) float64 {
	pixels := skeleton.pixels()
	if len(pixels) == 0 {
		return 0
	}
	var widths []float64
	for n := 0; n < len(pixels); n += len(pixels)/2000 + 1 {
		widths = append(widths, m.thickness(m.centre(pixels[n])))
	}
	slices.Sort(widths)
	return widths[len(widths)/2]
}
