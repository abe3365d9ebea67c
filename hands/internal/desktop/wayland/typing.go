//go:build unix

package wayland

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/proc"
	"github.com/devicemcp/devicemcp/shared/clock"
)

// maxBurst bounds what is typed before the context is looked at again.
const maxBurst = 32

// keyed is the end of the text that was last typed by keys.
type keyed struct {
	text string
	at   time.Time
}

func (d *driver) Type(ctx context.Context, into desktop.Target, text string) (typed int, err error) {
	if err := cmp.Or(desktop.CheckText(text), d.connect(ctx)); err != nil {
		return 0, err
	}
	defer func() {
		if err != nil { // a back end may have been cut short
			_ = d.Halt()
		}
	}()
	for runes := []rune(text); typed < len(runes); {
		if err := ctx.Err(); err != nil {
			return typed, err
		}
		burst := runes[typed:min(len(runes), typed+maxBurst)]
		n, err := d.compositor().Type(ctx, d.aimAt(into), string(burst))
		typed += n
		if n > 0 {
			d.keyed.Store(&keyed{string(burst[:n]), time.Now()})
		}
		if err != nil {
			return typed, err
		}
		if n == len(burst) {
			continue
		}
		// The rest of the line goes the same way as the character that has no key.
		rest := runes[typed:]
		if end := slices.IndexFunc(rest, unicode.IsControl); end >= 0 {
			rest = rest[:end]
		}
		if err := d.insert(ctx, into, string(rest)); err != nil {
			return typed, err
		}
		typed += len(rest)
	}
	return typed, nil
}

// insert enters text without keys: as an input method would or, where the app takes
// none, through the clipboard. Apps handle both apart from their queue of keys, so the
// keys before must have been dealt with, and this before the next.
func (d *driver) insert(ctx context.Context, into desktop.Target, text string) error {
	const queueTime = 3 * time.Second // after which earlier keys are no longer waited for
	if text == "" {
		return errors.New("the keyboard layout has no Return or Tab key")
	}
	if last := d.keyed.Swap(nil); last != nil && time.Since(last.at) < queueTime {
		if err := d.awaitShown(ctx, into, last.text); err != nil {
			return err
		}
	}
	taken, err := d.compositor().Commit(ctx, d.aimAt(into), text)
	if err != nil {
		return err
	}
	if taken {
		return d.awaitShown(ctx, into, text)
	}
	if into.App != nil && slices.Contains(selectionPasters, strings.ToLower(into.App.BundleID)) {
		return d.pasteSelection(ctx, into, text)
	}
	formats := TextFormats(text)
	formats[hintType] = []byte("secret") // typed text belongs in no history
	loan, err := d.lend(ctx, text, formats)
	if err != nil {
		return err
	}
	err = d.paste(ctx, into, loan)
	if err == nil {
		err = d.awaitShown(ctx, into, text)
	}
	restoring, cancel := context.WithTimeout(context.WithoutCancel(ctx), fetchTime)
	defer cancel()
	return cmp.Or(err, loan.Restore(restoring))
}

// awaitShown waits until text stands before the caret or, where that cannot be seen,
// until the app is idle.
func (d *driver) awaitShown(ctx context.Context, into desktop.Target, text string) error {
	const moment, limit = 20 * time.Millisecond, 2 * time.Second
	if into.App == nil {
		return nil
	}
	text = text[strings.LastIndexAny(text, "\t\n")+1:]
	shown, err := desktop.Poll(ctx, limit, func() (bool, error) {
		field, err := d.a11y.Focus(ctx, *into.App, len(text))
		if err == nil && (!field.Readable || field.Terminal || text == "") {
			err = errors.ErrUnsupported
		}
		const padding = "\ufeff" // Firefox's, after a character beyond U+FFFF
		return strings.HasSuffix(strings.ToLower(strings.ReplaceAll(field.Before, padding, "")), strings.ToLower(text)), err
	})
	if shown && err == nil {
		return nil
	}
	return cmp.Or(clock.Sleep(ctx, moment), d.AwaitApp(ctx))
}

// fetchTime is allowed for an app to take pasted text.
const fetchTime = 5 * time.Second

func (d *driver) paste(ctx context.Context, into desktop.Target, loan desktop.Loan) error {
	terminal := into.App != nil && proc.Secrecy(into.App.PID) != desktop.MaybeSecret
	if into.App != nil {
		if field, _ := d.a11y.Focus(ctx, *into.App, 0); field.Known { // an editor may have a terminal too
			terminal = field.Terminal
		}
	}
	if err := d.Press(ctx, into, desktop.PasteChord(terminal), nil); err != nil {
		return err
	}
	waiting, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	if loan.AwaitFetch(waiting) != nil {
		return cmp.Or(ctx.Err(), errNoWay)
	}
	return nil
}

var errNoWay = errors.New("the keyboard layout lacks a character, and the app takes it in no other way")

// selectionPasters are the terminals that have no key for the clipboard.
var selectionPasters = []string{"xterm", "uxterm", "urxvt"}

// pasteSelection enters text by way of the primary selection, which is left empty.
func (d *driver) pasteSelection(ctx context.Context, into desktop.Target, text string) error {
	fetched, err := d.compositor().Select(ctx, text)
	if err != nil {
		return err
	}
	lasting, cancel := Outlasting(ctx)
	defer cancel()
	defer func() { _, _ = d.compositor().Select(lasting, "") }() // the text's fate is what to report
	if fetched == nil {
		return errNoWay
	}
	if err := d.AwaitApp(ctx); err != nil { // Xwayland hears of the selection later than of keys
		return err
	}
	if err := d.Press(ctx, into, desktop.Chord{Modifiers: desktop.Shift, Key: desktop.Insert}, nil); err != nil {
		return err
	}
	select {
	case <-fetched:
		return d.awaitShown(ctx, into, text)
	case <-time.After(fetchTime):
		return errNoWay
	case <-ctx.Done():
		return ctx.Err()
	}
}
