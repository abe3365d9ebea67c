// Package rescue turns a panic into an error, so that one fault cannot end a
// server while its device is moving.
package rescue

import (
	"errors"
	"log/slog"
	"runtime/debug"
)

// ErrPanic stands for a recovered panic. It carries no detail, since a panic's
// value may hold the user's text.
var ErrPanic = errors.New("internal error; the server's log on stderr has the cause")

// Call runs fn. If fn panics, it logs the stack and returns ErrPanic.
func Call(fn func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("recovered from a panic", "cause", cause, "stack", string(debug.Stack()))
			err = ErrPanic
		}
	}()
	return fn()
}

// Go runs fn on a new goroutine whose panic is only logged.
func Go(fn func()) {
	go func() {
		_ = Call(func() error { fn(); return nil })
	}()
}
