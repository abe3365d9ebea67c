//go:build unix && !darwin

package system

import (
	"maps"
	"runtime"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/helper"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/private"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/seat"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/x11"
)

// Main runs the program and returns its exit code. Call it first in main: it
// gives the drivers what they need from the process as a whole.
func Main(run func() int) int {
	jobs := maps.Clone(x11.Jobs)
	maps.Copy(jobs, seat.Jobs)
	return private.Main(func() int { return helper.Main(jobs, run) })
}

// CheckPrivate names what a private desktop lacks here, or is nil.
func CheckPrivate(person desktop.Session) error { return private.Check(person) }

// OpenPrivate returns the driver of a desktop of the agent's own, which starts on
// first use, keeps its apps' settings below dir, and ends when the driver is closed.
func OpenPrivate(dir string, person desktop.Session) desktop.Driver {
	own := private.New(dir, person)
	driver := x11.New(own.Session()).Parts()
	driver.Link = privateLink{driver.Link, own}
	driver.TakenOver = own.TakenOver
	return driver
}

type privateLink struct {
	desktop.Link
	own *private.Desktop
}

func (l privateLink) Close() error {
	defer l.own.Close()
	return l.Link.Close()
}

func openMacOS() desktop.Driver {
	return none(desktop.Errorf(desktop.ErrUnavailable, "the macos driver cannot run on %s", runtime.GOOS).
		WithFix("Unset HANDS_DRIVER, or set it to auto."))
}
