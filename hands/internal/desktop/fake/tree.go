package fake

import (
	"context"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/axtree"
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
			tree.Truncated = tree.Truncated || e.Partial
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
		root, found := d.top(app, limits)
		if !found {
			return tree, errGone
		}
		root = keep(root, 1)
		tree.Root = root
		return tree, nil
	})
}

// Locate implements desktop.Accessibility.
func (d *Desktop) Locate(ctx context.Context, ref string) (desktop.Located, error) {
	return read(ctx, d, "Locate", func() (desktop.Located, error) {
		for _, app := range d.running {
			for _, window := range d.elements(app).Children {
				if e, ok := window.Find(func(e desktop.Element) bool { return e.Ref == ref }); ok {
					e.Children, window.Children = nil, nil
					return desktop.Located{Element: e, App: app, Window: window}, nil
				}
			}
		}
		return desktop.Located{}, errGone
	})
}

var errGone = axtree.Stale("has gone or is hidden")

// top returns the element that a walk with those limits begins at.
func (d *Desktop) top(app desktop.App, limits desktop.TreeLimits) (root desktop.Element, found bool) {
	root = d.elements(app)
	if limits.Below != "" {
		return root.Find(func(e desktop.Element) bool { return e.Ref == limits.Below })
	}
	if limits.Window != nil {
		other := func(w desktop.Element) bool {
			return w.Region != limits.Window.Bounds || w.Title != limits.Window.Title
		}
		root.Children = slices.DeleteFunc(slices.Clone(root.Children), other)
	}
	return root, true
}

// Focus implements desktop.Accessibility.
func (d *Desktop) Focus(ctx context.Context, app desktop.App, back int) (desktop.Focus, error) {
	return read(ctx, d, "Focus", func() (desktop.Focus, error) {
		e, _ := d.elements(app).Find(func(e desktop.Element) bool { return e.Focused })
		focus := desktop.Focus{
			Known:    true,
			Ref:      e.Ref,
			Role:     e.Role,
			Title:    e.Title,
			Region:   e.Region,
			Password: e.Role == desktop.RolePassword,
			Editable: e.Editable,
		}
		if w := d.focus; w != nil && e.Ref == w.Ref+"/field" {
			focus.Readable = true
			focus.Length = len(w.text)
			if w.selected {
				focus.Selected = len(w.text)
			}
			focus.Caret = focus.Length - focus.Selected
			focus.Before = string(w.text[max(0, focus.Caret-back):focus.Caret])
		}
		return focus, nil
	})
}

// NoteSecrets implements desktop.Accessibility. No field here stops being secret.
func (d *Desktop) NoteSecrets(ctx context.Context, app desktop.App) ([]desktop.SecretField, error) {
	return read(ctx, d, "NoteSecrets", func() (fields []desktop.SecretField, _ error) {
		for _, e := range d.elements(app).All(func(e desktop.Element) bool { return e.Role == desktop.RolePassword }) {
			fields = append(fields, desktop.SecretField{Ref: e.Ref, Region: e.Region, Filled: true})
		}
		return fields, nil
	})
}

// Secrets implements desktop.Accessibility.
func (d *Desktop) Secrets(ctx context.Context) ([]desktop.Located, error) {
	return read(ctx, d, "Secrets", func() (fields []desktop.Located, _ error) {
		for _, app := range d.running {
			for _, window := range d.elements(app).Children {
				for _, e := range window.All(func(e desktop.Element) bool { return e.Role == desktop.RolePassword }) {
					fields = append(fields, desktop.Located{Element: e, App: app, Window: window})
				}
			}
		}
		return fields, nil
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
		field := desktop.Element{
			Ref:      w.Ref + "/field",
			Role:     desktop.RoleTextField,
			Value:    axtree.Clip(string(w.text)),
			Partial:  len(w.text) > desktop.MaxValueLen,
			Region:   w.field(),
			Focused:  w == d.focus,
			Editable: true,
		}
		root.Children = append(root.Children, desktop.Element{
			Ref: w.Ref, Role: "AXWindow", Title: w.Title, Region: w.Bounds, Actions: []string{"AXRaise"},
			Children: []desktop.Element{
				field,
				{Ref: w.Ref + "/button", Role: "AXButton", Title: buttonLabel, Region: w.button(), Actions: []string{"AXPress"}},
			},
		})
	}
	return root
}
