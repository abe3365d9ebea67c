package station

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Ground returns where a ray from the scanner meets ground that the scan saw. It reports false
// if the ray first meets something else, or nothing.
func (s *Station) Ground(direction geom.Vec) (geom.Vec, bool) {
	for r := minRange; r < MaxRange; r += PatchSize / 2 {
		// Distant ground is seen in rings, with wide gaps between them.
		beam := direction.Scale(r)
		p := s.Nearest(beam, 0.8*PatchSize+0.5*r*r*s.Step)
		if p == nil {
			continue
		}
		at, normal := p.Position(), geom.Vec{Z: 1}
		if p.Kind() == Flat && p.Level() {
			normal = p.Normal()
		}
		low := at.Z < -0.9 || at.Len() > 6 // not the top of a table
		switch {
		case (p.Level() && p.Normal().Z > 0 || p.Kind() == Sparse) && low:
			if depth := at.Sub(beam).Dot(normal); depth >= 0 && depth < PatchSize {
				return direction.Scale(r - min(PatchSize/2, depth/math.Abs(direction.Dot(normal)))), true
			}
		case at.Sub(beam).Len() < 0.8*PatchSize:
			// Grass and gravel are rough, but have nothing above or below them.
			return at, low && p.Kind() != Flat && s.Nearest(at.Add(geom.Vec{Z: 0.4}), 0.2) == nil &&
				s.Nearest(at.Sub(geom.Vec{Z: 0.4}), 0.2) == nil
		}
	}
	return geom.Vec{}, false
}

// Indoors reports whether there is a ceiling over the scanner.
func (s *Station) Indoors() bool {
	_, found := s.Ceiling()
	return found
}

// Ceiling returns how far over the scanner the ceiling is, if there is one.
func (s *Station) Ceiling() (float64, bool) {
	var heights []float64
	s.Within(geom.Bounds{}.Grown(1), func(p *Patch) {
		if p.Level() && p.Normal().Z < 0 {
			heights = append(heights, p.Position().Z)
		}
	})
	return geom.Median(heights), len(heights) >= 100
}
