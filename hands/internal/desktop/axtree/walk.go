// Package axtree holds what the accessibility trees of all systems share: the
// bounded walk, and the references by which elements are found again.
package axtree

import (
	"context"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Node is one element as a system reports it; H is the system's handle.
type Node[H any] struct {
	Handle   H
	Element  desktop.Element // without Ref and Children
	Children []H
	// Hidden leaves the node out, with all below it.
	Hidden bool
	// Layout marks a container that says nothing: its children take its place.
	Layout bool
}

// Source is an app's tree.
type Source[H any] struct {
	// Read reads siblings, in order. One that has vanished is Hidden. Without
	// offscreen, it need say no more of an element than that it is off screen.
	Read func(ctx context.Context, handles []H, offscreen bool) ([]Node[H], error)
	// Ref gives the reference of a node that is kept.
	Ref func(Node[H]) string
}

const (
	batchSize = 64 // siblings read at once
	// readsPerNode bounds the hidden and layout nodes read for each one allowed.
	readsPerNode = 20
	spareReads   = 1000
)

// Walk reads the tree below root, parent first, and no further than it keeps.
func Walk[H any](ctx context.Context, source Source[H], root H, limits desktop.TreeLimits) (desktop.Tree, error) {
	w := walker[H]{Source: source, limits: limits, reads: spareReads + limits.MaxNodes*readsPerNode}
	roots, err := w.walk(ctx, []H{root}, 1)
	if err != nil {
		return desktop.Tree{}, err
	}
	if len(roots) == 0 {
		return desktop.Tree{}, desktop.Errorf(desktop.ErrNotFound, "the app publishes no accessibility tree")
	}
	return desktop.Tree{Root: roots[0], Truncated: w.truncated || w.skipped}, nil
}

type walker[H any] struct {
	Source[H]
	limits    desktop.TreeLimits
	kept      int
	reads     int // left
	truncated bool
	offscreen int  // how many of those kept are
	skipped   bool // an element off screen was left out
}

func (w *walker[H]) walk(ctx context.Context, handles []H, depth int) ([]desktop.Element, error) {
	var elements []desktop.Element
	for len(handles) > 0 && depth <= w.limits.MaxDepth && !w.truncated {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		n := min(batchSize, len(handles))
		w.reads -= n
		if w.reads < 0 {
			w.truncated = true
			break
		}
		nodes, err := w.Read(ctx, handles[:n], w.roomOffscreen())
		if err != nil {
			return nil, err
		}
		for _, node := range nodes {
			found, err := w.visit(ctx, node, depth)
			if err != nil {
				return nil, err
			}
			elements = append(elements, found...)
		}
		handles = handles[n:]
	}
	return elements, nil
}

func (w *walker[H]) roomOffscreen() bool {
	return !w.limits.Brief || w.offscreen < w.limits.MaxOffscreen
}

func (w *walker[H]) visit(ctx context.Context, node Node[H], depth int) ([]desktop.Element, error) {
	switch {
	case node.Hidden || w.truncated:
		return nil, nil
	case node.Element.Offscreen && !w.roomOffscreen():
		w.skipped = true
		return nil, nil
	case node.Layout && depth > 1:
		return w.walk(ctx, node.Children, depth)
	case w.kept >= w.limits.MaxNodes:
		w.truncated = true
		return nil, nil
	}
	w.kept++
	if node.Element.Offscreen {
		w.offscreen++
	}
	element := node.Element
	element.Ref = w.Ref(node)
	var err error
	element.Children, err = w.walk(ctx, node.Children, depth+1)
	return []desktop.Element{element}, err
}

// Clip cuts a title or value to desktop.MaxValueLen code points.
func Clip(text string) string {
	count := 0
	for i := range text {
		if count == desktop.MaxValueLen {
			return text[:i]
		}
		count++
	}
	return text
}
