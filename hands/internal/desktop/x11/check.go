package x11

import (
	"context"
	"html"
	"os"
	"os/exec"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/tesseract"
)

// Check implements desktop.Driver.
func (d *Driver) Check(ctx context.Context) []desktop.Finding {
	_, captureErr := d.Capture(ctx, desktop.Region{Width: 1, Height: 1}, nil)
	if _, err := d.Displays(ctx); err != nil {
		return []desktop.Finding{desktop.Found("desktop", "", err)}
	}
	program, dialogErr := dialogProgram()
	return []desktop.Finding{
		desktop.Found(desktop.ScreenRecording, "X11 at "+d.display+" needs no grant", captureErr),
		desktop.Found(desktop.InputAccess, "X11 needs no grant to send input", nil),
		desktop.Found("window manager", "lists and moves windows", d.do(ctx, (*conn).checkManager)),
		desktop.Found("elements", "AT-SPI answers; password fields are noticed only in apps that publish a tree, and typing is allowed in the others", d.a11y.Check(ctx)),
		desktop.Found("text recognition", "tesseract is installed", tesseract.Check()),
		desktop.Found("dialog", program, dialogErr),
	}
}

func (c *conn) checkManager() error {
	if !c.lists(c.root, "_NET_SUPPORTED", "_NET_CLIENT_LIST_STACKING") {
		return desktop.Errorf(desktop.ErrUnavailable, "no window manager lists its windows").WithFix("Run one that follows EWMH, such as openbox.")
	}
	return nil
}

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
	args, yes := []string{"--question", "--title=Hands", "--no-markup", "--width=480", "--default-cancel", "--ok-label=Allow", "--cancel-label=Deny", "--text=" + prompt}, ""
	if program == "kdialog" { // its yes-or-no box would default to yes
		text := "<qt>" + strings.NewReplacer("\n", "<br>", `\`, "&#92;").Replace(html.EscapeString(prompt)) + "</qt>"
		args, yes = []string{"--title", "Hands", "--default", "Deny", "--menu", text, "deny", "Deny", "allow", "Allow"}, "allow"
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
