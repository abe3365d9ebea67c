//go:build unix

package kwin

import (
	"cmp"
	"context"
	"errors"
	"image"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"
	"golang.org/x/image/draw"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/seat"
)

const screenshots = "org.kde.KWin.ScreenShot2"

func errorName(err error) string {
	failure, _ := errors.AsType[dbus.Error](err)
	return failure.Name
}

// isAbsent reports whether a call failed for want of its object.
func isAbsent(err error) bool { return errorName(err) == "org.freedesktop.DBus.Error.UnknownObject" }

// stillEffects are those that draw no window anywhere but in its place.
var stillEffects = []string{"blur", "contrast", "screenshot", "translucency", "diminactive", "dialogparent",
	"dimscreen", "frozenapp", "startupfeedback", "screenedge", "invert", "shakecursor", "colorblindnesscorrection"}

// exposure says what could draw a window outside its place, or is "".
func (v view) exposure() string {
	for _, name := range v.effects {
		if !slices.Contains(stillEffects, strings.TrimPrefix(name, "kwin4_effect_")) {
			return "KWin's effect " + name
		}
	}
	for _, w := range v.Windows {
		if w.Floats && !w.Hidden && strings.HasSuffix(w.Class, "plasmashell") {
			return "a pop-up of the panel"
		}
	}
	if v.Menu {
		return "KWin's window switcher or menu"
	}
	return ""
}

func (v view) withheld(shown []uint32) []window {
	return slices.DeleteFunc(slices.Clone(v.Windows), func(w window) bool { return slices.Contains(shown, w.ID) })
}

// Capture tries for as long as an animation lasts.
func (k *kwin) Capture(ctx context.Context, shot wayland.Shot) (image.Image, wayland.Scene, error) {
	const animationTime = 700 * time.Millisecond
	var f desktop.Frame
	var s wayland.Scene
	var last error
	_, err := desktop.Poll(ctx, animationTime, func() (bool, error) {
		f, s, last = k.captureStill(ctx, shot.Area, shot.Shown)
		return !errors.Is(last, desktop.ErrExposed), nil
	})
	if err != nil {
		return nil, s, err
	}
	return f.Image, s, last
}

// captureStill keeps a picture only if the withheld windows stood still around it.
func (k *kwin) captureStill(
	ctx context.Context,
	area desktop.Region,
	shown []uint32,
) (f desktop.Frame, s wayland.Scene, err error) {
	s, before, err := k.judgedLook(ctx, shown)
	if err != nil {
		return f, s, err
	}
	f.Bounds = area
	f.Image, err = k.shoot(ctx, "CaptureArea", int32(area.X), int32(area.Y), uint32(area.Width), uint32(area.Height))
	if err != nil {
		return f, s, err
	}
	s, after, err := k.judgedLook(ctx, shown)
	if err != nil {
		return f, s, err
	}
	if !slices.Equal(before.withheld(shown), after.withheld(shown)) {
		return f, s, wayland.Exposed("a denied window is changing")
	}
	return f, s, k.blank(ctx, f, s, after, shown)
}

func (k *kwin) judgedLook(ctx context.Context, shown []uint32) (wayland.Scene, view, error) {
	s, v, err := k.look(ctx)
	if err == nil && v.Partial && len(v.withheld(shown)) > 0 {
		v.Menu, err = k.showsOwnWindow(ctx)
	}
	if err != nil {
		return s, v, err
	}
	return s, v, judge(s, v, shown)
}

// judge counts an effect even with no window to withhold, since one that has just
// closed is in no list.
func judge(s wayland.Scene, v view, shown []uint32) error {
	closing := slices.ContainsFunc(v.effects, func(name string) bool {
		return slices.Contains([]string{"fade", "scale", "glide", "fallapart", "sheet", "fadingpopups"},
			strings.TrimPrefix(name, "kwin4_effect_"))
	})
	switch cause := v.exposure(); {
	case s.Shell == wayland.Prompt:
		return wayland.Exposed("the screen is locked")
	case slices.ContainsFunc(v.withheld(shown), func(w window) bool { return w.MenusUnlisted && !w.Hidden }):
		return wayland.ErrMenusExposed
	case cause != "" && (closing || len(v.withheld(shown)) > 0):
		return wayland.Exposed(cause + " could show a denied window")
	}
	return nil
}

// blank paints over each withheld window, and then draws the windows in front of it from
// pictures of their own: in the first picture it may show through them.
func (k *kwin) blank(ctx context.Context, f desktop.Frame, s wayland.Scene, v view, shown []uint32) error {
	var blanked image.Rectangle
	for _, w := range slices.Backward(v.Windows) {
		switch place := f.Pixels(w.Frame.Union(w.Buffer)); {
		case w.Hidden:
		case !slices.Contains(shown, w.ID):
			draw.Draw(f.Image, place, image.NewUniform(desktop.Blanked), image.Point{}, draw.Src)
			blanked = blanked.Union(place)
		case place.Overlaps(blanked):
			own, err := k.shoot(ctx, "CaptureWindow", w.Handle)
			if err != nil {
				return err
			}
			within := f.Image.SubImage(blanked).(*image.RGBA)
			draw.ApproxBiLinear.Scale(within, placeOf(own, w, s, f), own, own.Rect, draw.Over, nil)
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
	left -= f.Bounds.X
	top -= f.Bounds.Y
	px := func(points float64) int { return int(math.Round(points * f.Scale())) }
	return image.Rect(px(left), px(top), px(left+width), px(top+height))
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

func (k *kwin) shoot(ctx context.Context, method string, args ...any) (*image.RGBA, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	defer context.AfterFunc(ctx, func() { _ = r.Close() })()
	options := map[string]any{"native-resolution": true, "include-decoration": true, "include-shadow": false}
	var about map[string]dbus.Variant
	err = k.script.object("/org/kde/KWin/ScreenShot2").
		CallWithContext(ctx, screenshots+"."+method, 0, append(args, options, dbus.UnixFD(w.Fd()))...).Store(&about)
	_ = w.Close()
	switch {
	case isAbsent(err):
		return nil, desktop.Errorf(desktop.ErrUnavailable, "KWin takes no pictures while it draws without OpenGL").
			WithFix("Give the machine a graphics device, or set HANDS_DESKTOP=private.")
	case strings.HasSuffix(errorName(err), "NoAuthorized"):
		return nil, errNotGranted
	case err != nil:
		return nil, err
	}
	return readPicture(r, about)
}

func readPicture(r io.Reader, about map[string]dbus.Variant) (*image.RGBA, error) {
	const rgb32, premultipliedARGB32, rgbx8888, premultipliedRGBA8888 = 4, 6, 16, 18 // of QImage::Format
	number := func(name string) int {
		n, _ := about[name].Value().(uint32)
		return int(n)
	}
	format := number("format")
	pixels := seat.Pixels{
		Width:     number("width"),
		Height:    number("height"),
		Stride:    number("stride"),
		BlueFirst: format >= rgb32 && format <= premultipliedARGB32,
		Opaque:    format == rgb32 || format == rgbx8888,
	}
	if !pixels.BlueFirst && (format < rgbx8888 || format > premultipliedRGBA8888) {
		return nil, errors.New("KWin's picture is in an unknown format")
	}
	data := make([]byte, pixels.Stride*pixels.Height)
	if _, err := io.ReadFull(r, data); err != nil {
		return nil, err
	}
	return pixels.Image(data)
}
