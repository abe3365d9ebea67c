package fake

import (
	"context"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// PersonClicks is a click by the person, which raises the window under it.
func (d *Desktop) PersonClicks(at desktop.Point) {
	d.change(func() {
		d.activity.Clicks++
		d.cursor = at
		if w := d.at(at); w != nil {
			d.raise(w)
		}
	})
}

// PersonMoves is a move of the mouse by the person.
func (d *Desktop) PersonMoves() { d.change(func() { d.activity.Moves++ }) }

// PersonTypes is a key pressed by the person. It enters nothing.
func (d *Desktop) PersonTypes() { d.change(func() { d.activity.Keys++ }) }

// SetGrabbed says whether another program has taken the keyboard.
func (d *Desktop) SetGrabbed(on bool) { d.change(func() { d.grabbed = on }) }

// Activity implements desktop.Monitor.
func (d *Desktop) Activity(ctx context.Context) (desktop.Activity, error) {
	return read(ctx, d, "Activity", func() (desktop.Activity, error) { return d.activity, nil })
}

// AwaitApp implements desktop.Monitor.
func (d *Desktop) AwaitApp(ctx context.Context) error {
	return d.do(ctx, "AwaitApp", func() error { return nil })
}

// Busy implements desktop.Monitor. An app is busy while the hook of that name fails.
func (d *Desktop) Busy(ctx context.Context, app desktop.App) []int {
	if d.do(ctx, "Busy", func() error { return nil }) != nil {
		return []int{app.PID}
	}
	return nil
}
