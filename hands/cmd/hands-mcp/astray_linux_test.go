//go:build desktop

package main_test

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"
	xtestext "github.com/jezek/xgb/xtest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
)

// Each test here injects the delay that let a key go where it must not.

func eachManager(t *testing.T, test func(*testing.T, *xtest.Desktop)) {
	for _, manager := range []string{"openbox", "xfwm4"} {
		t.Run(manager, func(t *testing.T) {
			test(t, xtest.StartWith(t, xtest.Options{Manager: manager, Width: 1024, Height: 640}))
		})
	}
}

// holdUp stops a process for a while, from now.
func holdUp(p *xtest.Process, length time.Duration) {
	p.Signal(syscall.SIGSTOP)
	time.AfterFunc(length, func() { p.Signal(syscall.SIGCONT) })
}

// recorder is a terminal that keeps all that is typed into it.
type recorder struct {
	s     *session
	title string
}

func (s *session) recorder(title string, args ...string) recorder {
	script := "stty -icanon; touch " + title + ".ready; cat > " + title
	s.x.Spawn(s.t, "xterm", append(args, "-T", title, "-e", "sh", "-c", script)...)
	// An xfwm4 that is still starting takes a window in without giving it the focus.
	xtest.Await(s.t, title+" to have the focus", func() bool {
		_ = s.x.Command(s.t, "xdotool", "search", "--onlyvisible", "--name", "^"+title+"$", "windowactivate").Run()
		focused, _ := s.x.Command(s.t, "xdotool", "getwindowfocus", "getwindowname").Output()
		return strings.TrimSpace(string(focused)) == title
	})
	s.awaitFile(title + ".ready")
	return recorder{s, title}
}

// received has the person type a last key there, and returns all before it.
func (r recorder) received() string {
	r.s.x.Run(r.s.t, "xdotool", "search", "--name", r.title, "windowactivate", "--sync", "key", "period")
	xtest.Await(r.s.t, "the last key", func() bool { return strings.HasSuffix(r.s.read(r.title), ".") })
	return strings.TrimSuffix(r.s.read(r.title), ".")
}

func TestNoKeyFollowsAltTabIntoADeniedApp(t *testing.T) {
	eachManager(t, func(t *testing.T, x *xtest.Desktop) {
		s := attach(t, x)
		vault := s.recorder("vault", "-class", "KeePassXC")
		s.recorder("notes")
		for _, ms := range []time.Duration{0, 1, 3, 10, 30, 100, 700} {
			s.do("window_focus", `{"title_match": "notes"}`)
			holdUp(x.Manager(), ms*time.Millisecond)
			result := s.do("execute_sequence", `{"screenshot_after": false, "steps": [
				{"tool": "key_press", "args": {"chord": "alt+Tab"}},
				{"tool": "keyboard_type", "args": {"text": %q}}]}`, strings.Repeat("a", 600))
			assert.Contains(t, result.Text(), "the app is denied", "after %d ms", ms)
		}
		assert.Empty(t, vault.received())
	})
}

func TestKeePassXCItselfIsDenied(t *testing.T) {
	s := small(t)
	s.x.Publishing(t, "keepassxc")
	s.x.AwaitWindow(t, "KeePassXC")
	assert.Contains(t, s.do("snapshot", `{}`).Text(), `"withheld":true`)
	assert.Contains(t, s.Fails("keyboard_type", `{"text": "a"}`), "the app is denied")
	assert.Contains(t, s.Fails("menu_select", `{"path": ["Database", "Quit"]}`), "denied")
}

func TestTypingFollowsAClickThatTheManagerHeldBack(t *testing.T) {
	eachManager(t, func(t *testing.T, x *xtest.Desktop) {
		s := attach(t, x)
		wanted := s.recorder("wanted", "-geometry", "40x10+0+0")
		other := s.recorder("other", "-geometry", "40x10+500+0")
		holdUp(x.Manager(), 400*time.Millisecond)
		s.do("mouse_click", `{"x": 100, "y": 100}`)
		s.do("keyboard_type", `{"text": "hello"}`)
		assert.Empty(t, other.received())
		assert.Equal(t, "hello", wanted.received())
	})
}

func TestThePersonsClickStopsTypingWithNoneAstray(t *testing.T) {
	eachManager(t, func(t *testing.T, x *xtest.Desktop) {
		s := attach(t, x)
		for code, act := range map[string][]string{
			"INTERRUPTED": {"click", "1"},
			"FOCUS_MOVED": {"search", "--name", "persons-FOCUS_MOVED", "windowactivate"},
		} {
			persons := s.recorder("persons-"+code, "-geometry", "40x10+500+0")
			agents := s.recorder("agents-"+code, "-geometry", "40x10+0+0")
			s.do("mouse_move", `{"x": 600, "y": 100}`)
			s.do("window_list", `{}`)
			text := strings.Repeat(strings.Repeat("a", 39)+"\n", 100)
			typing := s.start("keyboard_type", fmt.Sprintf(`{"text": %q}`, text))
			xtest.Await(t, "typing to begin", func() bool { return len(s.read(agents.title)) > 80 })
			s.x.Run(t, "xdotool", act...)
			reply := <-typing
			assert.Contains(t, reply, code)
			s.x.AwaitWindow(t, persons.title)
			assert.Contains(t, s.Fails("key_press", `{"chord": "Return"}`), "The focus is in \\\""+persons.title)
			assert.Empty(t, persons.received())
			assert.Contains(t, reply, `"chars_typed":`+strconv.Itoa(len(agents.received())))
		}
	})
}

