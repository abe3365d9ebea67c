package atspi

import (
	"cmp"
	"context"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/axtree"
)

// key identifies an element: an object, or a cell of one.
type key struct {
	object
	cell   desktop.Cell
	isCell bool
}

// known is an element that was given a ref, as it was then.
type known struct {
	key
	peer        *peer
	role, title string
}

func (q *query) refOf(h handle, e desktop.Element) string {
	k := key{object: h.object}
	if h.cell != nil {
		k = key{object: h.cell.sheet, cell: h.cell.Cell, isCell: true}
	}
	return q.client.refs.Put(k, known{k, q.peer, e.Role, e.Title})
}

// refFor is refOf for an object that may be a spreadsheet's cell.
func (q *query) refFor(o object, e desktop.Element, v view) string {
	h := handle{object: o}
	if at, isCell := desktop.ParseCell(e.Title); isCell && v.inSheet && e.Role == desktop.RoleCell {
		h.cell = &cell{q.parent(o), at}
	}
	return q.refOf(h, e)
}

// onRef runs work with a query to the app of an element.
func onRef[T any](ctx context.Context, c *Client, ref string, work func(*query, known) (T, error)) (none T, _ error) {
	var was known
	if err := c.refs.Use(ref, func(k known) { was = k }); err != nil {
		return none, err
	}
	return inPeer(ctx, c, was.peer, func(q *query) (T, error) { return work(q, was) })
}

var errGone = axtree.Stale("has gone or is hidden")

// Tree implements desktop.Accessibility.
func (c *Client) Tree(ctx context.Context, app desktop.App, limits desktop.TreeLimits) (desktop.Tree, error) {
	if limits.Below == "" {
		return inApp(ctx, c, app, func(q *query) (desktop.Tree, error) { return q.walk(handle{object: q.root}, limits) })
	}
	return onRef(ctx, c, limits.Below, func(q *query, was known) (desktop.Tree, error) {
		h, _, found := q.handleOf(was.key)
		if !found {
			return desktop.Tree{}, errGone
		}
		return q.walk(h, limits)
	})
}

func (q *query) walk(root handle, limits desktop.TreeLimits) (desktop.Tree, error) {
	read := func(h handle, offscreen bool) node {
		n := q.read(h, limits.Brief && h.object != root.object, offscreen)
		if n.Element.Role == desktop.RoleSheet && limits.NoCells {
			n.Children = nil
		}
		if h.isWindow { // Qt gives a plain widget the role of a group, even there
			n.Layout = false
		}
		if h.object == q.root {
			n.Children = q.windows(n.Children, limits.Window)
		}
		return n
	}
	return axtree.Walk(q.ctx, axtree.Source[handle]{
		Ref: func(n node) string { return q.refOf(n.Handle, n.Element) },
		Read: func(_ context.Context, siblings []handle, offscreen bool) ([]node, error) {
			nodes := each(q, siblings, func(h handle) node { return read(h, offscreen) })
			q.inReadingOrder(nodes)
			return nodes, q.err()
		},
	}, root, limits)
}

// inReadingOrder sorts siblings that all show, since a GTK 3 grid lists its
// widgets backwards.
func (q *query) inReadingOrder(nodes []node) {
	unplaced := func(n node) bool { return !n.Hidden && n.Element.Region.Empty() }
	if q.usesGTK3() && nodes[0].Element.Role != desktop.RoleWindow && !slices.ContainsFunc(nodes, unplaced) {
		slices.SortStableFunc(nodes, func(a, b node) int { return byPlace(a.Element.Region, b.Element.Region) })
	}
}

func (q *query) usesGTK3() bool { return q.toolkit == gtk3 || q.toolkit == libreOffice }

func byPlace(a, b desktop.Region) int {
	if sameRow := a.Y < b.Y+b.Height && b.Y < a.Y+a.Height; sameRow {
		return cmp.Compare(a.X, b.X)
	}
	return cmp.Compare(a.Y, b.Y)
}

// windows gives an app's top-level elements their views. With only, it keeps that
// window, and the pop-ups that are on screen.
func (q *query) windows(all []handle, only *desktop.Window) []handle {
	all = each(q, all, func(h handle) handle {
		if q.states(h.object).has(visible) {
			h.view = q.windowView(h.object)
			h.isWindow = !h.view.pane.Popup
		}
		return h
	})
	if only == nil {
		return all
	}
	var own, popups []handle
	for _, h := range all {
		switch {
		case h.view.pane.Popup:
			popups = append(popups, h)
		case h.view.placed && h.view.pane.Frame == only.Bounds:
			own = append(own, h)
		}
	}
	if len(own) > 1 { // windows that lie exactly over each other
		own = []handle{slices.MaxFunc(own, func(a, b handle) int { return q.likeness(a, only) - q.likeness(b, only) })}
	}
	return append(own, popups...)
}

func (q *query) likeness(h handle, w *desktop.Window) (score int) {
	if q.states(h.object).has(active) == w.Focused {
		score += 2
	}
	if q.name(h.object) == w.Title {
		score++
	}
	return score
}

// handleOf finds an element again, with its window.
func (q *query) handleOf(k key) (h handle, top object, found bool) {
	h.object = k.object
	h.view, top, found = q.viewOf(k.object)
	if k.isCell {
		_, h.view = q.place(k.object, grid, h.view)
		h.cell = &cell{k.object, k.cell}
		h.object = q.cellAt(k.object, k.cell)
	}
	return h, top, found && !h.null() && !q.inLeftPage(k.object)
}

// Locate implements desktop.Accessibility.
func (c *Client) Locate(ctx context.Context, ref string) (desktop.Located, error) {
	return onRef(ctx, c, ref, func(q *query, was known) (desktop.Located, error) {
		now, found := q.locateKey(was.key)
		if !found {
			return now, errGone
		}
		now.Ref = ref
		now.Changed = now.Role != was.role || now.Title != was.title
		return now, nil
	})
}

func (q *query) locate(o object) (desktop.Located, bool) { return q.locateKey(key{object: o}) }

func (q *query) locateKey(k key) (now desktop.Located, found bool) {
	h, top, found := q.handleOf(k)
	s := q.sight(h.object)
	switch {
	case found && k.isCell:
		now.Element = q.cellElement(h)
	case found && !q.hidden(s, h.view):
		now.Element, _ = q.element(s, h.view)
	default:
		return now, false
	}
	now.App = q.app
	now.InPage = h.view.inPage
	now.Window = desktop.Element{Role: desktop.RoleWindow, Title: q.name(top), Region: h.view.pane.Frame}
	return now, true
}
