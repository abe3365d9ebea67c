package mcpserver

import (
	"runtime/debug"
	"strings"
)

// version is set by the linker in release builds.
var version string

// Version returns the program's version, such as "0.1.0", or "devel" for a
// build that has none.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "devel"
}
