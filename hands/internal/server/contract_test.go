package server_test

import (
	"encoding/json"
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/fake"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/server"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
)

func TestToolsSuitRealClients(t *testing.T) {
	r := newRig(t)
	mcptest.Sweep(t, r.client)
	mcptest.Snapshot(t, r.client, "testdata/tools")
}

func TestToolsKeepThePythonServersContract(t *testing.T) {
	r := newRig(t)
	mcptest.Contract(t, r.client, "hands.tools.json")

	text, err := os.ReadFile("testdata/hands.tools.json")
	require.NoError(t, err)
	var theirs struct {
		Tools map[string]struct{ Class string }
	}
	require.NoError(t, json.Unmarshal(text, &theirs))
	for _, tool := range r.server.Tools() {
		if their, listed := theirs.Tools[tool.Name]; listed {
			assert.EqualValues(t, their.Class, tool.Class, tool.Name)
		}
	}
}

func TestEnvelope(t *testing.T) {
	r := newRig(t)
	shot := r.client.OK("screenshot", nil)
	assert.Equal(t, []string{"image", "text"}, shot.Kinds)
	assert.Regexp(
		t,
		`^\{"ok":true,"request_id":"[0-9a-f]{32}","simulated":true,"screenshot_id":"[0-9a-f]{12}",`,
		shot.Text(),
	)

	r.desk.On("Apps", func() error { return errors.New("broken") })
	assert.JSONEq(
		t,
		`{"code": "DRIVER_ERROR", "message": "broken", "retryable": true, "remediation": null, "details": {}}`,
		r.try("app_list", `{}`).at("error"),
	)

	r.desk.On("Apps", func() error { return desktop.Errorf(desktop.ErrPermission, "not granted").WithFix("Grant it.") })
	assert.Equal(t, "Grant it.", r.fails(fault.PermissionMissing, "app_list", `{}`).Remediation)

	r.desk.On("Apps", func() error { panic("a private cause") })
	crashed := r.try("app_list", `{}`)
	assert.Equal(t, fault.Internal, crashed.Error.Code)
	assert.Contains(t, crashed.Error.Message, crashed.RequestID)
	assert.NotContains(t, crashed.text, "a private cause")
	r.ok("get_state", `{}`)
}

func TestBadArgumentsAreRefusedBeforeAnyInput(t *testing.T) {
	r := newRig(t)
	r.desk.Open(fake.Notes, "Note", left)
	const click = `{"tool": "mouse_click", "args": {"x": 1, "y": 1}}, `
	cases := []struct{ tool, args, says string }{
		{"mouse_click", `{"x": 5}`, "x and y go together"},
		{"mouse_click", `{"x": 5, "y": 5, "ref": "a"}`, "not both"},
		{"mouse_click", `{"modifiers": ["hyper"]}`, "unknown modifier"},
		{"mouse_click", `{"count": 4}`, "1 to 3"},
		{"mouse_click", `{"buton": "left"}`, `did you mean "button"`},
		{"mouse_scroll", `{"y": 5}`, "x and y go together"},
		{"mouse_move", `{"x": 800, "y": 0}`, "no display"},
		{"mouse_drag", `{"path": [{"x": 1, "y": 1}, {"x": 1, "y": 600}]}`, "no display"},
		{"mouse_drag", `{"path": [{"x": 1, "y": 1}, {"x": 1, "y": 2, "z": 3}]}`, "path[1].z"},
		{"keyboard_type", `{"text": ""}`, "1 to 10000"},
		{"keyboard_type", `{"text": "a\u001b"}`, "control character"},
		{"key_press", `{"chord": "cmd+"}`, "ends in a modifier"},
		{"key_press", `{"chord": "Retrun"}`, "unknown key"},
		{"clipboard_set", `{}`, "exactly one"},
		{"clipboard_set", `{"image_b64": "aGVsbG8="}`, "not a PNG"},
		{"screenshot", `{"region": {"x": 900, "y": 0, "width": 5, "height": 5}}`, "no display"},
		{"screenshot", `{"region": {"x": 0, "y": 0, "width": 0, "height": 5}}`, "above 0"},
		{"screenshot", `{"display_id": 1, "window_ref": "1:1"}`, "at most one"},
		{"find_text", `{"text": " "}`, "blank"},
		{"find_element", `{}`, "role, name or both"},
		{"window_focus", `{}`, "at least one"},
		{"window_manage", `{"window_ref": "1000:1", "action": "move"}`, "needs bounds"},
		{"wait", `{}`, "exactly one"},
		{"wait", `{"condition": {"type": "text_present"}}`, "needs text"},
		{"wait", `{"condition": {"type": "text_present", "text": ""}}`, "1 to 10000"},
		{"wait", `{"condition": {"type": "text_present", "text": "a", "app": "b"}}`, "does not take app"},
		{"wait", `{"condition": {"type": "duration", "ms": 999999}}`, "0 to 120000"},
		{"wait", `{"condition": {"type": "window_presnt"}}`, `did you mean "window_present"`},
		{"verify", `{"expect": {"type": "all_of", "children": [{"type": "cursor_at", "x": 1}]}}`, "needs y"},
		{
			"verify",
			`{"expect": {"type": "any_of", "children": [{"type": "window_gone", "titel": "a"}]}}`,
			`did you mean "title"`,
		},
		{
			"verify",
			`{"expect": {"type": "region_changed", "region": {"x": 0, "y": 0, "width": 5, "height": 5}}}`,
			"baseline_screenshot_id",
		},
		{"execute_sequence", `{"steps": [` + click + `{"tool": "screenshot"}]}`, "steps[1]: a tool that only reads"},
		{"execute_sequence", `{"steps": [` + click + `{"tool": "execute_sequence"}]}`, "cannot be a step"},
		{"execute_sequence", `{"steps": [` + click + `{"tool": "key_pres"}]}`, `did you mean "key_press"`},
		{"execute_sequence", `{"steps": [` + click + `{"tool": "key_press", "args": {"chord": "cmd+nope"}}]}`, "unknown key"},
		{
			"execute_sequence",
			`{"steps": [` + click + `{"tool": "mouse_click", "guard": {"type": "app_frontmost"}}]}`,
			"needs app",
		},
	}
	for _, c := range cases {
		assert.Contains(t, r.fails(fault.InvalidArgs, c.tool, "%s", c.args).Message, c.says, c.args)
	}
	assert.Empty(t, r.desk.Events())
	assert.Len(t, r.audited(), len(cases), "each refusal is audited")
}

