//go:build desktop

package main_test

import (
	"bytes"
	"image"
	"image/draw"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
)

var kwinCases = []waylandCase{
	{"strangers", aMovedProgramIsToldToSetUp},
	{"entering", anAppSeesThePointerMoveAsItEnters},
	{"modifier", aModifierThatThePersonHoldsChangesNoKey},
	{"effect", noPictureIsTakenUnderAnEffect},
	{"locked", kwinsLockScreenIsDenied}, // last, since nobody knows the password
}

const motionWatcher = `import gi
gi.require_versions({"Gtk": "3.0", "Gdk": "3.0"})
from gi.repository import Gdk, Gtk
window = Gtk.Window(title="Watcher")
area = Gtk.DrawingArea(events=Gdk.EventMask.POINTER_MOTION_MASK | Gdk.EventMask.BUTTON_PRESS_MASK)
area.connect("motion-notify-event", lambda *_: print("moved"))
area.connect("button-press-event", Gtk.main_quit)
window.add(area)
window.show_all()
Gtk.main()
`

// anAppSeesThePointerMoveAsItEnters is for GTK's menus, which otherwise pass over a quick click.
func anAppSeesThePointerMoveAsItEnters(t *testing.T, s onWayland) {
	s.do("mouse_move", `{"x": 1200, "y": 790}`)
	watcher := s.x.Spawn(t, "/usr/bin/python3", "-c", motionWatcher)
	s.OK("mouse_click", s.place(s.awaitWindow("Watcher"), 50))
	assert.Equal(t, "moved", watcher.Output(t))
}

func aModifierThatThePersonHoldsChangesNoKey(t *testing.T, s onWayland) {
	notes := s.tape("notes", 50)
	release := s.x.Hold(t, keyShift)
	s.windows()
	reply := s.Try("keyboard_type", `{"text": "abc"}`).Text()
	release()
	if s.compositor == xtest.KWin6 {
		assert.Contains(t, reply, "a modifier key is being held")
		assert.Empty(t, notes.received())
	} else {
		assert.Equal(t, "abc", notes.received())
	}
}

// assertTheSwitcherIsLeftOut needs a second window to switch to.
func (s onWayland) assertTheSwitcherIsLeftOut(allowed onWayland) {
	const keyTab, keyAlt, keyEscape = 15, 56, 1
	defer s.x.Hold(s.t, keyAlt)()
	s.x.Person().Keys(s.t, keyTab)
	showsSwitcher := func(to onWayland) bool {
		const lime, side = "\x00\xff\x00\xff", 20
		_, img := to.screenshot(freshPNG)
		flat := image.NewRGBA(img.Bounds())
		draw.Draw(flat, flat.Rect, img, image.Point{}, draw.Src)
		return bytes.Contains(flat.Pix, bytes.Repeat([]byte(lime), side))
	}
	xtest.Await(s.t, "the switcher", func() bool { return showsSwitcher(allowed) })
	assert.False(s.t, showsSwitcher(s))
	s.x.Person().Keys(s.t, keyEscape)
}

func noPictureIsTakenUnderAnEffect(t *testing.T, s onWayland) {
	const keyZero, keyEquals = 11, 13
	if s.compositor == xtest.KWin6 { // which has no effects without OpenGL either
		assert.Contains(t, s.Fails("screenshot", freshPNG), noOpenGL)
		return
	}
	vault := s.tape("KeePassXC", 50)
	s.tape("notes", 600)
	s.assertTheSwitcherIsLeftOut(vault.s)
	s.x.Person().Keys(t, keySuper, keyEquals)
	assert.Contains(t, s.Fails("screenshot", freshPNG), "effect zoom")
	s.x.Person().Keys(t, keySuper, keyZero)
	xtest.Await(t, "the zoom to end", func() bool { return !s.Try("screenshot", freshPNG).IsError })
}

func kwinsLockScreenIsDenied(t *testing.T, s onWayland) {
	s.tape("notes", 50)
	s.x.Bus(t).Object("org.kde.KWin", "/ScreenSaver").Go("org.freedesktop.ScreenSaver.Lock", 0, nil)
	s.assertPromptIsDenied()
}

func TestKDESetupNeedsNoDesktopAndIsUndone(t *testing.T) {
	home := t.TempDir()
	env := []string{"HOME=" + home, "XDG_CURRENT_DESKTOP=KDE", "PATH="}
	entries := func() []string {
		found, err := filepath.Glob(filepath.Join(home, ".local/share/*/*.desktop"))
		require.NoError(t, err)
		return found
	}
	out := binary(t).Run(t, env, "setup")
	require.Zero(t, out.Status, out.Stderr)
	require.Len(t, entries(), 3)
	for _, path := range entries() {
		assert.Contains(t, out.Stdout, "Wrote "+path)
	}
	require.Zero(t, binary(t).Run(t, env, "setup", "--remove").Status)
	assert.Empty(t, entries())
}

// promptCalls are the ways to see or work a prompt.
var promptCalls = map[string]string{
	"screenshot":      freshPNG,
	"keyboard_type":   `{"text": "secret\n"}`,
	"clipboard_paste": `{"text": "secret"}`,
	"key_press":       `{"chord": "Return"}`,
	"mouse_click":     `{"x": 640, "y": 400}`,
}

// assertPromptIsDenied first waits for a prompt that is on its way.
func (s onWayland) assertPromptIsDenied() {
	xtest.Await(s.t, "the prompt", func() bool { return s.Try("mouse_move", `{"x": 640, "y": 400}`).IsError })
	for tool, args := range promptCalls {
		assert.Regexp(s.t, "POLICY_DENIED.*(prompt|locked)", s.Fails(tool, args), tool)
	}
}
