package sitetest

import (
	"context"
	"math/rand/v2"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Flaws are the errors of an instrument that is out of calibration. The zero value has none.
type Flaws struct {
	Elevation float64 // radians by which every point is too high
	Offset    float64 // metres by which every range is too long
	Noise     float64 // metres of further scatter in range
}

// Of returns a scan as that instrument would have taken it.
func (f Flaws) Of(source station.Source) station.Source {
	if f == (Flaws{}) {
		return source
	}
	return func(ctx context.Context, visit func([]geom.Vec) error) error {
		random := rand.New(rand.NewPCG(1, 6))
		return source(ctx, func(points []geom.Vec) error {
			for i, p := range points {
				across := p.XY().Len()
				p = p.Add(p.XY().Scale(-p.Z / max(across, 1e-9)).At(across).Scale(f.Elevation))
				points[i] = p.Scale(1 + (f.Offset+f.Noise*random.NormFloat64())/p.Len())
			}
			return visit(points)
		})
	}
}
