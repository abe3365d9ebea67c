package station

import (
	"context"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Centred returns a scan about its scanner. A pose in the file keeps its turn, which may be what levels
// the scan, and loses its shift, so no map's coordinate system holds any longer.
func Centred(scan cloud.Scan) cloud.Scan {
	scan.Pose.Shift, scan.System = [3]float64{}, nil
	return scan
}

// Of is the source of a scan in any format.
func Of(scan cloud.Scan) Source {
	return func(ctx context.Context, visit func([]geom.Vec) error) error {
		var batch []geom.Vec
		return cloud.Cloud{Centred(scan)}.Points(ctx, func(points []cloud.Point) error {
			batch = batch[:0]
			for _, p := range points {
				batch = append(batch, geom.Vec{X: p.X, Y: p.Y, Z: p.Z})
			}
			return visit(batch)
		})
	}
}

// CloudPose returns a station's pose as point-cloud files take it.
func CloudPose(p geom.Pose) cloud.Pose {
	x := geom.Polar(p.Turn)
	return cloud.Pose{
		Turn:  cloud.Matrix{{x[0], -x[1], 0}, {x[1], x[0], 0}, {0, 0, 1}},
		Shift: [3]float64{p.Shift.X, p.Shift.Y, p.Shift.Z},
	}
}
