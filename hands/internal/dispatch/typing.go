package dispatch

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/focus"
)

// Typed is how typing went.
type Typed struct {
	Chars   int           `json:"chars_typed"`
	Arrived focus.Arrival `json:"arrived"`
}

// typist types one text. It goes by runs: the text between two Tabs or Returns is
// typed in chunks and read back, and only then comes the key that may submit it.
type typist struct {
	keys
	Typed
	pause     time.Duration // after each chunk
	multiline string        // the field in which Return has proved to only break the line
}

// Type enters text in the focused window, with a pause after each chunk. A failure
// says in its details how far it got.
func (in Input) Type(ctx context.Context, text string, pause time.Duration) (Typed, error) {
	t := &typist{keys: keys{Input: in, intent: intent{enters: true, types: true}}, pause: pause}
	t.Arrived = focus.Exact
	if strings.Trim(text, "\t\n") == "" { // nothing will be read back
		t.Arrived = focus.Unknown
	}
	if err := t.enter(ctx, text); err != nil {
		cut := fault.From(err)
		cut.Details.CharsTyped = &t.Chars
		return t.Typed, cut
	}
	return t.Typed, nil
}

func (t *typist) enter(ctx context.Context, text string) error {
	if err := t.bind(ctx); err != nil {
		return err
	}
	for {
		end := strings.IndexAny(text, t.leadingKeys())
		if end < 0 {
			return t.run(ctx, text, false)
		}
		if err := t.run(ctx, text[:end], true); err != nil {
			return err
		}
		if err := t.sendStirring(ctx, text[end:end+1]); err != nil {
			return err
		}
		key, from := text[end], t.Field
		text = text[end+1:]
		if text == "" {
			return nil
		}
		if err := t.follow(ctx, true); err != nil {
			return err
		}
		if key == '\n' && from.Readable && t.Field.Ref == from.Ref && t.Field.Length > from.Length {
			t.multiline = from.Ref
		}
	}
}

// leadingKeys are the characters that may move the focus from where it is.
func (t *typist) leadingKeys() string {
	if t.multiline != "" && t.multiline == t.Field.Ref {
		return "\t"
	}
	return "\t\n"
}

// run types text that holds no leading key, and reads it back. If more is to
// follow, it judges the focus that it leaves.
func (t *typist) run(ctx context.Context, text string, more bool) error {
	if text == "" {
		return nil
	}
	from := t.State
	rest, err := t.sendWarily(ctx, []rune(text))
	if err != nil {
		return err
	}
	before := t.State
	if err := t.sendChunks(ctx, rest); err != nil {
		return t.mend(ctx, before, string(rest), err)
	}
	now, arrival, err := t.d.focus.AwaitText(ctx, from, text)
	if err == nil && len(rest) > 0 {
		err = t.retract(ctx, before, now, string(rest))
	}
	t.Arrived = focus.Worse(t.Arrived, arrival)
	switch {
	case err != nil:
		return err
	case arrival == focus.Missing:
		return fault.New(fault.InputLost, "the field does not hold the last %d characters as they were typed",
			utf8.RuneCountInString(text)).
			Fix("It may be full or read-only, or have changed them. Look at it before you type again.")
	case more:
		return t.judge(ctx, now)
	}
	return nil
}

// sendWarily types the first characters one by one, as far as that is called for, and
// returns the rest.
func (t *typist) sendWarily(ctx context.Context, text []rune) ([]rune, error) {
	for sent := 0; len(text) > 0 && t.wary(sent); sent++ {
		from, key := t.State, string(text[0])
		text = text[1:]
		if err := t.send(ctx, key); err != nil {
			return nil, err
		}
		now, err := t.d.focus.AwaitKey(ctx, from)
		if err == nil {
			err = t.retract(ctx, from, now, key)
		}
		if err == nil && len(text) > 0 {
			err = t.recheck(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	return text, nil
}

// retract is takeBack for text that has been counted as typed.
func (t *typist) retract(ctx context.Context, from, now focus.State, sent string) error {
	erased, err := t.takeBack(ctx, from, now, sent)
	t.Chars -= erased
	return err
}

// mend follows a refusal amid text, some of which a page may have led into a password field.
func (t *typist) mend(ctx context.Context, from focus.State, sent string, failure error) error {
	if !from.Field.Lags || fault.From(failure).Code != fault.PolicyDenied {
		return failure
	}
	t.d.focus.AwaitIdle(ctx, restTime, fetchTime)
	if now, err := t.d.focus.Read(ctx, 1); err == nil {
		return cmp.Or(t.retract(ctx, from, now, sent), failure)
	}
	return failure
}

func (t *typist) sendChunks(ctx context.Context, text []rune) error {
	if len(text) == 0 {
		return nil
	}
	var chunks [][]rune
	// Outside a field the first key may open one, as in a file dialog or a
	// spreadsheet, and keys that follow too soon are lost.
	opens := t.Field.Known && !t.Field.Editable && !t.Field.Terminal
	if opens {
		chunks, text = [][]rune{text[:1]}, text[1:]
	}
	chunks = slices.AppendSeq(chunks, slices.Chunk(text, t.d.Settings.Keyboard.ChunkSize))
	for i, chunk := range chunks {
		send := t.send
		if i == 0 && opens {
			send = t.sendStirring
		} else if i > 0 {
			if err := t.recheck(ctx); err != nil {
				return err
			}
		}
		if err := send(ctx, string(chunk)); err != nil {
			return err
		}
		if err := t.Pause(ctx, t.pause); err != nil {
			return err
		}
		if i == len(chunks)-1 && t.Field.Readable { // reading it back will wait for the app
			break
		}
		// Keys that piled up in the app could be neither stopped nor judged.
		if err := t.d.driver.AwaitApp(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (t *typist) send(ctx context.Context, text string) error {
	n, err := t.d.driver.Type(ctx, t.Target, text)
	t.Chars += n
	if n > 0 {
		t.c.touch()
		t.c.steered = true
	}
	return t.explain(ctx, err)
}

// sendStirring sends a key that may move the focus.
func (t *typist) sendStirring(ctx context.Context, key string) error {
	from := t.Field
	defer t.d.focus.Stirred(focus.Stir{From: &from})
	return t.send(ctx, key)
}
