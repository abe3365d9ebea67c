//go:build desktop && linux

package realapps_test

import (
	"fmt"
	"os/exec"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
	"github.com/devicemcp/devicemcp/shared/mcptest"
)

// stage is a desktop for one task, with a home folder and apps to install.
type stage interface {
	Env() []string
	Write(t testing.TB, name, text string) (path string)
	Install(t testing.TB, name string, command ...string)
	ChromiumCommand(t testing.TB, args ...string) []string
	FirefoxCommand(t testing.TB, args ...string) []string
	OfficeCommand(t testing.TB, args ...string) []string
	FormCommand(t testing.TB, toolkit string) []string
}

// setting is a kind of desktop.
type setting struct {
	manager string
	scale   float64
}

const gnome = string(xtest.GNOME48)

var (
	onX11   = []setting{{"openbox", 1}, {"xfwm4", 2}, {"xfwm4", 1}, {"openbox", 2}}
	onGNOME = []setting{{gnome, 1}, {gnome, 1.5}, {gnome, 1}, {gnome, 2}}
)

func (s setting) String() string { return fmt.Sprintf("%s,scale%g", s.manager, s.scale) }

// start gives apps a room of 1280x800 at every scale.
func (s setting) start(t testing.TB) stage {
	width, height := int(1280*s.scale), int(800*s.scale)
	if s.manager != gnome {
		return xtest.StartWith(t, xtest.Options{Manager: s.manager, Scale: int(s.scale), Width: width, Height: height})
	}
	return xtest.StartWayland(t, xtest.Wayland{
		Compositor: xtest.GNOME48,
		Server:     string(mcptest.Build(t, "hands/cmd/hands-mcp")),
		Monitors:   []xtest.Monitor{{Width: width, Height: height, Scale: s.scale}},
	})
}

// loadMachine keeps every core busy until the test ends.
func loadMachine(t testing.TB) {
	for range runtime.NumCPU() {
		spinner := exec.Command("sh", "-c", `while kill -0 "$PPID"; do :; done`)
		require.NoError(t, spinner.Start())
		t.Cleanup(func() {
			_ = spinner.Process.Kill()
			_ = spinner.Wait()
		})
	}
}
