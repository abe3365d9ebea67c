package desktop

import (
	"context"
	"os/exec"
	"slices"
	"strings"
)

// Session is the login that a driver works in, which need not be the process's own.
type Session struct {
	// Env is the whole environment of its programs, in the form of os.Environ.
	// It names the display, its key and the buses. Later entries win.
	Env []string
}

// Getenv returns a variable's value, or "".
func (s Session) Getenv(name string) string {
	for _, entry := range slices.Backward(s.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Display is the X display, such as ":0", or "".
func (s Session) Display() string { return s.Getenv("DISPLAY") }

// With returns the session with more variables, each as NAME=value.
func (s Session) With(vars ...string) Session { return Session{Env: slices.Concat(s.Env, vars)} }

// Command prepares a program to run in the session.
func (s Session) Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = append([]string{}, s.Env...) // nil would mean the process's own
	return cmd
}
