// Package system chooses the driver for the desktop that the process runs on.
package system

import (
	"fmt"
	"os"
	"runtime"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/x11"
)

// Open returns the driver of that name: "auto", "x11" or "macos". It does not
// touch the desktop. Where the desktop cannot be driven, the driver's every
// method says why and how to fix it.
func Open(name string) (desktop.Driver, error) {
	switch {
	case name == "macos", name == "auto" && runtime.GOOS == "darwin":
		return openMacOS(), nil
	case name != "auto" && name != "x11":
		return nil, fmt.Errorf("unknown driver %q; use auto, x11, macos or fake", name)
	case name == "auto" && (os.Getenv("WAYLAND_DISPLAY") != "" || os.Getenv("XDG_SESSION_TYPE") == "wayland"):
		return none{x11.ErrWayland}, nil
	case os.Getenv("DISPLAY") == "":
		return none{errNoDisplay}, nil
	}
	return x11.New(os.Getenv("DISPLAY")), nil
}

var errNoDisplay = desktop.Errorf(desktop.ErrUnavailable, "there is no desktop to drive: DISPLAY is not set").
	WithFix("Some clients start servers without it. Put DISPLAY and XAUTHORITY, as a terminal on the desktop shows them, " +
		"in this server's \"env\" in the client's settings. To try the tools without a desktop, set HANDS_DRIVER=fake.")
