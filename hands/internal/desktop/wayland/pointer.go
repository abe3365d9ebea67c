//go:build unix

package wayland

import (
	"cmp"
	"context"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

func (d *driver) Cursor(ctx context.Context) (desktop.Point, error) {
	s, err := d.scene(ctx)
	return desktop.Point{X: s.Pointer.X - s.origin().X, Y: s.Pointer.Y - s.origin().Y}, err
}

func (d *driver) Move(ctx context.Context, to desktop.Point) error {
	s, err := d.scene(ctx)
	if err != nil {
		return err
	}
	return d.compositor.Move(ctx, s.native(to))
}

func (d *driver) Button(ctx context.Context, e desktop.ButtonEvent) error {
	if !e.Down {
		return d.compositor.Release(ctx)
	}
	if err := d.holdModifiers(ctx, nil, e.Modifiers); err != nil {
		return err
	}
	return d.compositor.Button(ctx, e.Button)
}

func (d *driver) Scroll(ctx context.Context, by desktop.Scroll) error {
	if err := d.holdModifiers(ctx, nil, by.Modifiers); err != nil {
		return err
	}
	left, up := by.Notches()
	return cmp.Or(d.compositor.Scroll(ctx, left, up), d.compositor.Release(ctx))
}
