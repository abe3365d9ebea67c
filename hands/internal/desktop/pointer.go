package desktop

import (
	"cmp"
	"context"
)

// Pointer works the mouse. Its methods wait for no delay of their own.
type Pointer interface {
	Cursor(ctx context.Context) (Point, error)
	// Move puts the cursor at a point. While a button is down it drags.
	Move(ctx context.Context, to Point) error
	// Button presses or releases a mouse button.
	Button(ctx context.Context, event ButtonEvent) error
	// Scroll scrolls what is under the cursor.
	Scroll(ctx context.Context, by Scroll) error
}

// Button is a mouse button.
type Button string

// The mouse buttons.
const (
	LeftButton   Button = "left"
	RightButton  Button = "right"
	MiddleButton Button = "middle"
)

// Pastes reports whether the button can enter text, as the middle one does on X11.
func (b Button) Pastes() bool { return b == MiddleButton }

// ButtonEvent is one press or release.
type ButtonEvent struct {
	At        Point // where the cursor is
	Button    Button
	Down      bool
	Count     int       // 1 for a click, 2 for the second of a double click
	Modifiers Modifiers // in force from the press to the release
}

// Scroll is a turn of the wheel. Positive DY scrolls up, positive DX left.
type Scroll struct {
	At        Point // where the cursor is
	DX, DY    int
	Pixels    bool      // the unit is pixels, not wheel lines
	Modifiers Modifiers // in force meanwhile
}

// Notches gives the turn in whole notches, for a system that knows no pixels.
func (s Scroll) Notches() (dx, dy int) {
	const pixelsPerNotch = 40 // about what toolkits scroll for one
	if !s.Pixels {
		return s.DX, s.DY
	}
	notches := func(px int) int { return (px + cmp.Compare(px, 0)*(pixelsPerNotch-1)) / pixelsPerNotch }
	return notches(s.DX), notches(s.DY)
}
