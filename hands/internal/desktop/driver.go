// Package desktop is what the server needs from an operating system: the parts
// of a Driver, and the plain values that cross them.
//
// A driver only talks to the system. Policy, pacing, retries and checks of
// coordinates belong to its caller, and so does asking the person.
package desktop

import (
	"context"
	"image"
)

// Driver is one desktop, in parts. It touches nothing until first used. A system
// starts from Lacking and fills in the parts that it has.
//
// Every method is safe for concurrent use and returns soon after its context
// ends. Callers serialise input themselves; reads and Halt may run beside it.
// Failures that a caller can act on are an *Error.
type Driver struct {
	// Name is "x11", "wayland", "macos", "fake", or "none" where there is no desktop.
	Name string
	// Session is where programs must be started to show on this desktop. It is zero
	// where a system has only the one.
	Session Session
	// TakenOver, if set, reports whether the person has claimed the desktop for themselves.
	TakenOver func() bool
	// DropSelection, if set, empties the selection that a middle click pastes.
	DropSelection func(context.Context) error
	// Nudge, if set, stands in for the Move that a pointer already in its place is spared.
	// It moves that away and back if an app may have lost track of it.
	Nudge func(ctx context.Context, at Point) error
	// StrictPopups says that a press closes a whole menu if it comes while a hover opens a submenu.
	StrictPopups bool

	Link
	Screen
	Recognizer
	Pointer
	Keyboard
	Monitor
	Clipboard
	WindowManager
	Launcher
	Accessibility
	Controls
}

// Safeguards is the little that a driver may need to know of the policy.
type Safeguards struct {
	KillSwitch string // the file that a desktop's own Stop creates
	Denied     Filter // for a system that can tell where such an app is only roughly
}

// Link is the driver's hold on the system.
type Link interface {
	// Check reports on each thing the driver needs from the system.
	Check(ctx context.Context) []Finding
	// Halt releases every key and button that the driver holds, and undoes what
	// typing has changed. It is repeatable, and cheap if there is nothing to do.
	Halt() error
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
	// Where a hidden app could show all the same, it is ErrExposed.
	Capture(ctx context.Context, region Region, hide Filter) (Frame, error)
}

// Reducer is a Screen for which each pixel is dear.
type Reducer interface {
	// CaptureReduced is Capture for a picture that will be shrunk, to a longer side that
	// longest gives for its full size. It may come at any size between the two.
	CaptureReduced(ctx context.Context, region Region, hide Filter, longest func(image.Point) int) (Frame, error)
}

// Recognizer reads text from pixels.
type Recognizer interface {
	// Recognize reads the text in a picture. Languages are tags like "en-US".
	// scale is the picture's pixels per point.
	Recognize(ctx context.Context, img *image.RGBA, scale float64, languages []string) ([]TextLine, error)
}

// Clipboard is the clipboard of copy and paste.
type Clipboard interface {
	// ReadClipboard gives the text if there is any, and otherwise the image.
	ReadClipboard(ctx context.Context) (Content, error)
	// ClipboardConcealed is Content.Concealed alone. It is asked before every action, so
	// it does not wait for a slow owner.
	ClipboardConcealed(ctx context.Context) bool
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

// WindowManager is the windows and their owners.
type WindowManager interface {
	// Focused is the app that has the focus. It is nil where no app has, and
	// ErrUnknownOwner where one has but cannot be named.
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
}

// Launcher is the apps, running and installed.
type Launcher interface {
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
