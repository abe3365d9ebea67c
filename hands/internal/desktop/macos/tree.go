//go:build unix

package macos

import (
	"cmp"
	"context"
	"slices"
	"unicode/utf16"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/axtree"
)

// identity is an element's key among the refs. Two references to one element are
// different objects that are equal by CFEqual.
type identity struct {
	hash      uint64
	collision int
}

// known is a retained element that was given a ref, as it was then.
type known struct {
	system      *System
	element     Ref
	role, title string
}

func (d *Driver) refOf(s *scope, element Ref, e desktop.Element) string {
	d.naming.Lock()
	defer d.naming.Unlock()
	id := identity{hash: s.CFHash(element)}
	for {
		other, taken := d.refs.Lookup(id)
		if !taken || s.same(other.element, element) {
			return d.refs.Put(id, known{s.System, s.CFRetain(element), e.Role, e.Title})
		}
		id.collision++
	}
}

// onRef runs work on the element of a ref.
func onRef[T any](ctx context.Context, d *Driver, ref string, work func(*scope, known) (T, error)) (T, error) {
	return trusted(ctx, d, func(s *scope) (none T, _ error) {
		was, err := d.recall(s, ref)
		if err != nil {
			return none, err
		}
		return work(s, was)
	})
}

func (d *Driver) recall(s *scope, ref string) (was known, err error) {
	err = d.refs.Use(ref, func(k known) {
		was = k
		s.own(s.CFRetain(k.element))
	})
	return was, err
}

// wake returns an app's element, and has Electron publish its tree. Others refuse.
func (s *scope) wake(app desktop.App) Ref {
	root := s.application(app.PID)
	_ = s.set(root, "AXManualAccessibility", s.boolean(true))
	return root
}

// Tree implements desktop.Accessibility.
func (d *Driver) Tree(ctx context.Context, app desktop.App, limits desktop.TreeLimits) (desktop.Tree, error) {
	name := func(s *scope, n node) string { return d.refOf(s, n.Handle.element, n.Element) }
	if limits.Below == "" {
		return trusted(ctx, d, func(s *scope) (desktop.Tree, error) {
			return d.walk(ctx, s, handle{element: s.wake(app)}, limits, name)
		})
	}
	return onRef(ctx, d, limits.Below, func(s *scope, was known) (desktop.Tree, error) {
		h, _ := s.handleOf(was.element)
		return d.walk(ctx, s, h, limits, name)
	})
}

func (d *Driver) walk(
	ctx context.Context,
	s *scope,
	root handle,
	limits desktop.TreeLimits,
	name func(*scope, node) string,
) (desktop.Tree, error) {
	read := func(ctx context.Context, siblings []handle, _ bool) (nodes []node, _ error) {
		for _, h := range siblings {
			n, err := d.node(s, h)
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			if n.Element.Role == desktop.RoleApp && limits.Window != nil {
				n.Children = s.keepWindow(n.Children, *limits.Window)
			}
			nodes = append(nodes, n)
		}
		return nodes, nil
	}
	source := axtree.Source[handle]{Read: read, Ref: func(n node) string { return name(s, n) }}
	return axtree.Walk(ctx, source, root, limits)
}

// keepWindow leaves out an app's other windows, but not its menus.
func (s *scope) keepWindow(children []handle, only desktop.Window) []handle {
	all := s.ordinary(0)
	return slices.DeleteFunc(children, func(h handle) bool {
		return s.textOf(h.element, "AXRole") == desktop.RoleWindow &&
			desktop.WindowRef(only.App.PID, s.numberOf(h.element, all)) != only.Ref
	})
}

// handleOf works out what a walk would have given an element, and finds its window.
func (s *scope) handleOf(element Ref) (h handle, window Ref) {
	for _, above := range slices.Backward(s.lineage(element)[1:]) {
		role := s.textOf(above, "AXRole")
		if role == desktop.RoleWindow {
			window = above
		}
		h = h.below(role, s.frame(above), 0)
	}
	h.element = element
	return h, window
}

