package atspi

import (
	"slices"
	"sort"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/godbus/dbus/v5"

	"github.com/devicemcp/devicemcp/shared/clock"
)

// scroller is a scroll bar, in its own units.
type scroller struct {
	object
	least, most, start float64
}

// scrollerOf returns the nearest upright scroll bar that moves an element.
func (q *query) scrollerOf(o object) (scroller, bool) {
	line, _ := q.lineage(o)
	const reach = 8 // levels above the element
	for _, above := range slices.Backward(line[max(0, len(line)-reach):]) {
		for _, bar := range q.scrollBars(above) {
			s := scroller{
				object: bar,
				least:  property[float64](q, bar, value, "MinimumValue"),
				most:   property[float64](q, bar, value, "MaximumValue"),
				start:  property[float64](q, bar, value, "CurrentValue"),
			}
			if s.most > s.least {
				return s, true
			}
		}
	}
	return scroller{}, false
}

// scrollBars lists the upright scroll bars of a container. Qt wraps each in a
// group, and GTK 4 keeps the value in a child.
func (q *query) scrollBars(container object) (bars []object) {
	const few = 12
	children, _ := q.children(container, few)
	for _, s := range each(q, children, q.sight) {
		if s.role.group() && q.toolkit == qt && q.childCount(s.object) == 1 {
			s = q.sight(q.child(s.object, 0))
		}
		box := q.extents(s.object)
		if s.role != scrollBar || !s.states.has(vertical) && box.Height <= box.Width {
			continue
		}
		if q.toolkit == gtk4 {
			s.object = q.child(s.object, 0)
		}
		bars = append(bars, s.object)
	}
	return bars
}

func (q *query) setNumber(o object, n float64) bool {
	return q.do(o, setProperty, []any{value, "CurrentValue", dbus.MakeVariant(n)})
}

// layoutTime lets an app lay itself out again, which GTK does with its next frame.
const layoutTime = 40 * time.Millisecond

// reveal scrolls an element into view. Only browsers do that on request; for
// the others it works the scroll bar.
func (q *query) reveal(o object) bool {
	const anywhere = uint32(6)
	if q.toolkit.browser() {
		return ask[bool](q, o, component+".ScrollTo", anywhere)
	}
	bar, found := q.scrollerOf(o)
	if !found {
		return false
	}
	low, high := bar.least, bar.most
	for sweep, tries := bar.least, 0; tries < 400 && q.err() == nil; tries++ {
		v, _, _ := q.viewOf(o)
		whole, _ := q.place(o, filler, v)
		if v.clip == nil || q.shows(q.states(o)) && v.clip.Contains(whole.Center()) && !whole.Empty() {
			return true
		}
		at := property[float64](q, bar.object, value, "CurrentValue")
		switch {
		case whole.Empty() && sweep > bar.most+v.clip.Height:
			q.setNumber(bar.object, bar.start)
			return false
		case whole.Empty(): // GTK 3 gives no place to what is out of view; its unit is the pixel
			at = min(sweep, bar.most)
			sweep += v.clip.Height / v.scale / 2
		case high-low < 0.5:
			return false
		case whole.Center().Y < v.clip.Y:
			high = at
			at = (low + high) / 2
		default:
			low = at
			at = (low + high + 1) / 2
		}
		q.setNumber(bar.object, at)
		_ = clock.Sleep(q.ctx, layoutTime) // the loop sees the context's end
	}
	return false
}

// scrollback reads a terminal from the top. It publishes only the rows on screen,
// so it is scrolled through a screen at a time, and then put back.
func (q *query) scrollback(term object, most int) string {
	if l, found := q.latticeOf(term); found {
		return q.latticeText(term, l, most)
	}
	screen := func(from int) string { return q.textRange(term, from, q.textLength(term)) }
	bar, scrolls := q.scrollerOf(term)
	rowHeight := q.rowOf(term, 0).height
	if !scrolls || rowHeight <= 0 {
		return strings.TrimRight(screen(0), " \n")
	}
	defer q.setNumber(bar.object, bar.start)
	rows := float64(int(q.extents(term).Height) / rowHeight)
	var out strings.Builder
	for top := bar.least; top < bar.most+rows && most > 0 && q.err() == nil; top += rows {
		q.setNumber(bar.object, min(top, bar.most))
		from := 0
		if repeated := int(top - bar.most); repeated > 0 { // the last screen overlaps the one before
			y := q.rowOf(term, 0).y + repeated*rowHeight
			from = sort.Search(q.textLength(term), func(i int) bool { return q.rowOf(term, i).y >= y })
		}
		part := screen(from)
		out.WriteString(part)
		most -= utf8.RuneCountInString(part)
	}
	return strings.TrimRight(out.String(), " \n")
}

// row is where a line of text is, in its toolkit's units.
type row struct{ y, height int }

func (q *query) rowOf(o object, offset int) row {
	var x, y, width, height int32
	q.do(o, text+".GetCharacterExtents", []any{int32(offset), inWindow}, &x, &y, &width, &height)
	return row{int(y), int(height)}
}
