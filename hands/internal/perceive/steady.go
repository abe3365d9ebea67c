package perceive

import (
	"context"
	"image"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/bitmap"
	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Stillness follows how long the displays have not changed, but for one text
// cursor that blinks in one place. The zero value is ready.
type Stillness struct {
	Since time.Time // when the picture became what it is
	PHash string    // the main display's latest likeness

	frames []desktop.Frame // as they were then
	caret  desktop.Region
}

// Glance looks at every display, and reports whether s still holds. If not, it
// starts again from now.
func (o *Observer) Glance(ctx context.Context, s *Stillness) (still bool, err error) {
	areas, err := o.areas(ctx, nil)
	if err != nil {
		return false, err
	}
	var frames []desktop.Frame
	for _, area := range areas {
		err := o.look(ctx, &area, func(f desktop.Frame) error {
			frames = append(frames, f)
			return nil
		})
		if err != nil {
			return false, err
		}
	}
	still = len(frames) == len(s.frames)
	for i := 0; still && i < len(frames); i++ {
		still = s.allows(s.frames[i], frames[i])
	}
	if !still {
		*s = Stillness{Since: time.Now(), frames: frames}
	}
	s.PHash = bitmap.PHash(frames[0].Image)
	return still, nil
}

func (s *Stillness) allows(before, now desktop.Frame) bool {
	if before.Bounds != now.Bounds || before.Image.Rect != now.Image.Rect {
		return false
	}
	box, pixels := bitmap.Difference(before.Image, now.Image)
	switch {
	case box == image.Rectangle{}:
		return true
	case !s.caret.Empty():
		return box.In(now.Pixels(s.caret))
	case bitmap.LikeCaret(box, pixels):
		s.caret = now.Points(box.Inset(-1)) // a fading cursor's edge comes and goes
		return true
	}
	return false
}