// Locate implements desktop.Accessibility.
func (d *Driver) Locate(ctx context.Context, ref string) (desktop.Located, error) {
	return onRef(ctx, d, ref, func(s *scope, was known) (desktop.Located, error) {
		now, err := d.locate(s, was.element)
		now.Ref = ref
		now.Changed = now.Role != was.role || now.Title != was.title
		return now, err
	})
}

func (d *Driver) locate(s *scope, element Ref) (desktop.Located, error) {
	h, window := s.handleOf(element)
	n, err := d.node(s, h)
	if err == nil && n.Hidden {
		err = axtree.Stale("has gone or is hidden")
	}
	now := desktop.Located{Element: n.Element, App: s.app(s.pid(element), ""), InPage: h.inPage}
	if window != 0 {
		now.Window = desktop.Element{Role: desktop.RoleWindow, Title: s.title(window), Region: s.frame(window)}
	}
	return now, err
}

// Focus implements desktop.Accessibility. An app that names no focused element is
// still known, since the system itself reports password entry.
func (d *Driver) Focus(ctx context.Context, app desktop.App, back int) (desktop.Focus, error) {
	return trusted(ctx, d, func(s *scope) (desktop.Focus, error) {
		focus := desktop.Focus{Known: true}
		element := s.attribute(s.wake(app), "AXFocusedUIElement")
		if element == 0 {
			return focus, nil
		}
		now, err := d.locate(s, element)
		if err != nil {
			return focus, err
		}
		focus.Ref = d.refOf(s, element, now.Element)
		focus.Role = now.Role
		focus.Title = now.Title
		focus.Region = now.Region
		focus.Lags = now.InPage
		focus.Password = now.Role == desktop.RolePassword
		focus.Editable = now.Editable
		// A terminal is a text area too, but one whose value cannot be set.
		if now.Editable && !focus.Password && s.settable(element, "AXValue") {
			s.readAtCaret(element, &focus, back)
		}
		return focus, nil
	})
}

func (s *scope) settable(element Ref, name string) (settable bool) {
	s.AXUIElementIsAttributeSettable(element, s.str(name), &settable)
	return settable
}

func (s *scope) readAtCaret(element Ref, focus *desktop.Focus, back int) {
	const rangeValue = 4
	var selection Range
	value := s.attribute(element, "AXSelectedTextRange")
	if !s.is(value, s.AXValueGetTypeID) || !s.AXValueGetRange(value, rangeValue, &selection) {
		return
	}
	units := utf16.Encode([]rune(s.textOf(element, "AXValue")))
	end := selection.Location + selection.Length
	if selection.Location < 0 || end < selection.Location || end > int64(len(units)) {
		return
	}
	before := utf16.Decode(units[:selection.Location])
	focus.Readable = true
	focus.Length = len(utf16.Decode(units))
	focus.Caret = len(before)
	focus.Selected = len(utf16.Decode(units[selection.Location:end]))
	focus.Before = string(before[max(0, len(before)-back):])
}

// Obscured implements desktop.Accessibility.
func (d *Driver) Obscured(ctx context.Context, ref string, at desktop.Point) (bool, error) {
	return onRef(ctx, d, ref, func(s *scope, was known) (bool, error) {
		var hit Ref
		s.AXUIElementCopyElementAtPosition(s.application(s.pid(was.element)), float32(at.X), float32(at.Y), &hit)
		if h, _ := s.handleOf(was.element); s.own(hit) == 0 || !h.inPage {
			return false, nil
		}
		return !s.holds(was.element, hit) && !s.holds(hit, was.element), nil
	})
}

// holds reports whether inner is outer, or lies below it.
func (s *scope) holds(outer, inner Ref) bool {
	return slices.ContainsFunc(s.lineage(inner), func(above Ref) bool { return s.same(above, outer) })
}

// lineage lists an element and all above it.
func (s *scope) lineage(element Ref) (line []Ref) {
	const maxAncestors = 300
	for ; element != 0 && len(line) < maxAncestors; element = s.attribute(element, "AXParent") {
		line = append(line, element)
	}
	return line
}
