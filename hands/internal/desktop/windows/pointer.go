package windows

import (
	"cmp"
	"context"
	"image"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/abi"
)

// Cursor implements desktop.Pointer.
func (d *Driver) Cursor(context.Context) (desktop.Point, error) {
	at, err := d.sys.Cursor()
	return d.scale().point(at), cmp.Or(d.unlocked(), err)
}

// Move implements desktop.Pointer.
func (d *Driver) Move(_ context.Context, to desktop.Point) error {
	if err := d.unlocked(); err != nil {
		return err
	}
	return d.send(Event{MoveTo: new(d.scale().pixel(to))})
}

// readyAt fails unless a press or a scroll at a point would arrive as it was meant.
func (d *Driver) readyAt(ctx context.Context, at desktop.Point) error {
	if err := d.awaitFreeKeyboard(ctx); err != nil {
		return err
	}
	return d.reachable(d.sys.WindowAt(d.scale().pixel(at)))
}

// Button implements desktop.Pointer.
func (d *Driver) Button(ctx context.Context, e desktop.ButtonEvent) error {
	presses := append(modifierPresses(e.Modifiers), Event{Button: e.Button})
	if !e.Down {
		return d.send(releases(presses)...)
	}
	if err := d.readyAt(ctx, e.At); err != nil {
		return err
	}
	return d.send(presses...)
}

// pixelsPerNotch is about how far apps scroll for one notch of the wheel.
const pixelsPerNotch = 100

// Scroll implements desktop.Pointer.
func (d *Driver) Scroll(ctx context.Context, by desktop.Scroll) error {
	if err := d.readyAt(ctx, by.At); err != nil {
		return err
	}
	turn := image.Pt(-by.DX, by.DY).Mul(abi.WHEEL_DELTA)
	if by.Pixels {
		turn = turn.Div(pixelsPerNotch)
	}
	var events []Event
	if turn.Y != 0 {
		events = append(events, Event{Wheel: image.Pt(0, turn.Y)})
	}
	if turn.X != 0 {
		events = append(events, Event{Wheel: image.Pt(turn.X, 0)})
	}
	return d.holding(modifierPresses(by.Modifiers), func() error { return d.send(events...) })
}
