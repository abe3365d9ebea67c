package windows

import (
	"context"
	"errors"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// performTime is how long an operation is awaited. One that opens a modal dialog
// may not return until that closes, and the caller reads the result back anyway.
const performTime = 1500 * time.Millisecond

// Perform implements desktop.Controls.
func (d *Driver) Perform(ctx context.Context, ref string, op desktop.Operation, value string) error {
	_, err := onRef(ctx, d, ref, func(was known, f Facts) (struct{}, error) {
		return struct{}{}, d.perform(ctx, was.element, f, op, value)
	})
	return err
}

func (d *Driver) perform(ctx context.Context, e Element, f Facts, op desktop.Operation, value string) error {
	if op >= desktop.Choose && f.Password {
		return desktop.ErrPassword
	}
	window, _ := d.windowOf(d.lineage(e))
	if err := d.reachable(window.Handle); err != nil {
		return err
	}
	if op == desktop.Choose {
		e = d.option(e, value)
		op = desktop.Select
	}
	if e == nil {
		return errors.ErrUnsupported
	}
	brief, cancel := context.WithTimeout(ctx, performTime)
	defer cancel()
	_, err := within(brief, func() (struct{}, error) { return struct{}{}, e.Perform(op, value) })
	if errors.Is(err, context.DeadlineExceeded) {
		return ctx.Err()
	}
	return err
}

func (d *Driver) option(box Element, name string) Element {
	for _, item := range d.items(box, 2) {
		if item.Name() == name {
			return item
		}
	}
	return nil
}

// items gives a combo box's choices, which lie in it or in its list.
func (d *Driver) items(e Element, depth int) (items []Element) {
	children, _ := e.Children(maxChildren)
	for _, child := range children {
		f, err := d.facts(child)
		switch {
		case err != nil:
		case roleOf(f) == desktop.RoleListItem:
			items = append(items, child)
		case depth > 1 && !f.Password:
			items = append(items, d.items(child, depth-1)...)
		}
	}
	return items
}

// Options implements desktop.Accessibility.
func (d *Driver) Options(ctx context.Context, ref string) ([]string, error) {
	return onRef(ctx, d, ref, func(was known, _ Facts) (names []string, _ error) {
		for _, item := range d.items(was.element, 2) {
			names = append(names, item.Name())
		}
		return names, nil
	})
}
