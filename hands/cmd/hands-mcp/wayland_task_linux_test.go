//go:build desktop

package main_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
)

func theWheelTurnsAndThePointerIsFound(t *testing.T, s onWayland) {
	const wheelUp, wheelDown = "M`", "Ma"
	count := s.clicks()
	s.do("mouse_scroll", `{"x": 300, "y": 300, "dy": -2}`)
	xtest.Await(t, "the wheel to turn down", func() bool { return count(wheelDown) >= 2 })
	assert.Zero(t, count(wheelUp))
	s.x.Person().Nudge(t)
	xtest.Await(t, "the pointer to be where the person put it", func() bool {
		var state struct{ Cursor struct{ X, Y float64 } }
		return s.do("get_state", `{}`).Decode(&state) == nil && state.Cursor.X > 301 && state.Cursor.X < 310
	})
}

func thePersonAnswersADialog(t *testing.T, s onWayland) {
	const keyTab, keySpace = 15, 57
	notes := s.tape("notes", 50)
	strict := attach(t, s.x, "HANDS_SECURITY__PROFILE=strict")
	answer := func(text string, keys ...uint32) string {
		strict.windows()
		typing := strict.start("keyboard_type", fmt.Sprintf(`{"text": %q}`, text))
		xtest.Await(t, "the question to have the focus", func() bool {
			all := s.windows()
			return len(all) == 2 && (all[0].Focused && all[0].Title == "Hands" || all[1].Focused && all[1].Title == "Hands")
		})
		s.element("button", "Allow")
		for _, key := range keys {
			s.x.Person().Keys(t, key)
		}
		return <-typing
	}
	assert.Contains(t, answer("no", keySpace), "POLICY_DENIED")
	assert.Contains(t, answer("yes", keyTab, keySpace), `"chars_typed":3`)
	assert.Equal(t, "yes", notes.received())
}

func anEditorsMenuSavesAFile(t *testing.T, s onWayland) {
	s.session = attach(t, s.x, "HANDS_OBSERVE__AFTER_ACTIONS=true")
	s.x.Spawn(t, "mousepad", "--disable-server", s.x.Write(t, "letter.txt", ""))
	s.awaitWindow("letter.txt")
	s.do("keyboard_type", `{"text": "Chère Zoë,\nmerci."}`)
	s.do("menu_select", `{"path": ["File", "Save"]}`)
	xtest.Await(t, "the file", func() bool { return s.read("letter.txt") != "" })
	assert.Equal(t, "Chère Zoë,\nmerci.", s.read("letter.txt"))
	s.do("key_press", `{"chord": "cmd+a"}`)
	s.do("menu_select", `{"path": ["Edit", "Convert", "To Uppercase"]}`)
	xtest.Await(t, "capitals", func() bool { return strings.Contains(s.do("read_text", `{}`).Text(), "CHÈRE ZOË") })
	if s.compositor != xtest.Sway { // where entries have no place to be clicked at
		return
	}
	s.do("menu_select", `{"path": ["File", "Save As"]}`)
	s.do("element_act", `{"role": "filedialog", "action": "set_value", "value": %q}`, s.path("copy.txt"))
	xtest.Await(t, "the copy", func() bool { return strings.HasPrefix(s.read("copy.txt"), "CHÈRE") })
}

// signUp spins for 100 ms when the focus leaves its first field.
const signUp = `<!doctype html><meta charset="utf-8"><title>Sign up</title><form method="post">
<input aria-label="Name" name="name" onblur="for (const end = Date.now() + 100; Date.now() < end;);">
<input aria-label="Secret" name="secret" type="password">
<p><label><input type="checkbox" name="terms">Terms</label><p><button>Send</button></form>`

func aBrowserSignsUpButTakesNoPassword(t *testing.T, s onWayland) {
	posted := make(chan string, 1)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && r.ParseForm() == nil {
			posted <- fmt.Sprint(r.PostForm)
		}
		_, _ = io.WriteString(w, signUp)
	}))
	defer site.Close()
	browser := s.x.ChromiumCommand
	if s.compositor == xtest.GNOME43 || s.compositor == xtest.KWin6 {
		browser = s.x.FirefoxCommand
	}
	s.x.Install(t, "Browser", browser(t, site.URL)...)
	s.do("app_open", `{"app": "Browser"}`)
	window := s.awaitWindow("Sign up")
	defer s.do("app_close", `{"app": %q, "force": true}`, window.AppName)

	s.do("mouse_click", `{"ref": %q}`, s.element("textfield", "Name").Ref)
	assert.Contains(t, s.Fails("keyboard_type", `{"text": "Zoë Müller 日本 1\tsecret"}`), "secure input")
	s.do("mouse_click", `{"ref": %q}`, s.element("checkbox", "Terms").Ref)
	s.do("mouse_click", `{"ref": %q}`, s.element("button", "Send").Ref)
	xtest.Await(t, "the form", func() bool { return len(posted) > 0 })
	assert.Equal(t, "map[name:[Zoë Müller 日本 1] secret:[] terms:[on]]", <-posted)
}
