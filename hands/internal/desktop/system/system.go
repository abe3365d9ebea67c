//go:build unix

// Package system chooses the driver for a session's desktop.
package system

import (
	"fmt"
	"runtime"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/x11"
)

// Open returns the driver of that name: "auto", "x11", "wayland" or "macos". It does not
// touch the desktop. Where the desktop cannot be driven, the driver's every
// method says why and how to fix it.
func Open(name string, session desktop.Session, guards desktop.Safeguards) (desktop.Driver, error) {
	wayland := session.Getenv("WAYLAND_DISPLAY") != "" || session.Getenv("XDG_SESSION_TYPE") == "wayland"
	switch {
	case name == "macos", name == "auto" && runtime.GOOS == "darwin":
		return openMacOS(), nil
	case name == "windows":
		return none(desktop.Errorf(desktop.ErrUnavailable, "the windows driver cannot run on %s", runtime.GOOS).
			WithFix("Unset HANDS_DRIVER, or set it to auto.")), nil
	case name == "wayland", name == "auto" && wayland:
		return openWayland(session, guards), nil
	case name != "auto" && name != "x11":
		return desktop.Driver{}, fmt.Errorf("unknown driver %q; use auto, x11, wayland, macos or fake", name)
	case session.Display() == "":
		return none(errNoDisplay), nil
	}
	return x11.New(session).Parts(), nil
}

func none(why *desktop.Error) desktop.Driver { return desktop.Lacking("none", why) }

var errNoDisplay = desktop.Errorf(desktop.ErrUnavailable, "there is no desktop to drive: DISPLAY is not set").
	WithFix("Some clients start servers without it. Put DISPLAY and XAUTHORITY, as a terminal on the desktop " +
		"shows them, in this server's \"env\" in the client's settings. " +
		"For a desktop of the agent's own, set HANDS_DESKTOP=private.")
