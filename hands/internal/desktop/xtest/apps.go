//go:build unix

package xtest

import (
	"embed"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/testenv"
)

//go:embed forms profiles
var files embed.FS

// Write makes a file in the home folder, and returns its path.
func (d *Desktop) Write(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(d.Home, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (d *Desktop) unpack(t testing.TB, from, name string) string {
	t.Helper()
	text, err := files.ReadFile(from)
	require.NoError(t, err)
	return d.Write(t, name, string(text))
}

// Install makes a desktop entry, so that a command can be opened as an app.
func (d *Desktop) Install(t testing.TB, name string, command ...string) {
	t.Helper()
	words := append([]string{testenv.Program(t, command[0])}, command[1:]...)
	line := strings.ReplaceAll("'"+strings.Join(words, "' '")+"'", "%", "%%")
	entry := "[Desktop Entry]\nType=Application\nName=" + name + "\nExec=" + line + "\n"
	d.Write(t, filepath.Join(".local/share/applications", strings.ToLower(name)+".desktop"), entry)
}

// Publishing starts a command as an app that joins the accessibility bus.
func (d *Desktop) Publishing(t testing.TB, command ...string) *Process {
	t.Helper()
	cmd := d.Command(t, command[0], command[1:]...)
	cmd.Env = append(cmd.Env, "ACCESSIBILITY_ENABLED=1", "GNOME_ACCESSIBILITY=1", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1")
	return start(t, cmd)
}

// Chromium opens url in a new browser that joins the accessibility bus.
func (d *Desktop) Chromium(t testing.TB, url string, flags ...string) *Process {
	t.Helper()
	return d.Publishing(t, d.ChromiumCommand(t, append(flags, url)...)...)
}

// ChromiumCommand is a command for Chromium with ChromiumFlags.
func (d *Desktop) ChromiumCommand(t testing.TB, args ...string) []string {
	t.Helper()
	return append([]string{"chromium"}, d.ChromiumFlags(t, args...)...)
}

// ChromiumFlags adds to flags those for a new profile that stays off the network.
func (d *Desktop) ChromiumFlags(t testing.TB, flags ...string) []string {
	t.Helper()
	profile, err := os.MkdirTemp(d.Home, "chromium")
	require.NoError(t, err)
	flags = append(flags, "--user-data-dir="+profile, "--test-type",
		"--no-first-run", "--no-default-browser-check", "--password-store=basic", "--disable-gpu", "--disable-quic",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	if d.getenv("WAYLAND_DISPLAY") != "" {
		flags = append(flags, "--ozone-platform=wayland")
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox")
	}
	return flags
}

// FirefoxCommand is a command for Firefox, with a new profile that stays off the network.
func (d *Desktop) FirefoxCommand(t testing.TB, args ...string) []string {
	t.Helper()
	profile, err := os.MkdirTemp(d.Home, "firefox")
	require.NoError(t, err)
	d.unpack(t, "profiles/firefox.prefs", filepath.Join(filepath.Base(profile), "user.js"))
	return append([]string{"firefox-esr", "--no-remote", "--profile", profile}, args...)
}

// OfficeCommand is a command for LibreOffice, with a profile that is past its first run.
func (d *Desktop) OfficeCommand(t testing.TB, args ...string) []string {
	t.Helper()
	d.unpack(t, "profiles/libreoffice.xcu", ".config/libreoffice/4/user/registrymodifications.xcu")
	return append([]string{"soffice", "--norestore"}, args...)
}

// Toolkits are those in which FormCommand has its form.
var Toolkits = []string{"gtk3", "gtk4", "qt6"}

// FormCommand is a command for a window titled Account, with the fields User,
// Saved (the password "Swordfish", which the button Show reveals), Plan, Seats,
// Volume and Newsletter. The button Send prints them as JSON and quits.
func (d *Desktop) FormCommand(t testing.TB, toolkit string) []string {
	t.Helper()
	const python = "/usr/bin/python3" // the one that Debian's bindings are for
	imports := map[string]string{
		"gtk3": "import gi; gi.require_version('Gtk', '3.0')",
		"gtk4": "import gi; gi.require_version('Gtk', '4.0')",
		"qt6":  "import PyQt6.QtWidgets",
	}
	if exec.Command(python, "-c", imports[toolkit]).Run() != nil {
		testenv.Missing(t, "the Python bindings of %s (`make setup` installs them)", toolkit)
	}
	return []string{python, d.unpack(t, "forms/"+toolkit+".py", toolkit+".py")}
}
