package register

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Facet is a plane that both scans of a fit measured well. However small it is, it places its surface to a fraction
// of a millimetre, and so the jamb of a door can tell two rooms apart whose walls are alike.
type Facet struct {
	GapUM     int32 `json:"gap_um"` // between the two scans, as close to the scanners
	ScatterUM int32 `json:"scatter_um"`
	Loose     bool  `json:"loose,omitempty"` // it is no part of the building
	Level     bool  `json:"level,omitempty"`
}

const micrometreM = 1e-6

func (f Facet) gap() float64 { return float64(f.GapUM) * micrometreM }

// shift returns the metres of the gap that its scatter does not explain. A door's leaf that has swung leaves a gap
// which widens along it, so more is granted to what is loose.
func (f Facet) shift() float64 {
	const fixedScatters, looseScatters = 2, 4
	if f.Loose {
		return float64(f.GapUM-looseScatters*f.ScatterUM) * micrometreM
	}
	return float64(f.GapUM-fixedScatters*f.ScatterUM) * micrometreM
}

// facets measures the planes among the contacts. It leaves out those that the two scans do not show as flat and
// parallel, given the noise of the fit: a far wall and a jamb may have been taken for one plane.
func (al *alignment) facets(contacts []contact, noise float64) (facets []Facet) {
	const (
		leastLinks   = 6
		sampled      = 61
		oneSigma     = 0.16 // the share of a normal distribution that lies below
		mostScatterM = 0.0005
		noises       = 4 // more scatter than that
		mostSkew     = 1.3 * geom.Degree
		skewPerM     = 1000 * geom.Degree // of noise
	)
	var gaps []float64
	for _, c := range byPlane(contacts) {
		if len(c.links) < leastLinks {
			continue
		}
		gaps = gaps[:0]
		var skew geom.Vec
		for _, l := range geom.Thin(c.links, sampled) {
			gaps = append(gaps, l.nearGap())
			skew = skew.Add(al.pose.Direction(l.b.Normal()).Sub(l.a.Normal()))
		}
		scatter := (geom.Quantile(gaps, 1-oneSigma) - geom.Quantile(gaps, oneSigma)) / 2
		if scatter > mostScatterM+noises*noise || skew.Len()/float64(len(gaps)) > mostSkew+skewPerM*noise {
			continue
		}
		facets = append(facets, Facet{
			GapUM:     int32(math.Abs(geom.Median(gaps)) / micrometreM),
			ScatterUM: int32(scatter / micrometreM),
			Loose:     c.matter != fixed,
			Level:     c.level(),
		})
	}
	return facets
}

// byPlane pools the links of the contacts that lie in one plane.
func byPlane(contacts []contact) (pooled []contact) {
	const apartM = 0.008
	var planes []geom.Plane
	for _, c := range contacts {
		own := c.plane()
		i := slices.IndexFunc(planes, func(p geom.Plane) bool {
			return p.Normal.Dot(own.Normal) > sameFacing && math.Abs(p.Distance(own.Centre)) < apartM
		})
		if i < 0 {
			c.links = slices.Clip(c.links)
			pooled = append(pooled, c)
			planes = append(planes, own)
			continue
		}
		pooled[i].links = append(pooled[i].links, c.links...)
		pooled[i].matter = max(pooled[i].matter, c.matter)
	}
	return pooled
}
