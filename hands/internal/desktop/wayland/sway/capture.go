//go:build unix

package sway

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"golang.org/x/image/draw"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/seat"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/wire"
)

// mayShow fails if a picture could hold a withheld window. sway lists no menus or
// tooltips, so painting over such a window would not be enough.
func (s *sway) mayShow(ctx context.Context, shown []uint32) (wayland.Scene, error) {
	scene, tree, err := s.look(ctx)
	switch {
	case err != nil:
		return scene, err
	case scene.Shell == wayland.Prompt:
		return scene, wayland.Exposed("a lock screen, prompt or launcher is showing")
	case slices.ContainsFunc(tree.windows, func(w window) bool { return w.nearby && !slices.Contains(shown, w.ID) }):
		return scene, wayland.ErrMenusExposed
	}
	return scene, nil
}

func (s *sway) Capture(ctx context.Context, shot wayland.Shot) (image.Image, wayland.Scene, error) {
	area, shown, scale := shot.Area, shot.Shown, shot.Scale
	scene, err := s.mayShow(ctx, shown)
	if err != nil {
		return nil, scene, err
	}
	outputs, err := s.Outputs(ctx)
	if err != nil {
		return nil, scene, err
	}
	outputs = slices.DeleteFunc(outputs, func(o seat.Output) bool { return o.Bounds.Intersect(area).Empty() })
	px := func(points float64) int { return int(math.Round(points * scale)) }
	canvas := image.NewRGBA(image.Rect(0, 0, px(area.Width), px(area.Height)))
	for _, o := range outputs {
		whole, err := s.copyOutput(ctx, o)
		if err != nil {
			return nil, scene, err
		}
		corner := image.Pt(px(o.Bounds.X-area.X), px(o.Bounds.Y-area.Y))
		if o.Scale == scale {
			draw.Copy(canvas, corner, whole, whole.Rect, draw.Src, nil)
			continue
		}
		place := image.Rect(0, 0, px(o.Bounds.Width), px(o.Bounds.Height)).Add(corner)
		draw.ApproxBiLinear.Scale(canvas, place, whole, whole.Rect, draw.Src, nil)
	}
	scene, err = s.mayShow(ctx, shown)
	return canvas, scene, err
}

// screenCopy is what sway says of one picture. Its fields are set before the signals.
type screenCopy struct {
	format             uint32
	pixels             seat.Pixels
	upsideDown, failed bool
	progress           chan struct{} // once when the size is known, and once at the end
}

func (c *screenCopy) on(e *wire.Event) {
	const described, flags, failed = 0, 1, 3
	switch e.Opcode {
	case described:
		c.format = e.Uint()
		c.pixels = seat.Pixels{Width: e.Int(), Height: e.Int(), Stride: e.Int(), Opaque: true}
	case flags:
		c.upsideDown = e.Uint()&1 != 0
		return
	case failed:
		c.failed = true
	}
	c.progress <- struct{}{}
}

// formats has those of wl_shm that can be read, with and without alpha.
var formats = map[uint32]struct{ blueFirst, deep bool }{
	0: {blueFirst: true}, 1: {blueFirst: true}, // ARGB8888
	0x34324241: {}, 0x34324258: {}, // ABGR8888
	0x30335241: {true, true}, 0x30335258: {true, true}, // ARGB2101010
	0x30334241: {deep: true}, 0x30334258: {deep: true}, // ABGR2101010
}

var errCopy = errors.New("sway took no picture of a monitor, which may be asleep")

func (s *sway) copyOutput(ctx context.Context, o seat.Output) (*image.RGBA, error) {
	const captureOutput, withCursor, copyInto, destroyFrame, destroyBuffer = 0, false, 0, 1, 0
	c := &screenCopy{progress: make(chan struct{}, 2)}
	id := s.Conn.Create(wire.To(s.screencopy, captureOutput, wire.NewID{}, withCursor, o.Object), c.on)
	defer s.Conn.Send(wire.To(id, destroyFrame))
	if err := s.Conn.Await(ctx, c.progress); err != nil {
		return nil, err
	}
	pixels := c.pixels
	format, known := formats[c.format]
	pixels.BlueFirst = format.blueFirst
	pixels.Deep = format.deep
	switch {
	case pixels.Width == 0:
		return nil, errCopy
	case !known:
		return nil, fmt.Errorf("sway's picture is in the format %#x, which cannot be read", c.format)
	}
	buffer, file, err := s.canvas.NewBuffer(pixels, c.format)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	defer s.Conn.Send(wire.To(buffer, destroyBuffer))
	s.Conn.Send(wire.To(id, copyInto, buffer))
	if err := s.Conn.Await(ctx, c.progress); err != nil {
		return nil, err
	}
	data := make([]byte, pixels.Stride*pixels.Height)
	if _, err := file.ReadAt(data, 0); err != nil || c.failed {
		return nil, errCopy
	}
	img, err := pixels.Image(data)
	if err != nil {
		return nil, err
	}
	return upright(img, o.Transform, c.upsideDown), nil
}

// upright undoes a monitor's transform.
func upright(img *image.RGBA, transform int, upsideDown bool) *image.RGBA {
	const flipped = 4
	if transform == 0 && !upsideDown {
		return img
	}
	size := img.Rect.Size()
	if transform%2 == 1 {
		size = image.Pt(size.Y, size.X)
	}
	out := image.NewRGBA(image.Rectangle{Max: size})
	for y := range size.Y {
		for x := range size.X {
			from, box := image.Pt(x, y), size
			if transform >= flipped {
				from.X = box.X - 1 - from.X
			}
			for range transform % flipped {
				from = image.Pt(from.Y, box.X-1-from.X)
				box = image.Pt(box.Y, box.X)
			}
			if upsideDown {
				from.Y = box.Y - 1 - from.Y
			}
			out.SetRGBA(x, y, img.RGBAAt(from.X, from.Y))
		}
	}
	return out
}
