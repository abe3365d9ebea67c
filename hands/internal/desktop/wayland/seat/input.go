//go:build unix

package seat

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/keysym"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/wire"
)

// Keyboard is the state of the keyboard that input goes through.
type Keyboard struct {
	Layout            Layout
	CapsLock, NumLock bool
	ModifierDown      bool
	// ModifiersUnknown says that the person may hold one, which would change our keys too.
	ModifiersUnknown bool
	// Repeats says that the compositor takes its own repetitions of a held key for input.
	Repeats bool
}

// chord returns the keys to hold, in order, for a symbol; nil if the layout lacks it.
func (k Keyboard) chord(symbol uint32) (codes []uint32) {
	place, found := k.Layout[symbol]
	for _, modifier := range levelModifiers[place.Level] {
		key, has := k.Layout[modifier]
		found = found && has
		codes = append(codes, key.Code)
	}
	if !found {
		return nil
	}
	return append(codes, place.Code)
}

// down and up note keys as held or not, and return the requests that make it so.
func (s *Seat) down(codes ...uint32) (requests []wire.Request) {
	for _, code := range codes {
		if !slices.Contains(s.keys, code) {
			s.keys = append(s.keys, code)
			requests = append(requests, s.Devices.Key(code, true, s.keys)...)
		}
	}
	return requests
}

func (s *Seat) up(kept int) []wire.Request {
	requests := s.keysUp(kept)
	s.keys = s.keys[:kept]
	return requests
}

// keysUp returns the requests that release all but the oldest keys.
func (s *Seat) keysUp(kept int) (requests []wire.Request) {
	for i := len(s.keys) - 1; i >= kept; i-- {
		requests = append(requests, s.Devices.Key(s.keys[i], false, s.keys[:i])...)
	}
	return requests
}

func (s *Seat) tap(codes ...uint32) []wire.Request {
	kept := len(s.keys)
	return append(s.down(codes...), s.up(kept)...)
}

// undoing returns the requests that leave nothing held or changed.
func (s *Seat) undoing() (requests []wire.Request) {
	if s.button != 0 {
		requests = s.Devices.ButtonEvent(s.button, false)
	}
	requests = append(requests, s.keysUp(0)...)
	for _, code := range s.locks {
		requests = slices.Concat(requests, s.Devices.Key(code, true, nil), s.Devices.Key(code, false, nil))
	}
	return requests
}

// hold is SendInput for input that leaves something to undo.
func (s *Seat) hold(ctx context.Context, requests []wire.Request) error {
	s.entrust()
	return s.SendInput(ctx, requests...)
}

// prepare turns Caps Lock off, and perhaps Num Lock on, until Release.
func (s *Seat) prepare(ctx context.Context, symbols []uint32) (Keyboard, error) {
	if err := s.clock.requireRunning(ctx); err != nil {
		return Keyboard{}, err
	}
	k, err := s.Devices.Keyboard(ctx, symbols)
	if err != nil {
		return k, err
	}
	if k.ModifierDown && len(s.keys) == 0 {
		return k, errors.New("a modifier key is being held down on the keyboard")
	}
	if k.ModifiersUnknown && len(s.keys) == 0 {
		if err := s.liftModifiers(ctx); err != nil {
			return k, err
		}
	}
	needsNumLock := slices.ContainsFunc(symbols, keysym.OnKeypad)
	for lock, wrong := range map[uint32]bool{capsLock: k.CapsLock, numLock: needsNumLock && !k.NumLock} {
		if !wrong {
			continue
		}
		key, found := k.Layout[lock]
		if !found || key.Level != 0 {
			return k, errors.New("the layout has no plain key for Caps Lock or Num Lock, which is in the way")
		}
		s.locks = append(s.locks, key.Code)
		if err := s.hold(ctx, s.tap(key.Code)); err != nil {
			return k, err
		}
	}
	return k, nil
}

// liftModifiers lets go of the keys for Ctrl, Shift, Alt and Super, whoever holds them.
func (s *Seat) liftModifiers(ctx context.Context) error {
	var requests []wire.Request
	for _, code := range []uint32{29, 97, 42, 54, 56, 100, 125, 126} {
		requests = append(requests, s.Devices.Key(code, false, nil)...)
	}
	return s.SendInput(ctx, requests...)
}

