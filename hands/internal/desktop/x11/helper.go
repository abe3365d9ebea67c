//go:build unix

package x11

import (
	"os"
	"os/exec"
	"syscall"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// canRestart says that Main is in place to recognise the helpers' names.
var canRestart bool

// Main runs the program, unless it was started as one of the driver's helpers.
func Main(run func() int) int {
	switch os.Args[0] {
	case keeperName:
		return keep()
	case watchdogName:
		return watchOver()
	}
	canRestart = true
	return run()
}

// restart prepares this program to run as a helper, which outlives it.
func restart(name string, session desktop.Session) *exec.Cmd {
	return &exec.Cmd{
		Path:        "/proc/self/exe",
		Args:        []string{name},
		Env:         session.Environ(),
		Dir:         "/",
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
}
