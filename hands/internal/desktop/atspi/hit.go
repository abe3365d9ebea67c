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
		h, _, found := q.handleOf(was.key)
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
