//go:build unix

package wayland

import (
	"cmp"
	"context"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

func (d *driver) Cursor(ctx context.Context) (desktop.Point, error) {
	s, err := d.scene(ctx)
	if err != nil {
		return desktop.Point{}, err
	}
	at, err := d.compositor().Cursor(ctx)
	return desktop.Point{X: at.X - s.origin().X, Y: at.Y - s.origin().Y}, err
}

func (d *driver) Move(ctx context.Context, to desktop.Point) error {
	s, err := d.scene(ctx)
	if err != nil {
		return err
	}
	return d.compositor().Move(ctx, s.native(to))
}

func (d *driver) Button(ctx context.Context, e desktop.ButtonEvent) error {
	if err := d.connect(ctx); err != nil {
		return err
	}
	d.keyed.Store(nil)
	if !e.Down {
		return d.compositor().Release(ctx)
	}
	if err := d.holdModifiers(ctx, nil, e.Modifiers); err != nil {
		return err
	}
	return d.compositor().Button(ctx, e.Button)
}

func (d *driver) Scroll(ctx context.Context, by desktop.Scroll) error {
	if err := d.connect(ctx); err != nil {
		return err
	}
	if err := d.holdModifiers(ctx, nil, by.Modifiers); err != nil {
		return err
	}
	left, up := by.Notches()
	return cmp.Or(d.compositor().Scroll(ctx, left, up), d.compositor().Release(ctx))
}
