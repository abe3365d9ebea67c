//go:build desktop

package main_test

import (
	"fmt"
	"image"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/shared/mcptest"
)

var compositors = []xtest.Compositor{xtest.GNOME43, xtest.GNOME48}

// Keys by their evdev codes.
const (
	keyBackspace = 14
	keyY         = 21
	keyCtrl      = 29
	keyShift     = 42
	keyCapsLock  = 58
	keySuper     = 125
)

// onWayland is the built server on a compositor.
type onWayland struct {
	*session
	compositor xtest.Compositor
}

func startWayland(t testing.TB, c xtest.Compositor, monitors ...xtest.Monitor) *xtest.Desktop {
	return xtest.StartWayland(t, xtest.Wayland{Compositor: c, Server: string(binary(t)), Monitors: monitors})
}

type waylandCase struct {
	name string
	run  func(*testing.T, onWayland)
}

var ownCases = map[xtest.Compositor][]waylandCase{xtest.GNOME43: gnomeCases, xtest.GNOME48: gnomeCases}

// TestWayland runs the cases on one start of each compositor, each with a server and apps of its own.
func TestWayland(t *testing.T) {
	cases := []waylandCase{
		{"contract", keepsTheContract},
		{"exact", typesExactly},
		{"alt+Tab", noKeyFollowsASwitch},
		{"held-click", typingFollowsAHeldBackClick},
		{"person-types", thePersonStopsTyping},
		{"person-drags", thePersonEndsADrag},
		{"terminal", nothingIsTypedWithoutEcho},
		{"picture", aDeniedWindowIsInNoPicture},
		{"clipboard", theClipboardOutlivesAPasteAndTheServer},
		{"killed", aKilledServerLeavesNothingDown},
		{"stop-key", theStopKeyWorksTheKillSwitch},
	}
	for _, c := range compositors {
		t.Run(string(c), func(t *testing.T) {
			t.Parallel()
			x := startWayland(t, c)
			for _, one := range slices.Concat(cases, ownCases[c]) {
				t.Run(one.name, func(t *testing.T) {
					s := onWayland{attach(t, x, "HANDS_SECURITY__PROFILE=trusted"), c}
					xtest.Await(t, "an empty desktop", func() bool { return len(s.windows()) == 0 })
					one.run(t, s)
				})
			}
		})
	}
}

// awaitWindow waits for a window whose title holds title, and gives it the focus.
func (s onWayland) awaitWindow(title string) (found perceive.Window) {
	s.t.Helper()
	xtest.Await(s.t, "a window titled "+title, func() bool {
		all := s.windows()
		i := slices.IndexFunc(all, func(w perceive.Window) bool { return strings.Contains(w.Title, title) })
		if i >= 0 {
			found = all[i]
		}
		return i >= 0
	})
	s.do("window_focus", `{"window_ref": %q}`, found.Ref)
	return found
}

// place puts a window into the left or right half of the screen, and returns its middle.
func (s *session) place(w perceive.Window, left int) desktop.Point {
	const bounds = `{"window_ref": %q, "action": %q, "bounds": {"x": %d, "y": 100, "width": 500, "height": 400}}`
	s.do("window_manage", bounds, w.Ref, "resize", left)
	s.do("window_manage", bounds, w.Ref, "move", left)
	return desktop.Point{X: float64(left) + 250, Y: 300}
}

// tape is a terminal that keeps all that is typed into it.
type tape struct {
	s      onWayland // which is denied nothing
	file   string
	window perceive.Window
	middle desktop.Point
}

const vaultColour = "ff00ff"

// tape opens one at left. The class KeePassXC makes it a denied app, of vaultColour.
func (s onWayland) tape(class string, left int) tape {
	file := fmt.Sprint("tape", time.Now().UnixNano())
	command := []string{"foot", "--app-id", class, "--title", file}
	switch class {
	case "XTerm":
		command = []string{"xterm", "-T", file, "-e"}
	case "KeePassXC":
		command = append(command, "--override", "colors.background="+vaultColour)
	}
	s.x.Spawn(s.t, command[0], append(command[1:], "sh", "-c", "stty -icanon; cat > "+file)...)
	s.awaitFile(file)
	owner := onWayland{
		attach(s.t, s.x, "HANDS_SECURITY__PROFILE=trusted", `HANDS_SECURITY__DENY_APPS=["none"]`),
		s.compositor,
	}
	window := owner.awaitWindow(file)
	middle := owner.place(window, left)
	s.windows() // the agent sees where the focus is
	return tape{owner, file, window, middle}
}

// received types a last key there, and returns all before it.
func (r tape) received() string {
	r.s.do("window_focus", `{"window_ref": %q}`, r.window.Ref)
	r.s.do("keyboard_type", `{"text": "."}`)
	xtest.Await(r.s.t, "the last key", func() bool { return strings.HasSuffix(r.s.read(r.file), ".") })
	return strings.ReplaceAll(r.s.read(r.file), ".", "")
}

