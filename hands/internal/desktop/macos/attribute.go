//go:build unix

package macos

import (
	"errors"
	"fmt"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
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

// some returns up to most of an attribute's values, and whether that is all.
func (s *scope) some(element Ref, name string, most int64) (values []Ref, all bool) {
	var count int64
	if !s.is(element, s.AXUIElementGetTypeID) || s.AXUIElementGetAttributeValueCount(element, s.str(name), &count) != 0 {
		return nil, true
	}
	var array Ref
	if count > 0 {
		s.AXUIElementCopyAttributeValues(element, s.str(name), 0, min(count, most), &array)
	}
	return s.items(s.own(array)), count <= most
}

func (s *scope) textOf(element Ref, name string) string { return s.text(s.attribute(element, name)) }

// same reports whether two references are to one element.
func (s *scope) same(a, b Ref) bool { return a != 0 && b != 0 && s.CFEqual(a, b) }
