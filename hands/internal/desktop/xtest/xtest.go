// Package xtest gives a test an X desktop of its own: Xvfb, openbox and a
// D-Bus session, with a private home folder. Everything it starts ends with
// the test.
package xtest

import (
	"bufio"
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

	vars   []string
	server *Process
}

// Start starts a 1920x1080 desktop.
func Start(t testing.TB) *Desktop { return StartSize(t, 1920, 1080) }

// StartSize starts a desktop of that many pixels.
func StartSize(t testing.TB, width, height int) *Desktop {
	t.Helper()
	d := StartBare(t, "-screen", "0", fmt.Sprintf("%dx%dx24", width, height))
	_, bus := d.announce(t, "dbus-daemon", "--session", "--nofork", "--print-address=3", "--address=unix:dir="+d.Home)
	d.vars = append(d.vars, "DBUS_SESSION_BUS_ADDRESS="+bus)

	ready := filepath.Join(d.Home, "openbox-ready")
	d.Spawn(t, "openbox", "--sm-disable", "--startup", "touch "+ready)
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
	}}
	server, number := d.announce(
		t,
		"Xvfb",
		append([]string{"-displayfd", "3", "-nolisten", "tcp", "-noreset"}, args...)...)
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

// Chromium opens url in a new browser that joins the accessibility bus.
func (d *Desktop) Chromium(t testing.TB, url string, flags ...string) *Process {
	t.Helper()
	cmd := d.Command(t, "chromium", append(d.ChromiumFlags(t, flags...), url)...)
	cmd.Env = append(cmd.Env, "ACCESSIBILITY_ENABLED=1")
	return start(t, cmd)
}

// ChromiumFlags adds to flags those for a new profile that stays off the network.
func (d *Desktop) ChromiumFlags(t testing.TB, flags ...string) []string {
	t.Helper()
	profile, err := os.MkdirTemp(d.Home, "chromium")
	require.NoError(t, err)
	flags = append(flags, "--user-data-dir="+profile, "--test-type",
		"--no-first-run", "--no-default-browser-check", "--password-store=basic", "--disable-gpu", "--disable-quic",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	return flags
}

// Server is the X server's process.
func (d *Desktop) Server() *Process { return d.server }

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
