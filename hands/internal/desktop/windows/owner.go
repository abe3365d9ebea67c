package windows

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Window classes.
const (
	storeWindow      = "Windows.UI.Core.CoreWindow"
	credentialPrompt = "Credential Dialog Xaml Host"
	dialogBox        = "#32770"
	popUpMenu        = "#32768"
)

// frameHost draws the frames of Store apps, which makes them look like its own.
const frameHost = "ApplicationFrameHost"

func isDesktop(w Window) bool { return w.Class == "Progman" || w.Class == "WorkerW" }

func showing(w Window) bool { return w.Visible && !w.Minimized && !w.Cloaked && !w.Frame.Empty() }

// isOrdinary reports whether a person would call it a window of an app.
func isOrdinary(w Window) bool {
	asleep := w.Cloaked && w.Class == storeWindow // as Start and Search are, most of the time
	return w.Visible && !w.Tool && w.Title != "" && w.Class != popUpMenu && !isDesktop(w) && !asleep
}

// topLevels adds the foreground window to the system's list, which misses Start and Search.
func (d *Driver) topLevels() (windows []Window) {
	handles := d.sys.TopLevels()
	if front := d.sys.Foreground(); front != 0 && !slices.Contains(handles, front) {
		handles = slices.Insert(slices.Clone(handles), 0, front)
	}
	for _, h := range handles {
		if w, exists := d.sys.Describe(h); exists {
			windows = append(windows, w)
		}
	}
	return windows
}

// root returns the top-level window that holds h.
func (d *Driver) root(h Handle) (Window, bool) {
	w, exists := d.sys.Describe(h)
	if exists && w.Root != h {
		return d.sys.Describe(w.Root)
	}
	return w, exists
}

// owners names the apps of windows, asking once about each process.
type owners struct {
	sys  System
	apps map[int]desktop.App
}

func (d *Driver) newOwners() owners { return owners{d.sys, map[int]desktop.App{}} }

// of returns the zero App for a window whose app cannot be named.
func (o owners) of(w Window) desktop.App {
	app := o.process(w.PID)
	if w.Class == credentialPrompt && app.PID != 0 { // it may run inside the app that asks
		app.Aliases = append(slices.Clone(app.Aliases), "CredentialUIBroker")
	}
	if !app.Is(frameHost) {
		return app
	}
	for _, h := range o.sys.Descendants(w.Handle) {
		if child, exists := o.sys.Describe(h); exists && child.PID != w.PID {
			return o.process(child.PID)
		}
	}
	return desktop.App{}
}

func (o owners) process(pid int) desktop.App {
	if app, asked := o.apps[pid]; asked {
		return app
	}
	var app desktop.App
	if p, err := o.sys.Process(pid); err == nil {
		app = appOf(p.Path, p.Description, p.PackageID)
		app.PID = pid
	}
	o.apps[pid] = app
	return app
}

// appOf names an app after its program: C:\Windows\notepad.exe is "notepad".
func appOf(program, name, packageID string) desktop.App {
	file := program[strings.LastIndexAny(program, `\/`)+1:]
	stem := file
	if dot := strings.LastIndex(file, "."); dot > 0 {
		stem = file[:dot]
	}
	app := desktop.App{BundleID: cmp.Or(stem, packageID), Name: cmp.Or(name, stem)}
	for _, alias := range []string{file, packageID} {
		if alias != "" {
			app.Aliases = append(app.Aliases, alias)
		}
	}
	return app
}

// ownerOf is nil for no window and for the bare desktop.
func (d *Driver) ownerOf(h Handle) (*desktop.App, Window, error) {
	if err := d.unlocked(); err != nil {
		return nil, Window{}, err
	}
	w, exists := d.root(h)
	if !exists || isDesktop(w) {
		return nil, Window{}, nil
	}
	app := d.newOwners().of(w)
	if app.PID == 0 {
		return nil, w, desktop.Errorf(desktop.ErrUnknownOwner, "the app of that window cannot be named")
	}
	return &app, w, nil
}

// Focused implements desktop.WindowManager.
func (d *Driver) Focused(context.Context) (*desktop.App, error) {
	app, _, err := d.ownerOf(d.sys.Foreground())
	return app, err
}

// OwnerAt implements desktop.WindowManager.
func (d *Driver) OwnerAt(_ context.Context, at desktop.Point) (*desktop.App, error) {
	app, _, err := d.ownerOf(d.sys.WindowAt(d.scale().pixel(at)))
	return app, err
}

var (
	errLocked = desktop.Errorf(desktop.ErrPermission, "the lock screen or an elevation prompt is showing").
			WithFix("Leave it to the person, and go on when they have dealt with it.")
	errElevated = desktop.Errorf(desktop.ErrPermission,
		"that window runs as administrator, and Windows drops input to it from this server").
		WithFix("Leave it to the person, or have them start the app without elevation.")
	errOurs = desktop.Errorf(desktop.ErrPermission, "that window is this server's question to the person").
		WithFix("Only they may answer it.")
)

// unlocked fails while the person's apps are out of reach. The lock screen's
// first page is an app on the ordinary desktop.
func (d *Driver) unlocked() error {
	front, exists := d.root(d.sys.Foreground())
	if d.sys.Secured() || exists && d.newOwners().process(front.PID).Is("LockApp") {
		return errLocked
	}
	return nil
}

// reachable fails unless input may go to the window h, which may be none.
func (d *Driver) reachable(h Handle) error {
	if err := d.unlocked(); err != nil {
		return err
	}
	w, exists := d.root(h)
	if !exists {
		return nil
	}
	p, err := d.sys.Process(w.PID)
	switch {
	case err != nil || p.Elevated:
		return errElevated
	case p.Ours && w.Class == dialogBox:
		return errOurs
	}
	return nil
}
