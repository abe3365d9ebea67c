//go:build desktop

package main_test

import (
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/wire"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
)

var swayCases = []waylandCase{
	{"turned", aTurnedMonitorIsShownUpright},
	{"unplugged", appsGetAKeymapAfterTheServerHasGone},
	{"floating", aWindowWithAShadowOfItsOwnIsWorked},
	{"dialog", aGTK4MenuAndFileDialogSaveAFile},
	{"locked", swaysLockScreenIsDenied},
}

func aTurnedMonitorIsShownUpright(t *testing.T, s onWayland) {
	sockets, err := filepath.Glob(s.path("sway-ipc.*"))
	require.NoError(t, err)
	turn := func(how string) { s.x.Run(t, "swaymsg", "--socket", sockets[0], "output * transform "+how) }
	defer turn("normal")
	vault := s.tape("KeePassXC", 50)
	for _, how := range []string{"90", "180", "flipped-270"} {
		turn(how)
		vault.s.place(vault.window, 50)
		xtest.Await(t, "the window in its place at "+how, func() bool {
			_, img := vault.s.screenshot(`{"fresh": true, "region": {"x": 70, "y": 160, "width": 460, "height": 320}}`)
			return vaultPixels(img) > img.Bounds().Dx()*img.Bounds().Dy()*99/100
		})
	}
}

func appsGetAKeymapAfterTheServerHasGone(t *testing.T, s onWayland) {
	const getKeyboard, keymap = 1, 0
	s.do("key_press", `{"chord": "Escape"}`)
	require.NoError(t, s.Close())
	app, err := wire.Dial(t.Context(), desktop.Session{Env: s.x.Env()})
	require.NoError(t, err)
	defer app.Close()
	var given atomic.Bool
	app.Create(wire.To(app.Bind("wl_seat", 1, nil), getKeyboard, wire.NewID{}), func(e *wire.Event) {
		if e.Opcode == keymap {
			given.Store(e.File().Close() == nil)
		}
	})
	require.NoError(t, app.Sync(t.Context()))
	assert.True(t, given.Load())
}

func aWindowWithAShadowOfItsOwnIsWorked(t *testing.T, s onWayland) {
	form := s.x.Publishing(t, append([]string{"env", "GTK_CSD=1"}, s.x.FormCommand(t, "gtk3")...)...)
	s.place(s.awaitWindow("Account"), 300)
	send := s.element("button", "Send").Region
	s.assertReads("Send", send)
	s.OK("mouse_click", send.Center())
	assert.Contains(t, form.Output(t), `"saved": "Swordfish"`)
}

func aGTK4MenuAndFileDialogSaveAFile(t *testing.T, s onWayland) {
	s.x.Spawn(t, "gnome-text-editor", "--standalone", s.x.Write(t, "draft.txt", "Zoë\n"))
	s.awaitWindow("draft.txt")
	xtest.Await(t, "the text", func() bool {
		return strings.Contains(s.Try("find_element", `{"name": "Zoë"}`).Text(), "AXText")
	})
	s.do("menu_select", `{"path": ["Menu", "Save As"]}`)
	const choose = `{"role": "filedialog", "action": "set_value", "value": %q, "timeout_ms": 30000}`
	s.do("element_act", choose, s.path("final.txt"))
	xtest.Await(t, "the file", func() bool { return s.read("final.txt") == "Zoë\n" })
}

func swaysLockScreenIsDenied(t *testing.T, s onWayland) {
	notes := s.tape("notes", 50)
	lock := s.x.Spawn(t, "swaylock")
	s.assertPromptIsDenied()
	lock.Kill()
	assert.Empty(t, notes.received())
}
