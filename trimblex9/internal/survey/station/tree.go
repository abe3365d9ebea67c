package station

import "github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"

// leafSize is the most patches that are searched one by one.
const leafSize = 8

// arrange orders patches as a k-d tree: the middle one splits the rest, on the axis that it records.
func arrange(patches []Patch) {
	if len(patches) <= leafSize {
		return
	}
	axis, mid := widestAxis(patches), len(patches)/2
	selectNth(patches, mid, axis)
	patches[mid].flags |= axis << 2
	arrange(patches[:mid])
	arrange(patches[mid+1:])
}

func widestAxis(patches []Patch) uint8 {
	lo, hi := patches[0].at, patches[0].at
	for i := 0; i < len(patches); i += 1 + len(patches)/64 {
		for a, v := range patches[i].at {
			lo[a], hi[a] = min(lo[a], v), max(hi[a], v)
		}
	}
	var widest uint8
	for a := range uint8(3) {
		if hi[a]-lo[a] > hi[widest]-lo[widest] {
			widest = a
		}
	}
	return widest
}

// selectNth puts patch n where sorting on an axis would, with none greater before it and none less after.
func selectNth(p []Patch, n int, axis uint8) {
	for lo, hi := 0, len(p)-1; lo < hi; {
		pivot, i, j := p[n].at[axis], lo, hi
		for i <= j {
			for p[i].at[axis] < pivot {
				i++
			}
			for p[j].at[axis] > pivot {
				j--
			}
			if i <= j {
				p[i], p[j] = p[j], p[i]
				i, j = i+1, j-1
			}
		}
		if j < n {
			lo = i
		}
		if n < i {
			hi = j
		}
	}
}

// Nearest returns the patch nearest to p within a radius, or nil.
func (s *Station) Nearest(p geom.Vec, radius float64) *Patch {
	q := search{at: [3]float32{float32(p.X), float32(p.Y), float32(p.Z)}, squared: float32(radius * radius)}
	q.descend(s.Patches)
	return q.best
}

type search struct {
	at      [3]float32
	squared float32
	best    *Patch
}

func (q *search) try(p *Patch) {
	x, y, z := p.at[0]-q.at[0], p.at[1]-q.at[1], p.at[2]-q.at[2]
	if d := x*x + y*y + z*z; d < q.squared {
		q.squared, q.best = d, p
	}
}

func (q *search) descend(patches []Patch) {
	for len(patches) > leafSize {
		mid := len(patches) / 2
		node := &patches[mid]
		axis := node.flags >> 2
		gap := q.at[axis] - node.at[axis]
		near, far := patches[:mid], patches[mid+1:]
		if gap > 0 {
			near, far = far, near
		}
		q.descend(near)
		if gap*gap >= q.squared {
			return
		}
		q.try(node)
		patches = far
	}
	for i := range patches {
		q.try(&patches[i])
	}
}

// Within visits the patches above and below a rectangle of the plan.
func (s *Station) Within(b geom.Bounds, visit func(*Patch)) { within(s.Patches, b, visit) }

func within(patches []Patch, b geom.Bounds, visit func(*Patch)) {
	if len(patches) > leafSize {
		mid := len(patches) / 2
		axis := patches[mid].flags >> 2
		split := float64(patches[mid].at[axis])
		if axis == 2 || b.Min[axis] <= split {
			within(patches[:mid], b, visit)
		}
		if axis == 2 || b.Max[axis] >= split {
			within(patches[mid+1:], b, visit)
		}
		patches = patches[mid : mid+1]
	}
	for i := range patches {
		if b.Holds(patches[i].Position().XY()) {
			visit(&patches[i])
		}
	}
}
