// Package windows drives the desktop of Windows 10 and 11. It holds the rules, and
// runs on any system; package win32 makes the calls. It has been run under Wine
// and against a stand-in, never on Windows itself.
package windows

import (
	"errors"
	"image"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// System is what the driver asks of Windows. All places are physical pixels.
type System interface {
	Screens
	Frames
	Devices
	Board
	Shell
	Automation
	Close() error
}

// Screens is the monitors.
type Screens interface {
	Monitors() []Monitor
	Grab(area image.Rectangle) (*image.RGBA, error)
	// Secured says that input goes to another desktop than ours, as it does at
	// the sign-in screen and an elevation prompt.
	Secured() bool
}

// Monitor is one display.
type Monitor struct {
	Bounds  image.Rectangle
	DPI     int
	Primary bool
}

// Handle names a window, or with 0 none.
type Handle uintptr

// Frames is the windows and their processes.
type Frames interface {
	// TopLevels lists windows from front to back. It may miss the shell's own.
	TopLevels() []Handle
	Descendants(Handle) []Handle
	Describe(Handle) (w Window, exists bool)
	Foreground() Handle
	WindowAt(image.Point) Handle
	// Arrange asks for an action, and does not wait. Moving and resizing take frame.
	Arrange(h Handle, action desktop.WindowAction, frame image.Rectangle)
	// Responds reports whether a window handles a message within limit.
	Responds(h Handle, limit time.Duration) bool
	Process(pid int) (Process, error)
	// WorkDone is the processor time of a process and its descendants.
	WorkDone(pid int) time.Duration
}

// Window is a window or a control.
type Window struct {
	Handle Handle
	Root   Handle // the top-level window that holds it, or itself
	PID    int
	Class  string
	Title  string          // only of a top-level window
	Frame  image.Rectangle // without the invisible borders

	Visible   bool
	Minimized bool
	Cloaked   bool // suspended or on another virtual desktop, though Visible
	Tool      bool // not on the taskbar
	Clear     bool // what lies behind it may show through
	Password  bool // an edit control that hides its text
}

// Process is a running program.
type Process struct {
	Path        string
	Description string // from its version resource
	PackageID   string // a Store app's application user model id
	// Elevated says that it ranks above us, so Windows drops our input in silence.
	Elevated bool
	Ours     bool // it is this program, in any process
}

// Devices is the keyboard and mouse.
type Devices interface {
	Send(...Event) error
	// Strike sends keys that go down and up again. If the person has struck a key
	// or clicked since, however late, none arrives and it fails with ErrAstray.
	Strike(since desktop.Activity, events ...Event) error
	Cursor() (image.Point, error)
	// KeyFor finds a character in the layout of the foreground window.
	KeyFor(char rune) (key VirtualKey, with desktop.Modifiers, ok bool)
	IsDown(VirtualKey) bool
	// FocusedControl is the window that takes the foreground window's keys.
	FocusedControl() Handle
	// Activity counts the input that Send did not make.
	Activity() (desktop.Activity, error)
}

// VirtualKey is a key by Windows' code.
type VirtualKey uint16

// Event is one piece of input. Exactly one of the fields above Up is set.
type Event struct {
	Key    VirtualKey
	Unit   uint16 // of UTF-16 text
	Button desktop.Button
	MoveTo *image.Point
	Wheel  image.Point // in 120ths of a notch; positive is right and up

	Up       bool
	Extended bool // the key is one of the duplicates away from the keypad
}

// Board is the clipboard.
type Board interface {
	// ReadClips gives the formats that wanted accepts.
	ReadClips(wanted func(format string) bool) ([]Clip, error)
	// WriteClips replaces the clipboard. If one clip is Delayed, fetched gives the
	// first process that asks for it, or 0 where that is not known.
	WriteClips(clips []Clip) (fetched <-chan int, err error)
	// OwnsClips reports whether nobody has copied since WriteClips.
	OwnsClips() bool
}

// Clip is one format on the clipboard. A standard format is named by its number, as "#13".
type Clip struct {
	Format  string
	Data    []byte
	Delayed bool
}

// Shell is the installed apps.
type Shell interface {
	// Shortcuts lists the Start menu's shortcuts to programs.
	Shortcuts() []Shortcut
	// StoreApps lists the rest of the Start menu. It is slow.
	StoreApps() []Shortcut
	// Start opens a shortcut. pid is 0 where another process did the starting.
	Start(Shortcut) (pid int, err error)
	Kill(pid int) error
}

// Shortcut is an entry of the Start menu.
type Shortcut struct {
	Name      string
	Open      string // what the shell is asked to open
	Program   string // its path; "" for a Store app
	PackageID string
}

// Automation is the elements of apps. Its methods return nil for none.
type Automation interface {
	ElementOf(Handle) Element
	ElementAt(image.Point) Element
	FocusedElement() Element
}

// Element is a live element. A call may take seconds if its app hangs.
type Element interface {
	// Facts fails with ErrGone once the element is no more.
	Facts() (Facts, error)
	// Name, Text and Caret may give a password away, so Facts comes first.
	Name() string
	Text(most int) (text string, ok bool)
	Caret() (before, selected string, ok bool)
	Children(most int) (children []Element, all bool)
	Parent() Element
	// Perform fails with errors.ErrUnsupported where the element declines.
	Perform(op desktop.Operation, value string) error
}

// ErrGone says that an element no longer exists.
var ErrGone = errors.New("the element has gone")

// Facts is all of an element but its words.
type Facts struct {
	ID     string // the same while it lives
	Type   int    // a UI Automation control type
	Class  string
	Window Handle // its own, if it has one
	Bounds image.Rectangle
	Web    bool // a browser engine made it

	Password  bool
	Offscreen bool
	Focused   bool
	Disabled  bool
	Editable  bool
	Selected  bool
	Pressable bool
	Checked   desktop.Switch
	Expanded  desktop.Switch
	Range     *Range
}

// Range is the number that an element holds, and its bounds.
type Range struct{ Value, Min, Max float64 }
