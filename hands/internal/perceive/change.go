package perceive

import (
	"context"
	"image"

	"github.com/devicemcp/devicemcp/hands/internal/bitmap"
	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

// Difference is a screenshot beside the same view now.
type Difference struct {
	baseline    Shot
	before, now image.Image
}

// Compare takes the baseline's view again. The new picture is scaled and
// encoded as the baseline was, so that only the screen can differ.
func (o *Observer) Compare(ctx context.Context, baseline Shot) (*Difference, error) {
	d := &Difference{baseline: baseline}
	return d, o.lookThrough(ctx, o.cameraFor(baseline.request), &baseline.Bounds, func(f desktop.Frame) (err error) {
		if f.Bounds != baseline.Bounds || f.Image.Rect.Size() != baseline.captured {
			return fault.New(fault.StaleScreenshot, "the displays have changed since the baseline").Fix("Take a new baseline.")
		}
		encode := baseline.Format.Encoders(o.settings.Screenshot.JPEGQuality)[0]
		now := encode(canvas.Shrink(baseline.dress(f), image.Pt(baseline.Width, baseline.Height)))
		d.now, err = now.Decode(bitmap.MaxPixels)
		if err != nil {
			return err
		}
		d.before, err = baseline.Picture.Decode(bitmap.MaxPixels)
		return err
	})
}

// Changed returns the fraction that differs of what the baseline shows of region.
func (d *Difference) Changed(region desktop.Region) (float64, error) {
	view := desktop.Frame{Image: &image.RGBA{Rect: d.before.Bounds()}, Bounds: d.baseline.Bounds}
	area := view.Pixels(region)
	if area.Empty() {
		return 0, fault.Invalid("the region lies outside the baseline screenshot").
			Fix("Take a baseline that shows the region.")
	}
	return bitmap.Changed(d.before, d.now, area), nil
}
