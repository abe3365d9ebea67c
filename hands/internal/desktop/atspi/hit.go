package atspi

import (
	"context"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/shared/clock"
)

// Obscured implements desktop.Accessibility.
func (c *Client) Obscured(ctx context.Context, ref string, at desktop.Point) (bool, error) {
	return onRef(ctx, c, ref, func(q *query, was known) (bool, error) {
		h, top, found := q.handleOf(was.key)
		if found && (q.underPopup(h, at) || q.underTwin(top, h.view.pane)) {
			return true, nil
		}
		line, _ := q.lineage(h.object)
		page := slices.IndexFunc(line, func(o object) bool { return q.role(o) == documentWeb })
		inOpenList := slices.ContainsFunc(line, func(o object) bool { return q.role(o) == comboBox })
		if !found || page < 0 || inOpenList {
			return false, nil
		}
		// What dims the page behind a modal dialog may be no element, and the page is then hit.
		above := line
		if q.behindModal(h) {
			above = nil
		}
		// Chromium first answers with a guess, and has the truth a moment later.
		if q.toolkit == chromium {
			q.at(line[page], h.view, at)
			_ = clock.Sleep(q.ctx, layoutTime) // the query sees the context's end
		}
		const patience = 500 * time.Millisecond
		reached, err := desktop.Poll(q.ctx, patience, func() (bool, error) {
			hit := q.deepestAt(line[page], h.view, at)
			// An answer that is not at the point was given in other units, and says nothing.
			box := q.extents(hit)
			beside := !box.Empty() && !h.view.region(box).Contains(at)
			return beside || q.reaches(hit, h.object, above), nil
		})
		return !reached, err
	})
}

// underPopup reports whether a menu or list of the app hangs over a point of an element
// that lies in the window itself.
func (q *query) underPopup(h handle, at desktop.Point) bool {
	if h.view.pane.Popup || h.view.popover.Popup {
		return false
	}
	over := func(p Pane) bool { return p.Popup && !p.Tooltip && p.Solid.Contains(at) }
	if !slices.ContainsFunc(q.panes(), over) {
		return false
	}
	// What a pop-up holds may hang from the window's tree all the same.
	line, _ := q.lineage(h.object)
	inOpener := slices.ContainsFunc(each(q, line, q.role), func(r role) bool {
		return r.is(menu, popupMenu, comboBox, list, listBox, window)
	})
	return !inOpener && !q.role(h.object).inMenu()
}

// underTwin reports whether another window of the app is the active one, and lies
// exactly where the element's does.
func (q *query) underTwin(top object, pane Pane) bool {
	twins := 0
	for _, p := range q.panes() {
		if p.Frame == pane.Frame && p.Title == pane.Title {
			twins++
		}
	}
	if twins < 2 || q.states(top).has(active) {
		return false
	}
	return slices.ContainsFunc(
		q.activeWindows(q.root),
		func(w object) bool { return q.windowView(w).pane.Frame == pane.Frame },
	)
}

func (q *query) deepestAt(o object, v view, p desktop.Point) object {
	for range maxAncestors {
		below := q.at(o, v, p)
		if below.null() || below == o {
			break
		}
		o = below
	}
	return o
}

// reaches reports whether a click on hit may be one on target, whose lineage is
// given: hit is above it, inside it, or inside its label.
func (q *query) reaches(hit, target object, lineage []object) bool {
	if slices.Contains(lineage, hit) {
		return true
	}
	line, _ := q.lineage(hit)
	line = append(line, hit)
	return slices.Contains(line, target) || slices.Contains(line, q.related(target, labelledBy)) ||
		slices.ContainsFunc(line, func(o object) bool { return slices.Contains(lineage, o) && q.role(o) == label })
}
