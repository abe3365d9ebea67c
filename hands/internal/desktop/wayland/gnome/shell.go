//go:build unix

// Package gnome is the Wayland back end for GNOME. GNOME lets no outside program see
// or work the desktop, so that is done by a shell extension, which Install sets up.
package gnome

import (
	"context"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
)

// Name is what the back end is called.
const Name = "GNOME Shell"

type shell struct {
	*link
	offers offerer
}

// Dial connects to the session's shell, whose Stop then creates the file killSwitch.
func Dial(ctx context.Context, session desktop.Session, killSwitch string) (wayland.Compositor, error) {
	l, err := dial(ctx, session)
	if err != nil {
		return nil, err
	}
	if _, err := l.call(ctx, nil, "hello", killSwitch); err != nil {
		l.close()
		return nil, err
	}
	return &shell{link: l, offers: offerer{session: session}}, nil
}

func ask[T any](ctx context.Context, s *shell, method string, args ...any) (result T, err error) {
	_, err = s.call(ctx, &result, method, args...)
	return result, err
}

func (s *shell) do(ctx context.Context, method string, args ...any) error {
	_, err := s.call(ctx, nil, method, args...)
	return err
}

func (s *shell) Scene(ctx context.Context) (wayland.Scene, error) {
	return ask[wayland.Scene](ctx, s, "scene")
}

func (s *shell) Activity(ctx context.Context) (desktop.Activity, error) {
	return ask[desktop.Activity](ctx, s, "activity")
}

func (s *shell) Hit(ctx context.Context, at desktop.Point) (wayland.Hit, error) {
	return ask[wayland.Hit](ctx, s, "hit", at)
}

func (s *shell) Manage(
	ctx context.Context,
	window wayland.Window,
	action desktop.WindowAction,
	to desktop.Region,
) error {
	return s.do(ctx, "manage", window.ID, action, to)
}

func (s *shell) MakeWay(ctx context.Context) error { return s.do(ctx, "leaveOverview") }

func (s *shell) Move(ctx context.Context, to desktop.Point) error { return s.do(ctx, "move", to) }

var buttonNumbers = map[desktop.Button]int{desktop.LeftButton: 1, desktop.MiddleButton: 2, desktop.RightButton: 3}

func (s *shell) Button(ctx context.Context, button desktop.Button) error {
	return s.do(ctx, "button", buttonNumbers[button])
}

func (s *shell) Scroll(ctx context.Context, left, up int) error {
	for direction, notches := range map[string]int{"UP": up, "DOWN": -up, "LEFT": left, "RIGHT": -left} {
		if notches <= 0 {
			continue
		}
		if err := s.do(ctx, "scroll", direction, notches); err != nil {
			return err
		}
	}
	return nil
}

func (s *shell) Type(ctx context.Context, aim wayland.Aim, text string) (int, error) {
	if err := aim.Unseized(ctx); err != nil {
		return 0, err
	}
	lasting, cancel := wayland.Outlasting(ctx)
	defer cancel()
	result, err := ask[struct {
		Typed  int
		Astray bool
	}](lasting, s, "type", aim, text)
	if result.Astray {
		err = wayland.ErrAstray
	}
	return result.Typed, err
}

func (s *shell) Commit(ctx context.Context, aim wayland.Aim, text string) (bool, error) {
	return ask[bool](ctx, s, "commit", aim, text)
}

func (s *shell) Press(ctx context.Context, aim *wayland.Aim, key wayland.Key, hold bool) (bool, error) {
	if aim != nil {
		if err := aim.Unseized(ctx); err != nil {
			return false, err
		}
	}
	return ask[bool](ctx, s, "press", aim, key, hold)
}

func (s *shell) Release(ctx context.Context) error { return s.do(ctx, "release") }

func (s *shell) Cursor(ctx context.Context) (desktop.Point, error) {
	return ask[desktop.Point](ctx, s, "cursor")
}

func (s *shell) ClipboardTypes(ctx context.Context) ([]string, error) {
	return ask[[]string](ctx, s, "clipboardTypes")
}

func (s *shell) ClipboardData(ctx context.Context, mimeType string, most int) ([]byte, error) {
	const ownerTime = 5 * time.Second
	return s.call(ctx, nil, "clipboardData", mimeType, most, ownerTime.Milliseconds())
}

func (s *shell) Offer(ctx context.Context, formats map[string][]byte) (<-chan struct{}, error) {
	return s.offers.offer(ctx, formats)
}

func (s *shell) Select(ctx context.Context, text string) (<-chan struct{}, error) {
	return nil, s.do(ctx, "select", text)
}

func (s *shell) Close() {
	s.offers.close()
	s.close()
}
