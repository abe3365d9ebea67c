package server_test

import (
	"encoding/base64"
	"errors"
	"image/color"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/fake"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

var errGlitch = errors.New("glitch")

func TestEventsOfEachTool(t *testing.T) {
	r := newRig(t, "MOUSE__DRAG_STEPS=5", "KEYBOARD__CHUNK_SIZE=3")
	r.desk.Open(fake.Notes, "Note", left)
	for _, c := range []struct{ tool, args, events string }{
		{"mouse_move", `{"x": 30, "y": 60, "duration_ms": 50}`, "move 10,20|move 20,40|move 30,60"},
		{"mouse_move", `{"x": "9000", "y": -5, "clamp": true}`, "move 799,0"},
		{"mouse_click", `{"x": 5, "y": 6, "count": 2, "modifiers": ["Shift", "command"]}`, "move 5,6|down left 1 " +
			"cmd+shift|up left 1|down left 2 cmd+shift|up left 2"},
		{"mouse_click", `{"button": "right", "x": null, "y": null}`, "down right 1|up right 1"},
		{"mouse_drag", `{"path": [{"x": 0, "y": 0}, {"x": 10, "y": 0}, {"x": 10, "y": 20}]}`, "move 0,0|down left " +
			"1|move 5,0|move 10,0|move 10,10|move 10,20|up left 1"},
		{"mouse_scroll", `{"x": 1, "y": 2, "dy": -3}`, "move 1,2|scroll 0,-3 pixels=false"},
		{"keyboard_type", `{"text": "ß😀cd\r\ne"}`, "type ß😀c|type d|type \n|type e"},
		{"keyboard_type", `{"text": "[1]"}`, "type [1]"},
		{"key_press", `{"chord": "cmd+,", "repeat": 2}`, "press cmd+,|press cmd+,"},
		{"key_press", `{"chord": "enter"}`, "press Return"},
		{"key_press", `{"chord": "super", "hold_ms": 1}`, "press Super|release Super"},
		{"mouse_scroll", `{"dy": 1, "modifiers": ["ctrl"]}`, "scroll 0,1 pixels=false ctrl"},
	} {
		r.ok(c.tool, "%s", c.args)
		assert.Equal(t, c.events, strings.Join(r.desk.Events(), "|"), c.args)
	}
	assert.Equal(t, "4", r.ok("keyboard_type", `{"text": "aß测😀"}`).at("chars_typed"))
}

func TestInputIsNeverRepeatedAndNothingStaysHeld(t *testing.T) {
	const drag = `{"path": [{"x": 1, "y": 1}, {"x": 2, "y": 2}]}`
	for _, c := range []struct {
		tool, args, method string
		failing            int
		events             string
	}{
		{"mouse_click", `{}`, "Button", 2, "down left 1|up left 1"},
		{"mouse_drag", drag, "Move", 2, "move 1,1|down left 1|up left 1"},
		{"mouse_drag", drag, "Button", 2, "move 1,1|down left 1|move 2,2|up left 1"},
		{"key_press", `{"chord": "a", "repeat": 3}`, "Press", 2, "press a"},
		{"keyboard_type", `{"text": "a\nb"}`, "Type", 3, "type a|type \n"},
	} {
		r := newRig(t, "MOUSE__DRAG_STEPS=1")
		r.desk.Open(fake.Notes, "Note", left)
		r.onCall(c.method, c.failing, func() error { return errGlitch })
		assert.True(t, r.fails(fault.DriverError, c.tool, "%s", c.args).Details.SideEffect)
		assert.Equal(t, c.events, strings.Join(r.desk.Events(), "|"), c.tool)
	}

	r := newRig(t)
	r.onCall("Move", 2, func() error { panic("broken") })
	r.fails(fault.Internal, "mouse_drag", drag)
	assert.Equal(t, []string{"move 1,1", "down left 1", "up left 1"}, r.desk.Events())
}

func TestFailureBeforeAnyInputIsRetried(t *testing.T) {
	r := newRig(t)
	r.desk.FailNext("Move", errGlitch)
	r.ok("mouse_click", oneClick)
	assert.Equal(t, []string{"move 5,5", "down left 1", "up left 1"}, r.desk.Events())

	attempts := 0
	r.desk.On("Capture", func() error { attempts++; return errGlitch })
	r.fails(fault.DriverError, "screenshot", `{}`)
	assert.Equal(t, 3, attempts)
}

func TestPasteGivesTheClipboardBack(t *testing.T) {
	r := newRig(t, "SECURITY__PROFILE=trusted")
	note := r.desk.Open(fake.Notes, "Note", left)
	clipboard := func() string { return r.ok("clipboard_get", `{}`).at("text") }
	r.ok("clipboard_set", `{"text": "mine"}`)

	assert.Equal(t, "true", r.ok("clipboard_paste", `{"text": "pasted"}`).at("fetched"))
	assert.Equal(t, "pasted", r.desk.Text(note.Ref))
	assert.Equal(t, "mine", clipboard())

	r.desk.FailNext("Press", errGlitch)
	r.fails(fault.DriverError, "clipboard_paste", `{"text": "lost"}`)
	assert.Equal(t, "mine", clipboard())

	r.desk.On("Restore", func() error { return r.desk.WriteClipboard(t.Context(), desktop.Content{Text: "newer"}) })
	r.ok("clipboard_paste", `{"text": "pasted"}`)
	assert.Equal(t, "newer", clipboard())

	r.ok("clipboard_paste", `{"text": "kept", "restore": false}`)
	assert.Equal(t, "kept", clipboard())
}

func TestClipboardKinds(t *testing.T) {
	r := newRig(t, "SECURITY__PROFILE=trusted")
	assert.Equal(t, "empty", r.ok("clipboard_get", `{}`).at("kind"))

	set := func(width int) canvas.Picture {
		p := canvas.PNG(canvas.New(width, 10, color.White))
		r.ok("clipboard_set", `{"image_b64": %q}`, base64.StdEncoding.EncodeToString(p.Data))
		return p
	}
	assert.Equal(t, set(20), r.ok("clipboard_get", `{}`).pictures[0])
	set(4000)
	assert.Equal(t, 2000, r.ok("clipboard_get", `{}`).pictures[0].Width)
	assert.Equal(t, "empty", r.ok("clipboard_get", `{"format": "text"}`).at("kind"))

	long := strings.Repeat("aé", 30_000)
	r.ok("clipboard_set", `{"text": %q}`, long)
	first := r.ok("clipboard_get", `{}`)
	rest := r.ok("clipboard_get", `{"offset": %s}`, first.at("next_offset"))
	assert.Equal(t, long, first.at("text")+rest.at("text"))
	assert.Empty(t, rest.at("next_offset"))
}

func TestSequence(t *testing.T) {
	r := newRig(t)
	const (
		open    = `{"tool": "app_open", "args": {"app": "Notes"}}`
		typing  = `{"tool": "keyboard_type", "args": "{\"text\": \"a\"}", "guard": {"type": "app_frontmost", "app": "notes"}}`
		failing = `{"tool": "app_close", "args": {"app": "Absent"}}`
		guarded = `{"tool": "mouse_click", "guard": {"type": "window_gone"}, "guard_timeout_ms": 0}`
	)
	out := r.ok("execute_sequence", `{"steps": [%s, %s]}`, open, typing)
	assert.Equal(
		t,
		[]string{"2", "", "1"},
		[]string{out.at("completed"), out.at("halted_by"), out.at("results.1.chars_typed")},
	)
	assert.Len(t, out.pictures, 1)
	state := r.ok("get_state", `{"include_history": 3}`)
	assert.Equal(t, out.at("final_screenshot.screenshot_id"), state.at("latest_screenshot.screenshot_id"))
	assert.Equal(t, "false", state.at("screen_dirty"))
	assert.Equal(t, out.at("results.1.request_id"), state.at("history.1.request_id"))

	var lines []string
	for _, e := range r.audited()[:6] {
		lines = append(lines, e.Tool+" "+e.Outcome)
		assert.Equal(t, e.Tool != "execute_sequence", e.ParentID == out.RequestID)
	}
	assert.Equal(
		t,
		[]string{
			"execute_sequence started",
			"app_open started",
			"app_open ok",
			"keyboard_type started",
			"keyboard_type ok",
			"execute_sequence ok",
		},
		lines,
	)

	out = r.ok("execute_sequence", `{"steps": [%s, %s], "screenshot_after": false}`, failing, typing)
	assert.Equal(
		t,
		[]string{"0", "failure", "true"},
		[]string{out.at("completed"), out.at("halted_by"), out.at("results.1.skipped")},
	)
	assert.Empty(t, out.pictures)

	out = r.ok("execute_sequence", `{"steps": [%s, %s, %s, %[2]s], "stop_on_failure": false}`, failing, typing, guarded)
	assert.Equal(
		t,
		[]string{"1", "guard", "true", "true"},
		[]string{out.at("completed"), out.at("halted_by"), out.at("results.2.skipped"), out.at("results.3.skipped")},
	)
	assert.Equal(t, "Notes", out.at("guard_evidence.windows.0.title"))
}

func TestWindowsAndApps(t *testing.T) {
	r := newRig(t, "SECURITY__PROFILE=trusted")
	assert.JSONEq(
		t,
		`{"window_ref": "1000:1", "app_name": "Notes", "bundle_id": "com.example.Notes", "pid": 1000, "title": "Notes",
		"bounds": {"x": 50, "y": 50, "width": 1000, "height": 700}, "focused": true, "minimized": false}`,
		r.ok("app_open", `{"app": "notes"}`).at("window"),
	)
	r.ok("app_open", `{"app": "com.example.Browser"}`)
	assert.JSONEq(
		t,
		`{"bundle_id": "com.example.Notes", "name": "Notes", "pid": 1000, "frontmost": true}`,
		r.ok("app_open", `{"app": "Notes"}`).at("app"),
	)
	assert.Equal(t, []string{"launch Notes", "launch Browser", "activate Notes"}, r.desk.Events())

	const manage = `{"window_ref": "1000:1", "action": %q, "bounds": {"x": 1, "y": 2, "width": 300, "height": 200}}`
	assert.JSONEq(
		t,
		`{"x": 1, "y": 2, "width": 1000, "height": 700}`,
		r.ok("window_manage", manage, "move").at("window.bounds"),
	)
	r.ok("window_manage", `{"window_ref": "1000:1", "action": "move", "bounds": {"x": 0, "y": 7}}`)
	resized := r.ok(
		"window_manage",
		`{"window_ref": "1000:1", "action": "resize", "bounds": {"width": 400, "height": 300}}`,
	)
	assert.JSONEq(t, `{"x": 0, "y": 7, "width": 400, "height": 300}`, resized.at("window.bounds"))
	r.fails(
		fault.InvalidArgs,
		"window_manage",
		`{"window_ref": "1000:1", "action": "move", "bounds": {"width": 400, "height": 300}}`,
	)
	assert.Equal(t, "true", r.ok("window_manage", manage, "minimize").at("window.minimized"))
	assert.Equal(t, "1", r.ok("window_list", `{}`).at("windows.#"))
	assert.Equal(t, "1", r.ok("window_list", `{"on_screen_only": false, "app": "NOT"}`).at("windows.#"))
	assert.Equal(t, "true", r.ok("window_focus", `{"title_match": "nodes"}`).at("window.focused"))

	r.ok("app_close", `{"app": "Notes"}`)
	assert.Equal(t, "1", r.ok("app_list", `{}`).at("apps.#"))
	assert.Equal(t, []string{"Browser"}, r.fails(fault.TargetNotFound, "app_close", `{"app": "Notes"}`).Details.Known)
}

func TestStaleRefIsFollowedButNeverToClose(t *testing.T) {
	r := newRig(t, "SECURITY__PROFILE=trusted")
	first := r.desk.Open(fake.Notes, "Report 1", left)
	second := r.desk.Open(fake.Notes, "Report 2", right)
	r.desk.Open(fake.Browser, "Report 1", right)
	const closing = `{"window_ref": %q, "action": "close"}`
	out := r.ok("window_manage", closing, first.Ref)
	assert.Equal(t, []string{"true", "Report 1"}, []string{out.at("closed"), out.at("window.title")})

	assert.Len(t, r.fails(fault.TargetNotFound, "window_manage", closing, first.Ref).Details.Candidates, 2)
	assert.Equal(t, second.Ref, r.ok("window_focus", `{"window_ref": %q}`, first.Ref).at("window.window_ref"))
	r.fails(fault.TargetNotFound, "window_focus", `{"window_ref": "1000:99"}`)
}
