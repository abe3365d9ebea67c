package atspi

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/axtree"
)

// maxRead bounds the elements of one text.
const maxRead = 50_000

// ReadText implements desktop.Accessibility.
func (c *Client) ReadText(ctx context.Context, ref string, most int) (string, error) {
	return onRef(ctx, c, ref, func(q *query, was known) (string, error) {
		h, _, found := q.handleOf(was.key)
		if !found {
			return "", errGone
		}
		s := q.sight(h.object)
		switch {
		case q.isSecret(s):
			return "", desktop.ErrPassword
		case s.role == terminal:
			return q.scrollback(s.object, most), nil
		case s.role == documentText:
			return q.flow(s.object, most), nil
		case s.role.field() && q.childCount(s.object) == 0:
			return q.textRange(s.object, 0, min(most, q.textLength(s.object))), nil
		}
		r := &reading{query: q, most: most}
		said := r.piece(s, h.view, most).text
		if r.elements.Load() > maxRead {
			return "", desktop.Errorf(desktop.ErrInvalid, "the text lies past the first %d elements", maxRead).
				WithFix("Read a part of it, by that part's ref.")
		}
		return axtree.Tidy(said), nil
	})
}

// reading is one pass over the text below an element.
type reading struct {
	*query
	most     int
	noLists  bool
	elements atomic.Int64
}

// piece is what one element says, with what sets it off from its neighbours.
type piece struct {
	text string
	role role
}

// piece reads an element, and stops soon after room code points.
func (r *reading) piece(s sighting, v view, room int) piece {
	leftOut := s.role.is(menuBar, toolBar, scrollBar) && !v.inPage || s.role.is(listBox, menu) && r.noLists
	if r.elements.Add(1) > maxRead || r.hidden(s, v) || leftOut {
		return piece{role: s.role}
	}
	v.inPage = v.inPage || s.role == documentWeb
	v.scrolls = v.scrolls || s.role.scrolls()
	var said string
	number, isNumber := r.numberInput(s)
	switch {
	case r.isSecret(s):
		said = "[password]"
	case s.role == comboBox:
		said = r.choice(s.object)
	case s.role == slider:
		said = formatNumber(property[float64](r.query, s.object, value, "CurrentValue"))
	case s.role == dateEditor:
		said = r.date(s.object)
	case isNumber:
		said = number
	case s.role == static && r.toolkit == chromium:
		said = r.name(s.object)
		if said == "" { // marked text has this role too, and holds its words
			said = r.within(s, v, room)
		}
	default:
		said = r.within(s, v, room)
	}
	switch {
	case s.role.is(tableCell, columnHeader, rowHeader) && v.inPage:
		said = strings.Join(strings.Fields(said), " ") + "\t"
	case s.role == superscript:
		said = "^" + said
	case s.role == subscript:
		said = "_" + said
	case s.role == deletion:
		said = "~~" + said + "~~"
	case !v.inPage || !s.role.is(static, insertion, highlight, link, label, picture, icon) && !s.role.inline():
		said = axtree.Break + said + axtree.Break
	case s.role.inline():
		said = axtree.Gap + said + axtree.Gap
	}
	return piece{said, s.role}
}

// inline reports whether the role is of a control that stands within a line.
func (r role) inline() bool {
	return r.field() || r.is(pushButton, toggleButton, checkBox, radioButton, comboBox, spinButton, slider, dateEditor)
}

// within returns an element's own text, with its children's in their places.
func (r *reading) within(s sighting, v view, room int) string {
	var own string
	if slices.Contains(r.interfaces(s.object), text) {
		own = r.textRange(s.object, 0, min(r.most, r.textLength(s.object)))
	}
	holes := strings.Count(own, embedded)
	if own != "" && holes == 0 {
		return own
	}
	most := 10 * maxChildren
	if !v.inPage {
		most = maxRows
	}
	children, all := r.children(s.object, most)
	if !all {
		children = r.rowsInView(s.object, v)
	}
	named := len(children) == 0 && (!v.inPage || s.role.is(picture, pushButton)) || s.role == checkBox
	if own == "" && named {
		return r.identify(s, v).Title
	}
	if r.usesGTK3() && s.role == panel && all {
		r.sortByPlace(children)
	}
	pieces := r.pieces(children, v, room)
	// Chromium's children include the text between the holes.
	if r.toolkit == chromium || holes == 0 {
		own = strings.Repeat(embedded, len(pieces))
	}
	var out strings.Builder
	for i, between := range strings.Split(own, embedded) {
		out.WriteString(between)
		if i < len(pieces) {
			out.WriteString(pieces[i].text)
		} else if len(pieces) < len(children) {
			break
		}
	}
	return out.String()
}

func (q *query) sortByPlace(siblings []object) {
	places := map[object]desktop.Region{}
	for i, place := range each(q, siblings, q.extents) {
		places[siblings[i]] = place
	}
	slices.SortStableFunc(siblings, func(a, b object) int { return byPlace(places[a], places[b]) })
}

// pieces reads children in order, a few at a time, until there is no more room.
func (r *reading) pieces(children []object, v view, room int) (pieces []piece) {
	for batch := range slices.Chunk(children, 16) {
		if room <= 0 {
			break
		}
		read := each(r.query, batch, func(o object) piece { return r.piece(r.sight(o), v, room) })
		for _, p := range read {
			room -= utf8.RuneCountInString(strings.Join(strings.Fields(axtree.Tidy(p.text)), ""))
		}
		pieces = append(pieces, read...)
	}
	return pieces
}

// flow reads a word processor's document. Its children are only the paragraphs on
// screen, but each leads to the one before and the one after.
func (q *query) flow(document object, most int) string {
	first := q.firstParagraph(document)
	for range maxRead {
		before := q.related(first, flowsFrom)
		if before.null() {
			break
		}
		first = before
	}
	var said strings.Builder
	var was seat
	for p, count := first, 0; !p.null() && most > 0 && count < maxRead; p, count = q.related(p, flowsTo), count+1 {
		now := q.seatOf(p, was)
		if count > 0 {
			said.WriteString(now.after(was))
		}
		was = now
		length := min(most, q.textLength(p))
		said.WriteString(strings.ReplaceAll(q.textRange(p, 0, length), embedded, ""))
		most -= length + 1
	}
	return said.String()
}

// seat is what holds a paragraph.
type seat struct {
	parent object
	cell   desktop.Cell
	isCell bool
}

func (q *query) seatOf(paragraph object, previous seat) seat {
	s := seat{parent: q.parent(paragraph)}
	if s.parent == previous.parent {
		return previous
	}
	if q.role(s.parent) == tableCell {
		s.cell, s.isCell = desktop.ParseCell(q.name(s.parent))
	}
	return s
}

// after gives what sets a paragraph off from the one before it.
func (s seat) after(previous seat) string {
	switch {
	case !s.isCell || !previous.isCell || s.cell.Row != previous.cell.Row || s.cell.Column < previous.cell.Column:
		return "\n"
	case s.cell == previous.cell:
		return " "
	}
	return "\t"
}

// firstParagraph returns the first paragraph on screen of a document's body, which
// may be in a table, but not in a header or frame.
func (q *query) firstParagraph(o object) object {
	children, _ := q.children(o, maxRows)
	for _, child := range children {
		switch r := q.role(child); {
		case r.is(paragraph, heading):
			return child
		case r.is(grid, tableCell):
			if inside := q.firstParagraph(child); !inside.null() {
				return inside
			}
		}
	}
	return object{}
}
