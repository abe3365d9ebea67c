package station

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const (
	// narrowRangeM is as far as narrow surfaces are looked for: to the far side of a room.
	narrowRangeM = 6.0
	subcells     = 4 // along a cube's edge; each keeps one point
)

// specimens keeps a few points of each cube near the scanner, evenly spread, by the cube's position.
type specimens []specimen

type specimen struct {
	taken  uint64 // a bit for each subcell
	points [][3]float32
}

func (s *specimens) add(cube int, p geom.Vec) {
	for cube >= len(*s) {
		*s = append(*s, specimen{})
	}
	sub := func(v float64) uint { return uint(v*(subcells/PatchSize)+subcells*keyOffset) % subcells }
	own, bit := &(*s)[cube], uint64(1)<<((sub(p.X)*subcells+sub(p.Y))*subcells+sub(p.Z))
	if own.taken&bit == 0 {
		own.taken |= bit
		own.points = append(own.points, [3]float32{float32(p.X), float32(p.Y), float32(p.Z)})
	}
}

// findNarrow gives flat patches to surfaces too narrow to fill a cube, such as the jamb of a door, which may be all
// that fixes a room seen through it. Every cube there spans an edge. So the points that lie on a large surface
// nearby are taken away, and a plane is fitted to what is left.
func findNarrow(patches []Patch, fine *cubes, kept specimens) {
	const (
		minPoints  = 10
		minWidthM  = 0.015
		minSlant   = 0.1 // sine of the angle to the beam; stray points off an edge lie along it
		leastNoise = 0.001
	)
	large := newLargePlanes(patches)
	noise := max(leastNoise, large.thickness)
	rest := make([]geom.Moments, len(kept))
	for i, own := range kept {
		if own.points != nil && !large.holds(&patches[i]) {
			rest[i] = large.without(own.points, patches[i].Position(), 4*noise)
		}
	}
	for i := range rest {
		if rest[i].N < 2 || patches[i].Kind() == Flat && patches[i].Thickness() < 2*noise {
			continue
		}
		var sum geom.Moments
		fine.neighbours(fine.keys[i], func(j int) {
			if j < len(rest) {
				sum.Merge(&rest[j])
			}
		})
		plane, at := sum.Plane(), rest[i].Mean()
		slanted := math.Abs(plane.Normal.Dot(at)) > minSlant*at.Len()
		if sum.N >= minPoints && plane.Width > max(minWidthM, 5*plane.Thickness) && plane.Thickness < 2*noise && slanted {
			patches[i] = newPatch(at.Sub(plane.Normal.Scale(plane.Distance(at))), plane, Flat)
		}
	}
}

// largePlanes finds the planes of the large surfaces near a place.
type largePlanes struct {
	sizes     []int // by surface
	thickness float64
	grid      *cubes
	planes    [][]*Patch // by cube: the thinnest patch of each surface
}

func newLargePlanes(patches []Patch) *largePlanes {
	l := &largePlanes{sizes: make([]int, math.MaxUint16+1), grid: newCubes(3 * PatchSize)}
	var thicknesses []float64
	for i := range patches {
		if p := &patches[i]; p.surface != 0 {
			l.sizes[p.surface]++
			if i%16 == 0 {
				thicknesses = append(thicknesses, p.Thickness())
			}
		}
	}
	l.thickness = geom.Median(thicknesses)
	for i := range patches {
		if p := &patches[i]; l.holds(p) && p.Position().Len() < narrowRangeM+1 {
			l.add(p)
		}
	}
	return l
}

// holds reports whether a patch lies wholly on a large surface.
func (l *largePlanes) holds(p *Patch) bool {
	const large = 50 // patches: more than a jamb has
	return l.sizes[p.surface] >= large && p.Thickness() <= 1.5*l.thickness+0.0005
}

func (l *largePlanes) add(p *Patch) {
	cube := l.grid.index(l.grid.key(p.Position()))
	if cube == len(l.planes) {
		l.planes = append(l.planes, nil)
	}
	for k, known := range l.planes[cube] {
		if known.surface == p.surface {
			if p.thickness < known.thickness {
				l.planes[cube][k] = p
			}
			return
		}
	}
	l.planes[cube] = append(l.planes[cube], p)
}

// without sums those of a cube's points that are further than a tolerance from each large surface near it.
func (l *largePlanes) without(points [][3]float32, at geom.Vec, tolerance float64) (rest geom.Moments) {
	var planes []geom.Plane
	l.grid.neighbours(l.grid.key(at), func(cube int) {
		for _, p := range l.planes[cube] {
			planes = append(planes, geom.Plane{Centre: p.Position(), Normal: p.Normal()})
		}
	})
	for _, v := range points {
		p, free := geom.Vec{X: float64(v[0]), Y: float64(v[1]), Z: float64(v[2])}, true
		for k := 0; k < len(planes) && free; k++ {
			free = math.Abs(planes[k].Distance(p)) > tolerance
		}
		if free {
			rest.Add(p)
		}
	}
	return rest
}
