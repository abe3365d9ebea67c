//go:build unix

// Package gnome is the Wayland back end for GNOME. GNOME lets no outside program see
// or work the desktop, so that is done by a shell extension, which Install sets up.
package gnome

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
)

// Shell implements wayland.Compositor. It connects on first use, and again after the
// screen was locked.
type Shell struct {
	session    desktop.Session
	killSwitch string

	mu     sync.Mutex
	link   *link
	offers offerer
}

// New returns the back end for a session. The shell's Stop creates the file killSwitch.
func New(session desktop.Session, killSwitch string) *Shell {
	return &Shell{session: session, killSwitch: killSwitch, offers: offerer{session: session}}
}

// Name implements wayland.Compositor.
func (s *Shell) Name() string { return "GNOME Shell" }

func (s *Shell) connect(ctx context.Context) (*link, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link != nil && !s.link.lost() {
		return s.link, nil
	}
	l, err := dial(ctx, s.session)
	if err != nil {
		return nil, err
	}
	if _, err := l.call(ctx, nil, "hello", s.killSwitch); err != nil {
		l.close()
		return nil, err
	}
	s.link = l
	return l, nil
}

func (s *Shell) call(ctx context.Context, into any, method string, args ...any) ([]byte, error) {
	l, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	return l.call(ctx, into, method, args...)
}

func ask[T any](ctx context.Context, s *Shell, method string, args ...any) (result T, err error) {
	_, err = s.call(ctx, &result, method, args...)
	return result, err
}

func (s *Shell) do(ctx context.Context, method string, args ...any) error {
	_, err := s.call(ctx, nil, method, args...)
	return err
}

// Scene implements wayland.Compositor.
func (s *Shell) Scene(ctx context.Context) (wayland.Scene, error) {
	return ask[wayland.Scene](ctx, s, "scene")
}

// Activity implements wayland.Compositor.
func (s *Shell) Activity(ctx context.Context) (desktop.Activity, error) {
	return ask[desktop.Activity](ctx, s, "activity")
}

// Hit implements wayland.Compositor.
func (s *Shell) Hit(ctx context.Context, at desktop.Point) (wayland.Hit, error) {
	return ask[wayland.Hit](ctx, s, "hit", at)
}

// Capture implements wayland.Compositor.
func (s *Shell) Capture(ctx context.Context, area desktop.Region, shown []uint32) (image.Image, wayland.Scene, error) {
	var taken struct{ Scene wayland.Scene }
	data, err := s.call(ctx, &taken, "capture", area, append([]uint32{}, shown...))
	if err != nil {
		return nil, taken.Scene, err
	}
	img, err := png.Decode(bytes.NewReader(data))
	return img, taken.Scene, err
}

// Manage implements wayland.Compositor.
func (s *Shell) Manage(ctx context.Context, window uint32, action desktop.WindowAction, to desktop.Region) error {
	return s.do(ctx, "manage", window, action, to)
}

// MakeWay implements wayland.Compositor.
func (s *Shell) MakeWay(ctx context.Context) error { return s.do(ctx, "leaveOverview") }

// Move implements wayland.Compositor.
func (s *Shell) Move(ctx context.Context, to desktop.Point) error { return s.do(ctx, "move", to) }

var buttonNumbers = map[desktop.Button]int{desktop.LeftButton: 1, desktop.MiddleButton: 2, desktop.RightButton: 3}

// Button implements wayland.Compositor.
func (s *Shell) Button(ctx context.Context, button desktop.Button) error {
	return s.do(ctx, "button", buttonNumbers[button])
}

// Scroll implements wayland.Compositor.
func (s *Shell) Scroll(ctx context.Context, left, up int) error {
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

// Type implements wayland.Compositor.
func (s *Shell) Type(ctx context.Context, aim wayland.Aim, text string) (int, error) {
	// The count is wanted even if the call is being cancelled.
	const graceTime = 2 * time.Second
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(graceTime, cancel) })()
	result, err := ask[struct {
		Typed  int
		Astray bool
	}](lasting, s, "type", aim, text)
	if result.Astray {
		err = desktop.Errorf(desktop.ErrAstray, "the keyboard no longer leads where it did")
	}
	return result.Typed, err
}

// Commit implements wayland.Compositor.
func (s *Shell) Commit(ctx context.Context, aim wayland.Aim, text string) (bool, error) {
	return ask[bool](ctx, s, "commit", aim, text)
}

// Press implements wayland.Compositor.
func (s *Shell) Press(ctx context.Context, aim *wayland.Aim, key wayland.Key, hold bool) (bool, error) {
	return ask[bool](ctx, s, "press", aim, key, hold)
}

// Release implements wayland.Compositor.
func (s *Shell) Release(ctx context.Context) error {
	s.mu.Lock()
	l := s.link
	s.mu.Unlock()
	if l == nil || l.lost() { // the extension lets go by itself when a link ends
		return nil
	}
	_, err := l.call(ctx, nil, "release")
	return err
}

// ClipboardTypes implements wayland.Compositor.
func (s *Shell) ClipboardTypes(ctx context.Context) ([]string, error) {
	return ask[[]string](ctx, s, "clipboardTypes")
}

// ClipboardData implements wayland.Compositor.
func (s *Shell) ClipboardData(ctx context.Context, mimeType string, most int) ([]byte, error) {
	const ownerTime = 5 * time.Second
	return s.call(ctx, nil, "clipboardData", mimeType, most, ownerTime.Milliseconds())
}

// Offer implements wayland.Compositor.
func (s *Shell) Offer(ctx context.Context, formats map[string][]byte) (<-chan struct{}, error) {
	if _, err := s.connect(ctx); err != nil { // not while the screen is locked
		return nil, err
	}
	return s.offers.offer(ctx, formats)
}

// Close implements wayland.Compositor.
func (s *Shell) Close() {
	s.offers.close()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link != nil {
		s.link.close()
	}
}
