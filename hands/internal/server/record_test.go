package server_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/fake"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/metrics"
	"github.com/devicemcp/devicemcp/shared/audit"
	"github.com/devicemcp/devicemcp/shared/schema"
)

const marker, numericMarker = "zqmarker", "8675309123"

// valid has arguments with which each tool gets past validation.
var valid = map[string]string{
	"mouse_move": `{"x": 1, "y": 1}`, "mouse_drag": `{"path": [{"x": 1, "y": 1}, {"x": 2, "y": 2}]}`,
	"keyboard_type": `{"text": "a"}`, "key_press": `{"chord": "a"}`, "find_text": `{"text": "a"}`,
	"clipboard_paste": `{"text": "a"}`, "app_open": `{"app": "Notes"}`, "app_close": `{"app": "Absent"}`,
	"window_manage": `{"window_ref": "1000:1", "action": "unminimize"}`,
	"wait":          `{"timeout_ms": 0, "condition": {"type": "window_present"}}`,
	"verify":        `{"expect": {"type": "text_present", "text": "a"}}`,
	"execute_sequence": `{"screenshot_after": false,
		"steps": [{"tool": "keyboard_type", "args": {"text": "a"},
			"guard": {"type": "window_present"}, "guard_timeout_ms": 0}]}`,
}

// plant returns a copy of v for each place in s that can hold text, with the
// marker there, and one for each object with the marker as a key.
func plant(v any, s *schema.Schema, mark any) (planted []any) {
	switch s.Type {
	case "string", "":
		return []any{mark}
	case "array":
		var first any
		if items, _ := v.([]any); len(items) > 0 {
			first = items[0]
		}
		for _, item := range plant(first, s.Items, mark) {
			planted = append(planted, []any{item})
		}
	case "object":
		members, _ := v.(map[string]any)
		with := func(name string, value any) {
			changed := map[string]any{name: value}
			for other, kept := range members {
				if other != name {
					changed[other] = kept
				}
			}
			planted = append(planted, changed)
		}
		with(marker, mark)
		for _, p := range s.Properties {
			for _, value := range plant(members[p.Name], p.Schema, mark) {
				with(p.Name, value)
			}
		}
	}
	return planted
}

func TestNoTextReachesHistoryLogsAuditOrMetrics(t *testing.T) {
	var logs bytes.Buffer
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(slog.New(slog.NewTextHandler(&logs, nil)))
	r := newDirect(t, "SECURITY__PROFILE=strict", "STATE__HISTORY_LEN=10000", "SCREENSHOT__MAX_DIM=800")
	r.agree()
	r.desk.Open(fake.Notes, "Title with "+marker, left)

	random := rand.New(rand.NewPCG(1, 2))
	odd := []any{
		json.Number(numericMarker),
		[]any{marker},
		map[string]any{"text": marker},
		`{"text": "` + marker + `"}`,
		"cmd+" + marker,
	}
	succeeded := 0
	call := func(tool string, args any) {
		text, err := json.Marshal(args)
		require.NoError(t, err)
		if r.try(tool, "%s", text).OK {
			succeeded++
		}
	}
	for _, tool := range r.server.Tools() {
		var base any
		_ = json.Unmarshal([]byte(valid[tool.Name]), &base) // the others need no arguments
		oddOne := odd[random.IntN(len(odd))]
		for _, args := range append(plant(base, tool.Schema, marker), plant(base, tool.Schema, oddOne)...) {
			call(tool.Name, args)
			if tool.Class != "read" && random.IntN(2) == 0 {
				call(
					"execute_sequence",
					map[string]any{"screenshot_after": false, "steps": []any{map[string]any{"tool": tool.Name, "args": args}}},
				)
			}
		}
	}
	r.ok(
		"verify",
		`{"expect": {"type": "any_of", "children": [
			{"type": "all_of", "children": [{"type": "clipboard_contains", "text": %q}]}]}}`,
		marker,
	)
	r.ok("clipboard_set", `{"text": %q}`, marker)
	assert.Equal(t, marker, r.ok("clipboard_get", `{}`).at("text"))
	require.Greater(t, succeeded, 10, "the calls must get past validation too")

	history, err := json.Marshal(r.server.History(10000))
	require.NoError(t, err)
	snapshot, err := metrics.Read(strings.NewReader(r.auditText()))
	require.NoError(t, err)
	var prompts string
	for _, q := range r.questions() {
		prompts += strings.ReplaceAll(q.Prompt, "Title with "+marker, "")
	}
	for name, text := range map[string]string{
		"history": string(history),
		"audit":   r.auditText(),
		"logs":    logs.String(),
		"metrics": fmt.Sprint(snapshot),
		"prompts": prompts,
	} {
		for _, planted := range []string{marker, numericMarker} {
			if i := strings.Index(text, planted); i >= 0 {
				t.Errorf("the %s has a marker: …%s", name, text[max(0, i-200):i+len(planted)])
			}
		}
	}
}

