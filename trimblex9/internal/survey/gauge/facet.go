package gauge

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// spot is a scanned point, and which of the stations in hand saw it.
type spot struct {
	geom.Vec
	station int
}

// facet is a flat surface among some spots.
type facet struct {
	geom.Plane
	spots []spot
}

const (
	maxFacets  = 10
	leastSpots = 15
	// How far from a plane its spots may lie, in metres. It follows their scatter, between these.
	narrowestBand = 0.003
	widestBand    = 0.015
	leastWidthM   = 0.012 // RMS across; a strip 4 cm wide
	squareEnough  = 0.5   // sine of the least angle at which two facets make an edge
)

// findFacets returns the flat surfaces among some spots, the largest first.
//
// Each is found by sampling, among one spot to a cube so that a station close by does not outvote the rest,
// and is then fitted to every spot. Last, the spots along its edges with the others are left out: a beam
// that falls on both surfaces there belongs to neither.
func findFacets(spots []spot, cubeM float64) []facet {
	random := rand.New(rand.NewPCG(1, 1))
	rest := slices.Clone(spots)
	var facets []facet
	for range maxFacets {
		guess, found := likeliestPlane(onePerCube(rest, cubeM), random)
		if !found {
			break
		}
		f := fitFacet(guess, rest)
		cleared := max(2*narrowestBand, 1.5*f.band())
		rest = slices.DeleteFunc(rest, func(s spot) bool { return math.Abs(f.Distance(s.Vec)) < cleared })
		if f.isSound() {
			facets = append(facets, f)
		}
	}
	var trimmed []facet
	for _, f := range facets {
		onEdge := func(s spot) bool {
			return slices.ContainsFunc(facets, func(other facet) bool {
				return other.Normal.Cross(f.Normal).Len() > squareEnough && math.Abs(other.Distance(s.Vec)) < widestBand
			})
		}
		if inner := fitFacet(f.Plane, slices.DeleteFunc(f.spots, onEdge)); inner.isSound() {
			trimmed = append(trimmed, inner)
		}
	}
	return trimmed
}

func (f facet) isSound() bool { return len(f.spots) >= leastSpots && f.Width >= leastWidthM }

func (f facet) band() float64 { return min(max(3*f.Thickness, narrowestBand), widestBand) }

func onePerCube(spots []spot, size float64) []geom.Vec {
	const most = 3000
	taken := map[[3]int]bool{}
	var points []geom.Vec
	for _, s := range spots {
		cube := [3]int{geom.Floor(s.X / size), geom.Floor(s.Y / size), geom.Floor(s.Z / size)}
		if !taken[cube] {
			taken[cube] = true
			points = append(points, s.Vec)
		}
	}
	return geom.Thin(points, most)
}

// likeliestPlane returns the plane through three of the points that the rest lie closest to.
func likeliestPlane(points []geom.Vec, random *rand.Rand) (best geom.Plane, found bool) {
	const tries, band = 400, 0.006
	if len(points) < leastSpots {
		return best, false
	}
	pick := func() geom.Vec { return points[random.IntN(len(points))] }
	most := leastSpots / 2.0
	for range tries {
		a := pick()
		normal := pick().Sub(a).Cross(pick().Sub(a))
		if normal.Len() < 1e-6 {
			continue
		}
		plane := geom.Plane{Centre: a, Normal: normal.Unit()}
		score := 0.0
		for _, p := range points {
			off := plane.Distance(p) / band
			score += max(0, 1-off*off)
		}
		if score > most {
			most, best = score, plane
			found = true
		}
	}
	return best, found
}

// fitFacet fits a plane to the spots near a guess, and again to those near that fit.
func fitFacet(guess geom.Plane, spots []spot) facet {
	f := facet{Plane: guess}
	band := 2 * narrowestBand
	for range 5 {
		var sums geom.Moments
		f.spots = f.spots[:0]
		for _, s := range spots {
			if math.Abs(f.Distance(s.Vec)) <= band {
				f.spots = append(f.spots, s)
				sums.Add(s.Vec)
			}
		}
		if len(f.spots) < leastSpots {
			break
		}
		f.Plane = sums.Plane()
		band = f.band()
	}
	return f
}

// gap returns how far a place is from the facet's nearest spot.
func (f facet) gap(at geom.Vec) float64 {
	least := math.Inf(1)
	for _, s := range f.spots {
		least = min(least, s.Sub(at).Len())
	}
	return least
}

// foot returns the place on the facet's plane that is nearest to a point.
func (f facet) foot(p geom.Vec) geom.Vec { return p.Sub(f.Normal.Scale(f.Distance(p))) }

// tiltSigma is the standard error of the facet's direction, in radians.
func (f facet) tiltSigma() float64 { return f.Thickness / math.Sqrt(float64(len(f.spots))) / f.Width }

// sigmaAt is the standard error of the plane as the true surface at a place. It adds what the fit leaves open,
// how far the surface thereabouts departs from the plane, and how far the stations disagree.
func (f facet) sigmaAt(at geom.Vec) float64 {
	const thereaboutsM = 0.1
	n := float64(len(f.spots))
	fit := math.Hypot(f.Thickness/math.Sqrt(n), f.tiltSigma()*at.Sub(f.Centre).Len())
	reach := f.gap(at) + thereaboutsM
	var local mean
	byStation := map[int]*mean{}
	for _, s := range f.spots {
		if s.Sub(at).Len() <= reach {
			local.add(f.Distance(s.Vec))
		}
		byStation[s.station] = cmp.Or(byStation[s.station], new(mean))
		byStation[s.station].add(f.Distance(s.Vec))
	}
	variance := fit*fit + local.value()*local.value()
	for _, m := range byStation {
		variance += m.value() * m.value() * m.n / n
	}
	return math.Sqrt(variance)
}

// mean is a running average.
type mean struct{ sum, n float64 }

func (m *mean) add(v float64) {
	m.sum += v
	m.n++
}

func (m *mean) value() float64 { return geom.Share(m.sum, m.n) }
