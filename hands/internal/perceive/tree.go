package perceive

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/match"
	"github.com/devicemcp/devicemcp/hands/internal/outline"
)

// Element is a control or other part of an app.
type Element struct {
	Ref       string         `json:"ref,omitempty"`
	Role      string         `json:"role"`
	Title     *string        `json:"title"`
	Value     *string        `json:"value"`
	Actions   []string       `json:"actions"`
	Region    desktop.Region `json:"region,omitzero"`
	Focused   bool           `json:"focused,omitempty"`
	Disabled  bool           `json:"disabled,omitempty"`
	Offscreen bool           `json:"offscreen,omitempty"`
	// Truncated says that its value or its children are not all given.
	Truncated bool `json:"truncated,omitempty"`
	// Window is the title of the window that a search found it in.
	Window string `json:"window,omitempty"`
}

// Node is an element with all that it holds.
type Node struct {
	Element
	Children []Node `json:"children"`
}

// Tree is an app's elements.
type Tree struct {
	Root      Node `json:"tree"`
	Truncated bool `json:"truncated"`
	Withheld  bool `json:"withheld,omitempty"`
}

// Tree returns an app's elements, parents first, as far as a result has room.
func (o *Observer) Tree(ctx context.Context, app desktop.App, maxDepth int) (Tree, error) {
	if o.hide(app) {
		return Tree{Root: Node{Element: Element{Role: "AXApplication", Title: nullable(app.Name)}}, Withheld: true}, nil
	}
	tree, err := o.driver.Tree(ctx, app, desktop.TreeLimits{MaxDepth: maxDepth, MaxNodes: o.settings.MaxNodes})
	if err != nil {
		return Tree{}, err
	}
	room := Room(MaxText)
	var convert func(desktop.Element) Node
	convert = func(from desktop.Element) Node {
		node := Node{Element: describe(from)}
		room.Take(node)
		tree.Truncated = tree.Truncated || from.Partial
		for _, child := range from.Children {
			if room < 0 {
				tree.Truncated = true
				break
			}
			node.Children = append(node.Children, convert(child))
		}
		return node
	}
	root := convert(tree.Root)
	return Tree{Root: root, Truncated: tree.Truncated}, nil
}

func describe(e desktop.Element) Element {
	return Element{
		Ref: e.Ref, Role: e.Role, Title: nullable(e.Title), Value: nullable(e.Value),
		Actions: e.Actions, Region: e.Region, Focused: e.Focused, Disabled: e.Disabled,
		Offscreen: e.Offscreen, Truncated: e.Partial,
	}
}

// Found is the answer to a search for elements.
type Found struct {
	Elements  []Element `json:"elements"`
	Truncated bool      `json:"truncated"`
	Withheld  bool      `json:"withheld,omitempty"`
}

// searchLimits reach into a web page, which nests far deeper than an app.
var searchLimits = desktop.TreeLimits{MaxDepth: 100, MaxNodes: 5000}

// FindElements returns up to limit elements of a role whose title or value holds
// name; either may be empty. Those on screen come first, then exact titles,
// then those of the focused window.
func (o *Observer) FindElements(ctx context.Context, app desktop.App, role, name string, limit int) (Found, error) {
	if o.hide(app) {
		return Found{Withheld: true}, nil
	}
	tree, err := o.captioned(ctx, app, searchLimits)
	if err != nil {
		return Found{}, err
	}
	var all []Element
	var visit func(el desktop.Element, window string)
	visit = func(el desktop.Element, window string) {
		if (role == "" || outline.HasRole(el, role)) &&
			(match.Contains(el.Title, name) || match.Contains(el.Value, name)) {
			found := describe(el)
			found.Window = fmt.Sprintf("%.*s", maxTitle, window)
			all = append(all, found)
		}
		for _, child := range el.Children {
			visit(child, window)
		}
	}
	_, partial := tree.Root.Find(func(el desktop.Element) bool { return el.Partial })
	windows := focusedFirst(tree.Root.Children)
	tree.Root.Children = nil
	visit(tree.Root, "")
	for _, w := range windows {
		visit(w, w.Title)
	}
	slices.SortStableFunc(all, func(a, b Element) int { return cmp.Compare(a.rank(name), b.rank(name)) })
	kept := Fitting(all[:min(limit, len(all))], MaxText)
	return Found{Elements: kept, Truncated: tree.Truncated || partial || len(kept) < len(all)}, nil
}

func focusedFirst(windows []desktop.Element) []desktop.Element {
	i := slices.IndexFunc(windows, func(w desktop.Element) bool {
		_, has := w.Find(func(el desktop.Element) bool { return el.Focused })
		return has
	})
	if i < 0 {
		return windows
	}
	return slices.Concat(windows[i:i+1], windows[:i], windows[i+1:])
}

func (el Element) rank(name string) (rank int) {
	if el.Region.Empty() {
		rank += 2
	}
	if name != "" && (el.Title == nil || !strings.EqualFold(*el.Title, name)) {
		rank++
	}
	return rank
}

// captioned walks an app, and names its nameless fields after their captions.
func (o *Observer) captioned(ctx context.Context, app desktop.App, limits desktop.TreeLimits) (desktop.Tree, error) {
	tree, err := o.driver.Tree(ctx, app, limits)
	tree.Root = outline.Captioned(tree.Root)
	return tree, err
}
