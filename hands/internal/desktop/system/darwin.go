//go:build darwin

package system

import "github.com/devicemcp/devicemcp/hands/internal/desktop"

// Main runs the program and returns its exit code.
func Main(run func() int) int { return run() }

func openMacOS() desktop.Driver { return none{errNoDisplay} }
