package fake

import (
	"context"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Install makes an app available to FindApp.
func (d *Desktop) Install(app desktop.App) {
	d.change(func() { d.installed = append(d.installed, app) })
}

// Focused implements desktop.WindowManager.
func (d *Desktop) Focused(ctx context.Context) (*desktop.App, error) {
	return read(ctx, d, "Focused", func() (*desktop.App, error) { return owner(d.focus) })
}

// OwnerAt implements desktop.WindowManager.
func (d *Desktop) OwnerAt(ctx context.Context, at desktop.Point) (*desktop.App, error) {
	return read(ctx, d, "OwnerAt", func() (*desktop.App, error) { return owner(d.at(at)) })
}

func owner(w *window) (*desktop.App, error) {
	switch {
	case w == nil:
		return nil, nil
	case w.App.PID == 0:
		return nil, desktop.Errorf(desktop.ErrUnknownOwner, "the window names no app")
	}
	return new(w.App), nil
}

// Windows implements desktop.WindowManager.
func (d *Desktop) Windows(ctx context.Context) ([]desktop.Window, error) {
	return read(ctx, d, "Windows", func() ([]desktop.Window, error) {
		list := make([]desktop.Window, len(d.windows))
		for i, w := range d.windows {
			list[i] = w.Window
			list[i].Focused = w == d.focus
		}
		return list, nil
	})
}

// Manage implements desktop.WindowManager.
func (d *Desktop) Manage(ctx context.Context, ref string, action desktop.WindowAction, bounds desktop.Region) error {
	return d.do(ctx, "Manage", func() error {
		w := d.find(ref)
		if w == nil {
			return desktop.Errorf(desktop.ErrNotFound, "there is no such window")
		}
		d.record("%s %s", action, ref)
		switch action {
		case desktop.FocusWindow, desktop.UnminimizeWindow:
			d.raise(w)
		case desktop.MoveWindow:
			w.Bounds.X, w.Bounds.Y = bounds.X, bounds.Y
		case desktop.ResizeWindow:
			w.Bounds.Width, w.Bounds.Height = bounds.Width, bounds.Height
		case desktop.MinimizeWindow:
			w.Minimized = true
			d.refocus()
		case desktop.MaximizeWindow:
			w.Bounds = d.displays[0].Bounds
		case desktop.CloseWindow:
			d.remove(func(other *window) bool { return other == w })
		}
		return nil
	})
}

// Apps implements desktop.Launcher.
func (d *Desktop) Apps(ctx context.Context) ([]desktop.App, error) {
	return read(ctx, d, "Apps", func() ([]desktop.App, error) { return slices.Clone(d.running), nil })
}

// FindApp implements desktop.Launcher.
func (d *Desktop) FindApp(ctx context.Context, name string) (desktop.App, error) {
	return read(ctx, d, "FindApp", func() (desktop.App, error) {
		err := desktop.Errorf(desktop.ErrNotFound, "no app of that name is installed")
		for _, app := range d.installed {
			if app.Is(name) {
				return app, nil
			}
			err.Known = append(err.Known, app.Name)
		}
		return desktop.App{}, err
	})
}

// Launch implements desktop.Launcher. The app gets one window, titled with its name.
func (d *Desktop) Launch(ctx context.Context, app desktop.App) (desktop.Launched, error) {
	return read(ctx, d, "Launch", func() (desktop.Launched, error) {
		d.record("launch %s", app.Name)
		return desktop.Launched{App: d.open(app, app.Name, desktop.Region{X: 50, Y: 50, Width: 1000, Height: 700}).App}, nil
	})
}

var errNotRunning = desktop.Errorf(desktop.ErrNotFound, "the app is not running")

// Activate implements desktop.Launcher.
func (d *Desktop) Activate(ctx context.Context, app desktop.App) error {
	return d.do(ctx, "Activate", func() error {
		if !slices.ContainsFunc(d.running, app.Same) {
			return errNotRunning
		}
		d.record("activate %s", app.Name)
		if w := d.first(func(w *window) bool { return w.App.Same(app) }); w != nil {
			d.raise(w)
		}
		return nil
	})
}

// Quit implements desktop.Launcher.
func (d *Desktop) Quit(ctx context.Context, app desktop.App, force bool) error {
	return d.do(ctx, "Quit", func() error {
		if !slices.ContainsFunc(d.running, app.Same) {
			return errNotRunning
		}
		d.record("quit %s force=%t", app.Name, force)
		d.running = slices.DeleteFunc(d.running, app.Same)
		d.remove(func(w *window) bool { return w.App.Same(app) })
		return nil
	})
}
