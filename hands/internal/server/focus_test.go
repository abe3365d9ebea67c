package server_test

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/fake"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
)

const typeA = `{"text": "a"}`

// twoWindows opens the person's window and then the agent's, which it has seen.
func twoWindows(r *rig) (persons, agents desktop.Window) {
	persons = r.desk.Open(fake.Browser, "Mine", right)
	agents = r.desk.Open(fake.Notes, "Note", left)
	r.ok("window_list", `{}`)
	return persons, agents
}

func TestThePersonEndsAnAction(t *testing.T) {
	long := map[string]string{
		"keyboard_type": `{"text": "` + strings.Repeat("a", 2000) + `", "chunk_delay_ms": 1000}`,
		"key_press":     `{"chord": "Right", "hold_ms": 5000}`,
		"mouse_move":    `{"x": 300, "y": 300, "duration_ms": 5000}`,
		"mouse_drag":    slowDrag,
	}
	acts := map[string]func(*fake.Desktop){
		"key":   (*fake.Desktop).PersonTypes,
		"move":  (*fake.Desktop).PersonMoves,
		"click": func(d *fake.Desktop) { d.PersonClicks(right.Center()) },
	}
	for tool, args := range long {
		for name, act := range acts {
			synctest.Test(t, func(t *testing.T) {
				r := newDirect(t)
				persons, _ := twoWindows(r)
				running := r.start(tool, args)
				time.Sleep(1503 * time.Millisecond)
				act(r.desk)
				acted := time.Now()
				assert.Equal(t, fault.Interrupted, (<-running).Error.Code, "%s, %s", tool, name)
				assert.LessOrEqual(t, time.Since(acted), 40*time.Millisecond, "%s, %s", tool, name)
				assert.Empty(t, r.desk.Text(persons.Ref))
			})
		}
	}
}

func TestThePersonEndsAllOfASequence(t *testing.T) {
	r := newRig(t)
	twoWindows(r)
	r.afterCall("Press", 1, r.desk.PersonMoves)
	const step = `{"tool": "key_press", "args": {"chord": "Down"}}`
	out := r.ok("execute_sequence", `{"steps": [%s, %[1]s, %[1]s], "stop_on_failure": false}`, step)
	assert.Equal(t, "INTERRUPTED", out.at("results.2.error.code"))
	assert.Equal(t, []string{"press Down"}, r.desk.Events())
}

func TestKeysAreRefusedOnceAfterThePersonMovedTheFocus(t *testing.T) {
	for tool, args := range map[string]string{
		"keyboard_type":   typeA,
		"clipboard_paste": typeA,
		"key_press":       `{"chord": "cmd+w"}`,
	} {
		r := newRig(t)
		persons, _ := twoWindows(r)
		r.desk.PersonClicks(right.Center())
		r.ok("get_state", `{}`)
		r.ok("wait", `{"duration_ms": 0}`)
		r.ok("mouse_move", oneClick)
		r.desk.Events()

		refusal := r.fails(fault.FocusMoved, tool, "%s", args)
		assert.Equal(t, &fault.Candidate{Ref: persons.Ref, Title: "Mine", App: "Browser"}, refusal.Details.Focus)
		assert.Empty(t, r.desk.Events())
		r.ok(tool, "%s", args)
	}
}

func TestLookingOrSteeringSparesTheRefusal(t *testing.T) {
	for tool, args := range map[string]string{
		"screenshot":   `{}`,
		"window_list":  `{}`,
		"window_focus": `{"app": "Notes"}`,
		"mouse_click":  oneClick,
	} {
		r := newRig(t)
		twoWindows(r)
		r.ok("screenshot", `{}`)
		r.desk.PersonClicks(right.Center())
		assert.NotEqual(t, "true", r.ok(tool, "%s", args).at("cached"))
		r.ok("keyboard_type", typeA)
	}
}

func TestARefusalHoldsForStepsSentWithIt(t *testing.T) {
	r := newRig(t)
	twoWindows(r)
	r.desk.PersonClicks(right.Center())
	r.ok("execute_sequence", `{"stop_on_failure": false, "steps": [
		{"tool": "keyboard_type", "args": {"text": "a"}}, {"tool": "key_press", "args": {"chord": "Return"}}]}`)
	assert.Empty(t, r.desk.Events())
}

