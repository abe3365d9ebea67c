//go:build unix

package xtest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/testenv"
)

// Compositor is a Wayland desktop of one version.
type Compositor string

// The compositors. The newer ones run in the Debian 13 root, and have no Xwayland.
// Apps are the machine's own under all of them.
const (
	GNOME43 Compositor = "gnome43"
	GNOME48 Compositor = "gnome48"
	KWin5   Compositor = "kwin5"
	KWin6   Compositor = "kwin6"
	Sway    Compositor = "sway"
)

// Wayland says which Wayland desktop to start.
type Wayland struct {
	Compositor Compositor
	Server     string    // the path of hands-mcp, whose setup is run first
	Monitors   []Monitor // from left to right; one of 1280x800 if nil
	RefreshHz  int       // of GNOME's monitors; 60 if 0
	Animated   bool      // GNOME 48 then animates windows, as it does with a graphics device
}

// Monitor is a display's size in pixels, and its scale.
type Monitor struct {
	Width, Height int
	Scale         float64
}

// Person is input that does not come from the server.
type Person interface {
	// Click clicks where the pointer is.
	Click(t testing.TB)
	// Keys holds keys down in order, by their evdev codes, and lets them go.
	Keys(t testing.TB, codes ...uint32)
	// Nudge moves the pointer a little.
	Nudge(t testing.TB)
}

// Person returns the person at a Wayland desktop.
func (d *Desktop) Person() Person { return d.person }

// StartWayland starts a headless compositor, for which the server has been set up.
func StartWayland(t testing.TB, w Wayland) *Desktop {
	t.Helper()
	home, err := os.MkdirTemp("", "xtest")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	d := &Desktop{Home: home, vars: []string{
		"HOME=" + home, "XDG_RUNTIME_DIR=" + home, "TMPDIR=" + home, "XDG_SESSION_TYPE=wayland", "LANG=C.UTF-8",
		"GSETTINGS_BACKEND=keyfile", "GIO_USE_VFS=local", "GTK_USE_PORTAL=0", "GSK_RENDERER=cairo",
		"SAL_USE_VCLPLUGIN=gtk3", "MOZ_ENABLE_WAYLAND=1",
	}}
	for _, variable := range []string{"DBUS_SYSTEM_BUS_ADDRESS", "DBUS_SESSION_BUS_ADDRESS"} {
		_, bus := d.announce(t, "dbus-daemon", "--session", "--nofork", "--print-address=3", "--address=unix:dir="+home)
		d.vars = append(d.vars, variable+"="+bus)
	}
	if w.Monitors == nil {
		w.Monitors = []Monitor{{1280, 800, 1}}
	}
	switch w.Compositor {
	case KWin5, KWin6:
		d.startKWin(t, w)
	case Sway:
		d.startSway(t, w)
	default:
		d.startGNOME(t, w)
	}
	return d
}

// inRoot returns a command as it is run beside the compositor.
func (c Compositor) inRoot(t testing.TB, command ...string) []string {
	if c != GNOME48 && c != KWin6 {
		return command
	}
	dir, err := os.Getwd()
	require.NoError(t, err)
	for ; dir != "/"; dir = filepath.Dir(dir) {
		script := filepath.Join(dir, "tools", "in-debian13.sh")
		if _, err := os.Stat(script); err == nil {
			return slices.Concat([]string{"env", "DEVICEMCP_DEBIAN13=" + testenv.Debian13(t), script}, command)
		}
	}
	t.Fatal("the test runs outside the repository")
	return nil
}

// setUp runs the server's setup, and returns what it said.
func (d *Desktop) setUp(t testing.TB, w Wayland, args ...string) string {
	setup := w.Compositor.inRoot(t, append([]string{w.Server, "setup"}, args...)...)
	return d.Run(t, setup[0], setup[1:]...)
}

// startCompositor starts one whose last words a failed test shows.
func (d *Desktop) startCompositor(t testing.TB, w Wayland, command ...string) {
	command = w.Compositor.inRoot(t, command...)
	d.server = d.Spawn(t, command[0], command[1:]...)
	d.manager = d.server
	t.Cleanup(func() {
		const shown = 600 // bytes
		if log := d.log(t); t.Failed() {
			t.Logf("%s said last:\n%s", w.Compositor, log[max(0, len(log)-shown):])
		}
	})
}

func (d *Desktop) log(t testing.TB) string {
	return read(t, d.server.cmd.Stdout) + read(t, d.server.cmd.Stderr)
}

func (d *Desktop) getenv(name string) (value string) {
	for _, entry := range d.vars {
		if rest, ok := strings.CutPrefix(entry, name+"="); ok {
			value = rest
		}
	}
	return value
}

// SetLayout changes GNOME's or KDE's keyboard layout, which takes effect soon after.
func (d *Desktop) SetLayout(t testing.TB, layout string) {
	t.Helper()
	if d.getenv("XDG_CURRENT_DESKTOP") == "KDE" {
		d.setKWinLayout(t, layout)
		return
	}
	d.Run(t, "gsettings", "set", "org.gnome.desktop.input-sources", "sources", "[('xkb', '"+layout+"')]")
}
