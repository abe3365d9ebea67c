//go:build desktop

package winapps

import (
	"fmt"
	"image"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	sys "golang.org/x/sys/windows"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/windows/win32"
)

const hurried = "HANDS_OBSERVE__AFTER_ACTIONS=false" // observing waits, and so hides races

func TestTypingStopsAtAPasswordBehindASlowHandler(t *testing.T) {
	for _, blur := range []time.Duration{0, 100 * time.Millisecond, 1500 * time.Millisecond} {
		t.Run(blur.String(), func(t *testing.T) {
			login := openForm(t, "Login", 40, blur)
			s := attach(t, hurried)
			user := s.element("textfield", "User").Ref
			s.do("mouse_click", `{"ref": %q}`, user)
			refusal := s.Fails("keyboard_type", `{"text": "user\tsecret"}`)
			assert.Contains(t, refusal, "secure input")
			assert.Contains(t, refusal, `"chars_typed":5`)

			s.do("mouse_click", `{"ref": %q}`, user)
			field := middle(frameOf(call("GetDlgItem", login.window(), passwordField)))
			s.do("mouse_click", `{"x": %d, "y": %d}`, field.X, field.Y)
			assert.Contains(t, s.Fails("keyboard_type", `{"text": "secret"}`), "secure input")
			assert.Contains(t, s.Fails("clipboard_paste", `{"text": "secret"}`), "secure input")
			assert.Contains(t, s.Fails("key_press", `{"chord": "s"}`), "secure input")
			s.do("key_press", `{"chord": "Tab"}`)
			assert.Equal(t, filled{User: "user"}, login.received())
		})
	}
}

func TestAShownPasswordStaysMasked(t *testing.T) {
	login := openForm(t, "Login", 40, 0)
	s := attach(t)
	replies := s.do("element_act", `{"name": "Show"}`)
	await(t, "the password to show", func() bool { return login.filled().Password == "hunter2" })
	for _, tool := range []string{"snapshot", "get_ui_tree", "read_text"} {
		replies += s.do(tool, `{}`)
	}
	assert.Contains(t, replies, "Notes")
	assert.NotContains(t, replies, "hunter2")
	field := frameOf(call("GetDlgItem", login.window(), passwordField))
	assert.Equal(t, 1, shades(s.picture(field.Inset(3))))
}

func shades(img image.Image) int {
	seen := map[[3]uint32]bool{}
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			r, g, b, _ := img.At(x, y).RGBA()
			seen[[3]uint32{r, g, b}] = true
		}
	}
	return len(seen)
}

func TestADeniedAppIsNeitherTouchedNorShown(t *testing.T) {
	notes := openForm(t, "Notes", 40, 0)
	vault := openForm(t, "KeePassXC", 520, 0)
	s := attach(t, hurried)
	at := vault.bare()
	for tool, args := range map[string]string{
		"keyboard_type":   `{"text": "a"}`,
		"key_press":       `{"chord": "b"}`,
		"clipboard_paste": `{"text": "c"}`,
		"mouse_click":     fmt.Sprintf(`{"x": %d, "y": %d}`, at.X, at.Y),
		"element_act":     `{"name": "Send"}`,
	} {
		assert.Contains(t, s.Fails(tool, args), "POLICY_DENIED", tool)
	}
	assert.NotContains(t, s.do("snapshot", `{}`), "Send")
	assert.Equal(t, 1, shades(s.picture(vault.frame().Inset(12))))
	assert.Greater(t, shades(s.picture(notes.frame().Inset(12))), 2)
	assert.Equal(t, filled{}, vault.received())
}

func TestTypingFollowsAClickIntoAHungApp(t *testing.T) {
	wanted := openForm(t, "Wanted", 40, 0)
	other := openForm(t, "Other", 520, 0)
	s := attach(t, hurried)
	field := middle(frameOf(call("GetDlgItem", wanted.window(), userField)))
	holdUp(t, wanted, 400*time.Millisecond)
	s.do("mouse_click", `{"x": %d, "y": %d}`, field.X, field.Y)
	s.do("keyboard_type", `{"text": "hello"}`)
	assert.Equal(t, filled{}, other.received())
	assert.Equal(t, filled{User: "hello"}, wanted.received())
}

