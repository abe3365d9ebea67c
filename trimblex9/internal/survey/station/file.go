package station

import (
	"context"
	"fmt"
	"os"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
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

// File is the source of a file that holds one scan. It opens the file each time.
func File(path string) Source {
	return func(ctx context.Context, visit func([]geom.Vec) error) error {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		contents, err := format.Open(f)
		if err != nil {
			return err
		}
		if len(contents.Cloud) != 1 {
			return fmt.Errorf("the file holds %d scans, not one", len(contents.Cloud))
		}
		return Of(contents.Cloud[0])(ctx, visit)
	}
}

// NewView returns the view of a scan's preview, which is width by height pixels.
func NewView(scan *tzf.File, width, height int) View {
	v := View{
		Width: width, Height: height, StartHA: scan.StartHA, StartVA: scan.StartVA,
		SpanHA: float64(scan.Cols) * scan.StepH, SpanVA: float64(scan.Rows) * scan.StepV,
	}
	for i, axis := range scan.Level.Transposed() {
		v.Axes[i] = geom.Vec{X: axis[0], Y: axis[1], Z: axis[2]}
	}
	return v
}

// CloudPose returns a station's pose as point-cloud files take it.
func CloudPose(p geom.Pose) cloud.Pose {
	x := geom.Polar(p.Turn)
	return cloud.Pose{Turn: cloud.Matrix{{x[0], -x[1], 0}, {x[1], x[0], 0}, {0, 0, 1}}, Shift: [3]float64{p.Shift.X, p.Shift.Y, p.Shift.Z}}
}
