package server_test

import (
	"errors"
	"fmt"
	"image/color"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/bitmap"
	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/fake"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
)

func TestDeniedAppIsOutOfReachInTheBackground(t *testing.T) {
	r := newRig(t, "SECURITY__PROFILE=trusted")
	vault := r.desk.Open(fake.Passwords, "Vault", right)
	r.desk.Open(fake.Notes, "Note", left)
	for _, c := range [][2]string{
		{"app_open", `{"app": "passwords"}`},
		{"app_close", `{"app": "com.apple.Passwords"}`},
		{"window_focus", `{"app": "pass"}`},
		{"window_manage", fmt.Sprintf(`{"window_ref": %q, "action": "maximize"}`, vault.Ref)},
		{"mouse_move", `{"x": 500, "y": 100}`},
		{"mouse_click", `{"x": 500, "y": 100}`},
		{"mouse_click", fmt.Sprintf(`{"ref": "%s/button"}`, vault.Ref)},
		{"mouse_scroll", `{"x": 500, "y": 100, "dy": 1}`},
		{"mouse_drag", `{"path": [{"x": 10, "y": 100}, {"x": 500, "y": 100}]}`},
		{"mouse_drag", `{"path": [{"x": 400, "y": 10}, {"x": 700, "y": 500}]}`},
	} {
		r.fails(fault.PolicyDenied, c[0], "%s", c[1])
	}
	assert.Empty(t, r.desk.Events())
	assert.Empty(t, r.questions())

	require.NoError(t, r.desk.Move(t.Context(), desktop.Point{X: 500, Y: 100}))
	r.fails(fault.PolicyDenied, "mouse_click", `{}`)
}

func TestDefaultDenyListInAnyCase(t *testing.T) {
	r := newRig(t)
	for i, name := range []string{
		"KeePassXC", "keepassxc", "Bitwarden", "1Password", "com.1password.1password", "Seahorse",
		"org.gnome.seahorse.Application",
		"kwalletmanager5", "Pinentry-gtk-2", "Gcr-prompter", "Polkit-gnome-authentication-agent-1", "lxpolkit",
		"Gnome-control-center", "systemsettings5", "com.apple.systempreferences", "com.apple.keychainaccess",
	} {
		r.desk.Open(desktop.App{BundleID: "Harmless", Name: fmt.Sprint("App ", i), Aliases: []string{name}}, "", left)
		r.fails(fault.PolicyDenied, "keyboard_type", `{"text": "a"}`)
	}
}

func TestSwitchingAwayFromADeniedApp(t *testing.T) {
	for _, away := range [][2]string{
		{"app_open", `{"app": "Notes"}`},
		{"window_focus", `{"app": "Notes"}`},
		{"mouse_click", `{"x": 50, "y": 100}`},
	} {
		r := newRig(t)
		note := r.desk.Open(fake.Notes, "Note", left)
		r.desk.Open(fake.Passwords, "Vault", right)
		for _, c := range [][2]string{
			{"keyboard_type", `{"text": "a"}`},
			{"key_press", `{"chord": "Tab"}`},
			{"clipboard_paste", `{"text": "a"}`},
		} {
			r.fails(fault.PolicyDenied, c[0], "%s", c[1])
		}
		r.ok(
			"execute_sequence",
			`{"steps": [{"tool": %q, "args": %s}, {"tool": "keyboard_type", "args": {"text": "hi"}}]}`,
			away[0],
			away[1],
		)
		assert.Equal(t, "hi", r.desk.Text(note.Ref))
	}
}

func TestUnknownOwnerIsRefusedButAnEmptyDesktopIsNot(t *testing.T) {
	r := newRig(t)
	r.ok("key_press", `{"chord": "super+d"}`)
	r.ok("mouse_click", `{"x": 10, "y": 10}`)
	r.desk.Events()
	unknown := r.desk.Open(desktop.App{}, "Whose?", left)
	r.fails(fault.PolicyDenied, "keyboard_type", `{"text": "a"}`)
	r.fails(fault.PolicyDenied, "mouse_click", `{"x": 10, "y": 10}`)
	r.fails(fault.PolicyDenied, "window_focus", `{"window_ref": %q}`, unknown.Ref)
	assert.Empty(t, r.desk.Events())
	assert.Equal(t, "null", r.ok("app_list", `{}`).at("frontmost"))
}

