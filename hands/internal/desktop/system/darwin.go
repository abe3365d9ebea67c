//go:build darwin

package system

import (
	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/macos"
)

// Main runs the program and returns its exit code. Call it first in main: it
// gives the drivers what they need from the process as a whole.
func Main(run func() int) int { return macos.Main(run) }

func openMacOS() desktop.Driver { return macos.New(macos.Load).Parts() }
