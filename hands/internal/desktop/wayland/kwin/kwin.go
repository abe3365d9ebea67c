//go:build unix

// Package kwin is the Wayland back end for KDE Plasma. Windows come from a script in
// KWin, input goes through its fake-input protocol, and pictures come over D-Bus. KWin
// gives the last two only to a program that a desktop entry names, which Install writes.
package kwin

import (
	"cmp"
	"context"
	"slices"
	"syscall"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/seat"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/wire"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/x11"
)

// Name is what the back end is called.
const Name = "KWin"

type kwin struct {
	*seat.Seat
	script   *script
	board    keyboard
	xwayland x11.Xwayland

	// Of the gate:
	input      uint32 // the org_kde_kwin_fake_input
	gateBrush  brush
	latch      *speck
	latchAmong []wire.Global // the monitors when it was made
}

var errNotGranted = desktop.Errorf(desktop.ErrUnavailable,
	"KWin does not know this program, which has not been set up or has been moved or replaced").
	WithFix("Run `hands-mcp setup`, with --allow for a program that embeds it, and restart this server.")

// Dial connects to the session's KWin.
func Dial(ctx context.Context, session desktop.Session) (wayland.Compositor, error) {
	s, err := seat.Dial(ctx, session)
	if err != nil {
		return nil, err
	}
	k := &kwin{Seat: s}
	s.Devices = k
	if err := cmp.Or(k.followKeyboard(), s.Open(ctx)); err != nil {
		s.Close()
		return nil, err
	}
	k.xwayland.Session = session
	k.script, err = loadScript(ctx, session)
	if err != nil {
		s.Close()
		return nil, err
	}
	return k, nil
}

func (k *kwin) PID() int { return int(k.script.pid) }

func (k *kwin) Lost() bool { return k.Seat.Lost() || !k.script.bus.Connected() }

func (k *kwin) Close() {
	k.script.close()
	k.xwayland.Close()
	k.Seat.Close()
}

// window is what the script says of one.
type window struct {
	wayland.Window
	Handle string `json:"handle"`
	Floats bool   `json:"floats"` // it is a tooltip or a menu
}

// view is the script's scene, and the effects that are at work.
type view struct {
	Windows []window `json:"windows"`
	Focus   uint32   `json:"focus"`
	Menu    bool     `json:"menu"`
	// Partial says that the script is told neither of KWin's own windows nor of X11 pop-ups, as on Plasma 5.
	Partial bool `json:"partial"`
	effects []string
}

// overviews are the effects that take the keyboard and pointer.
var overviews = []string{"overview", "windowview", "desktopgrid", "cube", "tileseditor", "colorpicker"}

// mode asks for what the script cannot see. The function that it returns waits for the answer.
func (k *kwin) mode(ctx context.Context) func() (_ wayland.ShellMode, effects []string, _ error) {
	const get = "org.freedesktop.DBus.Properties.Get"
	askedLock := k.script.object("/ScreenSaver").GoWithContext(ctx, "org.freedesktop.ScreenSaver.GetActive", 0, nil)
	askedEffects := k.script.object("/Effects").GoWithContext(ctx, get, 0, nil, "org.kde.kwin.Effects", "activeEffects")
	return func() (_ wayland.ShellMode, effects []string, _ error) {
		var locked bool
		if err := (<-askedLock.Done).Store(&locked); err != nil && !isAbsent(err) {
			return "", nil, err
		}
		if err := (<-askedEffects.Done).Store(&effects); err != nil && !isAbsent(err) {
			return "", nil, err
		}
		switch {
		case locked:
			return wayland.Prompt, effects, nil
		case slices.ContainsFunc(effects, func(name string) bool { return slices.Contains(overviews, name) }):
			return wayland.Overview, effects, nil
		}
		return "", effects, nil
	}
}

func (k *kwin) look(ctx context.Context) (s wayland.Scene, v view, err error) {
	s, err = k.Survey(ctx)
	if err != nil {
		return s, v, err
	}
	mode := k.mode(ctx)
	if err := k.script.call(ctx, &v, "scene"); err != nil {
		return s, v, err
	}
	s.Shell, v.effects, err = mode()
	if s.Shell == "" && v.Menu {
		s.Shell = wayland.Menu
	}
	s.Focus = v.Focus
	for _, w := range v.Windows {
		s.Windows = append(s.Windows, w.Window)
	}
	return s, v, err
}

func (k *kwin) Scene(ctx context.Context) (wayland.Scene, error) {
	s, _, err := k.look(ctx)
	return s, err
}

func (k *kwin) Cursor(ctx context.Context) (at desktop.Point, err error) {
	err = k.script.call(ctx, &at, "cursor")
	return at, err
}

func (k *kwin) Hit(context.Context, desktop.Point) (wayland.Hit, error) {
	return wayland.Hit{ByOutline: true}, nil
}

func (k *kwin) MakeWay(context.Context) error { return nil }

func (k *kwin) Manage(ctx context.Context, w wayland.Window, action desktop.WindowAction, to desktop.Region) error {
	if action == wayland.Kill {
		return kill(w)
	}
	var found bool
	if err := k.script.call(ctx, &found, "manage", w.ID, action, to); err != nil || found {
		return err
	}
	return wayland.ErrGone
}

func kill(w wayland.Window) error {
	if w.X11 || w.PID <= 0 { // an X11 window names its own process, which in a sandbox is another's number
		return desktop.Errorf(desktop.ErrUnavailable, "KWin cannot say for sure which process that window is of").
			WithFix("Close it without force, or leave it to the person.")
	}
	return syscall.Kill(w.PID, syscall.SIGKILL)
}
