//go:build desktop

package main_test

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/godbus/dbus/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/shared/mcptest"
)

var gnomeCases = []waylandCase{
	{"overview", theOverviewIsNeitherShownNorWorked},
	{"submenu", aClickOnASubmenuThatIsOpeningKeepsItsMenu},
	{"levels", aKeyThatProvesWrongIsDropped},
	{"dialogs", theShellsPlainDialogsTakeOnlyEscape},
	{"prompt", theShellsPromptIsDenied},
	{"stop-button", theTopBarStopsTheAgent},
	{"strangers", theExtensionServesNoOtherProgram},
	{"shrunk", aShrunkPictureServesAsABaseline},
}

func theOverviewIsNeitherShownNorWorked(t *testing.T, s onWayland) {
	vault := s.tape("KeePassXC", 50)
	s.tape("notes", 600)
	s.x.Person().Keys(t, keySuper)
	xtest.Await(t, "the overview", func() bool { return s.Try("screenshot", freshPNG).IsError })
	assert.Contains(t, s.Fails("screenshot", freshPNG), "no picture was taken")
	_, allowed := vault.s.screenshot(freshPNG)
	assert.NotZero(t, vaultPixels(allowed))
	assert.Contains(t, s.Fails("mouse_click", `{"x": 640, "y": 400}`), "overview")
	s.windows()
	assert.Contains(t, s.Fails("keyboard_type", `{"text": "a"}`), "POLICY_DENIED")
	s.do("key_press", `{"chord": "Escape"}`)
	xtest.Await(t, "the overview to close", func() bool { return !s.Try("screenshot", freshPNG).IsError })
}

// aKeyThatProvesWrongIsDropped types "¡", which the shell finds on a level of the German
// key "1" that it cannot reach, into an app that takes no input method.
func aKeyThatProvesWrongIsDropped(t *testing.T, s onWayland) {
	dialog := s.x.Spawn(t, "env", "GTK_IM_MODULE=gtk-im-context-simple", "zenity", "--entry", "--title=Plain")
	s.awaitWindow("Plain")
	s.x.SetLayout(t, "de")
	defer s.x.SetLayout(t, "us")
	xtest.Await(t, "the layout", func() bool {
		s.x.Person().Keys(t, keyY)
		return strings.Contains(strings.ToLower(s.do("read_text", `{}`).Text()), `z`)
	})
	s.windows()
	s.do("key_press", `{"chord": "cmd+a"}`)
	s.do("keyboard_type", `{"text": "ä¡Hola\n"}`)
	assert.Equal(t, "ä¡Hola", dialog.Output(t))
}

func theShellsPlainDialogsTakeOnlyEscape(t *testing.T, s onWayland) {
	const logOutIn = uint32(60) // seconds
	notes := s.tape("notes", 50)
	for _, open := range []func(){
		func() { s.do("key_press", `{"chord": "alt+F2"}`) },
		func() {
			s.x.Bus(t).Object("org.gnome.Shell", "/org/gnome/SessionManager/EndSessionDialog").
				Go("org.gnome.SessionManager.EndSessionDialog.Open", 0, nil, uint32(0), uint32(0), logOutIn, []dbus.ObjectPath{})
		},
	} {
		open()
		xtest.Await(t, "the dialog", func() bool { return s.Try("mouse_move", notes.middle).IsError })
		assert.Contains(t, s.Fails("mouse_click", notes.middle), "Close it with Escape")
		s.windows()
		assert.Contains(t, s.Fails("keyboard_type", `{"text": "true\n"}`), "POLICY_DENIED")
		s.do("key_press", `{"chord": "Escape"}`)
		xtest.Await(t, "it to close", func() bool { return !s.Try("mouse_move", notes.middle).IsError })
	}
	assert.Empty(t, notes.received())
}

