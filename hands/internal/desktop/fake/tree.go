package fake

import (
	"context"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// SetTree replaces the elements that a running app publishes.
func (d *Desktop) SetTree(app desktop.App, root desktop.Element) {
	d.change(func() { d.trees[app.PID] = root })
}

// Tree implements desktop.Accessibility.
func (d *Desktop) Tree(ctx context.Context, app desktop.App, limits desktop.TreeLimits) (desktop.Tree, error) {
	return read(ctx, d, "Tree", func() (tree desktop.Tree, err error) {
		if !slices.ContainsFunc(d.running, app.Same) {
			return tree, errNotRunning
		}
		room := limits.MaxNodes
		var keep func(e desktop.Element, depth int) desktop.Element
		keep = func(e desktop.Element, depth int) desktop.Element {
			room--
			children := e.Children
			e.Children = nil
			for i := 0; i < len(children) && depth < limits.MaxDepth; i++ {
				if room <= 0 {
					tree.Truncated = true
					break
				}
				e.Children = append(e.Children, keep(children[i], depth+1))
			}
			return e
		}
		root := keep(d.elements(app), 1)
		tree.Root = root
		return tree, nil
	})
}

// Locate implements desktop.Accessibility.
func (d *Desktop) Locate(ctx context.Context, ref string) (desktop.Located, error) {
	return read(ctx, d, "Locate", func() (desktop.Located, error) {
		for _, app := range d.running {
			for _, window := range d.elements(app).Children {
				if e, ok := window.Find(func(e desktop.Element) bool { return e.Ref == ref && !e.Region.Empty() }); ok {
					e.Children, window.Children = nil, nil
					return desktop.Located{Element: e, App: app, Window: window}, nil
				}
			}
		}
		return desktop.Located{}, desktop.Errorf(desktop.ErrNotFound, "the element is no longer on screen")
	})
}

func (d *Desktop) elements(app desktop.App) desktop.Element {
	if root, ok := d.trees[app.PID]; ok {
		return root
	}
	root := desktop.Element{Role: "AXApplication", Title: app.Name}
	for _, w := range d.windows {
		if !w.App.Same(app) || w.Minimized {
			continue
		}
		value := fmt.Sprintf("%.*s", desktop.MaxValueLen, string(w.text))
		root.Children = append(root.Children, desktop.Element{
			Ref: w.Ref, Role: "AXWindow", Title: w.Title, Region: w.Bounds, Actions: []string{"AXRaise"},
			Children: []desktop.Element{
				{Ref: w.Ref + "/field", Role: "AXTextField", Value: value, Region: w.field(), Focused: w == d.focus},
				{Ref: w.Ref + "/button", Role: "AXButton", Title: buttonLabel, Region: w.button(), Actions: []string{"AXPress"}},
			},
		})
	}
	return root
}
