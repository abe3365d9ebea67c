//go:build unix

package kwin

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"
	"strings"

	"golang.org/x/image/draw"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
)

// compose makes a picture of nothing but the allowed windows' own. It is for a KWin that
// does not say whether its window switcher is open, whose thumbnails show any window.
func (k *kwin) compose(ctx context.Context, shot wayland.Shot, s wayland.Scene, v view) (desktop.Frame, error) {
	width, height := math.Round(shot.Area.Width*shot.Scale), math.Round(shot.Area.Height*shot.Scale)
	f := desktop.Frame{Image: image.NewRGBA(image.Rect(0, 0, int(width), int(height))), Bounds: shot.Area}
	if err := k.redraw(ctx, f, s, v, shot.Shown, f.Image.Rect); err != nil {
		return f, err
	}
	var screen desktop.Region
	for _, m := range s.Monitors {
		screen = screen.Union(m.Bounds)
	}
	popups, err := k.xwayland.Popups(ctx)
	for _, p := range popups {
		allowed := func(w window) bool { return w.PID == p.PID && slices.Contains(shot.Shown, w.ID) }
		if !slices.ContainsFunc(v.Windows, allowed) {
			continue
		}
		points := func(pixels int) float64 { return float64(pixels) * screen.Width / float64(p.ScreenWidth) }
		size := p.Image.Rect.Size()
		place := desktop.Region{X: points(p.Corner.X), Y: points(p.Corner.Y), Width: points(size.X), Height: points(size.Y)}
		lay(f.Image, pixelsOf(place, f), p.Image)
	}
	return f, err
}

// redraw paints over each withheld window, and then draws the windows in front of it from
// pictures of their own: in the first picture it may show through them. All windows are
// drawn within blanked.
func (k *kwin) redraw(
	ctx context.Context,
	f desktop.Frame,
	s wayland.Scene,
	v view,
	shown []uint32,
	blanked image.Rectangle,
) error {
	for _, w := range slices.Backward(v.Windows) {
		switch place := f.Pixels(w.Frame.Union(w.Buffer)); {
		case w.Hidden:
		case !slices.Contains(shown, w.ID):
			draw.Draw(f.Image, place, image.NewUniform(desktop.Blanked), image.Point{}, draw.Src)
			blanked = blanked.Union(place)
		case place.Overlaps(blanked):
			own, err := k.shoot(ctx, "CaptureWindow", w.Handle)
			if strings.HasSuffix(errorName(err), "InvalidWindow") || strings.HasSuffix(errorName(err), "Cancelled") {
				continue // it has closed
			}
			if err != nil {
				return err
			}
			within := f.Image.SubImage(blanked).(*image.RGBA)
			lay(within, placeOf(own, w, s, f), own)
		}
	}
	return nil
}

// placeOf returns the pixels of f for a window's own picture. On Plasma 5 that takes in a
// shadow of which nothing is said, so its solid part is laid over the window.
func placeOf(own *image.RGBA, w window, s wayland.Scene, f desktop.Frame) image.Rectangle {
	scale := 1.0
	for _, m := range s.Monitors {
		if m.Bounds.Contains(w.Frame.Center()) {
			scale = m.Scale
		}
	}
	width, height := float64(own.Rect.Dx())/scale, float64(own.Rect.Dy())/scale
	fits := func(r desktop.Region) bool { return math.Abs(r.Width-width) < 1 && math.Abs(r.Height-height) < 1 }
	var left, top float64
	switch {
	case fits(w.Frame):
		left, top = w.Frame.X, w.Frame.Y
	case fits(w.Buffer):
		left, top = w.Buffer.X, w.Buffer.Y
	default:
		solid := solidPart(own)
		left = w.Frame.Center().X - float64(solid.Min.X+solid.Max.X)/2/scale
		top = w.Frame.Center().Y - float64(solid.Min.Y+solid.Max.Y)/2/scale
	}
	return pixelsOf(desktop.Region{X: left, Y: top, Width: width, Height: height}, f)
}

// pixelsOf does not cut a region to f.
func pixelsOf(r desktop.Region, f desktop.Frame) image.Rectangle {
	px := func(points float64) int { return int(math.Round(points * f.Scale())) }
	left, top := px(r.X-f.Bounds.X), px(r.Y-f.Bounds.Y)
	return image.Rect(left, top, left+px(r.Width), top+px(r.Height))
}

func lay(onto *image.RGBA, place image.Rectangle, img *image.RGBA) {
	if place.Size() == img.Rect.Size() {
		draw.Draw(onto, place, img, image.Point{}, draw.Over)
		return
	}
	draw.ApproxBiLinear.Scale(onto, place, img, img.Rect, draw.Over, nil)
}

// solidPart is the box around the pixels that are denser than a shadow, or else all.
func solidPart(img *image.RGBA) (box image.Rectangle) {
	const densestShadow = 0xb0
	for y := range img.Rect.Dy() {
		for x := range img.Rect.Dx() {
			if img.Pix[y*img.Stride+4*x+3] > densestShadow && !image.Pt(x, y).In(box) {
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return cmp.Or(box, img.Rect)
}
