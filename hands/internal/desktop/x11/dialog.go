package x11

import (
	"context"
	"html"
	"os"
	"os/exec"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

func dialogProgram() (string, error) {
	for _, name := range []string{"zenity", "kdialog"} {
		if _, err := exec.LookPath(name); err == nil {
			return name, nil
		}
	}
	return "", desktop.Errorf(desktop.ErrUnavailable, "neither zenity nor kdialog is installed").
		WithFix("Install one, or set HANDS_SECURITY__CONFIRMATION=chat.")
}

// Confirm implements desktop.Driver.
func (d *Driver) Confirm(ctx context.Context, prompt string) (bool, error) {
	program, err := dialogProgram()
	if err != nil {
		return false, err
	}
	args, yes := []string{
		"--question",
		"--title=Hands",
		"--no-markup",
		"--width=480",
		"--default-cancel",
		"--ok-label=Allow",
		"--cancel-label=Deny",
		"--text=" + prompt,
	}, ""
	if program == "kdialog" { // its yes-or-no box would default to yes
		text := "<qt>" + strings.NewReplacer("\n", "<br>", `\`, "&#92;").Replace(html.EscapeString(prompt)) + "</qt>"
		args, yes = []string{
			"--title",
			"Hands",
			"--default",
			"Deny",
			"--menu",
			text,
			"deny",
			"Deny",
			"allow",
			"Allow",
		}, "allow"
	}
	dialog := exec.CommandContext(ctx, program, args...)
	// Under a bare launch's C locale, zenity refuses arguments that are not ASCII.
	dialog.Env = append(os.Environ(), "DISPLAY="+d.display, "LC_ALL=C.UTF-8")
	out, err := dialog.Output()
	if dialog.ProcessState != nil && dialog.ProcessState.ExitCode() == 1 {
		return false, nil
	}
	return err == nil && strings.TrimSpace(string(out)) == yes, err
}