func TestOnlyTheAppsOwnDialogIsExpectedUnseen(t *testing.T) {
	r := newRig(t)
	twoWindows(r)
	r.desk.Open(fake.Notes, "Save", left)
	r.ok("keyboard_type", typeA)
	r.desk.Open(fake.Browser, "A call is coming in", left)
	r.fails(fault.FocusMoved, "keyboard_type", typeA)
}

func TestTypingIsBoundToItsWindow(t *testing.T) {
	for name, c := range map[string]struct {
		text    string
		opener  desktop.App
		closes  bool
		follows bool
	}{
		"a window comes up amid text":    {text: "abc", opener: fake.Notes},
		"another app comes up at Return": {text: "a\nb", opener: fake.Browser},
		"Return opens a dialog":          {text: "a\nb", opener: fake.Notes, follows: true},
		"Return closes a launcher":       {text: "a\nb", opener: fake.Browser, closes: true, follows: true},
	} {
		r := newRig(t, "KEYBOARD__CHUNK_SIZE=1")
		_, first := twoWindows(r)
		var second desktop.Window
		r.afterCall("Type", 2, func() {
			second = r.desk.Open(c.opener, "Second", left)
			if c.closes {
				assert.NoError(t, r.desk.Manage(t.Context(), first.Ref, desktop.CloseWindow, desktop.Region{}))
			}
		})
		out := r.try("keyboard_type", `{"text": %q}`, c.text)
		if c.follows {
			assert.Equal(t, "b", r.desk.Text(second.Ref), name)
			continue
		}
		assert.Equal(t, fault.FocusMoved, out.Error.Code, name)
		assert.Equal(t, "2", out.at("error.details.chars_typed"), name)
		assert.Empty(t, r.desk.Text(second.Ref), name)
	}
}

func TestTypingWaitsOutABusyAppAfterAClick(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newDirect(t)
		twoWindows(r)
		r.ok("mouse_click", oneClick)
		r.desk.On("Busy", func() error { return errors.New("at work") })
		time.AfterFunc(700*time.Millisecond, func() {
			r.desk.SetSecureInput(desktop.Secret)
			r.desk.On("Busy", nil)
		})
		r.fails(fault.PolicyDenied, "keyboard_type", typeA)
	})
}

func TestAGrabMakesTheTargetUnknown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newDirect(t)
		twoWindows(r)
		r.desk.SetGrabbed(true)
		assert.Contains(t, r.fails(fault.PolicyDenied, "keyboard_type", typeA).Message, "grabbed")
		r.fails(fault.PolicyDenied, "key_press", `{"chord": "Return"}`)
		r.ok("key_press", `{"chord": "Escape"}`)
		assert.Equal(t, []string{"press Escape"}, r.desk.Events())
	})
}

func TestChordsThatEnterNothingWorkInAPasswordField(t *testing.T) {
	r := newRig(t)
	twoWindows(r)
	r.desk.SetSecureInput(desktop.Secret)
	for _, chord := range []string{"cmd+l", "cmd+a", "ctrl+shift+t", "super+Space", "shift+Tab", "Backspace"} {
		r.ok("key_press", `{"chord": %q}`, chord)
	}
	for _, chord := range []string{"shift+a", "cmd+shift+v", "cmd+c", "cmd+x", "cmd+м", "ctrl+Insert"} {
		r.fails(fault.PolicyDenied, "key_press", `{"chord": %q}`, chord)
	}
}

func TestTextThatDidNotArriveFailsBeforeItIsSubmitted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newDirect(t)
		_, note := twoWindows(r)
		assert.Equal(t, "exact", r.ok("keyboard_type", `{"text": "abc"}`).at("arrived"))
		r.afterCall("Type", 1, func() { // the app drops the last key
			into := desktop.Target{App: &note.App, Window: note.Ref}
			assert.NoError(t, r.desk.Press(t.Context(), into, desktop.Chord{Key: desktop.Backspace}, nil))
		})
		r.fails(fault.InputLost, "keyboard_type", `{"text": "abc\n"}`)
		assert.Equal(t, "abcab", r.desk.Text(note.Ref))
	})
}
