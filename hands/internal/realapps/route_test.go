//go:build desktop && linux

package realapps_test

import (
	"embed"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
)

// Each test here tries the routes by which text could enter or leave a password field.

//go:embed testdata/vault_*.py
var vaults embed.FS

func (s *session) refused(tool, args string, values ...any) {
	s.t.Helper()
	assert.Contains(s.t, s.try(tool, args, values...).Text(), "POLICY_DENIED", s.format(args, values...))
}

// selected returns what one of X's selections holds.
func selected(t *testing.T, x *xtest.Desktop, selection string) string {
	text, _ := x.Command(t, "xclip", "-o", "-selection", selection).Output() // it fails for an empty one
	return string(text)
}

func TestAnAppsOwnCommandsMoveNoPassword(t *testing.T) {
	for _, toolkit := range []string{"gtk3", "qt6"} {
		t.Run(toolkit, func(t *testing.T) {
			t.Parallel()
			x := xtest.StartSize(t, 640, 480)
			s := attach(t, x, "HANDS_OBSERVE__AFTER_ACTIONS=false")
			script, err := vaults.ReadFile("testdata/vault_" + toolkit + ".py")
			require.NoError(t, err)
			python := x.FormCommand(t, toolkit)[0]
			s.launch("sh", "-c", `exec "$0" "$1" >sent.json`, python, s.Write(t, "vault.py", string(script)))
			a := classic{s}
			s.do("clipboard_set", `{"text": "mine"}`)

			a.press("AXSecureTextField", "New")
			s.refused("menu_select", `{"path": ["Edit", "Paste"]}`)
			s.refused("element_act", `{"name": "Insert"}`)
			s.key("alt+e", "Down")
			s.try("key_press", `{"chord": "p"}`)
			s.key("Escape", "Escape")

			s.refused("element_act", `{"name": "Take"}`)
			assert.Equal(t, "mine", selected(t, x, "clipboard"))

			// What another program copies between two actions stays, unless it may be the password.
			for _, copied := range []struct{ text, stays string }{{"theirs", "theirs"}, {"Swordfish", "theirs"}} {
				x.Spawn(t, "xclip", "-quiet", "-selection", "clipboard", s.Write(t, "copied.txt", copied.text))
				s.await("the copy", func() bool { return selected(t, x, "clipboard") == copied.text })
				a.press("AXSecureTextField", "New")
				assert.Equal(t, copied.stays, selected(t, x, "clipboard"))
			}
			s.do("clipboard_set", `{"text": "mine"}`)

			a.press("button", "Show")
			a.press("AXSecureTextField", "Saved")
			for _, command := range []string{"Copy", "Find"} {
				s.key("cmd+a")
				s.try("menu_select", `{"path": ["Edit", %s]}`, command)
				assert.Equal(t, "mine", selected(t, x, "clipboard"))
			}

			a.press("textfield", "Note")
			s.do("menu_select", `{"path": ["Edit", "Paste"]}`)
			a.holds("textfield", "Note", "mine")
			a.press("button", "Send")
			s.saved("sent.json", `["mine", "Swordfish", ""]`)
		})
	}
}

func TestWhatIsMarkedAsAPasswordIsNotPasted(t *testing.T) {
	const manager = `
from PyQt6 import QtCore, QtWidgets
app = QtWidgets.QApplication([])
data = QtCore.QMimeData()
data.setText("Swordfish")
data.setData("x-kde-passwordManagerHint", b"secret")
app.clipboard().setMimeData(data)
app.exec()`
	t.Parallel()
	x := xtest.StartSize(t, 800, 600)
	s := attach(t, x, "HANDS_OBSERVE__AFTER_ACTIONS=false")
	x.Spawn(t, x.FormCommand(t, "qt6")[0], "-c", manager)
	s.launch("mousepad", "--disable-server", s.Write(t, "note.txt", ""))
	s.await("the copy", func() bool { return selected(t, x, "clipboard") == "Swordfish" })
	s.refused("key_press", `{"chord": "cmd+v"}`)
	s.refused("menu_select", `{"path": ["Edit", "Paste"]}`)
	s.do("clipboard_paste", `{"text": "milk"}`)
	s.key("cmd+s")
	s.saved("note.txt", "milk")
	assert.Equal(t, "Swordfish", selected(t, x, "clipboard"))
}

