//go:build unix

// Package wayland drives a Wayland desktop. Wayland itself lets a program neither see
// nor work another, so all of that is asked of a back end for the compositor.
package wayland

import (
	"context"
	"image"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Compositor is a connection to a back end. Places are in its own logical coordinates. An input
// method returns when the compositor has dealt with that input.
type Compositor interface {
	Scene(ctx context.Context) (Scene, error)
	Activity(ctx context.Context) (desktop.Activity, error)
	Cursor(ctx context.Context) (desktop.Point, error)
	// Hit says what would get a click.
	Hit(ctx context.Context, at desktop.Point) (Hit, error)
	// Capture takes a picture in which no window but those shown appears in any form,
	// or else fails. The scene is of that moment.
	Capture(ctx context.Context, shot Shot) (image.Image, Scene, error)
	// Manage asks for an action, or Kill, and does not wait for the app.
	Manage(ctx context.Context, window Window, action desktop.WindowAction, to desktop.Region) error
	// MakeWay closes what of the shell's own would keep a new window from the keyboard.
	MakeWay(ctx context.Context) error

	Move(ctx context.Context, to desktop.Point) error
	// Button presses a button until Release.
	Button(ctx context.Context, button desktop.Button) error
	// Scroll turns the wheel by notches.
	Scroll(ctx context.Context, left, up int) error
	// Type strikes keys up to the first character that the layout lacks. Like Commit
	// and Press, it fails with ErrAstray when aim no longer holds.
	Type(ctx context.Context, aim Aim, text string) (typed int, err error)
	// Commit enters text as an input method does, if the app takes that.
	Commit(ctx context.Context, aim Aim, text string) (taken bool, err error)
	// Press strikes a key or holds it until Release, if the layout has it. aim is nil
	// for a modifier of the pointer.
	Press(ctx context.Context, aim *Aim, key Key, hold bool) (found bool, err error)
	// Release lets go of everything.
	Release(ctx context.Context) error

	ClipboardTypes(ctx context.Context) ([]string, error)
	ClipboardData(ctx context.Context, mimeType string, most int) ([]byte, error)
	// Offer replaces the clipboard. fetched gets a value when a program takes a format.
	Offer(ctx context.Context, formats map[string][]byte) (fetched <-chan struct{}, err error)
	// Select replaces the primary selection, which "" empties. fetched is nil where that is not told.
	Select(ctx context.Context, text string) (fetched <-chan struct{}, err error)

	// PID is the compositor's process, or 0.
	PID() int
	// Lost reports whether the connection has ended.
	Lost() bool
	Close()
}

// The failures that back ends have in common.
var (
	ErrAstray = desktop.Errorf(desktop.ErrAstray, "the keyboard no longer leads where it did")
	ErrGone   = desktop.Errorf(desktop.ErrNotFound, "the window or app has gone")
)

// ErrMenusExposed is the refusal of a picture that could hold a denied window's unlisted menus.
var ErrMenusExposed = desktop.Errorf(desktop.ErrExposed,
	"a denied window is on screen, and the compositor does not say where its menus are").
	WithFix("Ask the person to minimize it, or to move it to another workspace. snapshot works meanwhile.")

// Exposed is the refusal of a picture.
func Exposed(why string) error {
	return desktop.Errorf(desktop.ErrExposed, "%s", why).
		WithFix("Leave a prompt to the person. Escape closes an overview or a menu.")
}

// Outlasting returns a context that ends a little after ctx. How many keys went is wanted
// even of a call that is being cancelled.
func Outlasting(ctx context.Context) (context.Context, context.CancelFunc) {
	const graceTime = 2 * time.Second
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(graceTime, cancel) })
	return lasting, func() {
		stop()
		cancel()
	}
}

// TextFormats is text as a selection offers it.
func TextFormats(text string) map[string][]byte {
	formats := map[string][]byte{}
	for _, name := range textTypes {
		formats[name] = []byte(text)
	}
	return formats
}

// Kill is the action that ends a window's process.
const Kill desktop.WindowAction = "kill"

// Shot says what to take a picture of.
type Shot struct {
	Area  desktop.Region
	Shown []uint32 // windows
	Scale float64  // pixels to the point
	// Enough is a smaller scale that will do as well, or 0.
	Enough float64
}

