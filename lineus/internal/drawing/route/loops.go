package route

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

func isLoop(s geom.Stroke) bool { return len(s) > 3 && s[0] == s.Last() }

// turnLoops makes each closed stroke begin at its point that is least out of the pen's way.
func turnLoops(ordered []geom.Stroke, from geom.Point) {
	for i, s := range ordered {
		if isLoop(s) {
			best, least := 0, math.Inf(1)
			for j, p := range s[:len(s)-1] {
				way := from.Dist(p)
				if i+1 < len(ordered) {
					way += p.Dist(ordered[i+1][0])
				}
				if way < least {
					best, least = j, way
				}
			}
			if best > 0 {
				ordered[i] = slices.Concat(s[best:], s[1:best+1])
			}
		}
		from = ordered[i].Last()
	}
}