// keyPage has a PIN that only its style hides and that is slow to take a 5, and two fields
// that pass the focus on to a password field when they are full.
const keyPage = `<title>Key</title><form method="post">
	<input id="p" type="password" aria-label="Saved" value="Swordfish">
	<button type="button" onclick="p.type = 'text'">Show</button>
	<textarea aria-label="Note" name="note"></textarea>
	<input type="password" aria-label="New" name="new" onkeydown="form.keys.value += event.key">
	<input aria-label="Code" name="code" style="-webkit-text-security: square"
		onkeydown="if (event.key == '5') { setTimeout(() => value += '5', 500); return false }">
	<input aria-label="Card" name="card" oninput="if (value.length == 4) form.new.focus()">
	<input aria-label="Long" value="0123456789012345678901234567890123456789"
		oninput="if (value.length == 45) form.old.focus()"><input type="password" aria-label="Old" name="old">
	<input type="hidden" name="keys"><button>Send</button></form>`

func TestAPagesPasswordsStayWhereTheyAre(t *testing.T) {
	for _, browser := range []string{"chromium", "firefox"} {
		t.Run(browser, func(t *testing.T) {
			t.Parallel()
			x := xtest.StartSize(t, 1280, 800)
			s := attach(t, x, "HANDS_OBSERVE__AFTER_ACTIONS=false")
			s.browse(browser, keyPage)
			a := classic{s}
			a.press("textfield", "Note")
			s.do("mouse_click", `{"button": "middle"}`) // which is allowed until a password is shown
			a.press("textfield", "Code")
			s.refused("keyboard_type", `{"text": "1234"}`)
			s.refused("key_press", `{"chord": "5"}`)
			s.refused("clipboard_paste", `{"text": "67"}`)
			s.refused("element_act", `{"name": "Code", "action": "set_value", "value": "89"}`)
			a.press("textfield", "Card")
			s.refused("keyboard_type", `{"text": "4111secret"}`)

			a.press("textfield", "Long")
			s.refused("keyboard_type", `{"text": %s}`, strings.Repeat("a", 80))

			a.press("textfield", "Note")
			s.typeText("• my own words")
			s.key("cmd+a")
			note, empty := a.find("textfield", "Note", nil).Region, a.find("AXSecureTextField", "New", nil).Region.Center()
			word := note.Center()
			word.Y -= note.Height / 4
			s.refused("mouse_drag", `{"path": [%s, %s]}`, word, empty)
			for _, button := range []string{"middle", "right"} {
				s.refused("mouse_click", `{"x": %s, "y": %s, "button": %s}`, empty.X, empty.Y, button)
			}

			a.press("button", "Show")
			carryOff(s, word)
			wholePage := func() { s.do("mouse_click", `{"x": 600, "y": 500}`) }
			field := func() { a.press("AXSecureTextField", "Saved") }
			for _, focus := range []func(){wholePage, field} {
				for _, chord := range []string{"cmd+c", "cmd+f"} {
					focus()
					s.key("cmd+a")
					s.try("key_press", `{"chord": %s}`, chord)
					s.do("wait", `{"condition": {"type": "screen_stable", "quiet_ms": 200}}`)
					seen := s.do("snapshot", `{}`).Text()
					s.key("Escape")
					assert.NotContains(t, seen+selected(t, x, "clipboard")+selected(t, x, "primary"), "Swordfish", chord)
				}
			}
			a.press("button", "Send")
			s.received(map[string]string{
				"note": "• my own words", "new": "", "old": "", "code": "", "card": "4111", "keys": "",
			})
		})
	}
}

// carryOff tries the pointer and the keys on the shown password. note is in another field.
func carryOff(s *session, note desktop.Point) {
	a := classic{s}
	a.press("AXSecureTextField", "Saved")
	s.key("cmd+a")
	for _, chord := range []string{"ctrl+c", "Menu", "shift+F10"} {
		s.refused("key_press", `{"chord": %s}`, chord)
	}
	saved := a.find("AXSecureTextField", "Saved", nil).Region.Center()
	s.refused("mouse_drag", `{"path": [%s, %s]}`, saved, note)
	s.refused("mouse_click", `{"x": %s, "y": %s, "button": "right"}`, saved.X, saved.Y)
	a.press("textfield", "Note")
	s.refused("mouse_click", `{"button": "middle"}`)
	s.refused("key_press", `{"chord": "shift+Insert"}`)
}
