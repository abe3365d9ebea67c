package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/system"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/hands/internal/server"
	"github.com/devicemcp/devicemcp/shared/cli"
)

const note = "Shopping list\n\nBread, crème fraîche, jalapeños\nCall the plumber about the boiler\n"

// editors are the commands of the real apps that the demo can type into, best first.
var editors = []string{
	"mousepad --disable-server list.txt",
	"zenity --text-info --editable --title=Notes --filename=list.txt",
}

// realEditor returns the command of an editor for a private desktop, or "" if the
// programs for that are not all there.
func realEditor() string {
	if system.CheckPrivate(server.PersonsSession()) != nil {
		return ""
	}
	for _, command := range editors {
		if _, err := exec.LookPath(strings.Fields(command)[0]); err == nil {
			return command
		}
	}
	return ""
}

func demoStage() string {
	if realEditor() == "" {
		return "simulated"
	}
	return "on a private desktop"
}

func demo(_ context.Context, t *cli.Tour) error {
	if err := startDemo(t); err != nil {
		return err
	}
	var opened struct{ Window perceive.Window }
	t.Call("app_open", `{"app": "Notes", "timeout_ms": 60000}`, &opened)
	t.Say("Opened %s, window %s.", opened.Window.AppName, opened.Window.Ref)

	var typed struct {
		Chars   int `json:"chars_typed"`
		Arrived string
	}
	t.Call("keyboard_type", map[string]string{"text": note}, &typed)
	t.Say("Typed %d characters; their arrival was %s.", typed.Chars, typed.Arrived)

	var snapshot perceive.Snapshot
	t.Call("snapshot", nil, &snapshot)
	if !strings.Contains(snapshot.Outline, "plumber") {
		return errors.New("the typed text is not in the window")
	}
	t.Say("The agent sees the window as:\n    %s", strings.ReplaceAll(snapshot.Outline, "\n", "\n    "))
	marked := fmt.Sprintf(`{"window_ref": %q, "marks": true}`, opened.Window.Ref)
	t.Save(t.Call("screenshot", marked, nil), "hands-typed.png")

	var refusal struct{ Error struct{ Message string } }
	t.Refused("app_open", `{"app": "Passwords"}`, &refusal)
	t.Say("Tried a password manager: %s.", refusal.Error.Message)

	var state struct {
		History []struct{ Tool, Outcome string }
	}
	t.Call("get_state", `{"include_history": 50}`, &state)
	t.Say("The history and the audit log hold all %d calls, without the text.", len(state.History))
	return nil
}

// startDemo starts the server on a desktop that has the apps Notes and Passwords.
// On a private one, Passwords is only a name for the policy to refuse.
func startDemo(t *cli.Tour) error {
	editor := realEditor()
	if editor == "" {
		t.Start("HANDS_DRIVER=fake")
		return nil
	}
	const header = "[Desktop Entry]\nType=Application\n"
	apps := filepath.Join(t.Scratch, "applications")
	write := func(path, text string) error { return os.WriteFile(path, []byte(text), 0o600) }
	err := errors.Join(
		os.Mkdir(apps, 0o700),
		write(filepath.Join(t.Scratch, "list.txt"), ""),
		write(filepath.Join(apps, "notes.desktop"), header+"Name=Notes\nPath="+t.Scratch+"\nExec="+editor),
		write(filepath.Join(apps, "com.apple.Passwords.desktop"), header+"Name=Passwords\nExec=false"),
	)
	t.Start("HANDS_DESKTOP=private", "XDG_DATA_HOME="+t.Scratch)
	return err
}
