//go:build unix

// Package dialog puts a yes-or-no question to the person, in a window on their
// own desktop whose default answer is no.
package dialog

import (
	"context"
	"errors"
	"html"
	"os/exec"
	"runtime"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// program is one way to show the question.
type program struct {
	name string
	args func(prompt string) []string
	yes  string // what it prints for Allow
}

var (
	zenity    = program{"zenity", zenityArgs, ""}
	kdialog   = program{"kdialog", kdialogArgs, "allow"}
	osascript = program{"/usr/bin/osascript", osascriptArgs, "Allow"}
)

func zenityArgs(prompt string) []string {
	return []string{
		"--question", "--title=Hands", "--no-markup", "--width=480",
		"--default-cancel", "--ok-label=Allow", "--cancel-label=Deny", "--text=" + prompt,
	}
}

// kdialogArgs makes a menu, since kdialog's yes-or-no box would default to yes.
func kdialogArgs(prompt string) []string {
	text := strings.NewReplacer("\n", "<br>", `\`, "&#92;").Replace(html.EscapeString(prompt))
	return []string{
		"--title", "Hands", "--default", "Deny",
		"--menu", "<qt>" + text + "</qt>", "deny", "Deny", "allow", "Allow",
	}
}

// osascriptArgs passes the prompt as an argument, never as script.
func osascriptArgs(prompt string) []string {
	const script = `return button returned of (display dialog (item 1 of argv) with title "Hands" ` +
		`buttons {"Deny", "Allow"} default button "Deny" giving up after 60)`
	return []string{"-e", "on run argv", "-e", script, "-e", "end run", "--", prompt}
}

const askInChat = "set HANDS_SECURITY__CONFIRMATION=chat"

func choose(session desktop.Session) (program, error) {
	if runtime.GOOS == "darwin" {
		return osascript, nil
	}
	if session.Display() == "" && session.Getenv("WAYLAND_DISPLAY") == "" {
		return program{}, desktop.Errorf(desktop.ErrUnavailable, "there is no desktop of the person's to ask on").
			WithFix("Pass this server DISPLAY, or %s.", askInChat)
	}
	for _, p := range []program{zenity, kdialog} {
		if _, err := exec.LookPath(p.name); err == nil {
			return p, nil
		}
	}
	return program{}, desktop.Errorf(desktop.ErrUnavailable, "neither zenity nor kdialog is installed").
		WithFix("Install one, or %s.", askInChat)
}

// Check reports which program would show a question in the session.
func Check(session desktop.Session) desktop.Finding {
	p, err := choose(session)
	return desktop.Found("dialog", p.name, err)
}

// Ask shows prompt as plain text, and is true only for Allow. The dialog closes
// when ctx ends.
func Ask(ctx context.Context, session desktop.Session, prompt string) (bool, error) {
	p, err := choose(session)
	if err != nil {
		return false, err
	}
	return p.ask(ctx, session, prompt)
}

func (p program) ask(ctx context.Context, session desktop.Session, prompt string) (bool, error) {
	const declined = 1 // the exit status
	// Under a bare launch's C locale, zenity refuses arguments that are not ASCII.
	cmd := session.With("LC_ALL=C.UTF-8").Command(ctx, p.name, p.args(prompt)...)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == declined {
		if strings.Contains(string(exit.Stderr), "open display") { // zenity gives the same status for that
			return false, errors.New("the dialog cannot open their display")
		}
		return false, nil
	}
	return err == nil && strings.TrimSpace(string(out)) == p.yes, err
}
