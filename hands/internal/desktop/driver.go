// Package desktop is what the server needs from an operating system: the
// Driver interface and the plain values that cross it.
//
// A driver only talks to the system. Policy, pacing, retries and checks of
// coordinates belong to its caller.
package desktop

import (
	"context"
	"errors"
	"image"
)

// Driver is one desktop. It touches nothing until first used.
//
// Every method is safe for concurrent use and returns soon after its context
// ends. Callers serialise input themselves; reads and Halt may run beside it.
// Failures that a caller can act on are an *Error.
type Driver interface {
	Screen
	Input
	Clipboard
	Workspace
	Accessibility

	// Name is "x11", "macos", "fake", or "none" where there is no desktop.
	Name() string
	// Check reports on each thing the driver needs from the system.
	Check(ctx context.Context) []Finding
	// Confirm shows prompt, as plain text, in a dialog with Deny (the default)
	// and Allow. It is true only for Allow. The dialog closes when ctx ends.
	Confirm(ctx context.Context, prompt string) (bool, error)
	// Close halts the driver and lets go of the system.
	Close() error
}

// Screen shows what is on the displays.
type Screen interface {
	// Displays reads the current layout, main display first.
	Displays(ctx context.Context) ([]Display, error)
	// Capture takes a new full-resolution picture of region, cut to the box
	// around the displays it touches; what lies on no display is black. The
	// cursor is not drawn, nor is any window of an app that hide accepts.
	// A region that touches no display is ErrInvalid. hide may be nil.
	Capture(ctx context.Context, region Region, hide Filter) (Frame, error)
	// Recognize reads the text in a picture. Languages are tags like "en-US".
	// scale is the picture's pixels per point.
	Recognize(ctx context.Context, img *image.RGBA, scale float64, languages []string) ([]TextLine, error)
}

// Input works the pointer and the keyboard. The methods wait for no delay of
// their own beyond what delivery needs.
type Input interface {
	Cursor(ctx context.Context) (Point, error)
	// Move puts the cursor at a point. While a button is down it drags.
	Move(ctx context.Context, to Point) error
	// Button presses or releases a mouse button.
	Button(ctx context.Context, event ButtonEvent) error
	// Scroll scrolls what is under the cursor.
	Scroll(ctx context.Context, by Scroll) error
	// Type enters text exactly, whatever the layout and lock keys; "\n" and
	// "\t" are the Return and Tab keys. It stops early when ctx ends. typed
	// counts the code points delivered, also on failure. Nothing stays held.
	Type(ctx context.Context, text string) (typed int, err error)
	// Press holds the chord's modifiers and strikes its key once, then once
	// more each time again returns true. again may be nil, may block and may
	// call the driver's reading methods. Nothing stays held.
	Press(ctx context.Context, chord Chord, again func() bool) error
	// SecureInput reports whether a password is being entered.
	SecureInput(ctx context.Context) (bool, error)
	// Halt releases every key and button that the driver holds. It is
	// repeatable, and does nothing on a driver that holds none.
	Halt() error
}

// Clipboard is the clipboard of copy and paste.
type Clipboard interface {
	// ReadClipboard gives the text if there is any, and otherwise the image.
	ReadClipboard(ctx context.Context) (Content, error)
	WriteClipboard(ctx context.Context, content Content) error
	// LendClipboard saves the clipboard with all its types, then writes text.
	LendClipboard(ctx context.Context, text string) (Loan, error)
}

// Loan is a clipboard that holds our text for the length of one paste.
type Loan interface {
	// AwaitFetch returns nil once the focused app has fetched the text, or the
	// context's error. Where the system cannot tell, it allows one second and
	// returns errors.ErrUnsupported.
	AwaitFetch(ctx context.Context) error
	// Restore puts back what was saved, unless someone has copied since.
	Restore(ctx context.Context) error
}

// Workspace is the apps and their windows.
type Workspace interface {
	// Focused is the app that would receive a key now. It is nil where no app
	// would, and ErrUnknownOwner where one would but cannot be named.
	Focused(ctx context.Context) (*App, error)
	// OwnerAt is the app that would receive a click at a point, menus and
	// title bars included. It is nil on the bare desktop, and ErrUnknownOwner
	// on a window whose app cannot be named.
	OwnerAt(ctx context.Context, at Point) (*App, error)
	// Windows lists ordinary windows from front to back, minimized ones too.
	Windows(ctx context.Context) ([]Window, error)
	// Manage acts on exactly the window ref, or fails with ErrNotFound. It
	// waits briefly for the effect. MoveWindow reads only the origin of bounds,
	// and ResizeWindow only its size.
	Manage(ctx context.Context, ref string, action WindowAction, bounds Region) error
	// Apps lists the running apps that a person would see as such.
	Apps(ctx context.Context) ([]App, error)
	// FindApp gives the installed app of that bundle id or name, ignoring case,
	// without starting it. For ErrNotFound, Error.Known names installed apps.
	FindApp(ctx context.Context, name string) (App, error)
	// Launch starts an app that FindApp gave.
	Launch(ctx context.Context, app App) (Launched, error)
	// Activate brings a running app to the front.
	Activate(ctx context.Context, app App) error
	// Quit asks a running app to quit or, with force, kills it. It does not
	// wait for the exit.
	Quit(ctx context.Context, app App, force bool) error
}

// Accessibility is the structure that apps publish for assistive technology.
type Accessibility interface {
	// Tree walks a running app parent first, and stops at the limits.
	// An app that publishes no tree is ErrNotFound.
	Tree(ctx context.Context, app App, limits TreeLimits) (Tree, error)
	// Locate reads the element ref again, with its app and window.
	// One that is gone, off screen or now another element is ErrNotFound.
	Locate(ctx context.Context, ref string) (Located, error)
}

// Finding is one line of a driver's report on its system.
type Finding struct {
	Name   string // such as "screen_recording"
	OK     bool
	Detail string // what was found
	Fix    string // what to do, if not OK
}

// The findings that every real driver makes: whether it may see the screen, and
// whether it may send input. They have the names of the two grants on macOS.
const (
	ScreenRecording = "screen_recording"
	InputAccess     = "accessibility"
)

// Found makes the finding that a check ended in err, or else found detail.
func Found(name, detail string, err error) Finding {
	if err == nil {
		return Finding{Name: name, OK: true, Detail: detail}
	}
	f := Finding{Name: name, Detail: err.Error()}
	if known, ok := errors.AsType[*Error](err); ok {
		f.Fix = known.Fix
	}
	return f
}
