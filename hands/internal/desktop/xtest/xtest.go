//go:build unix

// Package xtest gives a test an X desktop of its own: Xvfb, a window manager and a
// D-Bus session, with a private home folder. Everything it starts ends with
// the test.
package xtest

import (
	"bufio"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/testenv"
)

// Patience bounds every wait. It is long because machines under test are busy.
const Patience = 60 * time.Second

// Desktop is a running X session.
type Desktop struct {
	Display string // such as ":1"
	Home    string

	vars    []string
	server  *Process
	manager *Process
	person  Person
}

// Start starts a 1920x1080 desktop.
func Start(t testing.TB) *Desktop { return StartSize(t, 1920, 1080) }

// StartSize starts a desktop of that many pixels.
func StartSize(t testing.TB, width, height int) *Desktop {
	t.Helper()
	return StartWith(t, Options{Width: width, Height: height})
}

// Options say what kind of desktop to start.
type Options struct {
	Width, Height int    // in pixels; 1920x1080 if zero
	Composites    bool   // xfwm4 does
	Manager       string // "openbox", the default, or "xfwm4"
	Scale         int    // by which apps enlarge themselves; 1 if zero
}

// StartWith starts a desktop of that kind.
func StartWith(t testing.TB, o Options) *Desktop {
	t.Helper()
	d := StartBare(t, "-screen", "0", fmt.Sprintf("%dx%dx24", cmp.Or(o.Width, 1920), cmp.Or(o.Height, 1080)))
	// With that variable set, though empty, the accessibility bus is not named on the root window, where Qt 5 looks.
	_, bus := d.announce(t, "env", "-u", "WAYLAND_DISPLAY", testenv.Program(t, "dbus-daemon"),
		"--session", "--nofork", "--print-address=3", "--address=unix:dir="+d.Home)
	d.vars = append(d.vars, "DBUS_SESSION_BUS_ADDRESS="+bus)
	if o.Scale > 1 {
		d.vars = append(d.vars, fmt.Sprint("GDK_SCALE=", o.Scale), fmt.Sprint("QT_SCALE_FACTOR=", o.Scale))
	}

	if o.Manager == "xfwm4" {
		compositor := "--compositor=off"
		if o.Composites {
			compositor = "--compositor=on"
		}
		d.manager = d.Spawn(t, "xfwm4", "--sm-client-disable", compositor, "--vblank=off")
		Await(t, "xfwm4 to start", func() bool {
			out, _ := d.Command(t, "xprop", "-root", "_NET_WORKAREA").Output()
			return strings.Contains(string(out), "CARDINAL")
		})
		return d
	}
	ready := filepath.Join(d.Home, "openbox-ready")
	d.manager = d.Spawn(t, "openbox", "--sm-disable", "--startup", "touch "+ready)
	Await(t, "openbox to start", func() bool {
		_, err := os.Stat(ready)
		return err == nil
	})
	return d
}

// StartBare starts Xvfb with those arguments, and nothing else.
func StartBare(t testing.TB, args ...string) *Desktop {
	t.Helper()
	// Not t.TempDir: the name of a socket must be short.
	home, err := os.MkdirTemp("", "xtest")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })

	d := &Desktop{Home: home, vars: []string{
		"HOME=" + home, "XDG_RUNTIME_DIR=" + home, "XAUTHORITY=" + filepath.Join(home, ".Xauthority"),
		"XDG_DATA_HOME=" + filepath.Join(home, ".local", "share"), "XDG_SESSION_TYPE=x11", "WAYLAND_DISPLAY=",
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(home, "no-bus"),
		"LANG=C.UTF-8", "GSETTINGS_BACKEND=memory", "GIO_USE_VFS=local", "GTK_USE_PORTAL=0",
		"GSK_RENDERER=cairo", "SAL_USE_VCLPLUGIN=gtk3", "TMPDIR=" + home,
	}}
	args = append([]string{"-displayfd", "3", "-nolisten", "tcp", "-noreset"}, args...)
	server, number := d.announce(t, "Xvfb", args...)
	d.server, d.Display = server, ":"+number
	d.vars = append(d.vars, "DISPLAY="+d.Display)
	return d
}

// announce starts a server that writes its address to descriptor 3 when ready.
func (d *Desktop) announce(t testing.TB, name string, args ...string) (*Process, string) {
	t.Helper()
	cmd := d.Command(t, name, args...)
	r, w, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { _ = r.Close() })
	cmd.ExtraFiles = []*os.File{w}
	p := start(t, cmd)
	require.NoError(t, w.Close())
	require.NoError(t, r.SetReadDeadline(time.Now().Add(Patience)))
	line, err := bufio.NewReader(r).ReadString('\n')
	require.NoError(t, err, "%s did not start", name)
	return p, strings.TrimSpace(line)
}

// Env is the whole environment for a program on this desktop.
func (d *Desktop) Env() []string {
	return append([]string{"PATH=" + os.Getenv("PATH")}, d.vars...)
}

// Setenv points the test's own process at this desktop.
func (d *Desktop) Setenv(t testing.TB) {
	for _, v := range d.vars {
		name, value, _ := strings.Cut(v, "=")
		t.Setenv(name, value)
	}
}

// Command prepares a program to run on this desktop.
func (d *Desktop) Command(t testing.TB, name string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(testenv.Program(t, name), args...)
	cmd.Env, cmd.Dir = d.Env(), d.Home
	return cmd
}

// Spawn starts a program and leaves it running.
func (d *Desktop) Spawn(t testing.TB, name string, args ...string) *Process {
	t.Helper()
	return start(t, d.Command(t, name, args...))
}

// Run runs a program, which must succeed, and returns its output.
func (d *Desktop) Run(t testing.TB, name string, args ...string) string {
	t.Helper()
	p := d.Spawn(t, name, args...)
	out := p.Output(t)
	require.Zero(t, p.cmd.ProcessState.ExitCode(), "%s %q: %s", name, args, read(t, p.cmd.Stderr))
	return out
}

// AwaitWindow waits until the focused window's title contains title.
func (d *Desktop) AwaitWindow(t testing.TB, title string) {
	t.Helper()
	Await(t, "a focused window titled "+title, func() bool {
		out, _ := d.Command(t, "xdotool", "getwindowfocus", "getwindowname").Output()
		return strings.Contains(string(out), title)
	})
}

// Server is the X server's process.
func (d *Desktop) Server() *Process { return d.server }

// Manager is the window manager's process.
func (d *Desktop) Manager() *Process { return d.manager }

// Kill ends the X server, as a logout would.
func (d *Desktop) Kill() { d.server.Kill() }

// Await polls until done is true, and fails the test after Patience.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline := time.Now().Add(Patience)
	for pause := 5 * time.Millisecond; !done(); pause = min(2*pause, 200*time.Millisecond) {
		require.False(t, time.Now().After(deadline), "gave up waiting for %s", what)
		time.Sleep(pause)
	}
}
