//go:build unix

package system

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/gnome"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/kwin"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/sway"
)

// desktopVariable holds a list such as "ubuntu:GNOME".
const desktopVariable = "XDG_CURRENT_DESKTOP"

// desktopOf returns the name of a desktop that has a back end, or "".
func desktopOf(session desktop.Session) string {
	for name := range strings.SplitSeq(strings.ToLower(session.Getenv(desktopVariable)), ":") {
		if name == "gnome" || name == "kde" || name == "sway" {
			return name
		}
	}
	if session.Getenv(desktopVariable) == "" && len(sway.Sockets(session)) > 0 { // sway may leave it unset
		return "sway"
	}
	return ""
}

func errNoBackEnd(session desktop.Session) *desktop.Error {
	name := session.Getenv(desktopVariable)
	if name == "" {
		return desktop.Errorf(desktop.ErrUnavailable, "which Wayland desktop this is cannot be told").
			WithFix("Set %s as a terminal on the desktop shows it; `hands-mcp config` there does.", desktopVariable)
	}
	return desktop.Errorf(desktop.ErrUnavailable, "under Wayland only GNOME, KDE and sway can be driven, not %s", name).
		WithFix("Set HANDS_DESKTOP=private, or log in to an X11 session.")
}

func openWayland(session desktop.Session, guards desktop.Safeguards) desktop.Driver {
	var backEnd wayland.BackEnd
	switch desktopOf(session) {
	case "gnome":
		backEnd.Name = gnome.Name
		backEnd.Dial = func(ctx context.Context) (wayland.Compositor, error) {
			return gnome.Dial(ctx, session, guards.KillSwitch)
		}
	case "kde":
		backEnd.Name = kwin.Name
		backEnd.Dial = func(ctx context.Context) (wayland.Compositor, error) { return kwin.Dial(ctx, session) }
	case "sway":
		backEnd.Name = sway.Name
		backEnd.Dial = func(ctx context.Context) (wayland.Compositor, error) { return sway.Dial(ctx, session) }
	default:
		return none(errNoBackEnd(session))
	}
	return wayland.New(session, backEnd, guards.Denied)
}

// Setup installs what the session's desktop needs for these programs to drive it, and
// says so on out.
func Setup(ctx context.Context, s desktop.Session, programs []string, guards desktop.Safeguards, out io.Writer) error {
	switch desktopOf(s) {
	case "gnome":
		return gnome.Install(ctx, s, gnome.Grant{Programs: programs, KillSwitch: guards.KillSwitch}, out)
	case "kde":
		return kwin.Install(ctx, s, programs, guards.KillSwitch, out)
	case "sway":
		sway.Advise(guards.KillSwitch, out)
		return nil
	}
	return explainNoSetup(s, out)
}

// Unset undoes Setup.
func Unset(ctx context.Context, session desktop.Session, out io.Writer) error {
	switch desktopOf(session) {
	case "gnome":
		return gnome.Remove(ctx, session, out)
	case "kde":
		return kwin.Remove(ctx, session, out)
	case "sway":
		fmt.Fprintln(out, "Nothing was installed for sway.")
		return nil
	}
	return explainNoSetup(session, out)
}

func explainNoSetup(session desktop.Session, out io.Writer) error {
	if runtime.GOOS == "darwin" {
		fmt.Fprintln(out, "Nothing was changed: on macOS, see `hands-mcp permissions`.")
		return nil
	}
	if session.Getenv(desktopVariable) == "" && session.Display() == "" {
		return fmt.Errorf("%s is not set; run this on the desktop, or set it to GNOME, KDE or sway", desktopVariable)
	}
	if session.Getenv("WAYLAND_DISPLAY") != "" {
		why := errNoBackEnd(session)
		return fmt.Errorf("%w. %s", why, why.Fix)
	}
	fmt.Fprintln(out, "Nothing was written: an X11 desktop needs no set-up.")
	return nil
}
