package atspi

import (
	"cmp"
	"context"
	"errors"
	"image"
	"sync"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/axtree"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// known is an element that was given a ref.
type known struct {
	object
	window      object
	role, title string
	app         *desktop.App
}

func (b bus) source(origin image.Point, ref func(axtree.Node[object]) string) axtree.Source[object] {
	return axtree.Source[object]{
		Ref: ref,
		Read: func(ctx context.Context, objects []object) ([]axtree.Node[object], error) {
			nodes, errs := make([]axtree.Node[object], len(objects)), make([]error, len(objects))
			var reads sync.WaitGroup
			for i, o := range objects {
				reads.Go(func() {
					errs[i] = rescue.Call(func() (err error) { nodes[i], err = b.node(ctx, o, origin); return err })
				})
			}
			reads.Wait()
			return nodes, cmp.Or(errs...)
		},
	}
}

// Tree walks an app's elements, with their places counted from origin.
func (c *Client) Tree(
	ctx context.Context,
	app desktop.App,
	origin image.Point,
	limits desktop.TreeLimits,
) (desktop.Tree, error) {
	b, root, err := c.root(ctx, app.PID)
	if err != nil {
		return desktop.Tree{}, err
	}
	return axtree.Walk(ctx, b.source(origin, func(n axtree.Node[object]) string {
		return c.refs.Add(known{n.Handle, n.Window, n.Element.Role, n.Element.Title, &app})
	}), root, limits)
}

// peek walks an app's elements without giving them refs.
func (b bus) peek(ctx context.Context, root object) (desktop.Tree, error) {
	unnamed := b.source(image.Point{}, func(axtree.Node[object]) string { return "" })
	return axtree.Walk(ctx, unnamed, root, desktop.TreeLimits{MaxDepth: 100, MaxNodes: 2000})
}

// Locate reads an element again.
func (c *Client) Locate(ctx context.Context, ref string, origin image.Point) (desktop.Located, error) {
	var was known
	if err := c.refs.Use(ref, func(k known) error { was = k; return nil }); err != nil {
		return desktop.Located{}, err
	}
	b, err := c.connect(ctx)
	if err != nil {
		return desktop.Located{}, err
	}
	n, err := b.node(ctx, was.object, origin)
	if err := cmp.Or(err, axtree.StillThere(n.Element, was.role, was.title)); err != nil {
		return desktop.Located{}, err
	}
	window, err := b.node(ctx, was.window, origin)
	n.Element.Ref = ref
	return desktop.Located{Element: n.Element, App: *was.app, Window: window.Element}, err
}

// PasswordFocused reports whether a password field of a process has the focus.
// Without a bus or a tree it cannot tell, and says no; an app that has a tree
// and does not answer is an error.
func (c *Client) PasswordFocused(ctx context.Context, pid int) (bool, error) {
	b, root, err := c.root(ctx, pid)
	if errors.Is(err, desktop.ErrUnavailable) || errors.Is(err, desktop.ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	var found []object
	const canonicalOrder, atMost, deep = uint32(1), int32(16), true
	if err := b.call(
		ctx,
		root,
		"org.a11y.atspi.Collection.GetMatches",
		&found,
		focused,
		canonicalOrder,
		atMost,
		deep,
	); !refused(
		err,
	) {
		for _, o := range found {
			r := &reader{ctx: ctx, bus: b, o: o}
			if roleOf(ask[string](r, accessible+".GetRoleName")) == passwordRole || r.err != nil {
				return r.err == nil, r.err
			}
		}
		return false, err
	}
	// Not every toolkit can search itself.
	tree, err := b.peek(ctx, root)
	_, secure := tree.Root.Find(func(e desktop.Element) bool { return e.Focused && e.Role == passwordRole })
	return secure, err
}

// matchRule is an AtspiMatchRule. States and roles are sets of bits.
type matchRule struct {
	States         []int32
	StateMatch     int32
	Attributes     map[string]string
	AttributeMatch int32
	Roles          []int32
	RoleMatch      int32
	Interfaces     []string
	InterfaceMatch int32
	Invert         bool
}

const matchAll = 1

// focused names no role, since the ATK bridge compares roles by the wrong numbers.
var focused = matchRule{
	States: []int32{
		1 << stateFocused,
		0,
	},
	StateMatch:     matchAll,
	AttributeMatch: matchAll,
	RoleMatch:      matchAll,
	InterfaceMatch: matchAll,
}
