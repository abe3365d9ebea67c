package focus

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Arrival is what became of typed text.
type Arrival string

// The arrivals, from best to worst.
const (
	Exact   Arrival = "exact"
	Altered Arrival = "altered" // in letter case, quotes or dashes, or by added punctuation
	Unknown Arrival = "unknown" // the field cannot be read
	Missing Arrival = "missing"
)

var ranking = []Arrival{Exact, Altered, Unknown, Missing}

// Worse returns the worse of two arrivals.
func Worse(a, b Arrival) Arrival {
	return ranking[max(slices.Index(ranking, a), slices.Index(ranking, b))]
}

// textIdle is how long a page may rest and still come to show a key.
const textIdle = time.Second

// AwaitText waits for text to show before the caret.
// from is the focus before its first key.
func (t *Tracker) AwaitText(ctx context.Context, from State, text string) (State, Arrival, error) {
	// Giving up fails the call, so these are longer than the waits for the focus.
	const toolkitIdle, limit = 300 * time.Millisecond, 10 * time.Second
	const maskRoom = 16 // with twice the length, enough for what an input mask adds
	var arrival Arrival
	back := 2*utf8.RuneCountInString(text) + maskRoom
	now, end, err := t.await(ctx, back, func(now State) (bool, time.Duration, time.Duration) {
		arrival = Unknown
		if now.Same(from.Target) {
			arrival = Compare(from.Field, now.Field, text)
		}
		if now.Field.Lags {
			return arrival != Missing, textIdle, limit
		}
		return arrival != Missing, toolkitIdle, limit
	})
	// Boxes for one digit each pass the focus on, and the text is then in several.
	movedOn := from.Field.Readable && now.Field.Ref != from.Field.Ref
	if arrival == Missing && (movedOn || end == disturbed || isProxy(now.Field)) {
		arrival = Unknown
	}
	return now, arrival, err
}

// AwaitKey waits for a page's field to change or lose the focus, and reads the character
// before its caret. from is the focus before the key.
func (t *Tracker) AwaitKey(ctx context.Context, from State) (State, error) {
	const limit = 10 * time.Second
	was, idle := from.Field, webIdle
	if was.Length < desktop.TellingDots { // it may prove to hide its text, so giving up early would let a key in
		idle = textIdle
	}
	now, _, err := t.await(ctx, 1, func(now State) (bool, time.Duration, time.Duration) {
		f := now.Field
		return f.Ref != was.Ref || f.Length != was.Length || f.Caret != was.Caret ||
			f.Selected != was.Selected, idle, limit
	})
	return now, err
}

// isProxy knows the speck of a field through which web editors and terminals take
// keys for a text that they draw themselves.
func isProxy(f desktop.Focus) bool {
	const speckPt = 12
	return f.Lags && f.Region.Width < speckPt
}

// Compare judges a field after text was typed into it.
func Compare(before, after desktop.Focus, text string) Arrival {
	if !after.Readable {
		return Unknown
	}
	typed, held := []rune(text), []rune(after.Before)
	// Text that stood before the caret already proves nothing.
	if before.Readable && before.Ref == after.Ref {
		gained := max(0, after.Caret-before.Caret)
		held = held[max(0, len(held)-gained):]
		if Rescaled(string(held), text) {
			return Missing
		}
	}
	// Firefox counts a character beyond U+FFFF as two, and pads its text to match.
	isPadding := func(r rune) bool { return r == '\ufeff' }
	held = slices.DeleteFunc(held, isPadding)
	typed = slices.DeleteFunc(typed, isPadding)
	switch {
	case len(held) >= len(typed) && slices.Equal(held[len(held)-len(typed):], typed):
		return Exact
	case endsLike(held, typed):
		return Altered
	}
	return Missing
}

// withCents matches an amount with one or two decimals, and captures their mark.
var withCents = regexp.MustCompile(`^\D*\d[\d\pZ.,']*([.,])\d{1,2}\D*$`)

// Rescaled reports whether a mask has put a decimal mark into a whole number, as one
// for money does that makes 1.25 of 125. Grouped thousands and dates are not that.
func Rescaled(held, typed string) bool {
	amount := withCents.FindStringSubmatch(held)
	return amount != nil && strings.Count(held, amount[1]) == 1 && !strings.Contains(typed, amount[1])
}

// endsLike reports whether held ends with every character of typed, as autocorrection
// or an input mask may leave them: refined, and with punctuation added.
func endsLike(held, typed []rune) bool {
	left := len(typed)
	for _, r := range slices.Backward(held) {
		switch {
		case left == 0:
			return true
		case plain(r) == plain(typed[left-1]):
			left--
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			return false
		}
	}
	return left == 0
}

// plain undoes typographic refinement.
func plain(r rune) rune {
	switch r {
	case '‘', '’', '‚':
		return '\''
	case '“', '”', '„', '«', '»':
		return '"'
	case '–', '—':
		return '-'
	case '\u00a0', '\u202f':
		return ' '
	}
	return unicode.ToLower(r)
}
