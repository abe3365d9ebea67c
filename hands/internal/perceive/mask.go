package perceive

import (
	"context"
	"image"
	"image/draw"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// capture takes a picture without hidden apps, and without what password fields
// hold. Their places are read before and after, since they may move meanwhile.
func (o *Observer) capture(ctx context.Context, take camera, region desktop.Region) (desktop.Frame, error) {
	before, err := o.driver.Secrets(ctx)
	if err != nil {
		return desktop.Frame{}, err
	}
	f, err := take(ctx, region, o.hide)
	if err != nil {
		return f, err
	}
	after, err := o.driver.Secrets(ctx)
	if err != nil || len(before)+len(after) == 0 {
		return f, err
	}
	windows, err := o.driver.Windows(ctx)
	for _, field := range slices.Concat(before, after) {
		mask(f, field, windows)
	}
	return f, err
}

// mask paints over a field, but for where other windows cover it.
func mask(f desktop.Frame, field desktop.Located, windows []desktop.Window) {
	var covers []image.Rectangle
	for _, w := range windows {
		if w.App.PID == field.App.PID && (w.Bounds == field.Window.Region || field.Window.Region.Empty()) {
			paint(f, field.Region, covers)
			return
		}
		if !w.Minimized {
			// A window's edge may be a shadow, which the field shows through.
			const shadow = 48 // points
			covers = append(covers, f.Pixels(w.Bounds).Inset(int(shadow*f.Scale())))
		}
	}
	paint(f, field.Region, nil)
}

func paint(f desktop.Frame, region desktop.Region, except []image.Rectangle) {
	for _, part := range desktop.Subtract(f.Pixels(region), except) {
		draw.Draw(f.Image, part, image.NewUniform(desktop.Blanked), image.Point{}, draw.Src)
	}
}

// noteSecretsMeanwhile has the focused app's password fields remembered while a
// picture is made: what the agent has seen as dots must stay hidden.
func (o *Observer) noteSecretsMeanwhile(ctx context.Context) (wait func()) {
	const limit = 500 * time.Millisecond // a hung app must not hold up its picture
	ctx, cancel := context.WithTimeout(ctx, limit)
	go func() {
		defer cancel()
		if app, _ := o.Frontmost(ctx); app != nil && !o.hide(*app) {
			_, _ = o.driver.NoteSecrets(ctx, *app) // the next action tries again
		}
	}()
	return func() { <-ctx.Done() }
}
