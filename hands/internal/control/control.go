// Package control works an app's controls as a person means them: press this, set
// that. It asks through accessibility where that works, uses pointer and keyboard
// where it does not, and reads the result back. All of it goes through a call's
// guarded input.
package control

import (
	"context"
	"errors"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/outline"
)

// Worker works controls within one call.
type Worker struct {
	*dispatch.Dispatcher
	Input dispatch.Input
}

const (
	// hintTime is allowed for a request that an app may ignore, before real input follows.
	hintTime = time.Second
	// effectTime is allowed for the effect of real input. Giving up fails the call.
	effectTime = 5 * time.Second
)

// perform reports whether the element accepted an operation.
func (w Worker) perform(ctx context.Context, e desktop.Located, op desktop.Operation, value string) (bool, error) {
	err := w.Input.Perform(ctx, e, op, value)
	if errors.Is(err, errors.ErrUnsupported) {
		return false, nil
	}
	return err == nil, err
}

// await reads an element again until it is as wanted, or limit has passed.
func (w Worker) await(
	ctx context.Context,
	e *desktop.Located,
	limit time.Duration,
	holds func(desktop.Located) bool,
) (bool, error) {
	return desktop.Poll(ctx, limit, func() (bool, error) {
		now, err := w.Driver.Locate(ctx, e.Ref)
		if err != nil {
			return false, err
		}
		*e = now
		return holds(now), nil
	})
}

// try asks for an operation, and reports whether the element then became as wanted.
func (w Worker) try(
	ctx context.Context,
	e *desktop.Located,
	op desktop.Operation,
	value string,
	holds func(desktop.Located) bool,
) (bool, error) {
	accepted, err := w.perform(ctx, *e, op, value)
	if !accepted {
		return false, err
	}
	return w.await(ctx, e, hintTime, holds)
}

// confirm fails unless an element becomes as wanted.
func (w Worker) confirm(ctx context.Context, e *desktop.Located, holds func(desktop.Located) bool) error {
	done, err := w.await(ctx, e, effectTime, holds)
	switch {
	case errors.Is(err, desktop.ErrNotFound):
		return fault.New(fault.InputLost, "the element went away before the result could be read back").
			Fix("Look whether the app did what you wanted.")
	case err == nil && !done:
		return lost(*e)
	}
	return err
}

func lost(e desktop.Located) error {
	return fault.New(fault.InputLost, "the element did not become as asked: %s", Describe(e)).
		Fix("The app may limit or reformat it. Look before you try again.")
}

// Describe gives an element as a line of a snapshot.
func Describe(e desktop.Located) string { return outline.Line{Element: e.Element}.String() }

func (w Worker) press(ctx context.Context, chords ...string) error {
	for _, text := range chords {
		chord, err := desktop.ParseChord(text)
		if err != nil {
			return err
		}
		if err := w.Input.Press(ctx, chord, 1); err != nil {
			return err
		}
	}
	return nil
}
