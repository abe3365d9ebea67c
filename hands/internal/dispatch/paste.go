package dispatch

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/focus"
	"github.com/devicemcp/devicemcp/shared/clock"
)

// Time allowed for an app to fetch pasted text, for one that is busy beyond that,
// and for the old clipboard to return.
const (
	fetchTime   = 3 * time.Second
	busyTime    = 25 * time.Second
	restoreTime = 2 * time.Second
)

// restTime is for how long an app must be idle to have dealt with its input.
const restTime = 300 * time.Millisecond

// Paste enters text by way of the clipboard. fetched says whether the app took it,
// and is nil where the system cannot tell.
func (in Input) Paste(ctx context.Context, text string, restore bool) (fetched *bool, err error) {
	k := &keys{Input: in, intent: intent{enters: true, types: true, lends: true}}
	if err := k.bind(ctx); err != nil {
		return nil, err
	}
	loan, err := in.d.driver.LendClipboard(ctx, text)
	if err != nil {
		return nil, err
	}
	in.c.touch() // another attempt would save our own text as the person's
	if restore {
		defer func() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTime)
			defer cancel()
			err = cmp.Or(err, loan.Restore(ctx))
		}()
	}
	if err := k.recheck(ctx); err != nil { // saving the clipboard can be slow
		return nil, err
	}
	err = k.probing(ctx, text, func() (err error) {
		fetched, err = k.paste(ctx, loan, text, restore)
		return err
	})
	return fetched, err
}

func (k *keys) paste(ctx context.Context, loan desktop.Loan, text string, restore bool) (fetched *bool, _ error) {
	if err := k.strike(ctx, desktop.PasteChord(k.Field.Terminal), 1); err != nil {
		return nil, err
	}
	switch err := k.awaitFetch(ctx, loan); {
	case err == nil:
		fetched = new(true)
	case !errors.Is(err, errors.ErrUnsupported):
		return new(false), cmp.Or(ctx.Err(), k.unlessArrived(ctx, text))
	}
	if !restore {
		return fetched, ctx.Err()
	}
	if k.Field.Lags {
		k.awaitPage(ctx, text)
	}
	return fetched, clock.Sleep(ctx, k.d.Settings.RestoreDelay.Duration())
}

// unlessArrived fails for a paste that the app was not seen to fetch. It may have had
// the text from a clipboard history.
func (k *keys) unlessArrived(ctx context.Context, text string) error {
	_, arrival, err := k.d.focus.AwaitText(ctx, k.State, text)
	if err != nil || arrival == focus.Exact || arrival == focus.Altered {
		return err
	}
	return fault.New(fault.InputLost, "the app did not take the text").
		Fix("Click in a field first, or use keyboard_type where cmd+v does not paste.")
}

// awaitFetch does not give up on an app that is still busy. Were it to get to the
// keys after the clipboard had returned, it would paste what the person had copied.
func (in Input) awaitFetch(ctx context.Context, loan desktop.Loan) error {
	within := func(limit time.Duration) error {
		waiting, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		return loan.AwaitFetch(waiting)
	}
	if err := within(fetchTime); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	in.d.focus.AwaitIdle(ctx, restTime, busyTime)
	return within(restTime)
}

// awaitPage waits for a page to take pasted text. Chromium fetches it at the key,
// and again when the page gets round to that.
func (k *keys) awaitPage(ctx context.Context, text string) {
	_, arrival, err := k.d.focus.AwaitText(ctx, k.State, text)
	if err != nil || arrival == focus.Missing || arrival == focus.Unknown {
		k.d.focus.AwaitIdle(ctx, restTime, busyTime)
	}
}
