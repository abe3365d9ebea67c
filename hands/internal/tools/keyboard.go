package tools

import (
	"context"
	"strings"
	"time"
	"unicode"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
	"github.com/devicemcp/devicemcp/shared/clock"
)

type typeArgs struct {
	Text       string           `json:"text" min:"1" max:"10000" desc:"Any Unicode text. A newline presses Return and a tab presses Tab."`
	ChunkDelay *settings.Millis `json:"chunk_delay_ms,omitempty" min:"0" max:"1000" desc:"Milliseconds to pause after every few characters, for an app that drops keys."`
}

func (k *kit) keyboardType() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:        "keyboard_type",
		Title:       "Type text",
		Class:       policy.Act,
		Retries:     true,
		Destructive: true,
		Description: "Types text into whatever has the focus, on any keyboard layout. It is refused in a denied app and in a password " +
			"field, and stops if the focus moves to one; details.chars_typed then says how far it got. " +
			"For long text, clipboard_paste is faster.",
	}, func(in typeArgs) (job, error) {
		text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(in.Text)
		if err := desktop.CheckText(text); err != nil {
			return job{}, err
		}
		// perChar is what the slowest way of typing needs.
		const perChar = 20 * time.Millisecond
		pieces, delay := chunks(text, k.Settings.Keyboard.ChunkSize), millisOr(in.ChunkDelay, k.Settings.Keyboard.ChunkDelay)
		takes := time.Duration(len(pieces))*(delay+focusTime) + time.Duration(len(text))*perChar
		return job{
			Text:     &text,
			Enters:   text,
			NoSecure: true,
			Takes:    takes,
			Run: func(ctx context.Context, c *call) (result, error) {
				typed, err := k.typeChunks(ctx, c, pieces, delay)
				if err != nil {
					cut := fault.From(err)
					cut.Details.CharsTyped = &typed
					return result{}, cut
				}
				return result{Fields: struct {
					CharsTyped int `json:"chars_typed"`
					dirtied
				}{typed, dirty}}, nil
			},
		}, nil
	})
}

// chunks cuts text after size characters, and after each key that can move the focus.
func chunks(text string, size int) (pieces []string) {
	var piece []rune
	for _, r := range text {
		if piece = append(piece, r); len(piece) == size || r == '\n' || r == '\t' {
			pieces, piece = append(pieces, string(piece)), piece[:0]
		}
	}
	if len(piece) > 0 {
		pieces = append(pieces, string(piece))
	}
	return pieces
}

// focusTime is allowed for an app to move its focus after Tab or Return, before
// the policy looks where it went.
const focusTime = 30 * time.Millisecond

func (k *kit) typeChunks(ctx context.Context, c *call, pieces []string, delay time.Duration) (typed int, err error) {
	for i, piece := range pieces {
		if i > 0 {
			if err := c.Recheck(ctx); err != nil {
				return typed, err
			}
		}
		n, err := k.Driver.Type(ctx, desktop.Target{}, piece)
		if typed += n; typed > 0 {
			c.Touch()
		}
		pause := delay
		if strings.ContainsAny(piece, "\n\t") {
			pause = max(pause, focusTime)
		}
		if err == nil {
			err = clock.Sleep(ctx, pause)
		}
		if err != nil {
			return typed, err
		}
	}
	return typed, nil
}

type pressArgs struct {
	Chord  string `json:"chord" min:"1" max:"64" desc:"Modifiers and one key, joined by +: Return, cmd+s, cmd+shift+p, alt+F4. Modifiers: cmd (Command on a Mac, Control on Linux), shift, alt, ctrl, super. Keys: any character, Return, Tab, Space, Backspace, ForwardDelete, Escape, Left, Right, Up, Down, Home, End, PageUp, PageDown, F1 to F20."`
	Repeat int    `json:"repeat" default:"1" min:"1" max:"50" desc:"How many times to strike the key, at the pace of the rate limit."`
}

func (k *kit) keyPress() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name: "key_press", Title: "Press a key", Class: policy.Act, Retries: true, Destructive: true,
		Description: "Presses a key or a shortcut in the focused app. It is refused in a denied app. " +
			"In a password field only keys that enter nothing, such as Tab and Escape, are allowed.",
	}, func(in pressArgs) (job, error) {
		chord, err := desktop.ParseChord(in.Chord)
		return job{
			Enters: strings.Repeat(entered(chord), in.Repeat), NoSecure: chord.Key.Printable() || chord.Key == desktop.Insert,
			Takes: time.Duration(in.Repeat) * time.Second,
			Run: func(ctx context.Context, c *call) (result, error) {
				return result{Fields: dirty}, k.press(ctx, c, chord, in.Repeat)
			},
		}, err
	})
}

// entered is the text that a chord enters, as far as that holds on every layout.
func entered(chord desktop.Chord) string {
	char, isChar := chord.Key.Char()
	switch {
	case chord.Modifiers&^desktop.Shift != 0:
		return ""
	case isChar && chord.Modifiers == desktop.Shift:
		return string(unicode.ToUpper(char))
	case isChar:
		return string(char)
	}
	return map[desktop.Key]string{desktop.Space: " ", desktop.Return: "\n", desktop.Tab: "\t", desktop.Backspace: policy.Erase}[chord.Key]
}

func (k *kit) press(ctx context.Context, c *call, chord desktop.Chord, repeat int) error {
	var stopped error
	c.Touch()
	err := k.Driver.Press(ctx, desktop.Target{}, chord, func() bool {
		if repeat--; repeat == 0 {
			return false
		}
		if stopped = c.Pace(ctx); stopped == nil {
			stopped = c.Recheck(ctx)
		}
		return stopped == nil
	})
	if stopped != nil {
		return stopped
	}
	return err
}
