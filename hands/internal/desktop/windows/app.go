package windows

import (
	"context"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Apps implements desktop.Launcher.
func (d *Driver) Apps(context.Context) (apps []desktop.App, _ error) {
	for _, w := range d.list() {
		if w.App.PID != 0 && !slices.ContainsFunc(apps, w.App.Same) {
			apps = append(apps, w.App)
		}
	}
	return apps, nil
}

// kinds gives the program that comes with Windows for a kind of app.
var kinds = map[string]string{"text editor": "notepad", "file manager": "explorer", "calculator": "calc"}

func (s Shortcut) app() desktop.App { return appOf(s.Program, s.Name, s.PackageID) }

// FindApp implements desktop.Launcher.
func (d *Driver) FindApp(ctx context.Context, name string) (desktop.App, error) {
	found, err := within(ctx, func() (Shortcut, error) { return d.find(name) })
	if err == nil && found.PackageID != "" {
		d.store.Store(found.PackageID, found)
	}
	return found.app(), err
}

func (d *Driver) find(name string) (Shortcut, error) {
	missing := desktop.Errorf(desktop.ErrNotFound, "no app in the Start menu is called %.80q", name)
	for _, list := range []func() []Shortcut{d.sys.Shortcuts, d.sys.StoreApps} {
		all := list()
		for _, fits := range []func(Shortcut) bool{
			func(s Shortcut) bool { return strings.EqualFold(s.Name, name) },
			func(s Shortcut) bool { return s.app().Is(name) || s.app().Is(kinds[strings.ToLower(name)]) },
		} {
			if i := slices.IndexFunc(all, fits); i >= 0 {
				return all[i], nil
			}
		}
		for _, s := range all {
			missing.Known = append(missing.Known, s.Name)
		}
	}
	slices.Sort(missing.Known)
	missing.Known = slices.Compact(missing.Known)
	return Shortcut{}, missing
}

// Launch implements desktop.Launcher.
func (d *Driver) Launch(ctx context.Context, app desktop.App) (desktop.Launched, error) {
	return within(ctx, func() (desktop.Launched, error) {
		if err := d.unlocked(); err != nil {
			return desktop.Launched{}, err
		}
		shortcut, err := d.shortcutOf(app)
		if err != nil {
			return desktop.Launched{}, err
		}
		app.PID, err = d.sys.Start(shortcut)
		return desktop.Launched{App: app}, err
	})
}

// shortcutOf finds again the very app that the policy judged.
func (d *Driver) shortcutOf(app desktop.App) (Shortcut, error) {
	if stored, ok := d.store.Load(app.BundleID); ok {
		return stored.(Shortcut), nil
	}
	for _, s := range d.sys.Shortcuts() {
		if s.Name == app.Name && s.app().BundleID == app.BundleID {
			return s, nil
		}
	}
	return Shortcut{}, desktop.Errorf(desktop.ErrNotFound, "%s is no longer in the Start menu", app.Name)
}

func (d *Driver) windowsOf(app desktop.App) ([]listed, error) {
	own := slices.DeleteFunc(d.list(), func(w listed) bool { return app.PID == 0 || !w.App.Same(app) })
	if len(own) == 0 {
		return nil, desktop.Errorf(desktop.ErrNotFound, "%s has no window", app.Name)
	}
	return own, nil
}

// Activate implements desktop.Launcher.
func (d *Driver) Activate(ctx context.Context, app desktop.App) error {
	own, err := d.windowsOf(app)
	if err != nil {
		return err
	}
	return d.Manage(ctx, own[0].Ref, desktop.FocusWindow, desktop.Region{})
}

// Quit implements desktop.Launcher.
func (d *Driver) Quit(_ context.Context, app desktop.App, force bool) error {
	own, err := d.windowsOf(app)
	if err != nil {
		return err
	}
	if err := d.reachable(own[0].native.Handle); err != nil {
		return err
	}
	if force {
		return d.sys.Kill(app.PID)
	}
	for _, w := range own {
		d.sys.Arrange(w.native.Handle, desktop.CloseWindow, w.native.Frame)
	}
	return nil
}
