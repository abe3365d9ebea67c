package plan

import "github.com/devicemcp/devicemcp/lineus/internal/geom"

const (
	// MinStepMM is the least distance between points that is worth a command to the arm.
	MinStepMM = 0.2
	// straightMM is how far from a line a point may be and add nothing to it.
	straightMM = 0.004
)

// Thin drops empty strokes, points on a straight line, and points nearer than
// step to the last one kept. Every stroke keeps both its ends.
func Thin(strokes []geom.Stroke, step float64) []geom.Stroke {
	thinned := make([]geom.Stroke, 0, len(strokes))
	for _, s := range strokes {
		if len(s) > 2 {
			kept := geom.Stroke{s[0]}
			for _, p := range s[1 : len(s)-1] {
				if p.Dist(kept.Last()) >= step {
					kept = append(kept, p)
				}
			}
			s = geom.Simplify(append(kept, s.Last()), straightMM)
		}
		if len(s) == 2 && s[0] == s[1] {
			s = s[:1]
		}
		if len(s) > 0 {
			thinned = append(thinned, s)
		}
	}
	return thinned
}
