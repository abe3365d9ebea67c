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
		Description: "Types text into the focused window, on any keyboard layout, and reads it back: arrived is " +
			"exact, altered (the app changed case or punctuation) or unknown (the field cannot be read). " +
			"It stops at a denied app, a password field, another window or the person's own input; " +
			"details.chars_typed then says how far it got. For long text, clipboard_paste is faster.",
	}, func(in typeArgs) (job, error) {
		text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(in.Text)
		pause := millisOr(in.ChunkDelay, k.Settings.Keyboard.ChunkDelay)
		return job{
			Text:     &text,
			Enters:   text,
			NoSecure: true,
			Takes:    k.typingTime(text, pause),
			Run: func(ctx context.Context, c *call) (result, error) {
				typed, err := c.Input().Type(ctx, text, pause)
				return result{Fields: typedResult{typed, dirty}}, err
			},
		}, desktop.CheckText(text)
	})
}

type typedResult struct {
	dispatch.Typed
	dirtied
}

// typingTime is what the slowest way of typing text needs.
func (k *kit) typingTime(text string, pause time.Duration) time.Duration {
	const perChar, perRun = 20 * time.Millisecond, time.Second
	runs := 1 + strings.Count(text, "\n") + strings.Count(text, "\t")
	chunks := 2*runs + len(text)/k.Settings.Keyboard.ChunkSize
	return time.Duration(len(text))*perChar + time.Duration(chunks)*pause + time.Duration(runs)*perRun
}

type pressArgs struct {
	Chord  string          `json:"chord" min:"1" max:"64" desc:"Modifiers and one key, joined by +: Return, cmd+shift+p, alt+F4. Or one modifier alone."`
	Hold   settings.Millis `json:"hold_ms,omitempty" min:"0" max:"30000" desc:"Keep it down for this long."`
	Repeat int             `json:"repeat" default:"1" min:"1" max:"50" desc:"How many times to strike the key, at the pace of the rate limit."`
}

func (k *kit) keyPress() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name: "key_press", Title: "Press a key", Class: policy.Act, Retries: true, Destructive: true,
		Description: "Presses a key or a shortcut in the focused app. It is refused in a denied app. " +
			"In a password field only keys that enter nothing, such as Tab and cmd+l, are allowed. " +
			"Modifiers: cmd (Command on a Mac, Control on Linux), shift, alt, ctrl, super. " +
			"Keys: any character, Return, Tab, Space, Backspace, ForwardDelete, Escape, Left, Right, Up, Down, " +
			"Home, End, PageUp, PageDown, Insert, Menu, Print, F1 to F20, Keypad0 to Keypad9, KeypadAdd and the like.",
	}, func(in pressArgs) (job, error) {
		if in.Hold > 0 && in.Repeat > 1 {
			return job{}, fault.Invalid("give hold_ms or repeat, not both")
		}
		chord, err := desktop.ParseChord(in.Chord)
		return job{
			Enters:   strings.Repeat(entered(chord), in.Repeat),
			NoSecure: chord.MayEnter() && !chord.Interrupts(),
			Takes:    time.Duration(in.Repeat)*time.Second + in.Hold.Duration(),
			Run: func(ctx context.Context, c *call) (result, error) {
				if in.Hold > 0 {
					return result{Fields: dirty}, c.Input().Hold(ctx, chord, in.Hold.Duration())
				}
				return result{Fields: dirty}, c.Input().Press(ctx, chord, in.Repeat)
			},
		}, err
	})
}

// entered is the text that a chord enters, as far as that holds on every layout.
func entered(chord desktop.Chord) string {
	char, isChar := chord.Key.Char()
	if onKeypad, ok := chord.Key.Keypad(); ok {
		char, isChar = onKeypad, true
	}
	switch {
	case chord.Modifiers&^desktop.Shift != 0:
		return ""
	case isChar && chord.Modifiers == desktop.Shift:
		return string(unicode.ToUpper(char))
	case isChar:
		return string(char)
	}
	return enteredByName[chord.Key]
}

var enteredByName = map[desktop.Key]string{
	desktop.Space:     " ",
	desktop.Return:    "\n",
	desktop.Tab:       "\t",
	desktop.Backspace: policy.Erase,
}
