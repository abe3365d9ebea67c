//go:build desktop

package main_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"os"
	"regexp"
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

// Keys by their evdev codes.
const (
	keyBackspace = 14
	keyY         = 21
	keyCtrl      = 29
	keyShift     = 42
	keyCapsLock  = 58
	keySuper     = 125
)

type waylandCase struct {
	name string
	run  func(*testing.T, onWayland)
}

var ownCases = map[xtest.Compositor][]waylandCase{
	xtest.GNOME43: gnomeCases,
	xtest.GNOME48: slices.Concat(gnomeCases, []waylandCase{{"locked", gnomesLockScreenIsDenied}}),
	xtest.KWin5:   slices.Concat(seatCases, kwinCases),
	xtest.KWin6:   slices.Concat(seatCases, kwinCases),
	xtest.Sway:    slices.Concat(seatCases, swayCases),
}

// TestWayland runs the cases on one start of each compositor, each with a server and apps of its own.
func TestWayland(t *testing.T) {
	cases := []waylandCase{
		{"contract", keepsTheContract},
		{"exact", typesExactly},
		{"mixed", keysAndOtherTextKeepTheirOrder},
		{"alt+Tab", noKeyFollowsASwitch},
		{"held-click", typingFollowsAHeldBackClick},
		{"person-types", thePersonStopsTyping},
		{"person-drags", thePersonEndsADrag},
		{"terminal", nothingIsTypedWithoutEcho},
		{"picture", aDeniedWindowIsInNoPicture},
		{"menu", aDeniedAppsMenuIsNeitherShownNorClicked},
		{"clipboard", theClipboardOutlivesAPasteAndTheServer},
		{"killed", aKilledServerLeavesNothingDown},
		{"pointer", theWheelTurnsAndThePointerIsFound},
		{"question", thePersonAnswersADialog},
		{"editor", anEditorsMenuSavesAFile},
		{"browser", aBrowserSignsUpButTakesNoPassword},
		{"launcher", anX11LauncherGetsOnlyEscape},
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

// place puts a window into the left or right half of the screen, and returns its middle.
func (s *session) place(w perceive.Window, left int) desktop.Point {
	const bounds = `{"window_ref": %q, "action": %q, "bounds": {"x": %d, "y": 100, "width": 500, "height": 400}}`
	s.do("window_manage", bounds, w.Ref, "resize", left)
	s.do("window_manage", bounds, w.Ref, "move", left)
	return desktop.Point{X: float64(left) + 250, Y: 300}
}

// terminal runs a command in one of that class. KeePassXC makes it a denied app, of vaultColour.
func (s onWayland) terminal(class, title string, command ...string) {
	colour := "000000"
	if class == "KeePassXC" {
		colour = vaultColour
	}
	options := []string{"foot", "--app-id", class, "--title", title, "--override", "colors.background=" + colour}
	if s.compositor == xtest.KWin5 || s.compositor == xtest.KWin6 { // whose virtual monitor makes foot divide by zero
		options = []string{"bash", "-c", `exec -a "$0" xfce4-terminal "$@"`, class,
			"--disable-server", "--title", title, "--color-bg=#" + colour, "--execute"}
	}
	s.x.Spawn(s.t, options[0], append(options[1:], command...)...)
}

// tape is a terminal that keeps all that is typed into it.
type tape struct {
	s      onWayland // which is denied nothing
	file   string
	window perceive.Window
	middle desktop.Point
}

const vaultColour = "ff00ff"

// tape opens one at left.
func (s onWayland) tape(class string, left int) tape {
	file := fmt.Sprint("tape", time.Now().UnixNano())
	s.terminal(class, file, "sh", "-c", "stty -icanon; cat > "+file)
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

// noOpenGL is what KWin 6 comes to without a graphics device.
const noOpenGL = "KWin takes no pictures while it draws without OpenGL"

func keepsTheContract(t *testing.T, s onWayland) {
	out := binary(t).Run(t, s.x.Env(), "doctor", "--self-test", "--yes")
	if s.compositor == xtest.KWin6 {
		failed := regexp.MustCompile(`FAIL +(\w+)`).FindAllString(out.Stdout, -1)
		assert.Equal(t, []string{"FAIL  screen_recording", "FAIL  captures", "FAIL  reads"}, failed, out.Stdout)
		assert.Contains(t, out.Stdout, noOpenGL)
	} else {
		assert.Zero(t, out.Status, out.Stdout)
	}
	assert.Contains(t, out.Stdout, "ok    quits an app")
}

func typesExactly(t *testing.T, s onWayland) {
	const ascii = "aZ yz@ 09 ~`^|\\{}[]<>'\"#$%&*()-_=+/?!;:,\tend\n"
	const text = ascii + "é€ß¡ Zoë 日本😀 Привет z\n"
	native := s.tape("notes", 50)
	defer s.x.Person().Keys(t, keyCapsLock)
	for _, layout := range [][2]string{{"de", "Z"}, {"ru", "Н"}, {"us", "Y"}} {
		if s.compositor == xtest.Sway && layout[0] != "us" { // where our keyboard has a layout of its own
			continue
		}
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

func keysAndOtherTextKeepTheirOrder(t *testing.T, s onWayland) {
	const name, times = "Zoë M", 4
	for _, toolkit := range xtest.Toolkits {
		command := s.x.FormCommand(t, toolkit)
		form := s.x.Publishing(t, command...)
		s.awaitWindow("Account")
		s.do("mouse_click", `{"ref": %q}`, s.element("textfield", "User").Ref)
		for range times {
			s.do("keyboard_type", `{"text": %q}`, name)
		}
		s.do("mouse_click", `{"ref": %q}`, s.element("button", "Send").Ref)
		var sent struct{ User string }
		require.NoError(t, json.Unmarshal([]byte(form.Output(t)), &sent))
		assert.Equal(t, strings.Repeat(name, times), sent.User, toolkit)
	}
}

func noKeyFollowsASwitch(t *testing.T, s onWayland) {
	vault := s.tape("KeePassXC", 50)
	notes := s.tape("notes", 600)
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
	wanted := s.tape("notes", 50)
	other := s.tape("notes", 600)
	holdUp(s.x.Manager(), 400*time.Millisecond)
	s.OK("mouse_click", wanted.middle)
	s.do("keyboard_type", `{"text": "hello"}`)
	assert.Empty(t, other.received())
	assert.Equal(t, "hello", wanted.received())
}

// thePersonStopsTyping repeats the click, to meet each phase of a key's way.
func thePersonStopsTyping(t *testing.T, s onWayland) {
	const rounds = 8
	persons := s.tape("notes", 50)
	agents := s.tape("notes", 600)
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
	s.terminal("notes", file, "sh", "-c", `stty -icanon; printf '\033[?1000h'; cat > `+file)
	s.awaitFile(file)
	s.place(s.awaitWindow(file), 50)
	return func(report string) int { return strings.Count(s.read(file), "\x1b["+report) }
}

const dragInside = `{"path": [{"x": 100, "y": 200}, {"x": 400, "y": 400}], "duration_ms": 10000}`

func thePersonEndsADrag(t *testing.T, s onWayland) {
	count := s.clicks()
	key := func(t testing.TB) { s.x.Person().Keys(t, keyY) } // under Shift, a terminal would not report the button
	for i, act := range []func(testing.TB){key, s.x.Person().Nudge} {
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
	s.terminal("notes", "shell", "bash", "--rcfile", s.x.Write(t, "rc", "touch ready"))
	s.awaitFile("ready")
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
	if s.compositor == xtest.KWin6 {
		assert.Contains(t, s.Fails("screenshot", freshPNG), noOpenGL)
		return
	}
	vault := s.tape("KeePassXC", 50)
	s.tape("notes", 300)
	shows := func() bool {
		_, img := vault.s.screenshot(freshPNG)
		return vaultPixels(img) > 1000
	}
	xtest.Await(t, "the vault to show where it is allowed", shows)
	if s.compositor == xtest.Sway {
		assert.Contains(t, s.Fails("screenshot", freshPNG), "no picture was taken")
		vault.s.do("window_manage", `{"window_ref": %q, "action": "minimize"}`, vault.window.Ref)
	}
	_, img := s.screenshot(freshPNG)
	assert.Zero(t, vaultPixels(img))
	assert.NotEqual(t, desktop.Blanked, color.RGBAModel.Convert(img.At(400, 300)), "the window in front of it")
	assert.NotEqual(t, desktop.Blanked, color.RGBAModel.Convert(img.At(400, 104)), "its title bar")
}

func aDeniedAppsMenuIsNeitherShownNorClicked(t *testing.T, s onWayland) {
	wary := attach(t, s.x, `HANDS_SECURITY__DENY_APPS=["zenity"]`)
	for _, backEnd := range []string{"wayland", "x11"} {
		if backEnd == "x11" && s.x.Display == "" {
			continue
		}
		dialog := s.x.Spawn(t, "env", "GDK_BACKEND="+backEnd, "zenity", "--entry", "--title="+backEnd)
		window := s.awaitWindow(backEnd)
		const move = `{"window_ref": %q, "action": "move", "bounds": {"x": 100, "y": 100, "width": 1, "height": 1}}`
		s.do("window_manage", move, window.Ref)
		field := s.element("textfield", "").Region.Center()
		s.do("mouse_click", `{"x": %g, "y": %g, "button": "right"}`, field.X, field.Y)
		xtest.Await(t, "the menu", func() bool {
			return strings.Contains(s.Try("find_element", `{"name": "Select All"}`).Text(), "AXMenuItem")
		})
		beyond := desktop.Point{X: field.X + 30, Y: field.Y + 120} // on the menu, below the window
		xtest.Await(t, "the menu to be denied", func() bool { return wary.Try("mouse_move", beyond).IsError })
		assert.Contains(t, wary.Fails("mouse_click", beyond), "POLICY_DENIED", backEnd)
		if s.compositor != xtest.KWin6 {
			area := fmt.Sprintf(`{"fresh": true, "region": {"x": %g, "y": %g, "width": 20, "height": 20}}`, beyond.X, beyond.Y)
			xtest.Await(t, "the menu to show where it is allowed", func() bool { return s.showsWhite(area) })
			assert.False(t, wary.showsWhite(area), backEnd)
		}
		dialog.Kill()
	}
}

// showsWhite is false also where no picture is taken.
func (s *session) showsWhite(args string) bool {
	result := s.Try("screenshot", args)
	if result.IsError {
		assert.Contains(s.t, result.Text(), "no picture was taken")
		return false
	}
	img, _, err := image.Decode(bytes.NewReader(result.Pictures[0].Data))
	require.NoError(s.t, err)
	const nearlyWhite = 0xf000
	return color.Gray16Model.Convert(img.At(0, 0)).(color.Gray16).Y > nearlyWhite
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

func TestWaylandWithTwoMonitorsAtAFractionalScale(t *testing.T) {
	monitors := []xtest.Monitor{{Width: 1536, Height: 960, Scale: 1.5}, {Width: 1536, Height: 960, Scale: 1}}
	for _, c := range compositors {
		t.Run(string(c), func(t *testing.T) {
			t.Parallel()
			s := onWayland{attach(t, startWayland(t, c, monitors...)), c}
			state := s.do("get_state", `{}`).Text()
			assert.Contains(t, state, `{"x":0,"y":0,"width":1024,"height":640},"scale":1.5`)
			assert.Contains(t, state, `{"x":1024,"y":0,"width":1536,"height":960},"scale":1,`)
			for _, left := range []int{300, 1400} {
				command := s.x.FormCommand(t, "gtk3")
				form := s.x.Spawn(t, command[0], command[1:]...)
				window := s.awaitWindow("Account")
				s.place(window, left)
				s.do("mouse_click", `{"ref": %q}`, s.element("textfield", "User").Ref)
				s.do("keyboard_type", `{"text": "Zoë"}`)
				s.do("mouse_click", `{"ref": %q}`, s.element("checkbox", "Newsletter").Ref)
				s.do("mouse_click", `{"ref": %q}`, s.element("securetextfield", "Saved").Ref)
				assert.Contains(t, s.Fails("keyboard_type", `{"text": "secret"}`), "secure input")
				send := s.element("button", "Send").Region
				if c != xtest.KWin6 {
					s.assertReads("Send", send)
				}
				s.OK("mouse_click", send.Center())
				assert.Regexp(t, `"user": "Zo\\u00eb", "saved": "Swordfish".*"news": true`, form.Output(t))
			}
		})
	}
}

// assertReads checks that pictures and elements agree on where a word is.
func (s onWayland) assertReads(word string, place desktop.Region) {
	found := s.OK("find_text", struct {
		Text   string         `json:"text"`
		Region desktop.Region `json:"region"`
	}{word, place})
	assert.Contains(s.t, found.Text(), `"text":"`+word)
}