// Scene is the desktop at one moment.
type Scene struct {
	Monitors []Monitor        `json:"monitors"`
	Windows  []Window         `json:"windows"` // from front to back
	Focus    uint32           `json:"focus"`   // 0 for none
	Shell    ShellMode        `json:"shell"`
	Activity desktop.Activity `json:"activity"`
	// Painted says of a picture that the places of the windows left out are marked in it.
	Painted bool `json:"-"`
}

// ShellMode is what of the shell's own has taken the input; "" for nothing.
type ShellMode string

// The modes.
const (
	Prompt   ShellMode = "prompt" // for a password, or the lock screen
	Dialog   ShellMode = "dialog" // to run a command or to log out
	Overview ShellMode = "overview"
	Menu     ShellMode = "menu" // or a window switcher
)

// Monitor is one display.
type Monitor struct {
	Bounds  desktop.Region `json:"bounds"`
	Scale   float64        `json:"scale"`
	Primary bool           `json:"primary"`
}

// Window is a window, menu or other pop-up.
type Window struct {
	ID       uint32         `json:"id"`
	PID      int            `json:"pid"`
	Class    string         `json:"class"`
	Instance string         `json:"instance"`
	Sandbox  string         `json:"sandbox"` // its id as a Flatpak or Snap
	Title    string         `json:"title"`
	Frame    desktop.Region `json:"frame"`  // with the title bar, without the shadow
	Buffer   desktop.Region `json:"buffer"` // with the shadow
	Client   desktop.Region `json:"client"` // without the compositor's title bar
	Popup    bool           `json:"popup"`
	Passive  bool           `json:"passive"` // clicks may pass through it
	Dialog   bool           `json:"dialog"`
	Hidden   bool           `json:"hidden"`
	X11      bool           `json:"x11"`
	// MenusUnlisted says that its menus and tooltips are not among a scene's windows.
	MenusUnlisted bool `json:"menusUnlisted"`
}

// Hit is what lies at a point: a window, the shell's bars and menus, or the bare desktop.
type Hit struct {
	Window uint32 `json:"window"`
	Chrome bool   `json:"chrome"`
	// ByOutline says that the compositor has no answer but the windows' places.
	ByOutline bool `json:"-"`
}

// Aim is where keys must go.
type Aim struct {
	Window   uint32           `json:"window"`
	Grabbed  bool             `json:"grabbed"` // the shell may have the keyboard
	Activity desktop.Activity `json:"activity"`
	// Unseized fails with ErrAstray if an X11 program has taken the keyboard, which no compositor says.
	Unseized func(context.Context) error `json:"-"`
}

// Allows reports whether keys may be sent in a mode.
func (a Aim) Allows(mode ShellMode) bool { return mode == "" || a.Grabbed && mode != Prompt }

// Key is a keysym, and the evdev code to strike if the layout lacks that, or 0.
type Key struct {
	Symbol uint32 `json:"symbol"`
	Code   int    `json:"code"`
}

func (s Scene) window(id uint32) (Window, bool) {
	i := slices.IndexFunc(s.Windows, func(w Window) bool { return w.ID == id })
	if i < 0 {
		return Window{}, false
	}
	return s.Windows[i], true
}

// origin is the main display's corner, from which points count.
func (s Scene) origin() desktop.Point {
	for _, m := range s.Monitors {
		if m.Primary {
			return desktop.Point{X: m.Bounds.X, Y: m.Bounds.Y}
		}
	}
	return desktop.Point{}
}

// points turns the compositor's coordinates into points.
func (s Scene) points(r desktop.Region) desktop.Region {
	r.X -= s.origin().X
	r.Y -= s.origin().Y
	return r
}

// native turns a point into the compositor's coordinates.
func (s Scene) native(p desktop.Point) desktop.Point {
	return desktop.Point{X: p.X + s.origin().X, Y: p.Y + s.origin().Y}
}

func (s Scene) nativeRegion(r desktop.Region) desktop.Region {
	corner := s.native(desktop.Point{X: r.X, Y: r.Y})
	r.X, r.Y = corner.X, corner.Y
	return r
}
