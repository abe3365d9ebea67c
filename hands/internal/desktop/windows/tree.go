package windows

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/axtree"
)

const (
	maxChildren = 1000 // asked of one element; a table may have millions
	maxLineage  = 200
)

// known is an element that was given a ref, as it was then.
type known struct {
	element     Element // nil for an app
	role, title string
}

// step is an element on a walk.
type step struct {
	element Element // nil for the app
	id      string
	top     bool // it may be a top-level window
}

type node = axtree.Node[step]

// walk is one reading of a tree.
type walk struct {
	*Driver
	scale   scale
	app     desktop.App
	windows []step
	mute    bool // reads no words
}

// Tree implements desktop.Accessibility.
func (d *Driver) Tree(ctx context.Context, app desktop.App, limits desktop.TreeLimits) (desktop.Tree, error) {
	return within(ctx, func() (desktop.Tree, error) { return walk{Driver: d, app: app}.run(ctx, limits) })
}

func (w walk) run(ctx context.Context, limits desktop.TreeLimits) (desktop.Tree, error) {
	w.scale = w.Driver.scale()
	source := axtree.Source[step]{Ref: w.name}
	root := step{top: true}
	if limits.Below == "" {
		w.windows = w.windowSteps(limits.Window)
	} else {
		was, err := w.recall(limits.Below)
		if err != nil {
			return desktop.Tree{}, err
		}
		root.element = was.element
	}
	source.Read = w.read
	return axtree.Walk(ctx, source, root, limits)
}

// windowSteps gives the app's windows that show, or only one of them, and then the pop-ups.
func (w walk) windowSteps(only *desktop.Window) (steps []step) {
	owners := w.newOwners()
	var popUps []step
	for _, window := range w.topLevels() {
		if !showing(window) || isDesktop(window) {
			continue
		}
		owner := owners.of(window)
		unwanted := only != nil && isOrdinary(window) && refOf(owner, window) != only.Ref
		if !owner.Same(w.app) || unwanted || window.Class == credentialPrompt {
			continue
		}
		switch element := w.sys.ElementOf(window.Handle); {
		case element == nil:
		case isOrdinary(window):
			steps = append(steps, step{element: element, top: true})
		default:
			popUps = append(popUps, step{element: element, top: true})
		}
	}
	return append(steps, popUps...)
}

func (w walk) name(n node) string {
	if w.mute {
		return ""
	}
	return w.refs.Put(n.Handle.id, known{n.Handle.element, n.Element.Role, n.Element.Title})
}

func (w walk) read(ctx context.Context, siblings []step, _ bool) (nodes []node, _ error) {
	for _, s := range siblings {
		n, err := w.node(s)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		nodes = append(nodes, n)
	}
	return nodes, nil
}

func (w walk) node(s step) (node, error) {
	if s.element == nil {
		s.id = fmt.Sprint("app ", w.app.PID)
		app := desktop.Element{Role: desktop.RoleApp, Title: w.app.Name}
		return node{Handle: s, Element: app, Children: w.windows, Hidden: len(w.windows) == 0}, nil
	}
	f, err := w.facts(s.element)
	if errors.Is(err, ErrGone) || !s.top && w.isTopLevel(f) {
		return node{Hidden: true}, nil
	}
	if err != nil {
		return node{}, err
	}
	s.id = f.ID
	n := node{Handle: s, Element: outline(f, w.scale)}
	if !w.mute {
		n.Element = describe(s.element, f, w.scale)
	}
	e := n.Element
	n.Layout = e.Role == desktop.RoleGroup && e.Title == "" && e.Value == "" && !e.Focused && !s.top
	if f.Password || e.Role == desktop.RoleTextField {
		return n, nil
	}
	children, all := s.element.Children(maxChildren)
	n.Element.Partial = e.Partial || !all
	for _, child := range children {
		n.Children = append(n.Children, step{element: child})
	}
	return n, nil
}

// isTopLevel knows a window that UI Automation files under the one that owns it,
// though it may be another app's, such as a credential prompt.
func (d *Driver) isTopLevel(f Facts) bool {
	w, exists := d.sys.Describe(f.Window)
	return exists && w.Root == w.Handle
}

func (d *Driver) recall(ref string) (was known, err error) {
	err = d.refs.Use(ref, func(k known) { was = k })
	if err == nil && was.element == nil {
		err = axtree.Stale("is a whole app")
	}
	return was, err
}

// onRef runs work on the element of a ref, as it is now.
func onRef[T any](ctx context.Context, d *Driver, ref string, work func(known, Facts) (T, error)) (T, error) {
	return within(ctx, func() (none T, _ error) {
		was, err := d.recall(ref)
		if err != nil {
			return none, err
		}
		f, err := d.facts(was.element)
		if errors.Is(err, ErrGone) {
			err = axtree.Stale("has gone or is hidden")
		}
		if err != nil {
			return none, err
		}
		return work(was, f)
	})
}

// lineage gives the facts of e and those above it, up to its top-level window.
func (d *Driver) lineage(e Element) (line []Facts) {
	for ; e != nil && len(line) < maxLineage; e = e.Parent() {
		f, err := e.Facts()
		if err != nil {
			break
		}
		line = append(line, f)
		if d.isTopLevel(f) {
			break
		}
	}
	return line
}

// windowOf returns the top-level window of a lineage.
func (d *Driver) windowOf(line []Facts) (Window, bool) {
	i := slices.IndexFunc(line, func(f Facts) bool { return f.Window != 0 })
	if i < 0 {
		return Window{}, false
	}
	return d.root(line[i].Window)
}

func inPage(line []Facts) bool {
	return slices.ContainsFunc(line, func(f Facts) bool { return roleOf(f) == desktop.RolePage })
}

// Locate implements desktop.Accessibility.
func (d *Driver) Locate(ctx context.Context, ref string) (desktop.Located, error) {
	return onRef(ctx, d, ref, func(was known, f Facts) (desktop.Located, error) {
		now, err := d.locate(was.element, f)
		now.Ref = ref
		now.Changed = now.Role != was.role || now.Title != was.title
		return now, err
	})
}

func (d *Driver) locate(e Element, f Facts) (desktop.Located, error) {
	line := d.lineage(e)
	window, exists := d.windowOf(line)
	if !exists || !showing(window) {
		return desktop.Located{}, axtree.Stale("has gone or is hidden")
	}
	s := d.scale()
	return desktop.Located{
		Element: describe(e, f, s),
		App:     d.newOwners().of(window),
		Window:  desktop.Element{Role: desktop.RoleWindow, Title: window.Title, Region: s.region(window.Frame)},
		InPage:  inPage(line),
	}, nil
}

// Obscured implements desktop.Accessibility.
func (d *Driver) Obscured(ctx context.Context, ref string, at desktop.Point) (bool, error) {
	return onRef(ctx, d, ref, func(was known, f Facts) (bool, error) {
		own := d.lineage(was.element)
		if !inPage(own) {
			return false, nil
		}
		hit := d.lineage(d.sys.ElementAt(d.scale().pixel(at)))
		holds := func(line []Facts, id string) bool {
			return slices.ContainsFunc(line, func(f Facts) bool { return f.ID == id })
		}
		return len(hit) > 0 && !holds(hit, f.ID) && !holds(own, hit[0].ID), nil
	})
}
