package station

import (
	"context"
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// View relates the pixels of a scan's preview to directions in its levelled frame.
// HA grows clockwise from above and VA down from the zenith, both in radians.
type View struct {
	Width, Height    int
	StartHA, StartVA float64     // at the top left corner
	SpanHA, SpanVA   float64     // of the whole preview
	Axes             [3]geom.Vec // the instrument's own x, y and z in the levelled frame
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

// Dome reports whether the preview goes all the way round.
func (v View) Dome() bool { return v.SpanHA > 0.99*2*math.Pi }

// Direction returns the unit direction of a point of the preview.
func (v View) Direction(x, y float64) geom.Vec {
	around := geom.Polar(-(v.StartHA + x/float64(v.Width)*v.SpanHA))
	sin, cos := math.Sincos(v.StartVA + y/float64(v.Height)*v.SpanVA)
	return v.Axes[0].Scale(sin * around[0]).Add(v.Axes[1].Scale(sin * around[1])).Add(v.Axes[2].Scale(cos))
}

// Pixel returns where a point shows in the preview, and whether that is inside it.
func (v View) Pixel(p geom.Vec) (x, y float64, inside bool) {
	flat := geom.XY{p.Dot(v.Axes[0]), p.Dot(v.Axes[1])}
	x = tzf.Wrap(-flat.Angle()-v.StartHA) / v.SpanHA * float64(v.Width)
	y = (math.Atan2(flat.Len(), p.Dot(v.Axes[2])) - v.StartVA) / v.SpanVA * float64(v.Height)
	return x, y, x < float64(v.Width) && y >= 0 && y < float64(v.Height)
}

// Span returns the width from column x0 to x1, across the seam if x1 < x0.
func (v View) Span(x0, x1 int) float64 {
	if x1 < x0 {
		x1 += v.Width
	}
	return float64(x1 - x0)
}

// Between reports whether column x lies within a width of start, going round the circle.
func (v View) Between(x, start, width float64) bool {
	perPixel := v.SpanHA / float64(v.Width)
	return tzf.Wrap((x-start)*perPixel) <= width*perPixel
}

// Crop returns the points of a scan that show in a box of its preview, widened by a margin in radians.
func (v View) Crop(source Source, x0, y0, x1, y1 int, margin float64) Source {
	dx, dy := margin/v.SpanHA*float64(v.Width), margin/v.SpanVA*float64(v.Height)
	return func(ctx context.Context, visit func([]geom.Vec) error) error {
		var kept []geom.Vec
		return source(ctx, func(points []geom.Vec) error {
			kept = kept[:0]
			for i := range points {
				x, y, _ := v.Pixel(points[i])
				if y >= float64(y0)-dy && y <= float64(y1)+dy && v.Between(x, float64(x0)-dx, v.Span(x0, x1)+2*dx) {
					kept = append(kept, points[i])
				}
			}
			return visit(kept)
		})
	}
}
