package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/shared/cli"
)

func demo(_ context.Context, t *cli.Tour) error {
	t.Start("HANDS_DRIVER=fake")
	var opened struct{ Window perceive.Window }
	t.Call("app_open", `{"app": "Notes"}`, &opened)
	t.Say("Opened %s, window %s.", opened.Window.AppName, opened.Window.Ref)

	var typed struct {
		Chars int `json:"chars_typed"`
	}
	t.Call(
		"keyboard_type",
		`{"text": "Shopping list\n\nBread, crème fraîche, jalapeños\nCall the plumber about the boiler"}`,
		&typed,
	)
	t.Call("key_press", `{"chord": "Return"}`, nil)
	t.Say("Typed %d characters.", typed.Chars)

	var found struct{ Matches []perceive.Match }
	t.Call("find_text", `{"text": "plumber"}`, &found)
	if len(found.Matches) == 0 {
		return errors.New("the typed text is not on the screen")
	}
	at := found.Matches[0].Center
	t.Call("mouse_move", at, nil)
	t.Say("Found \"plumber\" at %.0f,%.0f and moved there.", at.X, at.Y)
	t.Save(t.Call("screenshot", nil, nil), "hands-typed.png")

	var buttons perceive.Found
	t.Call("find_element", `{"role": "button", "name": "Clear"}`, &buttons)
	if len(buttons.Elements) == 0 {
		return errors.New("the window has no Clear button")
	}
	t.Call("mouse_click", fmt.Sprintf(`{"ref": %q}`, buttons.Elements[0].Ref), nil)
	var verdict struct{ Passed bool }
	t.Call("verify", `{"expect": {"type": "text_absent", "text": "plumber"}}`, &verdict)
	if !verdict.Passed {
		return errors.New("the Clear button left the text standing")
	}
	t.Say("Clicked Clear by its ref, and verified that the text has gone.")

	var refusal struct{ Error struct{ Message string } }
	t.Refused("app_open", `{"app": "Passwords"}`, &refusal)
	t.Say("Tried the password manager: %s.", refusal.Error.Message)

	var state struct {
		History []struct{ Tool, Outcome string }
	}
	t.Call("get_state", `{"include_history": 50}`, &state)
	t.Say("The history and the audit log hold all %d calls, without the text.", len(state.History))
	return nil
}
