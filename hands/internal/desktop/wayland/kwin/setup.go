//go:build unix

package kwin

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/shared/filedir"
)

const prefix = "devicemcp.hands-mcp"

const grantEntry = `[Desktop Entry]
Type=Application
Name=hands-mcp
NoDisplay=true
Exec=%s
X-KDE-Wayland-Interfaces=` + inputProtocol + "," + keyStateProtocol + `
X-KDE-DBUS-Restricted-Interfaces=` + screenshots + "\n"

const stopEntry = `[Desktop Entry]
Type=Application
Name=Stop the agent
Exec=install -D -m 600 /dev/null %s
StartupNotify=false
X-KDE-Shortcuts=Meta+Ctrl+Backspace
`

// quote writes an argument of a desktop entry's Exec, which is unescaped twice.
func quote(argument string) string {
	escapes := strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", "$", `\\$`, "%", "%%", "\n", `\n`)
	return `"` + escapes.Replace(argument) + `"`
}

// Install writes the desktop entries by which KWin knows the programs, and one for the
// stop key, and says so on out. Plasma need not be running.
func Install(ctx context.Context, session desktop.Session, programs []string, killSwitch string, out io.Writer) error {
	if err := remove(session, io.Discard); err != nil {
		return err
	}
	stop := fmt.Sprintf(stopEntry, quote(killSwitch))
	files := [][2]string{
		{"applications/" + prefix + "-stop.desktop", stop},
		{"kglobalaccel/" + prefix + "-stop.desktop", stop},
	}
	for i, program := range programs {
		name := fmt.Sprintf("applications/%s-%d.desktop", prefix, i+1)
		files = append(files, [2]string{name, fmt.Sprintf(grantEntry, quote(program))})
	}
	for _, file := range files {
		path := filepath.Join(session.DataDirs()[0], file[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := filedir.WriteFile(path, []byte(file[1]), 0o600); err != nil {
			return err
		}
		fmt.Fprintln(out, "Wrote", path)
	}
	reindex(ctx, session)
	fmt.Fprintf(out, "KWin now serves %s. For that there is no need to log in again.\n", strings.Join(programs, ", "))
	fmt.Fprintln(out, "From the next login, Ctrl+Super+Backspace stops the agent.")
	return nil
}

// Remove undoes Install.
func Remove(ctx context.Context, session desktop.Session, out io.Writer) error {
	defer reindex(ctx, session)
	return remove(session, out)
}

func remove(session desktop.Session, out io.Writer) (err error) {
	for _, folder := range []string{"applications", "kglobalaccel"} {
		folder = filepath.Join(session.DataDirs()[0], folder)
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if path := filepath.Join(folder, entry.Name()); strings.HasPrefix(entry.Name(), prefix+"-") {
				err = errors.Join(err, os.Remove(path))
				fmt.Fprintln(out, "Removed", path)
			}
		}
	}
	return err
}

// reindex has KDE read the entries now. Without it, it does so within seconds.
func reindex(ctx context.Context, session desktop.Session) {
	if session.Command(ctx, "kbuildsycoca6").Run() != nil {
		_ = session.Command(ctx, "kbuildsycoca5").Run()
	}
}
