//go:build unix

package macos

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// listing is a window as the window server lists it.
type listing struct {
	number       uint32
	pid, layer   int
	owner, title string
	bounds       desktop.Region
}

// Options of CGWindowListCopyWindowInfo.
const (
	onScreenOnly = 1
	noDesktop    = 16
)

// listed returns the windows that can be seen. Those on screen are from front to back.
func (s *scope) listed(options uint32) (list []listing) {
	for _, info := range s.items(s.own(s.CGWindowListCopyWindowInfo(options|noDesktop, 0))) {
		get := func(key string) Ref { return s.CFDictionaryGetValue(info, s.Constant("kCGWindow"+key)) }
		var bounds Rect
		if get("Bounds") != 0 && s.CGRectMakeWithDictionaryRepresentation(get("Bounds"), &bounds) &&
			s.number(get("Alpha")) > 0 {
			list = append(list, listing{
				uint32(s.number(get("Number"))), int(s.number(get("OwnerPID"))), int(s.number(get("Layer"))),
				s.text(get("OwnerName")), s.text(get("Name")), desktop.Region(bounds),
			})
		}
	}
	return list
}

func (s *scope) ordinary(options uint32) []listing {
	return slices.DeleteFunc(s.listed(options), func(w listing) bool { return w.layer != 0 })
}

// numberOf returns the window server's number of an accessibility window, or 0.
// Without the private call it must be the only one of that app, title and frame.
func (s *scope) numberOf(element Ref, all []listing) (number uint32) {
	pid := s.pid(element)
	if pid == 0 || s.AXUIElementGetWindow != nil && s.AXUIElementGetWindow(element, &number) == 0 {
		return number
	}
	title, frame := s.text(s.attribute(element, "AXTitle")), s.frame(element)
	alike := slices.DeleteFunc(
		slices.Clone(all),
		func(w listing) bool { return w.pid != pid || w.bounds != frame || w.title != title },
	)
	if len(alike) != 1 {
		return 0
	}
	return alike[0].number
}

// elements returns an app's accessibility windows by their numbers.
func (s *scope) elements(pid int, all []listing) map[uint32]Ref {
	byNumber := map[uint32]Ref{}
	for _, element := range s.items(s.attribute(s.application(pid), "AXWindows")) {
		byNumber[s.numberOf(element, all)] = element
	}
	return byNumber
}

// Windows implements desktop.WindowManager. Of those off screen, it lists only what
// an app itself counts as a window.
func (d *Driver) Windows(ctx context.Context) ([]desktop.Window, error) {
	return trusted(ctx, d, func(s *scope) (windows []desktop.Window, _ error) {
		shown, all := s.ordinary(onScreenOnly), s.ordinary(0)
		focused := s.numberOf(s.attribute(s.application(s.frontPID()), "AXFocusedWindow"), all)
		elements, seen := map[int]map[uint32]Ref{}, map[uint32]bool{}
		for i, w := range slices.Concat(shown, all) {
			if elements[w.pid] == nil && ctx.Err() == nil {
				elements[w.pid] = s.elements(w.pid, all)
			}
			if element := elements[w.pid][w.number]; !seen[w.number] && (i < len(shown) || element != 0) {
				seen[w.number] = true
				windows = append(windows, desktop.Window{
					Ref:       desktop.WindowRef(w.pid, w.number),
					App:       s.app(w.pid, w.owner),
					Title:     cmp.Or(s.text(s.attribute(element, "AXTitle")), w.title),
					Bounds:    w.bounds,
					Focused:   w.number == focused,
					Minimized: i >= len(shown),
					Dialog:    s.isDialog(element),
				})
			}
		}
		return windows, ctx.Err()
	})
}

// isDialog counts a window that its app does not list, as a sheet is not.
func (s *scope) isDialog(window Ref) bool {
	return window == 0 || s.textOf(window, "AXSubrole") == "AXDialog" || s.truth(s.attribute(window, "AXModal"))
}

// effectTime bounds the wait for an app to comply, animation included.
const effectTime = 1500 * time.Millisecond

// Manage implements desktop.WindowManager.
func (d *Driver) Manage(ctx context.Context, ref string, action desktop.WindowAction, bounds desktop.Region) error {
	return d.do(ctx, func(s *scope) error {
		all := s.ordinary(0)
		i := slices.IndexFunc(all, func(w listing) bool { return desktop.WindowRef(w.pid, w.number) == ref })
		var element Ref
		if i >= 0 {
			element = s.elements(all[i].pid, all)[all[i].number]
		}
		if element == 0 {
			return desktop.Errorf(desktop.ErrNotFound, "the window has gone, or its app does not offer it for control")
		}
		if err := s.manage(ctx, all[i], element, action, bounds); err != nil {
			return err
		}
		_, err := desktop.Poll(ctx, effectTime, func() (bool, error) { return s.tookEffect(all[i], element, action), nil })
		return err
	})
}

func (s *scope) manage(
	ctx context.Context,
	w listing,
	element Ref,
	action desktop.WindowAction,
	to desktop.Region,
) error {
	move := func() error {
		return s.set(element, "AXPosition", s.own(s.AXValueCreate(pointValue, &Point{to.X, to.Y})))
	}
	resize := func() error {
		return s.set(element, "AXSize", s.own(s.AXValueCreate(sizeValue, &Point{to.Width, to.Height})))
	}
	switch action {
	case desktop.MoveWindow:
		return move()
	case desktop.ResizeWindow:
		return resize()
	case desktop.MaximizeWindow:
		displays, err := s.displays()
		if err != nil {
			return err
		}
		holds := func(d desktop.Display) bool { return d.Bounds.Contains(w.bounds.Center()) }
		to = displays[max(0, slices.IndexFunc(displays, holds))].Bounds
		return cmp.Or(move(), resize())
	case desktop.MinimizeWindow, desktop.UnminimizeWindow:
		return s.set(element, "AXMinimized", s.boolean(action == desktop.MinimizeWindow))
	case desktop.CloseWindow:
		return s.perform(s.attribute(element, "AXCloseButton"), "AXPress")
	}
	if s.truth(s.attribute(element, "AXMinimized")) {
		if err := s.set(element, "AXMinimized", s.boolean(false)); err != nil {
			return err
		}
	}
	return cmp.Or(s.activate(ctx, w.pid), s.perform(element, "AXRaise"))
}

// tookEffect reports whether the window server shows what the app was asked for.
func (s *scope) tookEffect(w listing, element Ref, action desktop.WindowAction) bool {
	shown := s.ordinary(onScreenOnly)
	i := slices.IndexFunc(shown, func(other listing) bool { return other.number == w.number })
	if action == desktop.MinimizeWindow || action == desktop.CloseWindow {
		return i < 0
	}
	return i >= 0 && shown[i].bounds == s.frame(element)
}
