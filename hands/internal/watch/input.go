//go:build unix

package watch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// event is one thing that the person did on the page. None is logged.
type event struct {
	Kind string `json:"kind"` // move, down, up, scroll, text or chord
	desktop.Point
	Button    desktop.Button `json:"button"`
	Modifiers []string       `json:"modifiers"`
	DX        int            `json:"dx"` // notches
	DY        int            `json:"dy"`
	Text      string         `json:"text"` // or the chord
}

func (v *Viewer) input(w http.ResponseWriter, r *http.Request) error {
	const maxBytes = 64 << 10
	var e event
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBytes)).Decode(&e); err != nil {
		return fmt.Errorf("the input cannot be read: %w", err)
	}
	running, driver, err := v.attach()
	if err != nil {
		return err
	}
	v.sending.Lock()
	defer v.sending.Unlock()
	if !running.TakenOver() {
		return errors.New("take over first")
	}
	err = send(r.Context(), driver, e)
	v.pressed = err == nil && (e.Kind == "down" || v.pressed && e.Kind == "move")
	if v.pressed {
		return nil
	}
	return errors.Join(err, driver.Halt())
}

func send(ctx context.Context, driver desktop.Driver, e event) error {
	if e.Kind == "text" || e.Kind == "chord" {
		return sendKeys(ctx, driver, e)
	}
	modifiers, err := desktop.ParseModifiers(e.Modifiers)
	if err != nil {
		return err
	}
	if err := driver.Move(ctx, e.Point); err != nil {
		return err
	}
	switch e.Kind {
	case "move":
		return nil
	case "down", "up":
		press := desktop.ButtonEvent{At: e.Point, Button: e.Button, Down: e.Kind == "down", Modifiers: modifiers}
		return driver.Button(ctx, press)
	case "scroll":
		notches := func(n int) int { return max(-10, min(n, 10)) }
		return driver.Scroll(ctx, desktop.Scroll{DX: notches(e.DX), DY: notches(e.DY), Modifiers: modifiers})
	}
	return errors.New("that is no kind of input")
}

func sendKeys(ctx context.Context, driver desktop.Driver, e event) error {
	target, err := driver.Target(ctx)
	if err != nil {
		return err
	}
	if e.Kind == "text" {
		_, err := driver.Type(ctx, target, strings.ReplaceAll(e.Text, "\r", ""))
		return err
	}
	chord, err := desktop.ParseChord(e.Text)
	if err != nil {
		return err
	}
	return driver.Press(ctx, target, chord, nil)
}
