package atspi

import (
	"slices"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// wakeTime bounds the wait for a page that a browser was just asked to publish.
const wakeTime = 5 * time.Second

// wakeLimit is zero for a browser that was too slow once. It is asked again, but not waited for.
func (q *query) wakeLimit() time.Duration {
	if q.awaited.Load() {
		return 0
	}
	return wakeTime
}

// wakeChromium makes it publish more than its bare windows, which it does once
// someone has asked for attributes. Until its page is there, a password field
// would go unnoticed.
func (q *query) wakeChromium() {
	if q.toolkit != chromium || q.awake.Load() {
		return
	}
	q.attributes(q.root)
	awake, _ := desktop.Poll(q.ctx, q.wakeLimit(), func() (bool, error) {
		pages, _ := q.search(q.root, func(s sighting) bool { return s.role == documentWeb })
		return slices.ContainsFunc(pages, func(page sighting) bool { return q.childCount(page.object) > 0 }), q.err()
	})
	q.awake.Store(awake)
	q.awaited.Store(q.err() == nil)
}

// wakeFirefox makes it fetch all that is read of pages. It begins to keep each kind of
// fact when that is first asked for, and gives blanks until the page has sent them: no
// names, places or values, and nothing covered. Pages send in the order of asking.
func (q *query) wakeFirefox(page object) {
	if q.toolkit != gecko || q.awake.Load() {
		return
	}
	q.at(page, view{}, desktop.Point{})
	q.states(page)
	property[int32](q, page, action, "NActions")
	q.related(page, labelledBy)
	q.attributes(page)
	whole, _ := desktop.Poll(q.ctx, q.wakeLimit(), func() (bool, error) {
		return q.name(page) != "" && !q.extents(page).Empty(), q.err() // an untitled page is named by its address
	})
	if !whole {
		q.awaited.Store(q.err() == nil)
		return
	}
	// Its own pages may be in its main process, where asking fetches nothing.
	address := ask[string](q, page, document+".GetAttributeValue", "DocURL")
	q.awake.Store(!strings.HasPrefix(address, "about:"))
}
