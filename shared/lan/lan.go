// Package lan explains failures to reach a device on the local network.
package lan

import (
	"errors"
	"runtime"
	"syscall"
)

// Hint returns advice to append to a dial error's text, or "".
func Hint(err error) string { return hint(runtime.GOOS, err) }

func hint(goos string, err error) string {
	if goos != "darwin" || !errors.Is(err, syscall.EHOSTUNREACH) {
		return ""
	}
	return "; macOS may be blocking this: allow the MCP client under Privacy & Security > Local Network, " +
		"or try `doctor` from a terminal"
}