func TestRefusalsCarryDetails(t *testing.T) {
	r := newRig(t)
	assert.Contains(t, r.fails(fault.InvalidArgs, "key_press", `{"chord": "Retrun"}`).Details.DidYouMean, "Return")
	assert.Contains(t, r.fails(fault.InvalidArgs, "key_press", `{"chord": "hyper+a"}`).Details.Known, "option")
	assert.Contains(t, r.fails(fault.InvalidArgs, "wait", `{"condition": {"type": "x"}}`).Details.Known, "screen_stable")
	assert.Equal(
		t,
		&desktop.Region{Width: 800, Height: 600},
		r.fails(fault.InvalidArgs, "mouse_move", `{"x": -1, "y": 0}`).Details.MainBounds,
	)
	assert.Contains(t, r.fails(fault.TargetNotFound, "app_open", `{"app": "rm -rf"}`).Details.Installed, "Notes")
}

func TestChatConfirmation(t *testing.T) {
	people := map[string]struct {
		answer  func(mcpclient.Form) mcpclient.Reply
		allowed bool
	}{
		"agrees":           {mcpclient.Agree, true},
		"declines":         {func(mcpclient.Form) mcpclient.Reply { return mcpclient.Reply{Action: "decline"} }, false},
		"accepts unticked": {func(mcpclient.Form) mcpclient.Reply { return mcpclient.Reply{Action: "accept"} }, false},
		"cannot be asked":  {nil, false},
	}
	mcptest.Eras(t, func(t *testing.T, options mcpclient.Options) {
		for name, person := range people {
			s, err := server.New(t.Context(), load(t, t.TempDir(), "SECURITY__CONFIRMATION=chat"), fake.New().Parts(), nil)
			require.NoError(t, err)
			mcp, err := s.MCP()
			require.NoError(t, err)
			options.Answer = person.answer
			result := mcptest.Connect(t, mcp, options).Try("clipboard_get", nil)
			assert.Equal(t, person.allowed, !result.IsError, "a person who %s: %s", name, result.Text())
		}
	})
}

func TestModesThatCannotAskSayNo(t *testing.T) {
	for mode, says := range map[string]string{"deny": "CONFIRMATION is deny", "dialog": "shows no dialogs"} {
		s, err := server.New(t.Context(), load(t, t.TempDir(), "SECURITY__CONFIRMATION="+mode), fake.New().Parts(), nil)
		require.NoError(t, err)
		failure := s.Dispatch(t.Context(), "clipboard_get", nil).Error
		require.NotNil(t, failure)
		assert.Equal(t, fault.PolicyDenied, failure.Code)
		assert.Contains(t, failure.Message, says)
	}
}
