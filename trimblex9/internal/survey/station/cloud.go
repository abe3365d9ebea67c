package station

import (
	"context"
	"math"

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
			for i := range points {
				p := &points[i]
				batch = append(batch, geom.Vec{X: p.X, Y: p.Y, Z: p.Z})
			}
			return visit(batch)
		})
	}
}

// Split returns a scan about its scanner, and the pose that its file gives it from there. A rotation that tilts
// further than the survey can solve is what stands the scan upright, so it stays with the scan.
func Split(scan cloud.Scan) (cloud.Scan, geom.Pose) {
	turn, shift := scan.Pose.Turn, scan.Pose.Shift
	given := geom.Still
	given.Shift = geom.Vec{X: shift[0], Y: shift[1], Z: shift[2]}
	scan = Centred(scan)
	if turn[2][2] < math.Cos(MaxTilt) {
		return scan, given.Pose()
	}
	column := func(i int) geom.Vec { return geom.Vec{X: turn[0][i], Y: turn[1][i], Z: turn[2][i]} }
	given.X, given.Y, given.Z = column(0), column(1), column(2)
	scan.Pose = cloud.Pose{}
	return scan, given.Pose()
}

// MaxTilt is the furthest that a scan may stand off level.
const MaxTilt = 5 * geom.Degree

// CloudPose returns a station's pose as point-cloud files take it.
func CloudPose(p geom.Pose) cloud.Pose {
	m := p.Motion()
	return cloud.Pose{
		Turn:  cloud.Matrix{{m.X.X, m.Y.X, m.Z.X}, {m.X.Y, m.Y.Y, m.Z.Y}, {m.X.Z, m.Y.Z, m.Z.Z}},
		Shift: [3]float64{p.Shift.X, p.Shift.Y, p.Shift.Z},
	}
}