func TestSequenceCannotReachADeniedApp(t *testing.T) {
	r := newRig(t)
	r.desk.Open(fake.Notes, "Note", left)
	const typing = `{"tool": "keyboard_type", "args": {"text": "a"}}`
	refused := r.fails(
		fault.PolicyDenied,
		"execute_sequence",
		`{"steps": [%s, {"tool": "app_open", "args": {"app": "Passwords"}}, %[1]s]}`,
		typing,
	)
	assert.Equal(t, 1, *refused.Details.Step)
	assert.Equal(t, "app_open", refused.Details.Tool)
	assert.Empty(t, r.desk.Events())

	// A shortcut can open it too, which shows only when the next step is due.
	r.desk.After("Press", func() { r.desk.Open(fake.Passwords, "Vault", right) })
	out := r.ok("execute_sequence", `{"steps": [{"tool": "key_press", "args": {"chord": "super+p"}}, %s]}`, typing)
	assert.Equal(t, "POLICY_DENIED", out.at("results.1.error.code"))
	assert.Equal(t, []string{"press super+p"}, r.desk.Events())
}

func TestInputStopsWhenItsTargetTurnsForbidden(t *testing.T) {
	changes := map[string]func(*rig){
		"a denied app comes up":        func(r *rig) { r.desk.Open(fake.Passwords, "Vault", left) },
		"a password field takes focus": func(r *rig) { r.desk.SetSecureInput(desktop.Secret) },
	}
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			during := func(method string, n int) *rig {
				r := newRig(t)
				r.desk.Open(fake.Notes, "Note", left)
				r.afterCall(method, n, func() { change(r) })
				return r
			}
			r := during("Type", 2)
			stopped := r.fails(fault.PolicyDenied, "keyboard_type", `{"text": "user\thunter2"}`)
			assert.Equal(t, 5, *stopped.Details.CharsTyped)
			assert.True(t, stopped.Details.SideEffect)
			assert.Equal(t, []string{"type user", "type \t"}, r.desk.Events())

			r = during("Press", 1)
			r.fails(fault.PolicyDenied, "key_press", `{"chord": "a", "repeat": 5}`)
			assert.Equal(t, []string{"press a"}, r.desk.Events())

			r = during("LendClipboard", 1)
			r.fails(fault.PolicyDenied, "clipboard_paste", `{"text": "a"}`)
			assert.Empty(t, r.desk.Events())
		})
	}
}

func TestDragAndDoubleClickStopAtAWindowThatAppears(t *testing.T) {
	r := newRig(t, "MOUSE__DRAG_STEPS=2")
	r.onCall("Button", 1, func() error { r.desk.Open(fake.Passwords, "Vault", right); return nil })
	cut := r.fails(fault.PolicyDenied, "mouse_drag", `{"path": [{"x": 100, "y": 10}, {"x": 500, "y": 10}]}`)
	assert.Equal(t, &desktop.Point{X: 300, Y: 10}, cut.Details.ReleasedAt)
	assert.Equal(t, []string{"move 100,10", "down left 1", "move 300,10", "up left 1"}, r.desk.Events())

	r.onCall("Button", 2, func() error { r.desk.Open(fake.Passwords, "Vault", left); return nil })
	r.fails(fault.PolicyDenied, "mouse_click", `{"count": 2}`)
	assert.Equal(t, []string{"down left 1", "up left 1"}, r.desk.Events())
}

func TestReadsSucceedButShowNothingOfADeniedApp(t *testing.T) {
	r := newRig(t)
	r.desk.Open(fake.Notes, "Note", left)
	vault := r.desk.Open(fake.Passwords, "Bank of Marker", right)
	_, err := r.desk.Type(t.Context(), desktop.Target{App: &vault.App, Window: vault.Ref}, "marker123")
	require.NoError(t, err)

	for _, c := range [][2]string{
		{"window_list", `{}`},
		{"get_ui_tree", `{}`},
		{"find_element", `{"role": "textfield"}`},
		{"find_text", `{"text": "marker"}`},
		{"verify", `{"expect": {"type": "all_of", "children": [{"type": "text_absent", "text": "z"}, ` +
			`{"type": "window_present"}]}}`},
	} {
		assert.NotContains(t, strings.ToLower(r.ok(c[0], "%s", c[1]).text), "marker", c[0])
	}
	assert.Equal(t, "true", r.ok("get_ui_tree", `{}`).at("withheld"))
	assert.Equal(
		t,
		"false",
		r.ok("verify", `{"expect": {"type": "window_present", "title": "Bank"}}`).at("passed"),
		"a title cannot be guessed",
	)
	missing := r.fails(fault.TargetNotFound, "window_focus", `{"title_match": "Bank"}`)
	assert.Contains(t, missing.Details.Candidates, fault.Candidate{Ref: vault.Ref, App: "Passwords"})

	img, err := r.ok("screenshot", `{"window_ref": %q}`, vault.Ref).pictures[0].Decode(bitmap.MaxPixels)
	require.NoError(t, err)
	colours := map[color.Color]bool{}
	for i := range 380 * 400 {
		colours[img.At(i%380, i/380)] = true
	}
	assert.Equal(t, map[color.Color]bool{desktop.Blanked: true}, colours)
}

