//go:build unix

package macos

import (
	"cmp"
	"context"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// focusedPID is 0 where the app does not answer, as Electron's do not until asked
// for their tree.
func (s *scope) focusedPID() int {
	return s.pid(s.attribute(s.own(s.AXUIElementCreateSystemWide()), "AXFocusedApplication"))
}

// topPID owns the foremost ordinary window.
func (s *scope) topPID() int { return append(s.ordinary(onScreenOnly), listing{})[0].pid }

// frontPID asks live sources, since NSWorkspace learns of a change only later. It
// is a guess that keys are not sent by.
func (s *scope) frontPID() int { return cmp.Or(s.focusedPID(), s.topPID()) }

// target takes an app that does not answer to have the keyboard only if two other
// sources agree on it. Even then a panel above it may have the keys.
func (s *scope) target() (t desktop.Target, err error) {
	pid := s.focusedPID()
	if pid == 0 {
		front := s.send(s.send(s.Class("NSWorkspace"), "sharedWorkspace"), "frontmostApplication")
		pid = int(int32(s.send(front, "processIdentifier")))
		if pid != s.topPID() {
			return t, desktop.Errorf(desktop.ErrUnknownOwner, "the app in front is not the one whose window is on top")
		}
		t.Floating = s.floating(pid)
	}
	t.App, err = s.owner(pid)
	if number := s.numberOf(s.attribute(s.application(pid), "AXFocusedWindow"), s.ordinary(0)); number != 0 {
		t.Window = desktop.WindowRef(pid, number)
	}
	return t, err
}

// floating lists the other apps that have a panel above the ordinary windows.
func (s *scope) floating(except int) (apps []desktop.App) {
	const menuBarHeight = 44 // points; an app's icon there is a window too
	for _, w := range s.listed(onScreenOnly) {
		if w.layer > 0 && w.pid != except && w.bounds.Height > menuBarHeight {
			apps = append(apps, s.app(w.pid, w.owner))
		}
	}
	return apps
}

// Target implements desktop.Keyboard.
func (d *Driver) Target(ctx context.Context) (desktop.Target, error) {
	return trusted(ctx, d, (*scope).target)
}

// Focused implements desktop.WindowManager.
func (d *Driver) Focused(ctx context.Context) (*desktop.App, error) {
	t, err := d.Target(ctx)
	return t.App, err
}
