//go:build unix

package kwin

import (
	"context"
	"errors"
	"image"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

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
		f, s, last = k.captureStill(ctx, shot)
		return !errors.Is(last, desktop.ErrExposed), nil
	})
	if err != nil {
		return nil, s, err
	}
	s.Painted = true
	return f.Image, s, last
}

// captureStill keeps a picture only if the withheld windows stood still around it.
func (k *kwin) captureStill(ctx context.Context, shot wayland.Shot) (f desktop.Frame, s wayland.Scene, err error) {
	s, before, err := k.judgedLook(ctx, shot.Shown)
	if err != nil {
		return f, s, err
	}
	if before.Partial && len(before.withheld(shot.Shown)) > 0 {
		f, err = k.compose(ctx, shot, s, before)
		return f, s, err
	}
	area := shot.Area
	f.Bounds = area
	f.Image, err = k.shoot(ctx, "CaptureArea", int32(area.X), int32(area.Y), uint32(area.Width), uint32(area.Height))
	if err != nil {
		return f, s, err
	}
	s, after, err := k.judgedLook(ctx, shot.Shown)
	if err != nil {
		return f, s, err
	}
	if !slices.Equal(before.withheld(shot.Shown), after.withheld(shot.Shown)) {
		return f, s, wayland.Exposed("a denied window is changing")
	}
	return f, s, k.redraw(ctx, f, s, after, shot.Shown, image.Rectangle{})
}

func (k *kwin) judgedLook(ctx context.Context, shown []uint32) (wayland.Scene, view, error) {
	s, v, err := k.look(ctx)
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
