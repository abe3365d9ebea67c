//go:build desktop

package main_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
)

// seatCases are for the compositors that take input through Wayland's protocols.
var seatCases = []waylandCase{
	{"race", aKeyOnItsWayIsHeldToItsAim},
	{"awake", nothingIsSentWhileThePersonWouldGoUnnoticed},
	{"held", aHeldKeyIsNotTakenForThePersons},
	{"xterm", xtermTakesAnyText},
}

// aKeyOnItsWayIsHeldToItsAim has things happen after the server's last look, and before its key arrives.
func aKeyOnItsWayIsHeldToItsAim(t *testing.T, s onWayland) {
	const keyX = 45
	notes := s.tape("notes", 50)
	relay := s.x.Relay(t)
	agent := attach(t, s.x, append(relay.Env, "HANDS_SECURITY__PROFILE=trusted", "HANDS_DIR="+t.TempDir())...)
	race := func(tool, args string, meanwhile func()) string {
		var reply <-chan string
		agent.do("window_focus", `{"window_ref": %q}`, notes.window.Ref)
		agent.OK("mouse_move", notes.middle)
		relay.HoldBack(t, keyX, func() { reply = agent.start(tool, args) }, meanwhile)
		return <-reply
	}

	click := func() { s.x.Person().Click(t) }
	assert.Regexp(t, `INTERRUPTED.*"chars_typed":0`, race("keyboard_type", `{"text": "x"}`, click))
	assert.Contains(t, race("key_press", `{"chord": "ctrl+x"}`, click), "INTERRUPTED")

	var vault tape
	opens := func() { vault = s.tape("KeePassXC", 600) }
	assert.Contains(t, race("keyboard_type", `{"text": "x"}`, opens), "the app is denied")

	// What has nothing to do with the keyboard only delays it.
	resizes := func() { vault.s.do("window_manage", resizeTo(300), vault.window.Ref) }
	assert.Contains(t, race("key_press", `{"chord": "shift+x"}`, resizes), `"ok":true`)
	agent.do("keyboard_type", `{"text": "y"}`)
	assert.Empty(t, vault.received())
	assert.Equal(t, "Xy", notes.received())
}

func resizeTo(side int) string {
	return fmt.Sprintf(`{"window_ref": %%q, "action": "resize", "bounds": {"width": %d, "height": %[1]d}}`, side)
}

const player = `import gi
gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk
def play(app):
    window = Gtk.ApplicationWindow(application=app, title="Player")
    window.present()
    app.inhibit(window, Gtk.ApplicationInhibitFlags.IDLE, "video")
app = Gtk.Application()
app.connect("activate", play)
app.run()
`

func nothingIsSentWhileThePersonWouldGoUnnoticed(t *testing.T, s onWayland) {
	notes := s.tape("notes", 50)
	s.x.Spawn(t, "/usr/bin/python3", "-c", player)
	video := s.awaitWindow("Player")
	s.place(video, 600)
	s.do("window_focus", `{"window_ref": %q}`, notes.window.Ref)
	xtest.Await(t, "the video", func() bool { return s.Try("mouse_move", notes.middle).IsError })
	assert.Contains(t, s.Fails("keyboard_type", `{"text": "a"}`), "keeps the screen awake")
	assert.Contains(t, s.Fails("mouse_click", `{}`), "keeps the screen awake")
	s.do("window_manage", `{"window_ref": %q, "action": "minimize"}`, video.Ref)
	s.do("window_focus", `{"window_ref": %q}`, notes.window.Ref)
	s.do("keyboard_type", `{"text": "b"}`)
	assert.Equal(t, "b", notes.received())
}

func anX11LauncherGetsOnlyEscape(t *testing.T, s onWayland) {
	if s.x.Display == "" {
		return
	}
	s.x.Spawn(t, "xterm", "-T", "X11")
	s.awaitWindow("X11")
	if s.compositor == xtest.Sway { // which hands it the keyboard of a native window too
		s.tape("notes", 50)
	}
	s.do("key_press", `{"chord": "End"}`) // sway takes the keyboard from a launcher when ours is plugged in
	launcher := s.x.Spawn(t, "sh", "-c", "echo entry | dmenu; touch dmenu-closed")
	xtest.Await(t, "dmenu", func() bool { return s.Try("key_press", `{"chord": "End"}`).IsError })
	require.Contains(t, s.Fails("keyboard_type", `{"text": "true\n"}`), "POLICY_DENIED")
	xtest.Await(t, "Escape to reach it, as it does once it shows", func() bool {
		s.Try("key_press", `{"chord": "Escape"}`)
		_, err := os.Stat(s.path("dmenu-closed"))
		return err == nil
	})
	assert.Empty(t, launcher.Output(t))
}

func aHeldKeyIsNotTakenForThePersons(t *testing.T, s onWayland) {
	notes := s.tape("notes", 50)
	s.OK("mouse_move", notes.middle)
	holding := s.start("key_press", `{"chord": "a", "hold_ms": 30000}`)
	const repetitions = 5
	xtest.Await(t, "it to repeat", func() bool { return len(s.read(notes.file)) > repetitions || len(holding) > 0 })
	require.Empty(t, holding)
	s.x.Person().Click(t)
	assert.Contains(t, <-holding, "INTERRUPTED")
}

func xtermTakesAnyText(t *testing.T, s onWayland) {
	if s.x.Display == "" {
		return
	}
	const text = "a é 日本\nß z\n"
	s.x.Spawn(t, "xterm", "-T", "X11", "-e", "sh", "-c", "cat > xterm")
	s.awaitFile("xterm")
	s.awaitWindow("X11")
	s.do("keyboard_type", `{"text": %q}`, text)
	xtest.Await(t, "both lines", func() bool { return strings.Count(s.read("xterm"), "\n") == 2 })
	assert.Equal(t, text, s.read("xterm"))
}
