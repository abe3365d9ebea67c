//go:build unix

package gnome

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/shared/filedir"
)

const uuid = "hands-mcp@devicemcp"

// The major versions that the extension is written for.
const oldest, newest = 43, 51

// Grant is whom the extension serves, and what its stop key does.
type Grant struct {
	Programs   []string `json:"programs"`
	KillSwitch string   `json:"kill_switch"`
}

func folder(session desktop.Session) string {
	return filepath.Join(session.DataDirs()[0], "gnome-shell", "extensions", uuid)
}

// Install writes the extension for this user and enables it, and says so on out.
// The shell need not be running.
func Install(ctx context.Context, session desktop.Session, grant Grant, out io.Writer) error {
	major, err := majorVersion(ctx, session)
	if err != nil {
		return err
	}
	granted, _ := json.MarshalIndent(grant, "", "  ") // strings always encode
	if err := os.MkdirAll(folder(session), 0o700); err != nil {
		return err
	}
	for _, file := range [][2]string{
		{"extension.js", script(major)},
		{"metadata.json", metadata(major)},
		{"grant.json", string(granted)},
	} {
		path := filepath.Join(folder(session), file[0])
		if err := filedir.WriteFile(path, []byte(file[1]), 0o600); err != nil {
			return err
		}
		fmt.Fprintln(out, "Wrote", path)
	}
	if err := errors.Join(list(ctx, session, enabledKey, true), list(ctx, session, disabledKey, false)); err != nil {
		return err
	}
	fmt.Fprintf(out, "Enabled %s. It serves only %s.\n", uuid, strings.Join(grant.Programs, ", "))
	fmt.Fprintln(out, "Ctrl+Super+Backspace stops the agent, as does the button in the top bar.")
	if off, _ := gsettings(ctx, session, "get", "disable-user-extensions"); off == "true" {
		fmt.Fprintln(out, "All extensions are switched off. Switch them on in the Extensions app.")
	}
	link, err := dial(ctx, session)
	if err != nil {
		fmt.Fprintln(out, "Log out and in again: GNOME loads extensions only at login.")
		return nil
	}
	link.close()
	fmt.Fprintln(out, "The running shell has this version already, so there is no need to log in again.")
	return nil
}

// Remove undoes Install.
func Remove(ctx context.Context, session desktop.Session, out io.Writer) error {
	if err := errors.Join(list(ctx, session, enabledKey, false), os.RemoveAll(folder(session))); err != nil {
		return err
	}
	fmt.Fprintf(out, "Disabled %s and removed %s\n", uuid, folder(session))
	return nil
}

func majorVersion(ctx context.Context, session desktop.Session) (int, error) {
	said, err := session.Command(ctx, "gnome-shell", "--version").Output()
	if err != nil {
		return 0, fmt.Errorf("cannot ask gnome-shell for its version: %w", err)
	}
	major, _ := strconv.Atoi(regexp.MustCompile(`\d+`).FindString(string(said)))
	if major < oldest || major > newest {
		return 0, fmt.Errorf("the extension is for GNOME %d to %d, and this is %s; HANDS_DESKTOP=private works anywhere",
			oldest, newest, strings.TrimSpace(string(said)))
	}
	return major, nil
}

// metadata lists the versions that can load the same script as major.
func metadata(major int) string {
	var versions []string
	for v := oldest; v <= newest; v++ {
		if (v < firstWithModules) == (major < firstWithModules) {
			versions = append(versions, strconv.Itoa(v))
		}
	}
	text, _ := json.MarshalIndent(struct {
		UUID        string   `json:"uuid"`
		Name        string   `json:"name"`
		Description string   `json:"description"`
		Versions    []string `json:"shell-version"`
	}{uuid, "hands-mcp", "Lets hands-mcp see and work this desktop, and you stop it.", versions}, "", "  ")
	return string(text)
}

const (
	enabledKey  = "enabled-extensions"
	disabledKey = "disabled-extensions"
)

func gsettings(ctx context.Context, session desktop.Session, verb string, args ...string) (string, error) {
	command := append([]string{"gsettings", verb, "org.gnome.shell"}, args...)
	if verb == "set" && session.Getenv("DBUS_SESSION_BUS_ADDRESS") == "" { // dconf writes through a bus
		command = append([]string{"dbus-run-session", "--"}, command...)
	}
	said, err := session.Command(ctx, command[0], command[1:]...).Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", strings.Join(command, " "), err)
	}
	return strings.TrimSpace(string(said)), nil
}

// list puts the extension in one of the shell's lists or takes it out, and leaves the others.
func list(ctx context.Context, session desktop.Session, key string, wanted bool) error {
	const ours = "'" + uuid + "'"
	value, err := gsettings(ctx, session, "get", key)
	if err != nil || strings.Contains(value, ours) == wanted {
		return err
	}
	entries := regexp.MustCompile(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`).FindAllString(value, -1)
	entries = slices.DeleteFunc(entries, func(entry string) bool { return entry == ours })
	if wanted {
		entries = append(entries, ours)
	}
	if _, err := gsettings(ctx, session, "set", key, "["+strings.Join(entries, ", ")+"]"); err != nil {
		return err
	}
	value, err = gsettings(ctx, session, "get", key) // it reports success also where nothing was stored
	if err == nil && strings.Contains(value, ours) != wanted {
		return fmt.Errorf("the setting %s of org.gnome.shell did not change", key)
	}
	return err
}
