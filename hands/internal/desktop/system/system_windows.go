package system

import (
	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/win32"
)

// Main runs the program and returns its exit code. Call it first in main: it
// gives the drivers what they need from the process as a whole.
func Main(run func() int) int { return win32.Main(run) }

// Open returns the driver of that name, "auto" or "windows", without touching the desktop.
func Open(name string, _ desktop.Session, _ desktop.Safeguards) (desktop.Driver, error) {
	if name != "auto" && name != "windows" {
		why := desktop.Errorf(desktop.ErrUnavailable, "the %s driver cannot run on Windows", name)
		return desktop.Lacking("none", why.WithFix("Unset HANDS_DRIVER, or set it to auto.")), nil
	}
	return windows.New(win32.System()).Parts(), nil
}