// BenchmarkInterruption times typing from the person's click to the call's answer.
func BenchmarkInterruption(b *testing.B) {
	s := attach(b, xtest.StartSize(b, 1024, 640))
	terminal, w := s.recorder("terminal"), s.witness()
	require.NoError(b, xtestext.Init(w.Conn))
	var typing <-chan string
	measure(b, "typing", func(int) {
		s.do("window_list", `{}`)
		before := len(s.read(terminal.title))
		typing = s.start("keyboard_type", fmt.Sprintf(`{"text": %q}`, strings.Repeat("a", 10000)))
		xtest.Await(b, "typing to begin", func() bool { return len(s.read(terminal.title)) > before })
	}, func() {
		for _, event := range []byte{xproto.ButtonPress, xproto.ButtonRelease} {
			require.NoError(b, xtestext.FakeInputChecked(w.Conn, event, 1, 0, w.root, 0, 0, 0).Check())
		}
		require.Contains(b, <-typing, "INTERRUPTED")
	})
}

func TestThePersonsKeyOrPointerEndsADrag(t *testing.T) {
	s := small(t)
	w := s.witness()
	for _, act := range [][]string{{"key", "shift"}, {"mousemove", "900", "20"}, {"mousemove_relative", "30", "0"}} {
		dragging := s.start("mouse_drag", longDrag)
		xtest.Await(t, "the drag to begin", w.buttonDown)
		s.x.Run(t, "xdotool", act...)
		assert.Contains(t, <-dragging, "INTERRUPTED", act)
		assert.False(t, w.buttonDown())
	}
}

func TestAGrabByAnotherProgramIsAnUnknownTarget(t *testing.T) {
	s := small(t)
	dialog := s.zenity("Name", "--entry")
	s.do("keyboard_type", `{"text": "a"}`)
	s.do("key_press", `{"chord": "Menu"}`)
	s.element("menuitem", "Select All")
	s.do("key_press", `{"chord": "Down"}`) // the grab of the app's own menu is no obstacle
	s.do("key_press", `{"chord": "Escape"}`)

	w := s.witness()
	xtest.Await(t, "the grab", func() bool {
		grab, err := xproto.GrabKeyboard(w.Conn, false, w.root, 0, xproto.GrabModeAsync, xproto.GrabModeAsync).Reply()
		require.NoError(t, err)
		return grab.Status == xproto.GrabStatusSuccess
	})
	assert.Contains(t, s.Fails("keyboard_type", `{"text": "b"}`), "grabbed")
	require.NoError(t, xproto.UngrabKeyboardChecked(w.Conn, 0).Check())
	s.do("keyboard_type", `{"text": "c\n"}`)
	assert.Equal(t, "ac", dialog.Output(t))
}

// slowLogin spins in its first field's blur handler. Its title ends in the length
// of the password.
const slowLogin = `<!doctype html><meta charset="utf-8"><title>Sign in</title>
<script>let delay = 0</script>
<input aria-label="User" id="u" autofocus onblur="for (const end = Date.now() + delay; Date.now() < end;);"
	oninput="delay = parseInt(u.value) || 0">
<input aria-label="Secret" type="password" id="p">
<button onclick="document.title = 'Sent ' + p.value.length + '.'">Send</button>`

func eachBrowser(t *testing.T, page string, test func(*testing.T, *session)) {
	for name, command := range map[string]func(*xtest.Desktop, testing.TB, ...string) []string{
		"chromium": (*xtest.Desktop).ChromiumCommand,
		"firefox":  (*xtest.Desktop).FirefoxCommand,
	} {
		t.Run(name, func(t *testing.T) {
			s := small(t)
			s.x.Publishing(t, command(s.x, t, "file://"+s.x.Write(t, "page.html", page))...)
			test(t, s)
		})
	}
}

