package atspi

import "slices"

// paged is an element and its outermost page, which is null outside of one.
type paged struct{ element, page object }

// inLeftPage reports whether an element is in a page that Chromium only keeps for Back or
// Forward. That still says that it shows and has the focus, but its parent has another child.
func (q *query) inLeftPage(o object) bool {
	if q.toolkit != chromium {
		return false
	}
	page := q.pageOf(o)
	if page.null() {
		return false
	}
	holder := q.parent(page)
	if holder.null() {
		return false
	}
	current, _ := q.children(holder, maxRows)
	return len(current) > 0 && !slices.Contains(current, page)
}

// pageOf keeps its latest answer, since typing asks about one field between keys.
func (q *query) pageOf(o object) object {
	if latest := q.paged.Load(); latest != nil && latest.element == o {
		return latest.page
	}
	line, whole := q.lineage(o)
	found := paged{element: o}
	for _, s := range each(q, append(line, o), q.sight) {
		if s.role == documentWeb {
			found.page = s.object
			break
		}
	}
	if whole && q.err() == nil {
		q.paged.Store(&found)
	}
	return found.page
}
