package desktop

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Session is the login that a driver works in, which need not be the process's own.
type Session struct {
	// Env is the whole environment of its programs, in the form of os.Environ.
	// It names the display, its key and the buses. Later entries win.
	Env []string

	// A session that begins on first use has these two. A driver calls Start before
	// each attempt to connect; Started then gives the environment that Env adds to.
	Start   func() error
	Started func() []string
}

// Environ returns the environment. It is never nil, which to a command would mean
// the process's own.
func (s Session) Environ() []string {
	env := []string{}
	if s.Started != nil {
		env = append(env, s.Started()...)
	}
	return append(env, s.Env...)
}

// Getenv returns a variable's value, or "".
func (s Session) Getenv(name string) string {
	for _, entry := range slices.Backward(s.Environ()) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Display is the X display, such as ":0", or "".
func (s Session) Display() string { return s.Getenv("DISPLAY") }

// RuntimeDir is the folder of the login's sockets on Linux.
func (s Session) RuntimeDir() string {
	return cmp.Or(s.Getenv("XDG_RUNTIME_DIR"), fmt.Sprint("/run/user/", os.Getuid()))
}

// Bus is the address of the login's D-Bus.
func (s Session) Bus() string {
	return cmp.Or(s.Getenv("DBUS_SESSION_BUS_ADDRESS"), "unix:path="+s.RuntimeDir()+"/bus")
}

// DataDirs lists the folders of installed apps' data, the user's own first.
func (s Session) DataDirs() []string {
	own := cmp.Or(s.Getenv("XDG_DATA_HOME"), s.Getenv("HOME")+"/.local/share")
	shared := cmp.Or(s.Getenv("XDG_DATA_DIRS"), "/usr/local/share:/usr/share")
	return append([]string{own}, filepath.SplitList(shared)...)
}

// With returns the session with more variables, each as NAME=value.
func (s Session) With(vars ...string) Session {
	s.Env = slices.Concat(s.Env, vars)
	return s
}

// Command prepares a program to run in the session.
func (s Session) Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = s.Environ()
	return cmd
}
