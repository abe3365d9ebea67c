//go:build unix

package wayland

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/atspi"
)

// appOf returns the zero App for a window with neither a class nor a process.
func (d *driver) appOf(s Scene, w Window) desktop.App {
	named := w
	for _, other := range s.Windows { // a menu leaves its name to the app's other windows
		if named.Class == "" && w.PID != 0 && other.PID == w.PID {
			named = other
		}
	}
	app := d.entries.AppOf(named.Class, named.Instance, w.PID)
	if named.Sandbox != "" {
		app.Aliases = append(app.Aliases, named.Sandbox)
	}
	return app
}

var (
	errPrompt = desktop.Errorf(desktop.ErrUnknownOwner, "a lock screen or the desktop's own prompt is showing").
			WithFix("Leave it to the person.")
	errOverview = desktop.Errorf(desktop.ErrUnknownOwner, "the shell's overview is open").
			WithFix("Close it with Escape.")
	errDialog = desktop.Errorf(desktop.ErrUnknownOwner, "a dialog of the shell's own is open").
			WithFix("Close it with Escape.")
	errNameless = desktop.Errorf(desktop.ErrUnknownOwner, "the window has neither a class nor a known process")
)

// ownerOf names a window's app; 0 is no window.
func (d *driver) ownerOf(s Scene, id uint32) (*desktop.App, error) {
	if s.Shell == Prompt {
		return nil, errPrompt
	}
	if id == 0 {
		return nil, nil
	}
	w, _ := s.window(id)
	if app := d.appOf(s, w); app.Name != "" {
		return &app, nil
	}
	return nil, errNameless
}

func (d *driver) Focused(ctx context.Context) (*desktop.App, error) {
	s, err := d.scene(ctx)
	if err != nil {
		return nil, err
	}
	return d.ownerOf(s, s.Focus)
}

func (d *driver) OwnerAt(ctx context.Context, at desktop.Point) (*desktop.App, error) {
	s, hit, err := d.hit(ctx, at)
	switch {
	case err != nil:
		return nil, err
	case s.Shell == Overview: // where a click can reach any window
		return nil, errOverview
	case s.Shell == Dialog:
		return nil, errDialog
	case s.Shell == Menu, s.Shell == "" && hit.Chrome:
		return &desktop.App{Name: d.backEnd.Name}, nil
	case hit.ByOutline:
		return d.ownerByOutline(s, s.native(at))
	}
	return d.ownerOf(s, hit.Window)
}

// hit waits for a window that is listed at a point to be drawn there. One that has just
// opened or moved is not until the next frame, or the end of its animation.
func (d *driver) hit(ctx context.Context, at desktop.Point) (s Scene, hit Hit, err error) {
	const limit = time.Second // after which it is taken to let clicks through
	_, err = desktop.Poll(ctx, limit, func() (bool, error) {
		s, err = d.sceneAfterOverview(ctx)
		if err != nil {
			return false, err
		}
		hit, err = d.compositor().Hit(ctx, s.native(at))
		top := slices.IndexFunc(s.Windows, func(w Window) bool {
			return !w.Hidden && !w.Passive && w.Frame.Contains(s.native(at))
		})
		isDrawn := top < 0 || slices.ContainsFunc(s.Windows[:top+1], func(w Window) bool { return w.ID == hit.Window })
		return isDrawn || hit.ByOutline || hit.Chrome || s.Shell != "", err
	})
	return s, hit, err
}

var errMenus = desktop.Errorf(desktop.ErrUnknownOwner, "a denied app has the focus, and its menus could be anywhere").
	WithFix("Give another window the focus with window_focus.")

// ownerByOutline gives a doubtful point to a denied app.
func (d *driver) ownerByOutline(s Scene, at desktop.Point) (*desktop.App, error) {
	const grip = 12 // points outside a window at which it can still be resized
	isDenied := func(w Window) bool { return d.denied(d.appOf(s, w)) }
	for _, w := range s.Windows {
		f := w.Frame
		near := desktop.Region{X: f.X - grip, Y: f.Y - grip, Width: f.Width + 2*grip, Height: f.Height + 2*grip}
		if w.Hidden || !near.Contains(at) {
			continue
		}
		if isDenied(w) {
			return d.ownerOf(s, w.ID)
		}
		if f.Contains(at) && !w.Passive {
			return d.ownerBelowMenus(s, w.ID)
		}
	}
	return d.ownerBelowMenus(s, 0)
}

func (d *driver) ownerBelowMenus(s Scene, id uint32) (*desktop.App, error) {
	if focused, ok := s.window(s.Focus); ok && focused.MenusUnlisted && d.denied(d.appOf(s, focused)) {
		return nil, errMenus
	}
	return d.ownerOf(s, id)
}

// sceneAfterOverview allows for an overview that is closing.
func (d *driver) sceneAfterOverview(ctx context.Context) (s Scene, err error) {
	const closingTime = 500 * time.Millisecond
	_, err = desktop.Poll(ctx, closingTime, func() (_ bool, err error) {
		s, err = d.scene(ctx)
		return s.Shell != Overview, err
	})
	return s, err
}