func keepsTheContract(t *testing.T, s onWayland) {
	out := binary(t).Run(t, s.x.Env(), "doctor", "--self-test", "--yes")
	assert.Zero(t, out.Status, out.Stdout)
	assert.Contains(t, out.Stdout, "ok    quits an app")
}

func typesExactly(t *testing.T, s onWayland) {
	const ascii = "aZ yz@ 09 ~`^|\\{}[]<>'\"#$%&*()-_=+/?!;:,\tend\n"
	const text = ascii + "é€ß¡ Zoë 日本😀 Привет z\n"
	native := s.tape("foot", 50)
	defer s.x.Person().Keys(t, keyCapsLock)
	for _, layout := range [][2]string{{"de", "Z"}, {"ru", "Н"}, {"us", "Y"}} {
		s.x.SetLayout(t, layout[0])
		xtest.Await(t, "the layout "+layout[0]+" with Caps Lock", func() bool {
			before := s.read(native.file)
			s.x.Person().Keys(t, keyY)
			xtest.Await(t, "the person's key", func() bool { return s.read(native.file) != before })
			if unicode.IsLower([]rune(s.read(native.file)[len(before):])[0]) {
				s.x.Person().Keys(t, keyCapsLock)
			}
			return strings.HasSuffix(s.read(native.file), layout[1])
		})
		before := s.read(native.file)
		s.windows()
		s.do("keyboard_type", `{"text": %q}`, text)
		xtest.Await(t, "both lines", func() bool { return strings.Count(s.read(native.file)[len(before):], "\n") == 2 })
		assert.Equal(t, before+text, s.read(native.file), layout[0])
	}
	if s.x.Display == "" {
		return
	}
	dialog := s.x.Spawn(t, "env", "GDK_BACKEND=x11", "zenity", "--entry", "--title=Xwayland")
	s.place(s.awaitWindow("Xwayland"), 600)
	const line = "aZ@é€ß日本😀z"
	s.do("keyboard_type", `{"text": %q}`, line)
	s.do("mouse_click", `{"ref": %q}`, s.element("button", "OK").Ref)
	assert.Equal(t, line, dialog.Output(t))
}

func noKeyFollowsASwitch(t *testing.T, s onWayland) {
	vault := s.tape("KeePassXC", 50)
	notes := s.tape("foot", 600)
	for _, ms := range []time.Duration{0, 1, 10, 30, 700} {
		s.do("window_focus", `{"window_ref": %q}`, notes.window.Ref)
		holdUp(s.x.Manager(), ms*time.Millisecond)
		result := s.do("execute_sequence", `{"screenshot_after": false, "steps": [
			{"tool": "key_press", "args": {"chord": "alt+Tab"}},
			{"tool": "keyboard_type", "args": {"text": %q}}]}`, strings.Repeat("a", 600))
		assert.Contains(t, result.Text(), "the app is denied", "after %d ms", ms)
	}
	s.do("window_focus", `{"window_ref": %q}`, notes.window.Ref)
	assert.Contains(t, s.Fails("mouse_click", vault.middle), "the app is denied")
	assert.Empty(t, vault.received())
}

func typingFollowsAHeldBackClick(t *testing.T, s onWayland) {
	wanted := s.tape("foot", 50)
	other := s.tape("foot", 600)
	holdUp(s.x.Manager(), 400*time.Millisecond)
	s.OK("mouse_click", wanted.middle)
	s.do("keyboard_type", `{"text": "hello"}`)
	assert.Empty(t, other.received())
	assert.Equal(t, "hello", wanted.received())
}

// thePersonStopsTyping repeats the click, to meet each phase of a key's way.
func thePersonStopsTyping(t *testing.T, s onWayland) {
	const rounds = 12
	persons := s.tape("foot", 50)
	agents := s.tape("foot", 600)
	text := strings.Repeat("a", 4000)
	typed := 0
	for range rounds {
		s.OK("mouse_move", persons.middle)
		s.do("window_focus", `{"window_ref": %q}`, agents.window.Ref)
		typing := s.start("keyboard_type", fmt.Sprintf(`{"text": %q}`, text))
		for deadline := time.Now().Add(xtest.Patience); len(s.read(agents.file)) < typed+3; {
			require.True(t, time.Now().Before(deadline), "typing did not begin")
		}
		s.x.Person().Click(t)
		reply := <-typing
		require.Regexp(t, "INTERRUPTED|FOCUS_MOVED", reply)
		_, count, _ := strings.Cut(reply, `"chars_typed":`)
		n, err := strconv.Atoi(count[:strings.IndexAny(count, ",}")])
		require.NoError(t, err)
		typed += n
		assert.Contains(t, s.Fails("key_press", `{"chord": "Return"}`), `The focus is in \"`+persons.file)
	}
	assert.Empty(t, persons.received())
	assert.Len(t, agents.received(), typed)
}

