package win32

import (
	"sync"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
)

// system has no state: hooks, the clipboard's window and COM belong to the process.
type system struct{}

var setDPIAwareness = user("SetProcessDpiAwarenessContext")

// Without this, Windows scales every place and picture to suit an old program.
var usePhysicalPixels = sync.OnceFunc(func() {
	setDPIAwareness.do(word(abi.DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2))
})

// System returns this process's desktop.
func System() windows.System {
	usePhysicalPixels()
	return system{}
}

// Close leaves a text that is still lent on the clipboard.
func (system) Close() error { return board.handOver() }
