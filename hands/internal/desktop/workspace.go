package desktop

import (
	"slices"
	"strconv"
	"strings"
)

// App is a program with a user interface.
type App struct {
	BundleID string // on X11 the WM_CLASS class; may be empty
	Name     string
	PID      int // 0 if not running or not known
	// Aliases are its other names: on X11 the WM_CLASS instance, the
	// executable and the desktop entry. A policy should judge them all.
	Aliases []string
}

// Names lists every name that the app goes by.
func (a App) Names() []string {
	names := append([]string{a.BundleID, a.Name}, a.Aliases...)
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// Is reports whether the app goes by name, ignoring case.
func (a App) Is(name string) bool {
	return slices.ContainsFunc(a.Names(), func(own string) bool { return strings.EqualFold(own, name) })
}

// Same reports whether two readings are of one running app.
func (a App) Same(b App) bool { return a.PID == b.PID && a.BundleID == b.BundleID }

// Launched is an app that was just started.
type Launched struct {
	App App // with the PID of the process started, which may hand its work to another
	// Failure gives the error, if that process ends badly. It may be nil.
	Failure <-chan error
	// Started reports whether a process comes of that one. It may be nil.
	Started func(pid int) bool
}

// Window is an ordinary top-level window.
type Window struct {
	Ref       string // see WindowRef
	App       App
	Title     string
	Bounds    Region // with the title bar and borders
	Focused   bool
	Dialog    bool // it belongs to another window, or says that it is a dialog
	Minimized bool // not on screen: minimized, hidden or on another workspace
}

// WindowRef names a window for as long as it exists.
func WindowRef(pid int, number uint32) string {
	return strconv.Itoa(pid) + ":" + strconv.FormatUint(uint64(number), 10)
}

// WindowAction is something done to a window.
type WindowAction string

// The window actions.
const (
	FocusWindow      WindowAction = "focus" // also unminimizes and raises
	MoveWindow       WindowAction = "move"
	ResizeWindow     WindowAction = "resize"
	MinimizeWindow   WindowAction = "minimize"
	UnminimizeWindow WindowAction = "unminimize"
	MaximizeWindow   WindowAction = "maximize"
	CloseWindow      WindowAction = "close" // asks; the app may decline
)

// Content is what a clipboard holds: text, an image, or neither.
type Content struct {
	Text string
	PNG  []byte
	// Concealed says that the app that copied it marked it as a password.
	Concealed bool
	// Owner is the process that offers it, or 0 where the system does not tell.
	Owner int
}
