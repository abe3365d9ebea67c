package control

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
)

// Locate finds an element that can be worked.
func Locate(ctx context.Context, view dispatch.View, ref string) (desktop.Located, error) {
	e, err := view.Locate(ctx, ref)
	switch {
	case err != nil:
	case e.Changed:
		err = fault.New(fault.TargetNotFound, "the element of that ref has changed").
			Fix("The ref is stale. Look at the app again for a current one.")
	case e.Disabled:
		err = errDisabled
	}
	return e, err
}

var errDisabled = fault.New(fault.TargetNotFound, "the element is disabled").
	Fix("Do first what the app is waiting for, such as filling in a field.")

// PointOf scrolls an element into view if need be, and returns the middle of what
// shows of it. It fails if a click there would reach something else.
func (w Worker) PointOf(ctx context.Context, e *desktop.Located) (desktop.Point, error) {
	w.AwaitClosing(ctx)
	if err := w.Reveal(ctx, e); err != nil {
		return desktop.Point{}, err
	}
	displays, err := w.Driver.Displays(ctx)
	if err != nil {
		return desktop.Point{}, err
	}
	shown, err := desktop.Visible(e.Region, displays)
	if err != nil {
		return desktop.Point{}, errOffScreen
	}
	at := shown.Center()
	windows, err := w.Driver.Windows(ctx)
	if err != nil {
		return at, err
	}
	owner, err := w.Driver.OwnerAt(ctx, at)
	if err == nil && (owner == nil || owner.PID != e.App.PID || underSibling(*e, at, windows)) {
		err = fault.New(fault.TargetNotFound, "the element is covered").Fix("Raise its window with window_focus.")
	}
	if err != nil {
		return at, err
	}
	obscured, err := w.Driver.Obscured(ctx, e.Ref, at)
	if obscured {
		err = fault.New(fault.TargetNotFound, "the element is covered by another part of its app").
			Fix("Close that part. In a page, element_act also reaches under all but a modal dialog.")
	}
	return at, err
}

var errOffScreen = fault.New(fault.TargetNotFound, "the element is off screen").
	Fix("Scroll to it with mouse_scroll, or move its window.")

// underSibling reports whether a click at p would reach another window of the
// element's app. The windows are from front to back.
func underSibling(e desktop.Located, p desktop.Point, windows []desktop.Window) bool {
	windows = slices.DeleteFunc(windows, func(w desktop.Window) bool { return w.Minimized || w.App.PID != e.App.PID })
	home := homeOf(e, windows)
	hit := slices.IndexFunc(windows, func(w desktop.Window) bool { return w.Bounds.Contains(p) })
	if home < 0 || hit < 0 {
		return false
	}
	inOpenMenu := windows[home].Focused && strings.HasPrefix(e.Role, desktop.RoleMenu) // which hangs over all windows
	return hit < home && !inOpenMenu
}

// homeOf returns the index of an element's window, or -1 as for a pop-up. The two
// have no id in common, so it goes by place, and then by title.
func homeOf(e desktop.Located, windows []desktop.Window) int {
	there := func(w desktop.Window) bool { return w.App.PID == e.App.PID && w.Bounds == e.Window.Region }
	if i := slices.IndexFunc(
		windows,
		func(w desktop.Window) bool { return there(w) && w.Title == e.Window.Title },
	); i >= 0 {
		return i
	}
	return slices.IndexFunc(windows, there)
}

// Reveal scrolls an element into view, unless it is there.
func (w Worker) Reveal(ctx context.Context, e *desktop.Located) error {
	if !e.Offscreen {
		return nil
	}
	if _, inSheet := desktop.ParseCell(e.Title); inSheet && e.Role == desktop.RoleCell && e.Editable {
		return w.revealCell(ctx, e)
	}
	accepted, err := w.perform(ctx, *e, desktop.Reveal, "")
	if err != nil {
		return err
	}
	if accepted {
		accepted, err = w.await(ctx, e, effectTime, atRest())
	}
	if err == nil && !accepted {
		return errOffScreen
	}
	return err
}

// atRest returns a test for an element that shows and has stopped moving, since
// scrolling is often animated.
func atRest() func(desktop.Located) bool {
	const stillTime = 120 * time.Millisecond
	var last desktop.Region
	var since time.Time
	return func(now desktop.Located) bool {
		if now.Region != last {
			last, since = now.Region, time.Now()
		}
		return !now.Region.Empty() && time.Since(since) >= stillTime
	}
}

// Raise gives an element's window the focus, unless it has it.
func (w Worker) Raise(ctx context.Context, e desktop.Located) error {
	windows, err := w.Driver.Windows(ctx)
	home := homeOf(e, windows)
	if err != nil || home < 0 || windows[home].Focused {
		return err
	}
	return w.Input.On(ctx, e.App, func(d desktop.Driver) error {
		return d.Manage(ctx, windows[home].Ref, desktop.FocusWindow, desktop.Region{})
	})
}

func (w Worker) click(ctx context.Context, e *desktop.Located) error {
	at, err := w.PointOf(ctx, e)
	if err != nil {
		return err
	}
	return w.clickAt(ctx, at)
}

func (w Worker) clickAt(ctx context.Context, at desktop.Point) error {
	return w.Input.Click(ctx, desktop.ButtonEvent{At: at, Button: desktop.LeftButton, Count: 1})
}
