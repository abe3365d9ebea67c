package desktop

import (
	"errors"
	"fmt"
)

// The kinds of Error, for errors.Is. Any other error is a failed system call.
var (
	// ErrUnavailable: there is no desktop, or it lacks a program or service.
	ErrUnavailable = errors.New("unavailable")
	// ErrPermission: the system has not granted access.
	ErrPermission = errors.New("permission missing")
	// ErrNotFound: no such window, app or element.
	ErrNotFound = errors.New("not found")
	// ErrUnknownOwner: a window's app cannot be determined.
	ErrUnknownOwner = errors.New("owner unknown")
	// ErrInvalid: the request cannot be carried out as given.
	ErrInvalid = errors.New("invalid")
	// ErrAstray: a key was held back, since it would have missed its Target.
	ErrAstray = errors.New("astray")
	// ErrExposed: no picture was taken, since it could have shown what is denied.
	ErrExposed = errors.New("exposed")
)

// ErrPassword is the answer to an operation on a password field.
var ErrPassword = Errorf(ErrInvalid, "a password field is not read or written").
	WithFix("Ask the person to enter the password.")

// Error is a failure that a person or a model can act on. It never repeats
// typed text, a key or clipboard content.
type Error struct {
	Kind    error
	Message string
	Fix     string   // the next step, if there is one
	Known   []string // valid values, where a name was not recognised
	Near    []string // the valid values most like it
}

// Errorf makes an Error of a kind.
func Errorf(kind error, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// WithFix sets the next step and returns e.
func (e *Error) WithFix(format string, args ...any) *Error {
	e.Fix = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.Kind }
