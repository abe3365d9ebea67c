package region

import (
	"math/bits"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// triangulation is a Delaunay triangulation: no point lies inside the circle through a triangle's corners.
//
// Triangle t has the sides 3t, 3t+1 and 3t+2. Points are put in one by one: the triangle that holds
// the new point is split in three, and sides are then flipped until the rule holds again (Lawson).
type triangulation struct {
	points []geom.Point // the last three are the corners of a triangle round all the rest
	from   []int32      // the point at which each side starts
	twin   []int32      // the same side in the next triangle, or -1
}

func nextSide(side int32) int32 { return side - side%3 + (side+1)%3 }

// triangulate takes points that follow one another along curves. No three may
// be in a line, nor four on a circle. It stops early if the knife is spent.
func (k *Knife) triangulate(points []geom.Point) *triangulation {
	const far = 20 // times the points' extent
	box := geom.Stroke(points).Bounds()
	reach := far * box.Min.Dist(box.Max)
	n := int32(len(points))
	t := &triangulation{points: points[:n:n], from: []int32{n, n + 1, n + 2}, twin: []int32{-1, -1, -1}}
	for _, corner := range []geom.Point{{X: -1, Y: -1}, {X: 1, Y: -1}, {Y: 1}} {
		t.points = append(t.points, box.Centre().Add(corner.Scale(reach)))
	}
	// Going from coarse to fine keeps both the walks and the flips few.
	side := t.insert(0, 0, k)
	for stride := int32(1) << bits.Len32(uint32(n)); stride > 0; stride /= 2 {
		for i := stride; i < n && !k.Spent(); i += 2 * stride {
			side = t.insert(i, side, k)
		}
	}
	return t
}

func (t *triangulation) start(side int32) geom.Point { return t.points[t.from[side]] }

// find walks from a side's triangle to the one that holds p, and returns its first side.
func (t *triangulation) find(p geom.Point, side int32, k *Knife) int32 {
	for passed := 0; passed < 3 && !k.Spent(); {
		k.Work += 2
		a, b := t.start(side), t.start(nextSide(side))
		if b.Sub(a).Cross(p.Sub(a)) < 0 && t.twin[side] >= 0 {
			side, passed = t.twin[side], 0
		}
		side = nextSide(side)
		passed++
	}
	return side - side%3
}

// set makes a side start at a point and face a twin.
func (t *triangulation) set(side, from, twin int32) {
	t.from[side] = from
	t.twin[side] = twin
	if twin >= 0 {
		t.twin[twin] = side
	}
}

// insert adds a point, looking for its place from a side, and returns a side near it.
func (t *triangulation) insert(point, near int32, k *Knife) int32 {
	old := t.find(t.points[point], near, k)
	corners, outer := [3]int32(t.from[old:]), [3]int32(t.twin[old:])
	first := [3]int32{old, int32(len(t.from)), int32(len(t.from)) + 3}
	t.from = append(t.from, make([]int32, 6)...)
	t.twin = append(t.twin, make([]int32, 6)...)
	for i, side := range first {
		t.set(side, corners[i], outer[i])
		t.set(side+1, corners[(i+1)%3], first[(i+1)%3]+2)
		t.from[side+2] = point
	}
	// Each doubtful side lies opposite the new point.
	for doubtful := first[:]; len(doubtful) > 0 && !k.Spent(); {
		k.Work += 10
		side := doubtful[len(doubtful)-1]
		doubtful = doubtful[:len(doubtful)-1]
		if twin := t.twin[side]; twin >= 0 && t.encircles(side, t.start(nextSide(nextSide(twin)))) {
			t.flip(side)
			doubtful = append(doubtful, side, nextSide(twin))
		}
	}
	return old
}

// flip turns the side between two triangles to join their other two corners.
func (t *triangulation) flip(side int32) {
	twin := t.twin[side]
	before, twinBefore := nextSide(nextSide(side)), nextSide(nextSide(twin))
	outer, twinOuter := t.twin[before], t.twin[twinBefore]
	t.set(side, t.from[twinBefore], twinOuter)
	t.set(twin, t.from[before], outer)
	t.set(before, t.from[before], twinBefore)
}

// encircles reports whether p is inside the circle through the corners of a side's triangle.
func (t *triangulation) encircles(side int32, p geom.Point) bool {
	a, b, c := t.start(side).Sub(p), t.start(nextSide(side)).Sub(p), t.start(nextSide(nextSide(side))).Sub(p)
	return a.Dot(a)*b.Cross(c)+b.Dot(b)*c.Cross(a)+c.Dot(c)*a.Cross(b) > 0
}

// circle returns the circle through a triangle's corners.
func (t *triangulation) circle(triangle int) (centre geom.Point, radius float64) {
	side := int32(3 * triangle)
	a := t.start(side)
	b, c := t.start(side+1).Sub(a), t.start(side+2).Sub(a)
	offset := geom.Point{X: c.Y*b.Dot(b) - b.Y*c.Dot(c), Y: b.X*c.Dot(c) - c.X*b.Dot(b)}.Scale(0.5 / b.Cross(c))
	return a.Add(offset), offset.Dist(geom.Point{})
}