// check fails unless a key sent now would go where it is aimed.
func (s *Seat) check(ctx context.Context, aim wayland.Aim) error {
	if err := aim.Unseized(ctx); err != nil {
		return err
	}
	aimed, err := s.Devices.Aimed(ctx, aim)
	if err != nil {
		return err
	}
	now, err := s.Activity(ctx)
	if err == nil && (!aimed || now != aim.Activity) {
		return wayland.ErrAstray
	}
	return err
}

// mostAtOnce is how many characters go behind one latch. Each takes up to 128 bytes of the
// 4096 that a compositor reads at once.
const mostAtOnce = 16

// Type implements wayland.Compositor.
func (s *Seat) Type(ctx context.Context, aim wayland.Aim, text string) (typed int, err error) {
	s.acting.Lock()
	defer s.acting.Unlock()
	defer func() { err = cmp.Or(err, s.release(ctx)) }()
	var symbols []uint32
	for _, char := range text {
		symbols = append(symbols, keysym.OfChar(char))
	}
	k, err := s.prepare(ctx, symbols)
	if err != nil {
		return 0, err
	}
	if lacking := slices.IndexFunc(symbols, func(symbol uint32) bool { return k.chord(symbol) == nil }); lacking >= 0 {
		symbols = symbols[:lacking]
	}
	for some := range slices.Chunk(symbols, mostAtOnce) {
		err := s.strike(ctx, aim, func() (requests []wire.Request) {
			for _, symbol := range some {
				requests = append(requests, s.tap(k.chord(symbol)...)...)
			}
			return requests
		})
		if err != nil {
			return typed, err
		}
		typed += len(some)
	}
	return typed, nil
}

// Commit implements wayland.Compositor. Being an input method would displace the person's own.
func (s *Seat) Commit(context.Context, wayland.Aim, string) (bool, error) { return false, nil }

// Press implements wayland.Compositor.
func (s *Seat) Press(ctx context.Context, aim *wayland.Aim, key wayland.Key, hold bool) (bool, error) {
	s.acting.Lock()
	defer s.acting.Unlock()
	k, err := s.prepare(ctx, []uint32{key.Symbol})
	if err != nil {
		return false, err
	}
	codes := k.chord(key.Symbol)
	if key.Code != 0 && (codes == nil || keysym.OnKeypad(key.Symbol)) {
		codes = []uint32{uint32(key.Code)}
	}
	if codes == nil {
		return false, nil
	}
	build := func() []wire.Request { return s.tap(codes...) }
	if hold {
		build = func() []wire.Request { return s.down(codes...) }
	}
	if aim == nil {
		return true, s.hold(ctx, build())
	}
	if err := s.strike(ctx, *aim, build); err != nil || !hold || !k.Repeats || isModifier(key.Symbol) {
		return true, err
	}
	return true, s.expectRepeats(ctx)
}

var buttonCodes = map[desktop.Button]uint32{
	desktop.LeftButton:   0x110,
	desktop.RightButton:  0x111,
	desktop.MiddleButton: 0x112,
}

// Button implements wayland.Compositor.
func (s *Seat) Button(ctx context.Context, button desktop.Button) error {
	s.acting.Lock()
	defer s.acting.Unlock()
	if err := s.clock.requireRunning(ctx); err != nil {
		return err
	}
	s.button = buttonCodes[button]
	return s.hold(ctx, s.Devices.ButtonEvent(s.button, true))
}

// Release implements wayland.Compositor.
func (s *Seat) Release(ctx context.Context) error {
	s.acting.Lock()
	defer s.acting.Unlock()
	return s.release(ctx)
}

func (s *Seat) release(ctx context.Context) error {
	requests := s.undoing()
	if len(requests) == 0 {
		return nil
	}
	s.keys, s.locks, s.button = nil, nil, 0
	defer s.entrust()
	defer s.repeat.Store(nil)
	return s.SendInput(ctx, requests...)
}
