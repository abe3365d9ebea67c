package macos

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/axtree"
)

// Kinds of AXValue, and values of AXError.
const (
	pointValue = 1
	sizeValue  = 2

	axElementGone    = -25202
	axCannotComplete = -25204
	axDisabled       = -25211
)

func axError(what string, status int32) error {
	switch status {
	case 0:
		return nil
	case axDisabled:
		return errNoAccessibility
	case axElementGone:
		return desktop.Errorf(desktop.ErrNotFound, "the window or element has gone")
	case axCannotComplete:
		return errors.New("the app does not answer")
	}
	return fmt.Errorf("the app refused %s (AXError %d)", what, status)
}

func (s *scope) tryAttribute(element Ref, name string) (value Ref, status int32) {
	if !s.is(element, s.AXUIElementGetTypeID) {
		return 0, axElementGone
	}
	status = s.AXUIElementCopyAttributeValue(element, s.str(name), &value)
	return s.own(value), status
}

// attribute returns nil for what an element lacks.
func (s *scope) attribute(element Ref, name string) Ref {
	value, _ := s.tryAttribute(element, name)
	return value
}

func (s *scope) set(element Ref, name string, value Ref) error {
	return axError(name, s.AXUIElementSetAttributeValue(element, s.str(name), value))
}

func (s *scope) perform(element Ref, action string) error {
	if !s.is(element, s.AXUIElementGetTypeID) {
		return errors.New("the window has no control for that")
	}
	return axError(action, s.AXUIElementPerformAction(element, s.str(action)))
}

func (s *scope) application(pid int) Ref { return s.own(s.AXUIElementCreateApplication(int32(pid))) }

// pid returns 0 for nil.
func (s *scope) pid(element Ref) int {
	var pid int32
	if !s.is(element, s.AXUIElementGetTypeID) || s.AXUIElementGetPid(element, &pid) != 0 {
		return 0
	}
	return int(pid)
}

func (s *scope) frame(element Ref) desktop.Region {
	pair := func(name string, kind uint32) (p Point) {
		if value := s.attribute(element, name); s.is(value, s.AXValueGetTypeID) {
			s.AXValueGetValue(value, kind, &p)
		}
		return p
	}
	corner, size := pair("AXPosition", pointValue), pair("AXSize", sizeValue)
	if size.X <= 0 || size.Y <= 0 {
		return desktop.Region{}
	}
	return desktop.Region{X: corner.X, Y: corner.Y, Width: size.X, Height: size.Y}
}

func (s *scope) node(element Ref) (n axtree.Node[Ref], err error) {
	role, status := s.tryAttribute(element, "AXRole")
	switch status {
	case axElementGone:
		return axtree.Node[Ref]{Hidden: true}, nil
	case axCannotComplete, axDisabled:
		return n, axError("AXRole", status)
	}
	e := desktop.Element{
		Role:    cmp.Or(s.text(role), "AXUnknown"),
		Region:  s.frame(element),
		Focused: s.truth(s.attribute(element, "AXFocused")),
	}
	e.Title = axtree.Clip(cmp.Or(s.text(s.attribute(element, "AXTitle")), s.text(s.attribute(element, "AXDescription"))))
	if subrole := s.text(s.attribute(element, "AXSubrole")); subrole == "AXSecureTextField" {
		e.Role = subrole
	} else if value := s.attribute(element, "AXValue"); s.is(value, s.CFNumberGetTypeID) {
		e.Value = fmt.Sprint(s.number(value))
	} else {
		e.Value = axtree.Clip(s.text(value))
	}
	enabled := s.attribute(element, "AXEnabled")
	e.Disabled = enabled != 0 && !s.truth(enabled)
	var actions Ref
	s.AXUIElementCopyActionNames(element, &actions)
	for _, action := range s.items(s.own(actions)) {
		e.Actions = append(e.Actions, s.text(action))
	}
	return axtree.Node[Ref]{
		Handle: element, Element: e, Children: s.items(s.attribute(element, "AXChildren")),
		Hidden: e.Role == "AXMenu" && e.Region.Empty(), // closed
		Layout: e.Role == "AXGroup" && e.Title == "" && e.Value == "" && !e.Focused,
	}, nil
}

// known is a retained element that was given a ref.
type known struct {
	system          *System
	element, window Ref
	role, title     string
	app             *desktop.App
}

// Tree implements desktop.Accessibility.
func (d *Driver) Tree(ctx context.Context, app desktop.App, limits desktop.TreeLimits) (desktop.Tree, error) {
	return trusted(ctx, d, func(s *scope) (desktop.Tree, error) {
		root := s.application(app.PID)
		_ = s.set(root, "AXManualAccessibility", s.boolean(true)) // it wakes Electron's tree, and others refuse it
		return axtree.Walk(ctx, axtree.Source[Ref]{
			Read: func(ctx context.Context, elements []Ref) (nodes []axtree.Node[Ref], err error) {
				nodes = make([]axtree.Node[Ref], len(elements))
				for i := 0; i < len(nodes) && err == nil; i++ {
					nodes[i], err = s.node(elements[i])
					err = cmp.Or(err, ctx.Err())
				}
				return nodes, err
			},
			Ref: func(n axtree.Node[Ref]) string {
				return d.refs.Add(
					known{s.System, s.CFRetain(n.Handle), s.CFRetain(n.Window), n.Element.Role, n.Element.Title, &app},
				)
			},
		}, root, limits)
	})
}

// Locate implements desktop.Accessibility.
func (d *Driver) Locate(ctx context.Context, ref string) (desktop.Located, error) {
	return trusted(ctx, d, func(s *scope) (found desktop.Located, _ error) {
		err := d.refs.Use(ref, func(was known) error {
			n, err := s.node(was.element)
			window, windowErr := s.node(was.window)
			n.Element.Ref = ref
			found = desktop.Located{Element: n.Element, App: *was.app, Window: window.Element}
			return cmp.Or(err, windowErr, axtree.StillThere(n.Element, was.role, was.title))
		})
		return found, err
	})
}