func TestProfiles(t *testing.T) {
	for profile, asks := range map[string][]string{
		"strict":  {"mouse_move", "clipboard_get", "verify", "window_manage", "app_close"},
		"default": {"clipboard_get", "verify", "window_manage", "app_close"},
		"trusted": nil,
	} {
		r := newRig(t, "SECURITY__PROFILE="+profile)
		r.agree()
		note := r.desk.Open(fake.Notes, "Note", left)
		r.ok("app_list", `{}`)
		r.ok("mouse_move", `{"x": 1, "y": 1}`)
		r.ok("clipboard_get", `{}`)
		r.ok("verify", `{"expect": {"type": "any_of", "children": [{"type": "clipboard_contains", "text": "a"}]}}`)
		r.ok("window_manage", `{"window_ref": %q, "action": "close"}`, note.Ref)
		r.ok("app_close", `{"app": "Notes", "force": true}`)
		var asked []string
		for _, q := range r.questions() {
			asked = append(asked, q.Tool)
		}
		assert.Equal(t, asks, asked, profile)
	}
}

func TestQuestionNamesTheRealTargetAndNeverTheText(t *testing.T) {
	r := newRig(t, "SECURITY__PROFILE=strict")
	page := r.desk.Open(fake.Browser, "Quarterly report", right)
	r.desk.Open(fake.Notes, "Note", left)
	r.fails(fault.PolicyDenied, "window_manage", `{"window_ref": %q, "action": "close"}`, page.Ref)
	r.fails(fault.PolicyDenied, "keyboard_type", `{"text": "hunter2"}`)
	asked := r.questions()
	require.Len(t, asked, 2)
	assert.Equal(t, "com.example.Browser", asked[0].App)
	for _, part := range []string{`window_manage in "Browser"`, `"Quarterly report"`, `"action":"close"`} {
		assert.Contains(t, asked[0].Prompt, part)
	}
	assert.Contains(t, asked[1].Prompt, `"text":(7 characters)`)
	assert.NotContains(t, asked[1].Prompt, "hunter2")
	assert.Empty(t, r.desk.Events())
}

func TestAnyFailureToAskIsANo(t *testing.T) {
	r := newRig(t)
	r.onAsk(func() (bool, error) { return true, errors.New("no dialog") })
	r.fails(fault.PolicyDenied, "clipboard_get", `{}`)
	r.onAsk(func() (bool, error) { panic("broken") })
	r.fails(fault.PolicyDenied, "clipboard_get", `{}`)
}

func TestConsentHoldsOnlyForTheTargetThatWasNamed(t *testing.T) {
	r := newRig(t, "SECURITY__PROFILE=strict")
	note := r.desk.Open(fake.Notes, "Note", left)

	r.onAsk(func() (bool, error) { r.desk.Open(fake.Browser, "Chat", right); return true, nil })
	r.ok("keyboard_type", `{"text": "a"}`)
	assert.Equal(t, "a", r.desk.Text(note.Ref), "the focus returns from where the person answered")

	r.agree()
	r.onCall("Type", 1, func() error { r.desk.Open(fake.Browser, "Pop-up", right); return nil })
	assert.Contains(t, r.fails(fault.PolicyDenied, "keyboard_type", `{"text": "b\nc"}`).Message, "has not confirmed")

	r.desk.Events()
	r.onAsk(func() (bool, error) { r.desk.Open(fake.Passwords, "Vault", right); return true, nil })
	r.fails(fault.PolicyDenied, "keyboard_type", `{"text": "d"}`)
	assert.Empty(t, r.desk.Events())
}

func TestSequenceAsksOncePerStepBeforeAnyInput(t *testing.T) {
	r := newRig(t, `SECURITY__SECRET_PATTERNS=["hunter2"]`)
	const steps = `{"steps": [{"tool": "app_open", "args": {"app": "Notes"}},
		{"tool": "keyboard_type", "args": {"text": "hunt"}},
		{"tool": "keyboard_type", "args": {"text": "er2"}}, {"tool": "clipboard_get"}]}`
	assert.Equal(t, 2, *r.fails(fault.PolicyDenied, "execute_sequence", steps).Details.Step)
	assert.Empty(t, r.desk.Events())
	r.questions()

	r.onAsk(func() (bool, error) { assert.Empty(t, r.desk.Events()); return true, nil })
	assert.Equal(t, "4", r.ok("execute_sequence", steps).at("completed"))
	assert.Len(t, r.questions(), 2)
}

