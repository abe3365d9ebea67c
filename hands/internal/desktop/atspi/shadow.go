package atspi

import "github.com/devicemcp/devicemcp/hands/internal/desktop"

// fitInShadow places a window whose extents take in a shadow that the compositor says
// nothing of. The topmost element that is just as wide as the pane begins at its corner.
func (q *query) fitInShadow(window object, extents desktop.Region) (best view) {
	const widestShadow = 100
	for _, pane := range q.panes() {
		solid := pane.Solid
		wider, higher := extents.Width-solid.Width, extents.Height-solid.Height
		if pane.Scale == 0 || pane.Content != solid || min(wider, higher) < 0 || max(wider, higher) > 2*widestShadow {
			continue
		}
		top, found := q.topmostOfWidth(window, solid.Width)
		if !found || best.placed && pane.Title != q.name(window) {
			continue
		}
		pane.Root = desktop.Point{X: solid.X - top.X, Y: solid.Y - top.Y}
		best = view{mapping: mapping{scale: 1, shift: pane.Root}, pane: pane, placed: true}
	}
	return best
}

// topmostOfWidth searches the few elements that wrap a window's content.
func (q *query) topmostOfWidth(window object, width float64) (top desktop.Region, found bool) {
	const mostElements = 24
	queue, _ := q.children(window, mostElements)
	for i := 0; i < min(len(queue), mostElements); i++ {
		switch place := q.extents(queue[i]); {
		case place.Width > width:
			inside, _ := q.children(queue[i], mostElements)
			queue = append(queue, inside...)
		case place.Width == width && (!found || place.Y < top.Y):
			top, found = place, true
		}
	}
	return top, found
}
