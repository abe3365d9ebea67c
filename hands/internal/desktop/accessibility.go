package desktop

import "context"

// Accessibility is the structure that apps publish for assistive technology.
// No method asks an app for work without a bound, and none reads a password.
type Accessibility interface {
	// Tree walks a running app parent first, and stops at the limits.
	// An app that publishes no tree is ErrNotFound.
	Tree(ctx context.Context, app App, limits TreeLimits) (Tree, error)
	// Locate reads the element ref again, with its app and window.
	// One that is gone or hidden is ErrNotFound.
	Locate(ctx context.Context, ref string) (Located, error)
	// Focus describes the element of an app that has the keyboard focus, with up
	// to back code points of its text. It is quick enough to be polled.
	Focus(ctx context.Context, app App, back int) (Focus, error)
	// NoteSecrets remembers the password fields that an app shows now, so that
	// they stay secret if it later reveals what they hold.
	NoteSecrets(ctx context.Context, app App) error
	// Secrets gives the places of the fields that were ever seen as password
	// fields, and that are now on screen and not empty.
	Secrets(ctx context.Context) ([]Located, error)
}

// Focus is the element that takes an app's keys.
type Focus struct {
	// Known is false where the app cannot be checked: it publishes no tree, or
	// the search gave up. The other fields are then zero.
	Known bool
	Lags  bool // the tree is a web engine's, which trails the input

	Ref    string // empty if no element has the focus
	Role   string
	Title  string
	Region Region

	Password bool // it is a password field, or was once seen as one
	Terminal bool
	Editable bool
	// Readable says that typed text arrives in the fields below, which count
	// code points. It is false for a password field.
	Readable bool
	Length   int
	Caret    int // the start of the selection, if there is one
	Selected int
	Before   string // the text up to Caret
}