// holdUp stops an app's window thread for a while, from now.
func holdUp(t *testing.T, a app, length time.Duration) {
	id, err := sys.GetWindowThreadProcessId(sys.HWND(a.window()), nil)
	require.NoError(t, err)
	thread, err := sys.OpenThread(sys.THREAD_SUSPEND_RESUME, false, id)
	require.NoError(t, err)
	_, _, _ = sys.NewLazySystemDLL("kernel32.dll").NewProc("SuspendThread").Call(uintptr(thread))
	time.AfterFunc(length, func() {
		_, _ = sys.ResumeThread(thread)
		_ = sys.CloseHandle(thread)
	})
}

func TestThePersonsClickStopsTypingWithNoneAstray(t *testing.T) {
	persons := openForm(t, "Persons", 520, 0)
	agents := openForm(t, "Agents", 40, 0)
	s := attach(t, hurried)
	s.do("mouse_click", `{"ref": %q}`, s.element("textfield", "Notes").Ref)
	typing := s.start("keyboard_type", fmt.Sprintf(`{"text": %q}`, strings.Repeat("a", 9000)))
	await(t, "typing to begin", func() bool { return len(agents.filled().Notes) > 40 })
	clickAsPerson(persons.bare())
	reply := <-typing
	assert.Contains(t, reply, "INTERRUPTED")
	awaitFront(t, "Persons")
	assert.Contains(t, s.Fails("key_press", `{"chord": "a"}`), `The focus is in \"Persons`)
	assert.Equal(t, filled{}, persons.received())
	assert.Less(t, len(agents.received().Notes), 9000)
}

func TestAKeyThatThePersonOvertookIsDropped(t *testing.T) {
	form := openForm(t, "Notes", 40, 0)
	system := win32.System()
	letter := func(unit uint16) []windows.Event { return []windows.Event{{Unit: unit}, {Unit: unit, Up: true}} }
	checked, err := system.Activity()
	require.NoError(t, err)
	require.NoError(t, system.Strike(checked, letter('a')...))
	clickAsPerson(form.bare())
	assert.ErrorIs(t, system.Strike(checked, letter('b')...), desktop.ErrAstray)
	assert.Equal(t, filled{User: "a"}, form.received())
}

func TestThePersonsKeyEndsADrag(t *testing.T) {
	const leftButton, shift = 0x1, 0x10
	at := openForm(t, "Canvas", 40, 0).bare()
	s := attach(t)
	dragging := s.start("mouse_drag", fmt.Sprintf(
		`{"path": [{"x": %d, "y": %d}, {"x": %[1]d, "y": 120}], "duration_ms": 10000}`, at.X, at.Y))
	await(t, "the drag to begin", func() bool { return isDown(leftButton) })
	strikeAsPerson(shift)
	assert.Contains(t, <-dragging, "INTERRUPTED")
	await(t, "the button to be let go", func() bool { return !isDown(leftButton) })
}

func TestOnlyThePersonAnswersAQuestion(t *testing.T) {
	const yesButton, noButton = 6, 7
	openForm(t, "Notes", 40, 0)
	asker := attach(t)
	accomplice := attach(t)
	asker.do("clipboard_set", `{"text": "private"}`)
	answer := func(button uintptr) string {
		reading := asker.start("clipboard_get", `{}`)
		await(t, "the question", func() bool {
			return int32(call("IsWindowVisible", call("GetDlgItem", windowTitled("Hands"), button))) != 0
		})
		yes := middle(frameOf(call("GetDlgItem", windowTitled("Hands"), yesButton)))
		refusal := accomplice.Fails("mouse_click", fmt.Sprintf(`{"x": %d, "y": %d}`, yes.X, yes.Y))
		assert.Contains(t, refusal, "question to the person")
		pressAsPerson(t, call("GetDlgItem", windowTitled("Hands"), button), func() bool { return len(reading) > 0 })
		return <-reading
	}
	assert.Contains(t, answer(noButton), "POLICY_DENIED")
	assert.Contains(t, answer(yesButton), `"text":"private"`)
}
