package contract

import (
	"bytes"
	"context"
	"errors"
	"math"
	"unicode/utf8"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

var wholeTree = desktop.TreeLimits{MaxDepth: 20, MaxNodes: 500}

func (t *trial) field() (desktop.Element, error) {
	tree, err := t.Tree(t.ctx, t.window.App, wholeTree)
	isField := func(e desktop.Element) bool { return e.Role == "AXTextField" || e.Role == "AXTextArea" }
	if e, ok := tree.Root.Find(isField); ok {
		return e, nil
	}
	return desktop.Element{}, errors.Join(errors.New("the tree has no text field"), err)
}

func (t *trial) awaitText(text string) func() error {
	return t.await("the field to hold "+text, func() (bool, error) {
		field, err := t.field()
		return field.Value == text, expect(field.Value == text, err, "it holds %q", field.Value)
	})
}

func (t *trial) press(text string, times int) func() error {
	return t.safely(func(into desktop.Target) error {
		chord, err := desktop.ParseChord(text)
		if err != nil {
			return err
		}
		return t.Press(t.ctx, into, chord, func() bool {
			times--
			return times > 0
		})
	})
}

func (t *trial) typeText(text string) func() error {
	return t.safely(func(into desktop.Target) error {
		n, err := t.Type(t.ctx, into, text)
		return expect(n == utf8.RuneCountInString(text), err, "%d characters were counted", n)
	})
}

func (t *trial) points() error {
	at := t.window.Bounds.Center()
	click := func(down bool) func() error {
		return func() error {
			return t.Button(t.ctx, desktop.ButtonEvent{At: at, Button: desktop.LeftButton, Down: down, Count: 1})
		}
	}
	return steps(
		func() error { return t.Move(t.ctx, at) },
		t.await("the cursor to arrive", func() (bool, error) {
			p, err := t.Cursor(t.ctx)
			return math.Hypot(p.X-at.X, p.Y-at.Y) < 2, err
		}),
		func() error {
			owner, err := t.OwnerAt(t.ctx, at)
			return expect(owner != nil && owner.Same(t.window.App), err, "the window's middle belongs to %v", owner)
		},
		click(true), click(false),
		func() error { return t.Scroll(t.ctx, desktop.Scroll{At: at, DY: -1}) },
	)
}

func (t *trial) types() error {
	const text = "XYZ yz'@/ Spaß ÀÉÑ 测试中文 😀"
	return steps(
		func() error {
			secrecy, err := t.SecureInput(t.ctx)
			return expect(secrecy != desktop.Secret, err, "secure input is on, though no password is being entered")
		},
		t.typeText(text), t.awaitText(text),
	)
}

func (t *trial) chords() error {
	return steps(t.press("cmd+a", 1), t.typeText("Anchor123"), t.press("Backspace", 3), t.awaitText("Anchor"))
}

func (t *trial) pastes() error {
	const text = " Harbour"
	before, err := t.ReadClipboard(t.ctx)
	if err != nil {
		return err
	}
	if before.Text == "" && before.PNG == nil { // there is nothing to lose
		before.Text = "hands self-test"
		if err := t.WriteClipboard(t.ctx, before); err != nil {
			return err
		}
	}
	loan, err := t.LendClipboard(t.ctx, text)
	if err != nil {
		return err
	}
	waiting, cancel := context.WithTimeout(t.ctx, t.patience)
	defer cancel()
	fetch := func() error {
		if err := loan.AwaitFetch(waiting); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
		return nil
	}
	err = steps(t.press("cmd+v", 1), fetch, t.awaitText("Anchor"+text))
	err = errors.Join(err, loan.Restore(context.WithoutCancel(t.ctx)))
	after, readErr := t.ReadClipboard(t.ctx)
	return expect(
		after.Text == before.Text && bytes.Equal(after.PNG, before.PNG),
		errors.Join(err, readErr),
		"the clipboard was not restored",
	)
}

func (t *trial) locates() error {
	field, err := t.field()
	if err != nil {
		return err
	}
	again, err := t.Locate(t.ctx, field.Ref)
	inWindow := again.App.Same(t.window.App) && t.window.Bounds.Contains(again.Region.Center())
	if err := expect(inWindow, err, "the field is at %v in %s", again.Region, again.App.Name); err != nil {
		return err
	}
	cut, err := t.Tree(t.ctx, t.window.App, desktop.TreeLimits{MaxDepth: 20, MaxNodes: 1})
	return expect(cut.Truncated && len(cut.Root.Children) == 0, err, "a tree went past its limit")
}