// theShellsPromptIsDenied has the shell ask for a disk's password, in the kind of dialog
// that it also draws for polkit and the keyring.
func theShellsPromptIsDenied(t *testing.T, s onWayland) {
	notes := s.tape("notes", 50)
	const handler, needsPassword = "org.Gtk.MountOperationHandler", uint32(1)
	shell := s.x.Bus(t).Object("org.gtk.MountOperationHandler", "/org/gtk/MountOperationHandler")
	asking := shell.Go(
		handler+".AskPassword",
		0,
		make(chan *dbus.Call, 1),
		"id",
		"Unlock\nthe disk",
		"",
		"",
		"",
		needsPassword,
	)
	s.assertPromptIsDenied()
	assert.Empty(t, asking.Done)
	require.NoError(t, shell.Call(handler+".Close", 0).Err)
	assert.Empty(t, notes.received())
}

func gnomesLockScreenIsDenied(t *testing.T, s onWayland) {
	notes := s.tape("notes", 50)
	shield := s.x.Bus(t).Object("org.gnome.Shell.ScreenShield", "/org/gnome/ScreenSaver")
	typing := s.start("keyboard_type", `{"text": "`+strings.Repeat("a", 9000)+`"}`)
	xtest.Await(t, "typing to begin", func() bool { return s.read(notes.file) != "" })
	require.NoError(t, shield.Call("org.gnome.ScreenSaver.Lock", 0).Err)
	assert.Contains(t, <-typing, `"ok":false`)
	for tool, args := range promptCalls {
		assert.Regexp(t, "locked|lock screen", s.Fails(tool, args), tool)
	}
	require.NoError(t, shield.Call("org.gnome.ScreenSaver.SetActive", 0, false).Err)
	xtest.Await(t, "the desktop to be back", func() bool { return !s.Try("screenshot", freshPNG).IsError })
	assert.Empty(t, strings.Trim(notes.received(), "a"))
}

// aShrunkPictureServesAsABaseline is for pictures that the shell draws at their final size.
func aShrunkPictureServesAsABaseline(t *testing.T, s onWayland) {
	const side, scale = 960, 0.75
	vault := s.tape("KeePassXC", 50)
	_, img := s.screenshot(`{"max_dim": 960}`)
	assert.Zero(t, vaultPixels(img))
	const view = `{"type": "region_unchanged", "region": {"x": 100, "y": 200, "width": 400, "height": 250}}`
	var baseline perceive.Shot
	xtest.Await(t, "the vault to show where it is allowed", func() bool {
		baseline, img = vault.s.screenshot(`{"fresh": true, "max_dim": 960}`)
		return float64(vaultPixels(img)) > 480*350*scale*scale
	})
	assert.Equal(t, side, img.Bounds().Dx())
	assert.Less(t, float64(vaultPixels(img)), 500*400*scale*scale)
	verify := func() string {
		return vault.s.do("verify", `{"expect": %s, "baseline_screenshot_id": %q}`, view, baseline.ID).Text()
	}
	assert.Contains(t, verify(), `"passed":true`)
	vault.s.place(vault.window, 600)
	assert.Contains(t, verify(), `"passed":false`)
}

func theTopBarStopsTheAgent(t *testing.T, s onWayland) {
	s.tape("notes", 50)
	const middleOfBar = 12
	var button []int
	xtest.Await(t, "a red button in the top bar", func() bool {
		_, img := s.screenshot(freshPNG)
		for x := range img.Bounds().Dx() {
			if r, g, b, _ := img.At(x, middleOfBar).RGBA(); r>>8 == 0xb3 && g>>8 == 0x26 && b>>8 == 0x1e {
				button = append(button, x)
			}
		}
		return len(button) > 0
	})
	s.do("mouse_move", `{"x": %d, "y": %d}`, button[len(button)/2], middleOfBar)
	s.x.Person().Click(t)
	s.awaitStop()
}

func theExtensionServesNoOtherProgram(t *testing.T, s onWayland) {
	conn, err := net.Dial("unix", s.path("hands-mcp-shell"))
	require.NoError(t, err)
	defer conn.Close()
	_, _ = io.WriteString(conn, `{"id": 1, "method": "scene", "args": []}`+"\n")
	said, _ := io.ReadAll(conn)
	assert.Contains(t, string(said), `"granted":false`)
	assert.NotContains(t, string(said), "monitors")
	aMovedProgramIsToldToSetUp(t, s)
}

