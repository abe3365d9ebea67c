//go:build unix

// Package private is a desktop of the agent's own: an Xvfb with a window manager,
// buses and a home folder, apart from the person's screen, input and clipboard. It
// is no sandbox, for its programs run as the person.
//
// A supervisor, which is this program under another name, starts all of that. When
// its input ends, as it does however the server ends, it ends it all again.
package private

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Desktop is a private desktop, which starts on first use.
type Desktop struct {
	dir    string
	person desktop.Session

	mu      sync.Mutex
	leash   io.Closer       // the supervisor's input
	ended   <-chan struct{} // closed when the supervisor has gone; nil before the first start
	closed  bool
	running atomic.Pointer[Running]
}

// New returns a desktop that keeps its apps' settings below dir.
func New(dir string, person desktop.Session) *Desktop { return &Desktop{dir: dir, person: person} }

// Session returns the desktop's session, which is empty until that has started.
func (d *Desktop) Session() desktop.Session {
	return desktop.Session{Start: d.start, Started: func() []string {
		if r := d.running.Load(); r != nil {
			return r.Env
		}
		return nil
	}}
}

// TakenOver reports whether the person has the desktop to themselves.
func (d *Desktop) TakenOver() bool {
	r := d.running.Load()
	return r != nil && r.TakenOver()
}

// report is the supervisor's one line of output.
type report struct {
	Running *Running `json:"running,omitempty"`
	Error   string   `json:"error,omitempty"`
}

// start starts the desktop unless it is running.
func (d *Desktop) start() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return errors.New("the server is ending")
	}
	if d.ended != nil {
		select {
		case <-d.ended:
		default:
			return nil
		}
	}
	if err := Check(d.person); err != nil {
		return err
	}
	if err := d.supervise(); err != nil {
		return desktop.Errorf(desktop.ErrUnavailable, "the private desktop did not start: %v", err).
			WithFix("Run `hands-mcp doctor` with the same settings, or unset HANDS_DESKTOP.")
	}
	return nil
}

func (d *Desktop) supervise() error {
	if !canRestart {
		return errors.New("this program's main function does not begin with hands.Main")
	}
	cmd := &exec.Cmd{
		Path:        "/proc/self/exe",
		Args:        []string{supervisorName, d.dir},
		Env:         inherited(d.person),
		Dir:         "/",
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	leash, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	var said report
	readErr := json.NewDecoder(out).Decode(&said)
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	if said.Running == nil {
		_ = leash.Close()
		return errors.Join(readErr, errors.New(said.Error))
	}
	d.leash = leash
	d.ended = ended
	d.running.Store(said.Running)
	return nil
}

// Close ends the desktop and its apps.
func (d *Desktop) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.closed = true
	if d.leash == nil {
		return
	}
	_ = d.leash.Close()
	select {
	case <-d.ended:
	case <-time.After(2 * quitTime): // the supervisor goes on by itself
	}
}

// inherited is what the desktop keeps of the person's environment: nothing that
// leads to their display, buses, agents or running apps.
func inherited(person desktop.Session) []string {
	kept := []string{
		"PATH", "USER", "LOGNAME", "SHELL", "LANG", "LANGUAGE", "TZ", "TMPDIR",
		"XDG_CONFIG_DIRS", "SSL_CERT_FILE", "SSL_CERT_DIR",
	}
	env := []string{"LANG=C.UTF-8"}
	for _, entry := range person.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if slices.Contains(kept, name) || strings.HasPrefix(name, "LC_") ||
			strings.HasSuffix(strings.ToLower(name), "_proxy") {
			env = append(env, entry)
		}
	}
	return append(env, "XDG_DATA_DIRS="+strings.Join(person.DataDirs(), ":")) // the person's own apps stay installed
}

// Check names the programs that a private desktop needs and lacks, with their packages.
func Check(person desktop.Session) error {
	var missing, packages []string
	for _, need := range [][2]string{{"Xvfb", "xvfb"}, {"openbox", "openbox"}, {"dbus-daemon", "dbus"}} {
		if _, err := exec.LookPath(need[0]); err != nil {
			missing = append(missing, need[0])
			packages = append(packages, need[1])
		}
	}
	if !slices.ContainsFunc(append(person.DataDirs(), "/usr/share"), offersAccessibilityBus) {
		missing = append(missing, "at-spi-bus-launcher")
		packages = append(packages, "at-spi2-core")
	}
	if missing == nil {
		return nil
	}
	return desktop.Errorf(desktop.ErrUnavailable, "a private desktop needs %s", strings.Join(missing, ", ")).
		WithFix("On Debian or Ubuntu: apt install %s", strings.Join(packages, " "))
}

func offersAccessibilityBus(dataDir string) bool {
	_, err := os.Stat(filepath.Join(dataDir, "dbus-1", "services", "org.a11y.Bus.service"))
	return err == nil
}
