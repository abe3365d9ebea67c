//go:build unix

package macos

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

func (s *scope) running(pid int) Ref {
	return s.send(s.Class("NSRunningApplication"), "runningApplicationWithProcessIdentifier:", Ref(pid))
}

// app describes a process. One that is no app goes by the name that the caller knows.
func (s *scope) app(pid int, otherwise string) desktop.App {
	running := s.running(pid)
	return desktop.App{
		BundleID: s.text(s.send(running, "bundleIdentifier")),
		Name:     cmp.Or(s.text(s.send(running, "localizedName")), otherwise),
		PID:      pid,
	}
}

// owner is app for a process that input would reach; 0 is none.
func (s *scope) owner(pid int) (*desktop.App, error) {
	if pid == 0 {
		return nil, nil
	}
	if app := s.app(pid, ""); len(app.Names()) > 0 {
		return &app, nil
	}
	return nil, desktop.Errorf(desktop.ErrUnknownOwner, "process %d is not an app", pid)
}

// OwnerAt implements desktop.WindowManager.
func (d *Driver) OwnerAt(ctx context.Context, at desktop.Point) (*desktop.App, error) {
	return trusted(ctx, d, func(s *scope) (*desktop.App, error) {
		var hit Ref
		s.AXUIElementCopyElementAtPosition(s.own(s.AXUIElementCreateSystemWide()), float32(at.X), float32(at.Y), &hit)
		if pid := s.pid(s.own(hit)); pid != 0 {
			return s.owner(pid)
		}
		for _, w := range s.listed(onScreenOnly) {
			// These two keep clear windows over everything, which clicks pass through.
			if w.bounds.Contains(at) && w.owner != "Window Server" && s.app(w.pid, "").BundleID != "com.apple.dock" {
				return s.owner(w.pid)
			}
		}
		return nil, nil
	})
}

// Apps implements desktop.Launcher.
func (d *Driver) Apps(ctx context.Context) ([]desktop.App, error) {
	return use(ctx, d, func(s *scope) ([]desktop.App, error) { return s.apps(true), nil })
}

func (s *scope) apps(regularOnly bool) (apps []desktop.App) {
	const regular = 0
	for _, running := range s.items(s.send(s.send(s.Class("NSWorkspace"), "sharedWorkspace"), "runningApplications")) {
		if !regularOnly || s.send(running, "activationPolicy") == regular {
			apps = append(apps, s.app(int(int32(s.send(running, "processIdentifier"))), ""))
		}
	}
	return apps
}

// FindApp implements desktop.Launcher. It looks in the usual folders, since
// `open` would also take any path.
func (d *Driver) FindApp(ctx context.Context, name string) (desktop.App, error) {
	return use(ctx, d, func(s *scope) (desktop.App, error) {
		missing := desktop.Errorf(desktop.ErrNotFound, "no installed app has that name").
			WithFix("Use one of details.installed.")
		folders := []string{
			os.Getenv("HOME") + "/Applications", "/Applications",
			"/System/Applications", "/System/Library/CoreServices/Applications",
		}
		for _, folder := range folders {
			direct, _ := filepath.Glob(folder + "/*.app")
			nested, _ := filepath.Glob(folder + "/*/*.app")
			for _, path := range append(direct, nested...) {
				id := s.text(s.send(s.send(s.Class("NSBundle"), "bundleWithPath:", s.str(path)), "bundleIdentifier"))
				app := desktop.App{BundleID: id, Name: strings.TrimSuffix(filepath.Base(path), ".app")}
				if id != "" && app.Is(name) {
					return app, nil
				}
				missing.Known = append(missing.Known, app.Name)
			}
		}
		return desktop.App{}, missing
	})
}

// Launch implements desktop.Launcher.
func (d *Driver) Launch(ctx context.Context, app desktop.App) (desktop.Launched, error) {
	const launchTime = 15 * time.Second
	return use(ctx, d, func(s *scope) (desktop.Launched, error) {
		if _, err := s.Run(ctx, "/usr/bin/open", "-b", app.BundleID); err != nil {
			return desktop.Launched{App: app}, err
		}
		started, err := desktop.Poll(ctx, launchTime, func() (bool, error) {
			all := s.apps(false)
			if i := slices.IndexFunc(all, func(running desktop.App) bool { return running.Is(app.BundleID) }); i >= 0 {
				app = all[i]
			}
			return app.PID != 0, nil
		})
		if err == nil && !started {
			err = errors.New("the app did not start")
		}
		return desktop.Launched{App: app}, err
	})
}

var errNotRunning = desktop.Errorf(desktop.ErrNotFound, "the app is not running")

// Activate implements desktop.Launcher.
func (d *Driver) Activate(ctx context.Context, app desktop.App) error {
	return d.do(ctx, func(s *scope) error { return s.activate(ctx, app.PID) })
}

// activate checks the effect, since from macOS 14 the request may be ignored.
func (s *scope) activate(ctx context.Context, pid int) error {
	const ignoringOtherApps = 2
	running := s.running(pid)
	if running == 0 {
		return errNotRunning
	}
	inFront := func() (bool, error) { return s.frontPID() == pid, nil }
	s.send(running, "activateWithOptions:", ignoringOtherApps)
	if done, err := desktop.Poll(ctx, effectTime/5, inFront); done || err != nil {
		return err
	}
	if err := s.set(s.application(pid), "AXFrontmost", s.boolean(true)); err != nil {
		return err
	}
	if done, err := desktop.Poll(ctx, effectTime, inFront); done || err != nil {
		return err
	}
	return errors.New("the app did not come to the front")
}

// Quit implements desktop.Launcher.
func (d *Driver) Quit(ctx context.Context, app desktop.App, force bool) error {
	selector := "terminate"
	if force {
		selector = "forceTerminate"
	}
	return d.do(ctx, func(s *scope) error {
		if !s.ask(s.running(app.PID), selector) {
			return errNotRunning
		}
		return nil
	})
}