func TestHistoryKeepsWhatIsNotText(t *testing.T) {
	r := newRig(t, "STATE__HISTORY_LEN=5")
	r.ok("app_list", `{}`)
	r.ok("app_open", `{"app": "Notes"}`)
	r.ok("keyboard_type", `{"text": "é23456"}`)
	r.ok("key_press", `{"chord": "cmd+s"}`)
	r.ok("key_press", `{"chord": "shift+s"}`)
	r.fails(fault.InvalidArgs, "mouse_click", `{"x": 1, "button": "right"}`)
	state := r.ok("get_state", `{"include_history": 50}`)

	key, err := os.ReadFile(filepath.Join(r.dir, "redaction.key"))
	require.NoError(t, err)
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte("é23456"))
	assert.Equal(t, "5", state.at("history.#"))
	assert.JSONEq(t, `{"app": "Notes", "wait_for_window": true, "timeout_ms": 15000}`, state.at("history.0.args"))
	assert.JSONEq(t, `{"len": 6, "hmac_sha256": "`+hex.EncodeToString(mac.Sum(nil))+`"}`, state.at("history.1.args.text"))
	assert.Equal(
		t,
		[]string{"cmd+s", "null", "7"},
		[]string{state.at("history.2.args.chord"), state.at("history.2.error"), state.at("history.3.args.chord.len")},
	)
	assert.JSONEq(t, `{"x": 1, "button": "right"}`, state.at("history.4.args"))
	assert.Equal(t, "INVALID_ARGS", state.at("history.4.error.code"))

	digest := func(r *rig) string {
		r.desk.Open(fake.Notes, "Note", left)
		r.ok("keyboard_type", `{"text": "é23456"}`)
		return r.ok("get_state", `{"include_history": 1}`).at("history.0.args.text.hmac_sha256")
	}
	assert.Equal(t, digest(r), digest(newRig(t, "DIR="+r.dir)), "the same user")
	assert.NotEqual(t, digest(r), digest(newRig(t)), "another user")
	info, err := os.Stat(filepath.Join(r.dir, "redaction.key"))
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, info.Mode().Perm())
}

func TestAuditSaysWhatWasDoneToWhomAndWhy(t *testing.T) {
	r := newRig(t)
	r.agree()
	r.desk.Open(fake.Notes, "Note", left)
	r.desk.On("Type", func() error {
		assert.Equal(t, audit.Started, r.audited()[0].Outcome, "the action is on record before it acts")
		return nil
	})
	r.ok("keyboard_type", `{"text": "a"}`)
	r.ok("clipboard_get", `{}`)
	r.fails(fault.PolicyDenied, "app_open", `{"app": "Passwords"}`)
	r.ok("app_list", `{}`)
	var lines []string
	for _, e := range r.audited() {
		lines = append(lines, strings.Join([]string{e.Tool, e.Target, e.Decision, e.Outcome}, " "))
	}
	assert.Equal(t, []string{
		"keyboard_type com.example.Notes allow started", "keyboard_type com.example.Notes allow ok",
		"clipboard_get com.example.Notes confirmed started", "clipboard_get com.example.Notes confirmed ok",
		"app_open com.apple.Passwords deny POLICY_DENIED", "app_list  allow ok",
	}, lines)
}

func TestNothingActsWithoutTheAuditLog(t *testing.T) {
	r := newRig(t)
	require.NoError(t, os.Mkdir(filepath.Join(r.dir, "audit.jsonl"), 0o700))
	r.fails(fault.AuditFailed, "mouse_click", oneClick)
	assert.Empty(t, r.desk.Events())
	r.ok("get_state", `{}`)
}
