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
	// Obscured reports whether a click at a point of an element would reach
	// something else of its app, such as a menu or a page's banner.
	Obscured(ctx context.Context, ref string, at Point) (bool, error)
	// Focus describes the element of an app that has the keyboard focus, with up
	// to back code points of its text. It is quick enough to be polled.
	Focus(ctx context.Context, app App, back int) (Focus, error)
	// NoteSecrets remembers the password fields that an app shows now, so that
	// they stay secret if it later reveals what they hold. It gives them, and those
	// that once were.
	NoteSecrets(ctx context.Context, app App) ([]SecretField, error)
	// Secrets gives the places of the fields that were ever seen as password
	// fields, and that are now on screen and not empty.
	Secrets(ctx context.Context) ([]Located, error)
	// ReadText gives what an element and all below it say, in reading order, whether
	// on screen or not. It stops soon after most code points.
	ReadText(ctx context.Context, ref string, most int) (string, error)
	// Cells gives a range of a spreadsheet by rows, the blank cells too.
	Cells(ctx context.Context, sheet string, first, last Cell) ([]Element, error)
	// Options names the choices of a combo box, as far as that is possible
	// without opening it.
	Options(ctx context.Context, ref string) ([]string, error)
}

// SecretField is a field that is or was a password field.
type SecretField struct {
	Ref     string
	Region  Region // empty while it is scrolled out of view
	Length  int    // in characters; 0 where the system does not tell
	Focused bool
	Filled  bool // it may hold text
	Shown   bool // it holds text, and does not hide it
}

// Dots are what a page's style can draw in place of a field's characters. It takes
// TellingDots of them to know such a field: fewer may be what it holds.
const (
	Dots        = "•◦■"
	TellingDots = 3
)

// Controls works elements by other means than pointer and keyboard.
type Controls interface {
	// Perform asks an element for an operation. Apps often accept one and do
	// nothing, so the caller reads the result back. It is errors.ErrUnsupported
	// where the element declines, and ErrInvalid for a password field.
	Perform(ctx context.Context, ref string, op Operation, value string) error
}

// Operation is something asked of an element.
type Operation int

// The operations. Only the last three take a value.
const (
	Activate  Operation = iota // what a click would do
	TakeFocus                  // within its window
	Reveal                     // scroll it into view
	Select                     // among its siblings
	Deselect                   // so that no selection holds any of its text
	Choose                     // the option of a combo box that has exactly that name
	SetText
	SetNumber
)

// Focus is the element that takes an app's keys.
type Focus struct {
	// Known is false where the app cannot be checked: it publishes no tree, or
	// the search gave up. The fields below Tainted are then zero.
	Known bool
	// Tainted says that a password has been shown, in any app. Merely selecting it would
	// have put it into the selection that X11 and Wayland paste at a middle click.
	Tainted bool
	Lags    bool // the tree is a web engine's, which trails the input

	Ref    string // empty if no element has the focus
	Role   string
	Title  string
	Region Region

	Password bool // it is a password field, or was once seen as one
	Terminal bool
	Prompts  bool // a terminal whose cursor stands after a request for a password
	Editable bool
	// Readable says that typed text arrives in the fields below, which count
	// code points. It is false for a password field, which may give its Length.
	Readable bool
	Length   int
	Caret    int // the start of the selection, if there is one
	Selected int
	Before   string // the text up to Caret
}
