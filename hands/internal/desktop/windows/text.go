package windows

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/axtree"
)

// Cells implements desktop.Accessibility. No element has the role that it is for.
func (d *Driver) Cells(context.Context, string, desktop.Cell, desktop.Cell) ([]desktop.Element, error) {
	return nil, desktop.Errorf(desktop.ErrInvalid, "on Windows, cells cannot be read by name").
		WithFix("Read the table without range.")
}

// maxRead bounds the elements of one text.
const maxRead = 20_000

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// ReadText implements desktop.Accessibility.
func (d *Driver) ReadText(ctx context.Context, ref string, most int) (string, error) {
	return onRef(ctx, d, ref, func(was known, f Facts) (string, error) {
		if f.Password {
			return "", desktop.ErrPassword
		}
		r := reading{Driver: d, ctx: ctx, room: most, elements: maxRead}
		if holdsText(f) {
			return r.own(was.element), nil
		}
		return axtree.Tidy(r.read(was.element, f)), ctx.Err()
	})
}

// reading is one pass over the text below an element. It goes element by element,
// since a page's own text would include a revealed password.
type reading struct {
	*Driver
	ctx            context.Context
	room, elements int // the code points and the elements that are left
}

func (r *reading) read(e Element, f Facts) string {
	r.elements--
	role := roleOf(f)
	switch {
	case role == desktop.RoleToolbar, role == desktop.RoleScrollBar, role == desktop.RoleMenuBar:
		return ""
	case f.Password:
		return axtree.Gap + "[password]" + axtree.Gap
	case role == desktop.RoleText && f.Web:
		return r.spend(e.Name())
	case role == desktop.RoleCell && !f.Web:
		return r.own(e) + "\t"
	case holdsText(f):
		return axtree.Gap + r.own(e) + axtree.Gap
	}
	text := r.children(e)
	switch role {
	case desktop.RoleLink:
		return text
	case desktop.RoleCell:
		return strings.ReplaceAll(axtree.Tidy(text), "\n", " ") + "\t"
	}
	return axtree.Break + text + axtree.Break
}

// children gives the text of e's children, or its name if it has none.
func (r *reading) children(e Element) string {
	children, _ := e.Children(r.elements)
	if len(children) == 0 {
		return r.spend(e.Name())
	}
	var text strings.Builder
	for _, child := range children {
		if r.room <= 0 || r.elements <= 0 || r.ctx.Err() != nil {
			break
		}
		if f, err := r.facts(child); err == nil && !r.isTopLevel(f) {
			text.WriteString(r.read(child, f))
		}
	}
	return text.String()
}

func (r *reading) own(e Element) string {
	const unitsPerChar = 2 // a surrogate pair, or CR and LF
	text, _ := e.Text(unitsPerChar * (max(r.room, 0) + 1))
	return r.spend(lineEnds.Replace(text))
}

func (r *reading) spend(text string) string {
	r.room -= utf8.RuneCountInString(strings.TrimSpace(text))
	return text
}
