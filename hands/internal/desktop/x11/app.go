//go:build unix

package x11

import (
	"context"
	"errors"
	"slices"
	"syscall"

	"github.com/jezek/xgb/xproto"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/atspi"
)

// Apps implements desktop.Launcher. On X11 they are the owners of windows.
func (d *Driver) Apps(ctx context.Context) (apps []desktop.App, err error) {
	windows, err := d.Windows(ctx)
	for _, w := range windows {
		if w.App.Name != "" && !slices.ContainsFunc(apps, w.App.Same) {
			apps = append(apps, w.App)
		}
	}
	return apps, err
}

// FindApp implements desktop.Launcher.
func (d *Driver) FindApp(_ context.Context, name string) (desktop.App, error) {
	e, err := d.entries.Find(name)
	return e.App(), err
}

// Launch implements desktop.Launcher.
func (d *Driver) Launch(ctx context.Context, app desktop.App) (desktop.Launched, error) {
	return use(ctx, d, func(*conn) (desktop.Launched, error) {
		return d.entries.Launch(app, atspi.PublishEnv()...)
	})
}

// Activate implements desktop.Launcher.
func (d *Driver) Activate(ctx context.Context, app desktop.App) error {
	return d.withWindows(
		ctx,
		func(w window) bool { return w.App.Same(app) },
		func(c *conn, _ layout, found []window) error {
			shown := slices.IndexFunc(found, func(w window) bool { return !w.Minimized })
			return c.focus(ctx, found[max(0, shown)].client)
		},
	)
}

// Quit implements desktop.Launcher, by closing each of the app's windows.
func (d *Driver) Quit(ctx context.Context, app desktop.App, force bool) error {
	return d.withWindows(
		ctx,
		func(w window) bool { return w.App.Same(app) },
		func(c *conn, _ layout, found []window) (err error) {
			if force {
				return c.kill(found[0].window)
			}
			for _, w := range found {
				err = errors.Join(err, c.ask(w.window, "_NET_CLOSE_WINDOW", 0, fromPager))
			}
			return err
		},
	)
}

// kill signals a process only if the server and the window agree on it. Otherwise
// it might be a relay such as ssh, or whatever the window chose to name.
func (c *conn) kill(w xproto.Window) error {
	pid := c.peerPID(w)
	agreed := pid > 1 && pid == int(c.number(w, "_NET_WM_PID"))
	if agreed && syscall.Kill(pid, syscall.SIGKILL) == nil {
		return nil
	}
	return xproto.KillClientChecked(c.x, uint32(w)).Check()
}
