package desktop

import (
	"image"
	"image/color"
	"image/draw"
	"math"
)

// Frame is a picture of part of the desktop.
type Frame struct {
	Image  *image.RGBA // opaque, with its origin at 0,0; the caller owns it
	Bounds Region      // exactly what Image covers
}

// Scale is the frame's pixels per point.
func (f Frame) Scale() float64 { return float64(f.Image.Rect.Dx()) / f.Bounds.Width }

// Pixels gives the pixels of f that r touches.
func (f Frame) Pixels(r Region) image.Rectangle {
	r = r.Intersect(f.Bounds)
	if r.Empty() {
		return image.Rectangle{}
	}
	s, x, y := f.Scale(), r.X-f.Bounds.X, r.Y-f.Bounds.Y
	return image.Rect(
		int(math.Floor(x*s)), int(math.Floor(y*s)),
		int(math.Ceil((x+r.Width)*s)), int(math.Ceil((y+r.Height)*s)),
	).Intersect(f.Image.Rect)
}

// Points gives the region that pixels of f show.
func (f Frame) Points(px image.Rectangle) Region {
	s := f.Scale()
	return Region{
		f.Bounds.X + float64(px.Min.X)/s,
		f.Bounds.Y + float64(px.Min.Y)/s,
		float64(px.Dx()) / s,
		float64(px.Dy()) / s,
	}
}

// Visible cuts region, grown to whole points, to the box around the displays
// it touches: the bounds of its capture.
func Visible(region Region, displays []Display) (Region, error) {
	x, y := math.Floor(region.X), math.Floor(region.Y)
	whole := Region{x, y, math.Ceil(region.X+region.Width) - x, math.Ceil(region.Y+region.Height) - y}
	var seen Region
	for _, d := range displays {
		seen = seen.Union(whole.Intersect(d.Bounds))
	}
	if region.Empty() || seen.Empty() {
		return Region{}, Errorf(
			ErrInvalid,
			"the region %gx%g at %g,%g lies on no display",
			region.Width,
			region.Height,
			region.X,
			region.Y,
		)
	}
	return seen, nil
}

// Filter picks apps. It is given the zero App for a window of unknown owner.
type Filter func(App) bool

// Surface is anything on screen that belongs to an app: a window with its
// frame, a menu, a tooltip.
type Surface struct {
	Bounds Region
	App    App // zero if unknown
	// Opaque says that nothing behind the surface shows within Bounds.
	Opaque bool
}

// Blanked is the colour that stands where a hidden app's window is.
var Blanked = color.RGBA{R: 64, G: 64, B: 64, A: 255}

// Blank paints over whatever may show of the apps that hide accepts.
// The surfaces are ordered from front to back.
func (f Frame) Blank(surfaces []Surface, hide Filter) {
	if hide == nil {
		return
	}
	var covers []image.Rectangle
	for _, s := range surfaces {
		switch px := f.Pixels(s.Bounds); {
		case px.Empty():
		case hide(s.App):
			for _, part := range Subtract(px, covers) {
				draw.Draw(f.Image, part, image.NewUniform(Blanked), image.Point{}, draw.Src)
			}
		case s.Opaque:
			covers = append(covers, px)
		}
	}
}

// Subtract gives the parts of r that lie in none of the holes.
func Subtract(r image.Rectangle, holes []image.Rectangle) []image.Rectangle {
	parts := []image.Rectangle{r}
	for _, hole := range holes {
		var rest []image.Rectangle
		for _, p := range parts {
			h := hole.Intersect(p)
			if h.Empty() {
				rest = append(rest, p)
				continue
			}
			for _, side := range []image.Rectangle{
				image.Rect(p.Min.X, p.Min.Y, p.Max.X, h.Min.Y),
				image.Rect(p.Min.X, h.Max.Y, p.Max.X, p.Max.Y),
				image.Rect(p.Min.X, h.Min.Y, h.Min.X, h.Max.Y),
				image.Rect(h.Max.X, h.Min.Y, p.Max.X, h.Max.Y),
			} {
				if !side.Empty() {
					rest = append(rest, side)
				}
			}
		}
		parts = rest
	}
	return parts
}
