package contract

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

func (t *trial) displays() error {
	all, err := t.Displays(t.ctx)
	return expect(len(all) > 0 && all[0].Main && all[0].Bounds.X == 0 && all[0].Bounds.Y == 0 && all[0].Scale >= 1, err,
		"the main display is not first and at 0,0 in %+v", all)
}

func (t *trial) manage(action desktop.WindowAction, bounds desktop.Region) func() error {
	return func() error { return t.Manage(t.ctx, t.window.Ref, action, bounds) }
}

func (t *trial) places() error {
	want := desktop.Region{X: 120, Y: 90, Width: 520, Height: 360}
	return steps(
		t.manage(desktop.ResizeWindow, want), t.manage(desktop.MoveWindow, want),
		t.awaitWindow("520x360 at 120,90", func(w desktop.Window) bool { return w.Bounds == want }),
	)
}

func (t *trial) hides() error {
	width := t.window.Bounds.Width
	return steps(
		t.manage(
			desktop.MinimizeWindow,
			desktop.Region{},
		),
		t.awaitWindow("it to be minimized", func(w desktop.Window) bool { return w.Minimized }),
		t.manage(
			desktop.FocusWindow,
			desktop.Region{},
		),
		t.awaitWindow("it to return", func(w desktop.Window) bool { return !w.Minimized && w.Focused }),
		t.manage(
			desktop.MaximizeWindow,
			desktop.Region{},
		),
		t.awaitWindow("it to grow", func(w desktop.Window) bool { return w.Bounds.Width > width }),
	)
}

func (t *trial) captures() error {
	displays, err := t.Displays(t.ctx)
	if err != nil {
		return err
	}
	for _, hidden := range []bool{false, true} {
		f, err := t.Capture(t.ctx, t.window.Bounds, func(app desktop.App) bool { return hidden && app.Same(t.window.App) })
		if hidden && errors.Is(err, desktop.ErrExposed) { // no picture is the one other right answer
			return nil
		}
		if err != nil {
			return err
		}
		size := f.Image.Rect.Size()
		blank := f.Image.RGBAAt(size.X/2, size.Y/2) == desktop.Blanked
		err = expect(
			f.Bounds == t.window.Bounds && math.Abs(f.Scale()-displays[0].Scale) < 0.01,
			nil,
			"the picture is of %v at scale %g",
			f.Bounds,
			f.Scale(),
		)
		err = expect(blank == hidden, err, "blanked is %t where hidden is %t", blank, hidden)
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) reads() error {
	for _, f := range t.Check(t.ctx) {
		if f.Name == "ocr" && !f.OK {
			return fmt.Errorf("%w: %s", ErrUntried, f.Detail)
		}
	}
	return t.await("the word Anchor to be read inside the window", func() (bool, error) {
		f, err := t.Capture(t.ctx, t.window.Bounds, nil)
		if err != nil {
			return false, err
		}
		lines, err := t.Recognize(t.ctx, f.Image, f.Scale(), []string{"en-US"})
		upperLeft := f.Image.Rect
		upperLeft.Max = upperLeft.Max.Div(2)
		return slices.ContainsFunc(lines, func(l desktop.TextLine) bool {
			return slices.ContainsFunc(l.Words, func(w desktop.Word) bool { return w.Text == "Anchor" && w.Box.In(upperLeft) })
		}), err
	})()
}

func (t *trial) refuses() error {
	_, appErr := t.FindApp(t.ctx, "/bin/sh")
	_, refErr := t.Locate(t.ctx, "none")
	_, regionErr := t.Capture(t.ctx, desktop.Region{X: -99999, Y: -99999, Width: 9, Height: 9}, nil)
	windowErr := t.Manage(t.ctx, "0:0", desktop.FocusWindow, desktop.Region{})
	return errors.Join(
		expect(errors.Is(appErr, desktop.ErrNotFound), nil, "a command as an app: %v", appErr),
		expect(errors.Is(refErr, desktop.ErrNotFound), nil, "an unknown element: %v", refErr),
		expect(errors.Is(windowErr, desktop.ErrNotFound), nil, "an unknown window: %v", windowErr),
		expect(errors.Is(regionErr, desktop.ErrInvalid), nil, "a region off screen: %v", regionErr),
	)
}

func (t *trial) gone() error {
	return t.await("the window to go", func() (bool, error) {
		all, err := t.Windows(t.ctx)
		return !slices.ContainsFunc(all, func(w desktop.Window) bool { return w.Ref == t.window.Ref }), err
	})()
}

func (t *trial) closes() error { return steps(t.manage(desktop.CloseWindow, desktop.Region{}), t.gone) }

func (t *trial) quits() error {
	return steps(t.openWindow, func() error { return t.Quit(t.ctx, t.window.App, true) }, t.gone)
}
