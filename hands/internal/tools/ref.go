package tools

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
)

// aimAtElement aims at the middle of what shows of an element, and stores it in at.
func (k *kit) aimAtElement(ref string, at *desktop.Point) func(context.Context) ([]*desktop.App, error) {
	return func(ctx context.Context) ([]*desktop.App, error) {
		element, err := k.locate(ctx, ref)
		if err != nil {
			return nil, err
		}
		displays, err := k.Driver.Displays(ctx)
		if err != nil {
			return nil, err
		}
		shown, err := desktop.Visible(element.Region, displays)
		if err != nil {
			return nil, fault.New(fault.TargetNotFound, "the element is off screen").
				Fix("Scroll it into view, or move its window.")
		}
		*at = shown.Center()
		windows, err := k.Driver.Windows(ctx)
		if err != nil {
			return nil, err
		}
		owner, err := k.Driver.OwnerAt(ctx, *at)
		if err == nil && (owner == nil || owner.PID != element.App.PID || underSibling(element, *at, windows)) {
			err = fault.New(fault.TargetNotFound, "the element is covered or out of view").
				Fix("Raise its window with window_focus, or scroll to it.")
		}
		return []*desktop.App{owner}, err
	}
}

// locate finds an element that can be clicked.
func (k *kit) locate(ctx context.Context, ref string) (desktop.Located, error) {
	element, err := k.Driver.Locate(ctx, ref)
	switch {
	case err == nil && element.Changed:
		err = fault.New(fault.TargetNotFound, "the element of that ref has changed").
			Fix("The ref is stale. Look at the app again for a current one.")
	case err == nil && element.Disabled:
		err = fault.New(fault.TargetNotFound, "the element is disabled").
			Fix("Do first what the app is waiting for, such as filling in a field.")
	}
	return element, err
}

// underSibling reports whether a click at p would reach another window of the
// element's app. The windows are from front to back.
func underSibling(element desktop.Located, p desktop.Point, windows []desktop.Window) bool {
	windows = slices.DeleteFunc(
		windows,
		func(w desktop.Window) bool { return w.Minimized || w.App.PID != element.App.PID },
	)
	hit := slices.IndexFunc(windows, func(w desktop.Window) bool { return w.Bounds.Contains(p) })
	if hit < 0 {
		return false
	}
	const sure = 0.5 // a pop-up resembles no listed window this much
	fit := func(w desktop.Window) float64 { return likeness(element.Window, w) }
	home := slices.MaxFunc(windows, func(a, b desktop.Window) int { return cmp.Compare(fit(a), fit(b)) })
	inOpenMenu := home.Focused && strings.HasPrefix(element.Role, "AXMenu") // which hangs over all windows
	return fit(home) >= sure && fit(home) > fit(windows[hit]) && !inOpenMenu
}

// likeness rates, from 0 to 2, whether a top-level element is that window. The
// two have no id in common, so it goes by place and title.
func likeness(e desktop.Element, w desktop.Window) float64 {
	if e.Region.Empty() {
		return 0
	}
	score := e.Region.Intersect(w.Bounds).Area() / e.Region.Union(w.Bounds).Area()
	if e.Title != "" && e.Title == w.Title {
		score++
	}
	return score
}
