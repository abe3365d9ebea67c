package fake

import (
	"context"
	"image"
	"image/color"
	"math"
	"slices"
	"weak"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// patch is a rectangle on the wallpaper.
type patch struct {
	region desktop.Region
	colour color.RGBA
}

// capture remembers what a picture says, for Recognize.
type capture struct {
	image weak.Pointer[image.RGBA]
	lines []desktop.TextLine
}

// SetDisplays replaces the layout. The main display comes first.
func (d *Desktop) SetDisplays(displays ...desktop.Display) {
	d.change(func() { d.displays = displays })
}

// Paint puts a rectangle on the wallpaper.
func (d *Desktop) Paint(region desktop.Region, colour color.RGBA) {
	d.change(func() { d.patches = append(d.patches, patch{region, colour}) })
}

// Displays implements desktop.Screen.
func (d *Desktop) Displays(ctx context.Context) ([]desktop.Display, error) {
	return read(ctx, d, "Displays", func() ([]desktop.Display, error) { return slices.Clone(d.displays), nil })
}

// Capture implements desktop.Screen.
func (d *Desktop) Capture(ctx context.Context, region desktop.Region, hide desktop.Filter) (desktop.Frame, error) {
	return read(ctx, d, "Capture", func() (desktop.Frame, error) {
		bounds, err := desktop.Visible(region, d.displays)
		if err != nil {
			return desktop.Frame{}, err
		}
		p := d.blankFrame(bounds)
		for _, patch := range d.patches {
			p.fill(patch.region, patch.colour)
		}
		for _, w := range slices.Backward(d.windows) {
			switch {
			case w.Minimized:
			case hide != nil && hide(w.App):
				p.fill(w.Bounds, desktop.Blanked)
			default:
				p.window(w, w == d.focus)
			}
		}
		d.captures = slices.DeleteFunc(d.captures, func(c capture) bool { return c.image.Value() == nil })
		d.captures = append(d.captures, capture{weak.Make(p.Image), p.legible()})
		return p.Frame, nil
	})
}

// blankFrame shows the bare displays, at the finest scale among those in bounds.
func (d *Desktop) blankFrame(bounds desktop.Region) *painter {
	var scale float64
	for _, display := range d.displays {
		if !display.Bounds.Intersect(bounds).Empty() {
			scale = max(scale, display.Scale)
		}
	}
	size := image.Rect(0, 0, int(math.Round(bounds.Width*scale)), int(math.Round(bounds.Height*scale)))
	p := &painter{Frame: desktop.Frame{Image: image.NewRGBA(size), Bounds: bounds}}
	p.fill(bounds, color.RGBA{A: 255})
	for _, display := range d.displays {
		p.fill(display.Bounds, wallpaper)
	}
	return p
}

// Recognize implements desktop.Recognizer. It knows the text of its own captures
// only, and reads no pixels.
func (d *Desktop) Recognize(ctx context.Context, img *image.RGBA, _ float64, _ []string) ([]desktop.TextLine, error) {
	return read(ctx, d, "Recognize", func() ([]desktop.TextLine, error) {
		for _, c := range d.captures {
			if c.image.Value() == img {
				return c.lines, nil
			}
		}
		return nil, desktop.Errorf(desktop.ErrInvalid, "the simulated desktop reads only its own captures")
	})
}
