package dispatch

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/focus"
)

// A page can turn out to be taking a password only once keys have been sent. An empty
// field that its style hides is like any other until it draws a dot, and a script may
// pass the focus on amid the text. So such keys go one at a time, and what has strayed
// is taken back.

// mayHide reports whether a field holds too little to tell that it hides its text.
func mayHide(f desktop.Focus) bool { return f.Lags && f.Readable && f.Length < desktop.TellingDots }

// wary reports whether the next character for the field is to go alone, after sent others.
func (k *keys) wary(sent int) bool {
	const short = 40 // characters; longer fields do not pass the focus on when they are full
	f := k.Field
	nearPassword := k.c.shield != nil && len(k.c.shield.fields) > 0
	return sent == 0 && mayHide(f) || nearPassword && f.Lags && f.Readable && max(sent, f.Length-f.Selected) < short
}

var errStrayed = fault.New(fault.PolicyDenied,
	"the text reached a password field (secure input), and was taken out of it again").
	Fix("Ask the person to enter the password.")

// takeBack erases what a password field has gained from the text just sent to from,
// and then fails. It gives the number of characters erased.
func (k *keys) takeBack(ctx context.Context, from, now focus.State, sent string) (int, error) {
	last, _ := utf8.DecodeLastRuneInString(now.Field.Before)
	dotted := strings.ContainsRune(desktop.Dots, last) && !strings.ContainsRune(sent, last) && mayHide(from.Field)
	if !now.Same(from.Target) || !now.Field.Password && !dotted {
		return 0, nil
	}
	gained := now.Field.Length - k.lengthBefore(from.Field, now.Field.Ref)
	if gained <= 0 || sent != "" && gained > utf8.RuneCountInString(sent) { // then the page has filled it
		return 0, nil
	}
	left := gained
	err := k.d.driver.Press(ctx, k.Target, desktop.Chord{Key: desktop.Backspace}, func() bool {
		left--
		return left > 0
	})
	k.steer(focus.Stir{Stays: true})
	if err == nil { // or the next call would reckon from the old length
		_, err = k.d.focus.AwaitKey(ctx, now)
	}
	return gained, cmp.Or[error](k.explain(ctx, err), errStrayed)
}

func (k *keys) lengthBefore(from desktop.Focus, ref string) int {
	if from.Ref == ref {
		return from.Length - from.Selected
	}
	if k.c.shield == nil {
		return 0
	}
	fields := k.c.shield.fields
	if i := slices.IndexFunc(fields, func(f desktop.SecretField) bool { return f.Ref == ref }); i >= 0 {
		return fields[i].Length
	}
	return 0
}

// probing runs send, and takes back what it enters if the field proves to hide it.
// text is empty where it is not known.
func (k *keys) probing(ctx context.Context, text string, send func() error) error {
	from := k.State
	failure := send()
	if !k.enters || k.copies || !mayHide(from.Field) || !k.c.touched.Load() {
		return failure
	}
	now, err := k.d.focus.AwaitKey(ctx, from)
	if err == nil && now.Field.Ref == from.Field.Ref {
		_, err = k.takeBack(ctx, from, now, text)
	}
	return cmp.Or(failure, err)
}