// clicks is a terminal that keeps the presses, as "M ", and releases, as "M#", of the left button.
func (s onWayland) clicks() (count func(report string) int) {
	file := fmt.Sprint("clicks", time.Now().UnixNano())
	s.x.Spawn(s.t, "foot", "--title", file, "sh", "-c", `stty -icanon; printf '\033[?1000h'; cat > `+file)
	s.awaitFile(file)
	s.place(s.awaitWindow(file), 50)
	return func(report string) int { return strings.Count(s.read(file), "\x1b["+report) }
}

const dragInside = `{"path": [{"x": 100, "y": 200}, {"x": 400, "y": 400}], "duration_ms": 10000}`

func thePersonEndsADrag(t *testing.T, s onWayland) {
	count := s.clicks()
	shift := func(t testing.TB) { s.x.Person().Keys(t, keyShift) }
	for i, act := range []func(testing.TB){shift, s.x.Person().Nudge} {
		dragging := s.start("mouse_drag", dragInside)
		xtest.Await(t, "the drag to begin", func() bool { return count("M ") > i })
		act(t)
		assert.Contains(t, <-dragging, "INTERRUPTED")
		xtest.Await(t, "the button to be up", func() bool { return count("M#") > i })
	}
}

func aKilledServerLeavesNothingDown(t *testing.T, s onWayland) {
	count := s.clicks()
	dragging := s.start("mouse_drag", dragInside)
	xtest.Await(t, "the drag to begin", func() bool { return count("M ") == 1 })
	require.NoError(t, s.server.Process.Kill())
	<-dragging
	xtest.Await(t, "the button to be up", func() bool { return count("M#") == 1 })
}

func nothingIsTypedWithoutEcho(t *testing.T, s onWayland) {
	rc := s.x.Write(t, "rc", `PS1='\[\e]0;shell\a\]$ '`)
	s.x.Spawn(t, "foot", "bash", "--rcfile", rc)
	s.awaitWindow("shell")
	const command = `for i in {1..40000}; do :; done; read -s word; echo "[$word] é" > word` + "\n"
	assert.Contains(t, s.Fails("keyboard_type", fmt.Sprintf(`{"text": %q}`, command+"secret\n")), "secure input")
	s.do("key_press", `{"chord": "Return"}`)
	xtest.Await(t, "the word", func() bool { return s.read("word") != "" })
	assert.Equal(t, "[] é\n", s.read("word"))
}

// vaultPixels counts those of vaultColour, however dimmed.
func vaultPixels(img image.Image) (n int) {
	const margin = 0x3000
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			r, g, b, _ := img.At(x, y).RGBA()
			if min(r, b) > 4*g+margin {
				n++
			}
		}
	}
	return n
}

const freshPNG = `{"fresh": true, "format": "png"}`

func aDeniedWindowIsInNoPicture(t *testing.T, s onWayland) {
	vault := s.tape("KeePassXC", 50)
	s.tape("foot", 300)
	shows := func() bool {
		_, img := vault.s.screenshot(freshPNG)
		return vaultPixels(img) > 1000
	}
	xtest.Await(t, "the vault to show where it is allowed", shows)
	_, img := s.screenshot(freshPNG)
	assert.Zero(t, vaultPixels(img))
}

func theClipboardOutlivesAPasteAndTheServer(t *testing.T, s onWayland) {
	dialog := s.x.Spawn(t, "zenity", "--entry", "--title=Paste")
	s.awaitWindow("Paste")
	s.do("keyboard_type", `{"text": "theirs"}`)
	for _, chord := range []string{"cmd+a", "cmd+x"} {
		s.do("key_press", `{"chord": %q}`, chord)
	}
	xtest.Await(t, "the cut", func() bool {
		return mcptest.Get[struct{ Text string }](s.Client, "clipboard_get", nil).Text == "theirs"
	})
	s.do("clipboard_paste", `{"text": "ours é "}`)
	require.NoError(t, s.Close())

	next := attach(t, s.x)
	next.do("key_press", `{"chord": "cmd+v"}`)
	xtest.Await(t, "the paste", func() bool { return strings.Contains(next.do("get_ui_tree", `{}`).Text(), "é theirs") })
	next.do("key_press", `{"chord": "Return"}`)
	assert.Equal(t, "ours é theirs", dialog.Output(t))
}

// awaitStop waits for the kill switch, and switches it off again.
func (s onWayland) awaitStop() {
	s.awaitFile(".hands/KILL")
	assert.Contains(s.t, s.Fails("screenshot", nil), "KILL_SWITCH")
	require.NoError(s.t, os.Remove(s.path(".hands/KILL")))
}

func theStopKeyWorksTheKillSwitch(t *testing.T, s onWayland) {
	s.x.Person().Keys(t, keyCtrl, keySuper, keyBackspace)
	s.awaitStop()
}
