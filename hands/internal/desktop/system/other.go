//go:build !darwin

package system

import (
	"runtime"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/x11"
)

// Main runs the program and returns its exit code. Call it first in main: it
// gives the drivers what they need from the process as a whole.
func Main(run func() int) int { return x11.Main(run) }

func openMacOS() desktop.Driver {
	return none(desktop.Errorf(desktop.ErrUnavailable, "the macos driver cannot run on %s", runtime.GOOS).
		WithFix("Unset HANDS_DRIVER, or set it to auto."))
}
