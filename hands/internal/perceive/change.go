package perceive

import (
	"context"
	"image"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/picture"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

// Glance returns a digest of every pixel on every display, and the main
// display's likeness.
func (e *Eyes) Glance(ctx context.Context) (digest uint64, phash string, err error) {
	areas, err := e.areas(ctx, nil)
	for i := 0; i < len(areas) && err == nil; i++ {
		err = e.look(ctx, &areas[i], func(f desktop.Frame) error {
			if digest = digest*31 + picture.Digest(f.Image); i == 0 {
				phash = picture.PHash(f.Image)
			}
			return nil
		})
	}
	return digest, phash, err
}

// Difference is a screenshot beside the same view now.
type Difference struct {
	baseline    Shot
	before, now image.Image
}

// Compare takes the baseline's view again. The new picture is scaled and
// encoded as the baseline was, so that only the screen can differ.
func (e *Eyes) Compare(ctx context.Context, baseline Shot) (*Difference, error) {
	d := &Difference{baseline: baseline}
	return d, e.look(ctx, &baseline.Bounds, func(f desktop.Frame) (err error) {
		if f.Bounds != baseline.Bounds || f.Image.Rect.Dx() < baseline.Width || f.Image.Rect.Dy() < baseline.Height {
			return fault.New(fault.StaleScreenshot, "the displays have changed since the baseline").Fix("Take a new baseline.")
		}
		encode := baseline.Format.Encoders(e.settings.Screenshot.JPEGQuality)[0]
		if d.now, err = encode(
			canvas.Shrink(f.Image, image.Pt(baseline.Width, baseline.Height)),
		).Decode(picture.MaxPixels); err == nil {
			d.before, err = baseline.Picture.Decode(picture.MaxPixels)
		}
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
	return picture.Changed(d.before, d.now, area), nil
}
