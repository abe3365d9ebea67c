package windows

import (
	"context"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// effectTime is how long a window gets to do what it was asked.
const effectTime = 2 * time.Second

// Only the low 32 bits of a window's handle count, also on 64-bit Windows.
func refOf(app desktop.App, w Window) string { return desktop.WindowRef(app.PID, uint32(w.Handle)) }

// listed is an ordinary window.
type listed struct {
	desktop.Window
	native Window
}

func (d *Driver) list() (all []listed) {
	s := d.scale()
	owners := d.newOwners()
	front := d.sys.Foreground()
	for _, w := range d.topLevels() {
		if !isOrdinary(w) {
			continue
		}
		app := owners.of(w)
		all = append(all, listed{native: w, Window: desktop.Window{
			Ref:       refOf(app, w),
			App:       app,
			Title:     w.Title,
			Bounds:    s.region(w.Frame),
			Focused:   w.Handle == front && !w.Minimized,
			Minimized: w.Minimized || w.Cloaked,
			Dialog:    w.Class == dialogBox,
		}})
	}
	return all
}

// Windows implements desktop.WindowManager.
func (d *Driver) Windows(context.Context) (windows []desktop.Window, _ error) {
	for _, w := range d.list() {
		windows = append(windows, w.Window)
	}
	return windows, nil
}

// Manage implements desktop.WindowManager.
func (d *Driver) Manage(ctx context.Context, ref string, action desktop.WindowAction, bounds desktop.Region) error {
	all := d.list()
	i := slices.IndexFunc(all, func(w listed) bool { return w.Ref == ref })
	if i < 0 {
		return desktop.Errorf(desktop.ErrNotFound, "there is no window %.40q", ref).WithFix("List the windows again.")
	}
	was := all[i].native
	if err := d.reachable(was.Handle); err != nil {
		return err
	}
	frame := was.Frame
	wanted := d.scale().pixels(bounds)
	switch action {
	case desktop.MoveWindow:
		frame = frame.Add(wanted.Min.Sub(frame.Min))
	case desktop.ResizeWindow:
		frame.Max = frame.Min.Add(wanted.Size())
	}
	d.sys.Arrange(was.Handle, action, frame)
	done, err := desktop.Poll(ctx, effectTime, func() (bool, error) {
		now, exists := d.sys.Describe(was.Handle)
		switch action {
		case desktop.FocusWindow:
			return !now.Minimized && d.leads(all[i].App, was.Handle), nil
		case desktop.MinimizeWindow:
			return now.Minimized, nil
		case desktop.UnminimizeWindow:
			return !now.Minimized, nil
		case desktop.MaximizeWindow:
			return now.Frame != was.Frame, nil
		case desktop.CloseWindow:
			return !exists || !now.Visible, nil
		}
		return now.Frame == frame, nil
	})
	if err == nil && !done && action == desktop.FocusWindow {
		return desktop.Errorf(desktop.ErrUnavailable, "Windows kept that window from coming to the front").
			WithFix("Click on it, or on its button in the taskbar.")
	}
	return err
}

// leads reports whether h is in front, or a dialog of its app that stands in for it.
func (d *Driver) leads(app desktop.App, h Handle) bool {
	front, _ := d.sys.Describe(d.sys.Foreground())
	return front.Handle == h || front.PID == app.PID && front.Class == dialogBox
}