func ref(w Window) string { return desktop.WindowRef(w.PID, w.ID) }

func (d *driver) Windows(ctx context.Context) (list []desktop.Window, err error) {
	s, err := d.scene(ctx)
	for _, w := range s.Windows {
		if w.Popup || w.Frame.Empty() {
			continue
		}
		list = append(list, desktop.Window{
			Ref:       ref(w),
			App:       d.appOf(s, w),
			Title:     w.Title,
			Bounds:    s.points(w.Frame),
			Focused:   w.ID == s.Focus,
			Dialog:    w.Dialog,
			Minimized: w.Hidden,
		})
	}
	return list, err
}

// find returns the ordinary windows that fit, foremost first; there is at least one.
func (d *driver) find(ctx context.Context, fits func(Scene, Window) bool) (s Scene, found []Window, err error) {
	s, err = d.scene(ctx)
	for _, w := range s.Windows {
		if !w.Popup && fits(s, w) {
			found = append(found, w)
		}
	}
	if err == nil && len(found) == 0 {
		err = ErrGone
	}
	return s, found, err
}

func (d *driver) Manage(ctx context.Context, wanted string, action desktop.WindowAction, bounds desktop.Region) error {
	s, found, err := d.find(ctx, func(_ Scene, w Window) bool { return ref(w) == wanted })
	if err != nil {
		return err
	}
	return d.manage(ctx, found[0], action, s.nativeRegion(bounds))
}

func (d *driver) manage(ctx context.Context, was Window, action desktop.WindowAction, to desktop.Region) error {
	if err := d.compositor().Manage(ctx, was, action, to); err != nil {
		return err
	}
	focuses := action == desktop.FocusWindow || action == desktop.UnminimizeWindow
	limit := time.Second
	if focuses {
		limit = 5 * time.Second
	}
	done, err := desktop.Poll(ctx, limit, func() (bool, error) {
		s, err := d.scene(ctx)
		return tookEffect(s, was, action, to), err
	})
	if err == nil && focuses && !done {
		return errors.New("the compositor did not give that window the focus")
	}
	return err
}

func tookEffect(s Scene, was Window, action desktop.WindowAction, to desktop.Region) bool {
	now, exists := s.window(was.ID)
	switch action {
	case desktop.MoveWindow:
		return now.Frame.X == to.X && now.Frame.Y == to.Y
	case desktop.ResizeWindow:
		return now.Frame.Width == to.Width && now.Frame.Height == to.Height
	case desktop.MinimizeWindow:
		return now.Hidden
	case desktop.MaximizeWindow:
		return now.Frame != was.Frame
	case desktop.CloseWindow:
		return !exists
	}
	focused, _ := s.window(s.Focus) // a window's modal dialog takes the focus in its place
	return s.Shell == "" && (focused.ID == was.ID || focused.Dialog && focused.PID == was.PID)
}

func (d *driver) Apps(ctx context.Context) (apps []desktop.App, err error) {
	windows, err := d.Windows(ctx)
	for _, w := range windows {
		if w.App.Name != "" && !slices.ContainsFunc(apps, w.App.Same) {
			apps = append(apps, w.App)
		}
	}
	return apps, err
}

func (d *driver) FindApp(_ context.Context, name string) (desktop.App, error) {
	e, err := d.entries.Find(name)
	return e.App(), err
}

func (d *driver) Launch(ctx context.Context, app desktop.App) (desktop.Launched, error) {
	if err := d.connect(ctx); err != nil {
		return desktop.Launched{}, err
	}
	if err := d.compositor().MakeWay(ctx); err != nil {
		return desktop.Launched{}, err
	}
	return d.entries.Launch(app, atspi.PublishEnv()...)
}

func (d *driver) windowsOf(ctx context.Context, app desktop.App) ([]Window, error) {
	_, found, err := d.find(ctx, func(s Scene, w Window) bool { return d.appOf(s, w).Same(app) })
	return found, err
}

func (d *driver) Activate(ctx context.Context, app desktop.App) error {
	found, err := d.windowsOf(ctx, app)
	if err != nil {
		return err
	}
	shown := slices.IndexFunc(found, func(w Window) bool { return !w.Hidden })
	return d.manage(ctx, found[max(0, shown)], desktop.FocusWindow, desktop.Region{})
}

func (d *driver) Quit(ctx context.Context, app desktop.App, force bool) error {
	found, err := d.windowsOf(ctx, app)
	if err == nil && force {
		return d.compositor().Manage(ctx, found[0], Kill, desktop.Region{})
	}
	for _, w := range found {
		closing := d.compositor().Manage(ctx, w, desktop.CloseWindow, desktop.Region{})
		if !errors.Is(closing, desktop.ErrNotFound) { // it may have gone with another
			err = cmp.Or(err, closing)
		}
	}
	return err
}
