//go:build unix

package macos

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/axtree"
)

// Perform implements desktop.Controls.
func (d *Driver) Perform(ctx context.Context, ref string, op desktop.Operation, to string) error {
	_, err := onRef(ctx, d, ref, func(s *scope, was known) (none struct{}, _ error) {
		if op >= desktop.Choose && d.secrets.holds(s, was.element) {
			return none, desktop.ErrPassword
		}
		switch status := s.operate(was.element, op, to); status {
		case 0, axDisabled, axElementGone, axCannotComplete:
			return none, axError("the operation", status)
		}
		return none, errors.ErrUnsupported
	})
	return err
}

// operate returns an AXError. A pop-up button has no options until it is open, so
// it cannot be asked to choose.
func (s *scope) operate(element Ref, op desktop.Operation, to string) int32 {
	const unsupported, float64Type = -25206, 6
	set := func(name string, value Ref) int32 { return s.AXUIElementSetAttributeValue(element, s.str(name), value) }
	switch op {
	case desktop.Activate:
		return s.AXUIElementPerformAction(element, s.str("AXPress"))
	case desktop.Reveal:
		return s.AXUIElementPerformAction(element, s.str("AXScrollToVisible"))
	case desktop.TakeFocus:
		return set("AXFocused", s.boolean(true))
	case desktop.Select:
		return set("AXSelected", s.boolean(true))
	case desktop.SetText:
		return set("AXValue", s.str(to))
	case desktop.SetNumber:
		if n, err := strconv.ParseFloat(to, 64); err == nil {
			return set("AXValue", s.own(s.CFNumberCreate(0, float64Type, &n)))
		}
	}
	return unsupported
}

// Options implements desktop.Accessibility.
func (d *Driver) Options(ctx context.Context, ref string) ([]string, error) {
	return onRef(ctx, d, ref, func(s *scope, was known) (names []string, _ error) {
		menus, _ := s.some(was.element, "AXChildren", 1)
		for _, menu := range menus {
			items, _ := s.some(menu, "AXChildren", maxChildren)
			for _, item := range items {
				names = append(names, s.title(item))
			}
		}
		return slices.DeleteFunc(names, func(name string) bool { return name == "" }), nil
	})
}

// Cells implements desktop.Accessibility. A Mac's spreadsheets are plain tables,
// which Text reads, so no element has the role that this is for.
func (d *Driver) Cells(context.Context, string, desktop.Cell, desktop.Cell) ([]desktop.Element, error) {
	return nil, desktop.Errorf(desktop.ErrInvalid, "macOS gives no cells by name").WithFix("Read the table without range.")
}

// maxRead bounds the elements of one text.
const maxRead = 50_000

// ReadText implements desktop.Accessibility.
func (d *Driver) ReadText(ctx context.Context, ref string, most int) (string, error) {
	return onRef(ctx, d, ref, func(s *scope, was known) (string, error) {
		if d.secrets.holds(s, was.element) {
			return "", desktop.ErrPassword
		}
		if roles[s.textOf(was.element, "AXRole")] == desktop.RoleTextField {
			return s.textOf(was.element, "AXValue"), nil
		}
		r := reading{scope: s, secrets: &d.secrets, ctx: ctx, room: most, elements: maxRead}
		text := r.read(was.element)
		return axtree.Tidy(text), ctx.Err()
	})
}

// reading is one pass over the text below an element.
type reading struct {
	*scope
	secrets        *secrets
	ctx            context.Context
	room, elements int // the code points and the elements that are left
}

func (r *reading) read(element Ref) string {
	r.elements--
	role := r.textOf(element, "AXRole")
	switch role {
	case desktop.RoleToolbar, desktop.RoleScrollBar, desktop.RoleMenuBar, "AXColumn": // a column repeats the rows
		return ""
	case desktop.RoleText:
		return r.spend(r.textOf(element, "AXValue"))
	case desktop.RoleTextField, "AXTextArea", desktop.RoleComboBox, "AXPopUpButton":
		if r.secrets.holds(r.scope, element) {
			return axtree.Gap + "[password]" + axtree.Gap
		}
		return axtree.Gap + r.spend(r.textOf(element, "AXValue")) + axtree.Gap
	}
	var text strings.Builder
	children, _ := r.some(element, "AXChildren", maxRead)
	for i := 0; i < len(children) && r.room > 0 && r.elements > 0 && r.ctx.Err() == nil; i++ {
		text.WriteString(r.read(children[i]))
	}
	if len(children) == 0 {
		text.WriteString(r.spend(r.title(element)))
	}
	switch role {
	case desktop.RoleLink:
		return text.String()
	case desktop.RoleCell:
		return strings.ReplaceAll(axtree.Tidy(text.String()), "\n", " ") + "\t"
	}
	return axtree.Break + text.String() + axtree.Break
}

func (r *reading) spend(text string) string {
	r.room -= utf8.RuneCountInString(strings.TrimSpace(text))
	return text
}
