// Package plan decides how the pen goes over a drawing: which lines to join,
// which points to keep, and in what order. Lengths are millimetres on paper.
package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/drawing/route"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// Order is a way to sort strokes.
type Order string

// The orders.
const (
	Human Order = "human" // rows top to bottom, left to right, none reversed
	Fast  Order = "fast"  // the least travel
	AsIs  Order = "asis"
)

// ParseOrder reads an order's name in any letter case. No name is Human.
func ParseOrder(name string) (Order, error) {
	order := cmp.Or(Order(strings.ToLower(strings.TrimSpace(name))), Human)
	if order != Human && order != Fast && order != AsIs {
		return "", fmt.Errorf("order is %.20q, and must be human, fast or asis", name)
	}
	return order, nil
}

// Sort returns the strokes in this order, for a pen that starts at the origin.
func (o Order) Sort(strokes []geom.Stroke) []geom.Stroke {
	switch o {
	case Fast:
		return route.Fast(strokes, geom.Point{})
	case Human:
		return human(strokes)
	}
	return strokes
}

func human(strokes []geom.Stroke) (sorted []geom.Stroke) {
	all, boxes := make([]int, len(strokes)), make([]geom.Rect, len(strokes))
	for i, s := range strokes {
		all[i], boxes[i] = i, s.Bounds()
	}
	for _, row := range groups(all, func(i int) (lo, hi float64) { return boxes[i].Min.Y, boxes[i].Max.Y }) {
		for _, letter := range groups(row, func(i int) (lo, hi float64) { return boxes[i].Min.X, boxes[i].Max.X }) {
			slices.Sort(letter)
			for _, i := range letter {
				sorted = append(sorted, strokes[i])
			}
		}
	}
	return sorted
}

// groups sorts items by their spans, and parts them where the spans leave a gap.
func groups(items []int, span func(int) (lo, hi float64)) (all [][]int) {
	slices.SortFunc(items, func(a, b int) int {
		startA, _ := span(a)
		startB, _ := span(b)
		return cmp.Compare(startA, startB)
	})
	var reach float64
	for _, item := range items {
		lo, hi := span(item)
		if len(all) == 0 || lo > reach {
			all = append(all, nil)
			reach = hi
		}
		all[len(all)-1] = append(all[len(all)-1], item)
		reach = max(reach, hi)
	}
	return all
}