func TestTypingStopsAtAPasswordBehindASlowHandler(t *testing.T) {
	eachBrowser(t, slowLogin, func(t *testing.T, s *session) {
		s.x.AwaitWindow(t, "Sign in")
		user, secret := s.element("textfield", "User").Ref, s.element("", "Secret").Ref
		for _, ms := range []int{0, 100, 100, 400, 1500} {
			enterUser := func() {
				s.do("mouse_click", `{"ref": %q}`, user)
				s.do("key_press", `{"chord": "cmd+a"}`)
			}
			enterUser()
			refusal := s.Fails("keyboard_type", fmt.Sprintf(`{"text": "%04d\tsecret"}`, ms))
			assert.Contains(t, refusal, "secure input")
			assert.Contains(t, refusal, `"chars_typed":5`)

			for _, move := range [][2]string{{"mouse_click", `{"ref": "` + secret + `"}`}, {"key_press", `{"chord": "Tab"}`}} {
				enterUser()
				s.do("keyboard_type", `{"text": "%d"}`, ms)
				s.OK(move[0], move[1])
				assert.Contains(t, s.Fails("keyboard_type", `{"text": "secret"}`), "secure input", "%s, %d ms", move[0], ms)
			}
		}
		s.do("key_press", `{"chord": "cmd+l"}`)
		assert.Contains(t, s.do("keyboard_type", `{"text": "zzyzx"}`).Text(), `"arrived":"exact"`)
		s.do("key_press", `{"chord": "Escape", "repeat": 2}`)
		s.do("mouse_click", `{"ref": %q}`, s.element("button", "Send").Ref)
		s.x.AwaitWindow(t, "Sent")
		assert.Contains(t, s.windows()[0].Title, "Sent 0.")
	})
}

func TestNothingIsTypedWhileATerminalReadsWithoutEcho(t *testing.T) {
	for _, terminal := range [][]string{{"xterm", "-e"}, {"xfce4-terminal", "--disable-server", "-x"}} {
		t.Run(terminal[0], func(t *testing.T) {
			s := small(t, "HANDS_SECURITY__CONFIRMATION=deny")
			rc := s.x.Write(t, "rc", `PS1='\[\e]0;shell\a\]$ '`)
			s.x.Spawn(t, terminal[0], append(terminal[1:], "bash", "--rcfile", rc)...)
			s.x.AwaitWindow(t, "shell")
			// The shell is busy for a while before it turns the echo off.
			const command = `for i in {1..40000}; do :; done; read -s word; echo "[$word]" > word` + "\n"
			refusal := s.Fails("keyboard_type", fmt.Sprintf(`{"text": %q}`, command+"secret\n"))
			assert.Contains(t, refusal, "secure input")
			assert.Contains(t, refusal, `"chars_typed":`+strconv.Itoa(len(command)))
			assert.Contains(t, s.Fails("clipboard_paste", `{"text": "secret"}`), "secure input")
			s.do("key_press", `{"chord": "Return"}`)
			xtest.Await(t, "the word", func() bool { return s.read("word") != "" })
			assert.Equal(t, "[]\n", s.read("word"))
			assert.Contains(t, s.Fails("keyboard_type", `{"text": "read -s other\nsecret"}`), "secure input")
			s.do("key_press", `{"chord": "ctrl+c"}`)
			s.do("keyboard_type", `{"text": "touch again\n"}`)
			s.awaitFile("again")
		})
	}
}

func TestThePersonIsAskedOnceAboutAnAppThatCannotBeChecked(t *testing.T) {
	s := small(t)
	mute := s.x.Spawn(t, "env", "NO_AT_BRIDGE=1", "zenity", "--entry", "--title=Mute")
	s.x.AwaitWindow(t, "Mute")
	answer := func(button string) string {
		s.do("window_list", `{}`)
		typing := s.start("keyboard_type", fmt.Sprintf(`{"text": %q}`, button))
		s.x.AwaitWindow(t, "Hands")
		at := s.element("button", button).Region.Center()
		s.x.Run(t, "xdotool", "mousemove", fmt.Sprint(int(at.X)), fmt.Sprint(int(at.Y)), "click", "1")
		reply := <-typing
		s.x.AwaitWindow(t, "Mute")
		return reply
	}
	assert.Contains(t, answer("Deny"), "POLICY_DENIED")
	assert.Contains(t, answer("Allow"), `"arrived":"unknown"`)
	s.do("keyboard_type", `{"text": "ed\n"}`)
	assert.Equal(t, "Allowed", mute.Output(t))
}

func TestABrowserThatThePersonStartsLaterGuardsItsPassword(t *testing.T) {
	for name, command := range map[string]func(*xtest.Desktop, testing.TB, ...string) []string{
		"chromium": (*xtest.Desktop).ChromiumCommand,
		"firefox":  (*xtest.Desktop).FirefoxCommand,
	} {
		t.Run(name, func(t *testing.T) {
			s := small(t, "HANDS_SECURITY__CONFIRMATION=deny")
			s.do("screenshot", `{}`)
			page := s.x.Write(t, "page.html", `<input type="password" autofocus onfocus="document.title = 'Sign in'">`)
			words := command(s.x, t, "file://"+page)
			s.x.Spawn(t, words[0], words[1:]...)
			s.x.AwaitWindow(t, "Sign in")
			assert.Contains(t, s.Fails("keyboard_type", `{"text": "secret"}`), "secure input")
		})
	}
}
