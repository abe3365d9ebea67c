// Package contract is what every driver must do. It runs in tests and, as the
// self-test, on a user's own desktop, so it sends input only to a scratch window
// and leaves the clipboard as it was.
package contract

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// Opener starts a new process with one resizable window, whose title holds title
// and whose one text field is empty and has the focus.
type Opener func(title string) error

// Outcome is how one clause went.
type Outcome struct {
	Clause string
	Err    error
	Took   time.Duration
}

// ErrUntried marks a clause that needs a program which is not installed.
var ErrUntried = errors.New("not tried")

// trial is one run of the suite.
type trial struct {
	desktop.Driver
	ctx      context.Context
	open     Opener
	patience time.Duration
	window   desktop.Window
}

var clauses = []struct {
	name  string
	check func(*trial) error
}{
	{"lists the displays", (*trial).displays},
	{"sees a new window and its app", (*trial).openWindow},
	{"moves and resizes a window", (*trial).places},
	{"moves the cursor, clicks and scrolls", (*trial).points},
	{"types Unicode", (*trial).types},
	{"presses chords", (*trial).chords},
	{"pastes and restores the clipboard", (*trial).pastes},
	{"finds an element again", (*trial).locates},
	{"captures, and never shows a hidden app", (*trial).captures},
	{"reads text from pixels", (*trial).reads},
	{"minimizes, restores and maximizes", (*trial).hides},
	{"refuses what does not exist", (*trial).refuses},
	{"closes a window", (*trial).closes},
	{"quits an app", (*trial).quits},
}

// Run tries each clause and reports on it. patience bounds each wait for the
// desktop. The clauses after the second need the window that it opens.
func Run(ctx context.Context, d desktop.Driver, open Opener, patience time.Duration, report func(Outcome)) {
	t := &trial{Driver: d, ctx: ctx, open: open, patience: patience}
	for i, clause := range clauses {
		start := time.Now()
		err := rescue.Call(func() error { return clause.check(t) })
		report(Outcome{clause.name, errors.Join(err, d.Halt()), time.Since(start)})
		if ctx.Err() != nil || i > 0 && t.window.Ref == "" {
			return
		}
	}
}

// steps runs the functions in order, up to the first that fails.
func steps(all ...func() error) error {
	for _, step := range all {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// await returns a step that waits until holds is true. Errors on the way are
// passed over, as an app that is starting gives some.
func (t *trial) await(what string, holds func() (bool, error)) func() error {
	return func() error {
		var last error
		ok, err := desktop.Poll(t.ctx, t.patience, func() (ok bool, _ error) {
			ok, last = holds()
			return ok && last == nil, nil
		})
		if ok {
			return nil
		}
		return errors.Join(fmt.Errorf("waited in vain for %s", what), last, err)
	}
}

// awaitWindow waits for the scratch window to be as holds wants.
func (t *trial) awaitWindow(what string, holds func(desktop.Window) bool) func() error {
	return t.await(what, func() (bool, error) {
		all, err := t.Windows(t.ctx)
		i := slices.IndexFunc(all, func(w desktop.Window) bool { return w.Ref == t.window.Ref })
		if i >= 0 {
			t.window = all[i]
		}
		return i >= 0 && holds(all[i]), err
	})
}

func (t *trial) openWindow() error {
	title := "hands-test-" + strings.ToLower(rand.Text()[:6])
	t.window = desktop.Window{}
	return steps(
		func() error { return t.open(title) },
		t.await("the scratch window", func() (bool, error) {
			all, err := t.Windows(t.ctx)
			i := slices.IndexFunc(all, func(w desktop.Window) bool { return strings.Contains(w.Title, title) && !w.Minimized })
			if i >= 0 {
				t.window = all[i]
			}
			return i >= 0, err
		}),
		t.await("its app to be listed", func() (bool, error) {
			apps, err := t.Apps(t.ctx)
			return slices.ContainsFunc(apps, t.window.App.Same) && t.window.App.PID > 0, err
		}),
		func() error { return t.Activate(t.ctx, t.window.App) },
		t.awaitWindow("it to have the focus", func(w desktop.Window) bool { return w.Focused }),
	)
}

// safely returns a step that sends input only if the scratch window will get it.
func (t *trial) safely(input func(desktop.Target) error) func() error {
	return func() error {
		target, err := t.Target(t.ctx)
		if err != nil || target.App == nil || !target.App.Same(t.window.App) {
			return errors.Join(errors.New("the scratch window does not have the focus, so no input was sent"), err)
		}
		return input(target)
	}
}

func expect(ok bool, err error, format string, args ...any) error {
	if err == nil && !ok {
		return fmt.Errorf(format, args...)
	}
	return err
}