func aMovedProgramIsToldToSetUp(t *testing.T, s onWayland) {
	program, err := os.ReadFile(string(binary(t)))
	require.NoError(t, err)
	moved := filepath.Join(t.TempDir(), "hands-mcp")
	require.NoError(t, os.WriteFile(moved, program, 0o700))
	out := mcptest.Binary(moved).Run(t, s.x.Env(), "doctor")
	assert.Equal(t, 1, out.Status)
	assert.Regexp(t, "(?s)moved.*hands-mcp setup", out.Stdout)
}

func TestGNOMESetupNeedsNoShellAndIsUndone(t *testing.T) {
	x := xtest.StartBare(t)
	env := append(x.Env(), "XDG_CURRENT_DESKTOP=ubuntu:GNOME", "WAYLAND_DISPLAY=none", "GSETTINGS_BACKEND=keyfile")
	const theirs = "[org/gnome/shell]\nenabled-extensions=['dock@example']\n"
	settings := x.Write(t, ".config/glib-2.0/settings/keyfile", theirs)
	enabled := func() string {
		text, err := os.ReadFile(settings)
		require.NoError(t, err)
		return strings.TrimSpace(strings.SplitN(string(text), "=", 2)[1])
	}
	var written [][]string
	for range 2 {
		out := binary(t).Run(t, env, "setup")
		require.Zero(t, out.Status, out.Stderr)
		assert.Contains(t, out.Stdout, "Log out and in")
		assert.Equal(t, "['dock@example', 'hands-mcp@devicemcp']", enabled())
		written = regexp.MustCompile(`Wrote (.*)`).FindAllStringSubmatch(out.Stdout, -1)
	}
	require.NotEmpty(t, written)
	assert.FileExists(t, written[0][1])

	older, err := net.Listen("unix", filepath.Join(x.Home, "hands-mcp-shell"))
	require.NoError(t, err)
	defer older.Close()
	go func() {
		for conn, err := older.Accept(); err == nil; conn, err = older.Accept() {
			_, _ = io.WriteString(conn, `{"result": {"version": "older", "granted": true}}`+"\n")
			_ = conn.Close()
		}
	}()
	assert.Regexp(t, "(?s)another version.*hands-mcp setup", binary(t).Run(t, env, "doctor").Stdout)

	require.Zero(t, binary(t).Run(t, env, "setup", "--remove").Status)
	assert.Equal(t, "['dock@example']", enabled())
	assert.NoDirExists(t, filepath.Dir(written[0][1]))
}

// slowSubmenu has the menu Format, Case, Upper, in entries of 200 by 100. It takes 400 ms to
// open the submenu, and prints what is chosen there. It has no elements, whose reading would wait for it.
const slowSubmenu = `
import gi, os, time
os.environ["NO_AT_BRIDGE"] = "1"
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
def entry(label, below=None):
    item = Gtk.MenuItem(label=label, width_request=200, height_request=100)
    if below:
        item.set_submenu(Gtk.Menu())
        item.get_submenu().append(below)
    return item
def spin(_):
    end = time.time() + 0.4
    while time.time() < end: pass
def choose(item):
    print(item.get_label())
    Gtk.main_quit()
upper = entry("Upper")
upper.connect("activate", choose)
case = entry("Case", upper)
case.get_submenu().connect("show", spin)
bar = Gtk.MenuBar()
bar.append(entry("Format", case))
window = Gtk.Window(title="Menus", child=bar, decorated=False)
window.show_all()
Gtk.main()`

func aClickOnASubmenuThatIsOpeningKeepsItsMenu(t *testing.T, s onWayland) {
	app := s.x.Spawn(t, "/usr/bin/python3", "-c", slowSubmenu)
	s.awaitWindow("Menus")
	corner := s.window("Menus").Bounds
	point := func(tool string, x, y float64) { s.do(tool, `{"x": %g, "y": %g}`, corner.X+x, corner.Y+y) }
	awaitMenus := func() { s.do("wait", `{"condition": {"type": "screen_stable"}}`) }
	point("mouse_click", 100, 50)
	awaitMenus()
	point("mouse_move", 100, 150)
	time.Sleep(300 * time.Millisecond) // the hover has begun to open it
	point("mouse_click", 100, 150)
	awaitMenus()
	point("mouse_click", 300, 150)
	assert.Equal(t, "Upper", app.Output(t))
}