func TestRules(t *testing.T) {
	r := newRig(t, `SECURITY__SECRET_PATTERNS=["secret"]`, `SECURITY__RULES=[
		{"match_tools": ["keyboard_type"], "match_text": "rm\\s+-rf", "effect": "deny"},
		{"match_tools": ["keyboard_*"], "match_apps": ["*.notes"]},
		{"match_tools": ["keyboard_type"], "effect": "deny"},
		{"match_tools": ["get_ui_tree"], "match_apps": ["Browser"], "effect": "confirm"},
		{"match_tools": ["screenshot"], "effect": "deny"},
		{"match_apps": ["Passwords"]}]`)
	r.desk.Open(fake.Browser, "Page", right)
	r.fails(fault.PolicyDenied, "keyboard_type", `{"text": "a"}`)
	r.fails(fault.PolicyDenied, "app_open", `{"app": "Passwords"}`)

	out := r.ok(
		"execute_sequence",
		`{"steps": [{"tool": "app_open", "args": {"app": "Notes"}}, {"tool": "keyboard_type", "args": {"text": "secret"}}]}`,
	)
	assert.Equal(t, "2", out.at("completed"))
	assert.Equal(t, "POLICY_DENIED", out.at("screenshot_error.code"))
	assert.Empty(t, out.pictures)
	assert.Contains(t, r.fails(fault.PolicyDenied, "keyboard_type", `{"text": "sudo rm  -rf /"}`).Message, "rule 1")
	assert.Empty(t, r.questions())

	r.ok("get_ui_tree", `{}`)
	r.fails(fault.PolicyDenied, "get_ui_tree", `{"app": "Browser"}`)
	assert.Len(t, r.questions(), 1)
}

func TestRuleForAnUnknownToolStopsStartUp(t *testing.T) {
	_, err := newDirect(t, `SECURITY__RULES=[{"match_tools": ["keybord_type"], "effect": "deny"}]`).server.MCP()
	assert.ErrorContains(t, err, `did you mean "keyboard_type"`)
}

func TestSecretPatternsSeeTextSplitAcrossCalls(t *testing.T) {
	r := newRig(t, "SECURITY__PROFILE=trusted", `SECURITY__SECRET_PATTERNS=["sk-[A-Z]\\d{3}"]`)
	r.desk.Open(fake.Notes, "Note", left)
	for _, tool := range []string{"keyboard_type", "clipboard_paste", "clipboard_set", "find_text"} {
		r.fails(fault.PolicyDenied, tool, `{"text": "my sk-A123"}`)
	}
	r.ok("keyboard_type", `{"text": "my s"}`)
	r.ok("clipboard_paste", `{"text": "k-x"}`)
	r.ok("key_press", `{"chord": "Backspace"}`)
	r.ok("key_press", `{"chord": "shift+a"}`)
	r.fails(fault.PolicyDenied, "key_press", `{"chord": "7", "repeat": 3}`)
	r.fails(fault.PolicyDenied, "keyboard_type", `{"text": "123"}`)
	r.agree()
	r.ok("keyboard_type", `{"text": "123"}`)
	r.questions()
	r.ok("keyboard_type", `{"text": " and more"}`)
	assert.Empty(t, r.questions(), "a secret that is complete is not asked about again")
}

func TestSecureInput(t *testing.T) {
	r := newRig(t, "SECURITY__PROFILE=trusted")
	r.desk.Open(fake.Notes, "Sign in", left)
	r.desk.SetSecureInput(desktop.Secret)
	for _, c := range [][2]string{
		{"keyboard_type", `{"text": "a"}`}, {"clipboard_paste", `{"text": "a"}`}, {"clipboard_get", `{}`},
		{"key_press", `{"chord": "a"}`}, {"key_press", `{"chord": "Space"}`}, {"key_press", `{"chord": "cmd+v"}`},
		{"key_press", `{"chord": "shift+Insert"}`}, {"mouse_click", `{"button": "middle"}`},
		{"verify", `{"expect": {"type": "clipboard_contains", "text": "a"}}`},
	} {
		assert.Contains(t, r.fails(fault.PolicyDenied, c[0], "%s", c[1]).Message, "secure input")
	}
	assert.Empty(t, r.desk.Events())
	r.ok("key_press", `{"chord": "Tab"}`)

	r.desk.SetSecureInput(desktop.NotSecret)
	r.desk.On("SecureInput", func() error { return errors.New("no answer") })
	r.fails(fault.DriverError, "keyboard_type", `{"text": "a"}`)
}

func TestCopiedPasswordIsWithheld(t *testing.T) {
	r := newRig(t, "SECURITY__PROFILE=trusted")
	require.NoError(t, r.desk.WriteClipboard(t.Context(), desktop.Content{Text: "hunter2", Concealed: true}))
	r.fails(fault.PolicyDenied, "clipboard_get", `{}`)
	r.fails(fault.PolicyDenied, "verify", `{"expect": {"type": "clipboard_contains", "text": "h"}}`)
}
