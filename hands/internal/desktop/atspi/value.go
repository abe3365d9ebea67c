package atspi

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/axtree"
)

// embedded stands in an element's text where a child is.
const embedded = "\uFFFC"

func (q *query) setValue(e *desktop.Element, s sighting, offers []string, inside *view) {
	switch {
	case e.Role == desktop.RolePassword:
	case e.Checked == desktop.On:
		e.Value = "1"
	case e.Checked == desktop.Mixed:
		e.Value = "2"
	case s.role.is(checkBox, radioButton):
		e.Value = "0"
	case s.role == comboBox && !s.states.has(editable):
		e.Value = q.choice(s.object)
	case s.role == tableCell && q.toolkit == libreOffice && !slices.Contains(offers, text): // Writer's say 0
	case s.role == dateEditor:
		e.Value = q.date(s.object)
	case slices.Contains(offers, value) && (s.role != spinButton && s.role != tableCell || !slices.Contains(offers, text)):
		e.Value = formatNumber(property[float64](q, s.object, value, "CurrentValue"))
	case slices.Contains(offers, text):
		q.setText(e, s, inside)
		if s.role == spinButton && !s.states.has(editable) && q.toolkit == chromium { // a part of a date
			e.Value = formatNumber(property[float64](q, s.object, value, "CurrentValue"))
		}
		if number, ok := q.numberInput(s); ok {
			e.Value = number
		}
	}
}

// numberInput returns what a number field of Chromium holds. Its text can stay a
// key behind until the caret next moves.
func (q *query) numberInput(s sighting) (number string, ok bool) {
	if q.toolkit != chromium || s.role != spinButton || !s.states.has(editable) {
		return "", false
	}
	attributes := q.attributes(s.object)
	number, ok = attributes["valuetext"]
	return number, ok && attributes["text-input-type"] == "number"
}

func formatNumber(n float64) string { return strconv.FormatFloat(n, 'f', -1, 32) }

func (q *query) setText(e *desktop.Element, s sighting, inside *view) {
	length := q.textLength(s.object)
	own := q.textRange(s.object, 0, min(length, desktop.MaxValueLen))
	e.Partial = length > desktop.MaxValueLen
	if s.role == terminal {
		if l, found := q.latticeOf(s.object); found {
			screen := q.latticeRows(s.object, l, l.top, l.rows)
			own = axtree.Clip(screen)
			e.Partial = own != screen
		}
	}
	bare := strings.TrimSpace(strings.ReplaceAll(own, embedded, ""))
	if inside.inPage {
		inside.inText = bare != ""
		inside.leaf = inside.leaf || length > 0 && !e.Partial && !strings.Contains(own, embedded)
	}
	switch {
	case e.Editable:
		e.Value = strings.ReplaceAll(own, embedded, "")
	case bare != "" && bare != e.Title:
		e.Value = strings.ReplaceAll(strings.Trim(own, embedded+" \n"), embedded, "…")
	}
	if e.Value != "" && e.Role == desktop.RoleGroup && inside.leaf {
		e.Role = desktop.RoleText
	}
}

func (q *query) textLength(o object) int { return int(property[int32](q, o, text, "CharacterCount")) }

// textRange is paddedRange without the U+FEFF that Firefox puts after each
// character beyond U+FFFF.
func (q *query) textRange(o object, start, end int) string {
	return strings.ReplaceAll(q.paddedRange(o, start, end), "\uFEFF", "")
}

// paddedRange has one code point for each offset.
func (q *query) paddedRange(o object, start, end int) string {
	if start >= end {
		return ""
	}
	return ask[string](q, o, text+".GetText", int32(start), int32(end))
}

// choice is what a combo box shows.
func (q *query) choice(box object) string {
	switch q.toolkit {
	case chromium, gecko:
		if !q.isSelect(box) {
			return q.shownIn(box)
		}
		chosen := ask[object](q, q.child(box, 0), selection+".GetSelectedChild", int32(0))
		if q.role(chosen).is(menuItem, listItem) {
			return q.name(chosen)
		}
		items, names := q.options(box) // it may be in a group
		if i := slices.IndexFunc(each(q, items, q.states), func(s states) bool { return s.has(selected) }); i >= 0 {
			return names[i]
		}
		return ""
	case gtk4:
		button := q.child(box, 0)
		labels, _ := q.search(button, func(s sighting) bool { return s.role == label })
		for _, l := range labels {
			if !q.extents(l.object).Empty() {
				return q.name(l.object)
			}
		}
		return ""
	}
	return q.name(box)
}

// shownIn is the text of a combo box that a page makes itself, without its list.
func (q *query) shownIn(box object) string {
	r := &reading{query: q, most: desktop.MaxValueLen, noLists: true}
	said := r.within(q.sight(box), view{inPage: true}, r.most)
	return strings.Join(strings.Fields(axtree.Tidy(said)), " ")
}

// date is what a date or time field shows, without its button.
func (q *query) date(o object) string {
	s := q.sight(o)
	own := q.textRange(o, 0, min(q.textLength(o), desktop.MaxValueLen))
	switch {
	case s.role == pushButton:
		return ""
	case s.role == spinButton && own == "":
		return q.datePart(o)
	case !strings.Contains(own, embedded):
		return own
	}
	const few = 30
	children, _ := q.children(o, few)
	parts := each(q, children, q.date)
	if q.toolkit == chromium { // its children include the text between the parts
		return strings.Join(parts, "")
	}
	for _, part := range parts {
		own = strings.Replace(own, embedded, part, 1)
	}
	return own
}

func (q *query) datePart(o object) string {
	n := property[float64](q, o, value, "CurrentValue")
	switch least, most := property[float64](q, o, value, "MinimumValue"), property[float64](q, o, value, "MaximumValue"); {
	case n < least:
		return "--"
	case most == 2:
		return map[float64]string{1: "AM", 2: "PM"}[n]
	}
	return fmt.Sprintf("%02.0f", n)
}
