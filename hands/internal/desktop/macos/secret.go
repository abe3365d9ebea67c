//go:build unix

package macos

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// secret is a field that was seen as a password field, with its parent; both are
// retained. AppKit apps reveal a password in another field, which is known by
// standing where the old one stood.
type secret struct {
	system        *System
	field, parent Ref
	title         string
	size          desktop.Point
}

// secrets is the fields that stay masked.
type secrets struct {
	mu     sync.Mutex
	fields []secret
}

// holds reports whether a text field is or was a password field, and remembers it.
func (all *secrets) holds(s *scope, field Ref) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	if slices.ContainsFunc(all.fields, func(old secret) bool { return s.same(old.field, field) }) {
		return true
	}
	parent, title, box := s.attribute(field, "AXParent"), s.title(field), s.frame(field)
	size := desktop.Point{X: box.Width, Y: box.Height}
	succeeds := func(old secret) bool {
		return s.same(old.parent, parent) && old.title == title && old.size == size && s.frame(old.field).Empty()
	}
	if s.textOf(field, "AXSubrole") != desktop.RolePassword && !slices.ContainsFunc(all.fields, succeeds) {
		return false
	}
	if parent == 0 {
		parent = field
	}
	all.fields = append(all.fields, secret{s.System, s.CFRetain(field), s.CFRetain(parent), title, size})
	return true
}

// parents returns what holds the secrets, and forgets those whose parent has gone.
func (all *secrets) parents(s *scope) (parents []Ref) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.fields = slices.DeleteFunc(all.fields, func(old secret) bool {
		if _, status := s.tryAttribute(old.parent, "AXRole"); status == axElementGone {
			old.release()
			return true
		}
		if !slices.ContainsFunc(parents, func(other Ref) bool { return s.same(other, old.parent) }) {
			parents = append(parents, s.own(s.CFRetain(old.parent)))
		}
		return false
	})
	return parents
}

func (s secret) release() {
	s.system.CFRelease(s.field)
	s.system.CFRelease(s.parent)
}

func (all *secrets) clear() {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, s := range all.fields {
		s.release()
	}
	all.fields = nil
}

// NoteSecrets implements desktop.Accessibility, for the app's focused window.
func (d *Driver) NoteSecrets(ctx context.Context, app desktop.App) ([]desktop.SecretField, error) {
	const maxSearched = 2000
	return use(ctx, d, func(s *scope) (fields []desktop.SecretField, _ error) {
		queue := []Ref{s.attribute(s.wake(app), "AXFocusedWindow")}
		for i := 0; i < min(len(queue), maxSearched) && ctx.Err() == nil; i++ {
			switch s.textOf(queue[i], "AXRole") {
			case desktop.RoleTextField:
				if d.secrets.holds(s, queue[i]) {
					fields = append(fields, desktop.SecretField{
						Ref:    d.refOf(s, queue[i], desktop.Element{Role: desktop.RolePassword, Title: s.title(queue[i])}),
						Region: s.frame(queue[i]),
						Filled: true,
						Shown:  s.textOf(queue[i], "AXSubrole") != desktop.RolePassword,
					})
				}
			case desktop.RoleText, desktop.RoleButton, desktop.RoleLink:
			default:
				children, _ := s.some(queue[i], "AXChildren", maxChildren)
				queue = append(queue, children...)
			}
		}
		return fields, ctx.Err()
	})
}

// Secrets implements desktop.Accessibility. It cannot tell which fields are empty
// without reading them, so it gives those too.
func (d *Driver) Secrets(ctx context.Context) ([]desktop.Located, error) {
	return use(ctx, d, func(s *scope) (shown []desktop.Located, _ error) {
		for _, parent := range d.secrets.parents(s) {
			children, _ := s.some(parent, "AXChildren", maxChildren)
			for _, child := range children {
				if s.textOf(child, "AXRole") != desktop.RoleTextField || !d.secrets.holds(s, child) {
					continue
				}
				now, err := d.locate(s, child)
				if err != nil && !errors.Is(err, desktop.ErrNotFound) {
					return nil, err
				}
				shown = append(shown, now)
			}
		}
		return shown, nil
	})
}
