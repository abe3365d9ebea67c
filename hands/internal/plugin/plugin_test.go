package plugin_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/fake"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/plugin"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
	"github.com/devicemcp/devicemcp/hands/internal/tools"
	"github.com/devicemcp/devicemcp/shared/testenv"
)

type host struct {
	*dispatch.Dispatcher
	t       *testing.T
	dir     string
	desk    *fake.Desktop
	plugins []*plugin.Plugin
}

func newHost(t *testing.T, env ...string) *host {
	h := &host{t: t, dir: t.TempDir(), desk: fake.New()}
	require.NoError(t, os.Mkdir(h.path("plugins"), 0o700))
	s, err := settings.Load(append(env, "HANDS_DIR="+h.dir, "HANDS_SECURITY__AUDIT_PATH="+h.path("audit.jsonl"),
		"HANDS_SECURITY__KILL_SWITCH_PATH="+h.path("KILL"), "HANDS_SECURITY__MAX_ACTIONS_PER_S=1000"))
	require.NoError(t, err)
	h.Dispatcher = dispatch.New(
		s,
		h.desk.Parts(),
		func(context.Context, dispatch.Question) (bool, error) { return false, nil },
	)
	require.NoError(t, h.Register(tools.All(h.Dispatcher)...))
	t.Cleanup(func() { plugin.Close(h.plugins) })
	return h
}

func (h *host) path(name string) string { return filepath.Join(h.dir, name) }

// add writes a manifest for the peer in one of its modes, and returns its path.
func (h *host) add(name, mode, more string) string {
	self, err := os.Executable()
	require.NoError(h.t, err)
	text := fmt.Sprintf(
		`{"command": %q, "env": {"PEER": %q, "PEER_PID_FILE": %q, "PEER_KILL_FILE": %q}%s}`,
		self,
		mode,
		h.path(name+".pid"),
		h.path("KILL"),
		more,
	)
	path := h.path("plugins/" + name + ".json")
	require.NoError(h.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (h *host) load() { h.plugins = plugin.Load(h.t.Context(), h.Dispatcher) }

func (h *host) call(tool, args string) string {
	text, err := h.Dispatch(h.t.Context(), tool, json.RawMessage(args)).MarshalJSON()
	require.NoError(h.t, err)
	return string(text)
}

func (h *host) pid(name string) string {
	pid, err := os.ReadFile(h.path(name + ".pid"))
	require.NoError(h.t, err)
	return string(pid)
}

func assertEnds(t *testing.T, pid string) {
	t.Helper()
	ps := testenv.Program(t, "ps")
	assert.Eventually(t, func() bool {
		state, _ := exec.Command(ps, "-o", "stat=", "-p", pid).Output()
		return len(state) == 0 || state[0] == 'Z'
	}, time.Minute, 20*time.Millisecond, "process %s lives on", pid)
}

func TestToolsPassThroughThePipeline(t *testing.T) {
	t.Setenv("HANDS_PLUGINS", "every plugin's settings")
	h := newHost(t, `HANDS_PLUGINS={"peer": {"token": 1}, "other": 2}`, `HANDS_SECURITY__SECRET_PATTERNS=["hunter2"]`)
	h.add("peer", "works", `, "classes": {"misbehave": "read"}`)
	h.load()
	require.NoError(t, h.plugins[0].Err)

	out := h.call("echo", `{"text": "private words", "node": "{\"size\": 2}"}`)
	assert.Contains(t, out, `"got":{"node":{"size":2},"text":"private words"},"others":"","settings":{"token":1}`)
	assert.NotContains(t, out, `"ok":false`)
	assert.Contains(t, h.call("echo", `{}`), "text is required")
	assert.Contains(t, h.call("echo", `{"text": "", "txet": 1}`), "unknown argument")
	assert.Contains(t, h.call("echo", `{"text": "", "node": {"size": 10}}`), "at most 9")
	assert.Contains(t, h.call("echo", `{"text": "hunter2"}`), "POLICY_DENIED")
	assert.Contains(
		t,
		h.call(
			"execute_sequence",
			`{"screenshot_after": false, "steps": [{"tool": "echo", "args": {"text": "private words"}}]}`,
		),
		`"completed":1`,
	)

	h.desk.Open(fake.Passwords, "Vault", desktop.Region{Width: 9, Height: 9})
	assert.Contains(t, h.call("echo", `{"text": "a"}`), "POLICY_DENIED", "its own hint does not make it a read")
	assert.Contains(t, h.call("misbehave", `{"how": "politely"}`), `"text":"politely"`)

	log, err := os.ReadFile(h.path("audit.jsonl"))
	require.NoError(t, err)
	assert.Contains(t, string(log), `"tool":"echo"`)
	assert.NotContains(t, string(log), "private words")

	published, err := json.Marshal(h.plugins[0].Tools[0].Schema)
	require.NoError(t, err)
	assert.JSONEq(t, `{"type": "object", "required": ["text"], "additionalProperties": false, "properties": {
		"text": {"type": "string", "description": "Words."},
		"any": {"description": "A value of any form."},
		"list": {"type": "array", "items": {"description": "A value of any form."}},
		"node": {"type": "object", "description": "A node.", "additionalProperties": false,
			"properties": {"size": {"type": "integer", "maximum": 9},
			"next": {"description": "A value of any form."}}}}}`, string(published))
}

func TestWhatIsNotTrustedNeverStarts(t *testing.T) {
	h := newHost(t, `HANDS_SECURITY__PLUGIN_ALLOWLIST=["open", "typo"]`)
	require.NoError(t, os.Chmod(h.add("open", "works", ""), 0o666))
	h.add("typo", "works", `, "classes": {"echo": "harmless"}`)
	h.add("unlisted", "works", "")
	h.load()
	assert.ErrorContains(t, h.plugins[0].Err, "other users can write")
	assert.ErrorContains(t, h.plugins[1].Err, "not read, act or sensitive")
	assert.True(t, h.plugins[2].Skipped)

	shared := newHost(t)
	shared.add("peer", "works", "")
	require.NoError(t, os.Chmod(shared.path("plugins"), 0o777))
	shared.load()
	assert.ErrorContains(t, shared.plugins[0].Err, "other users can write")

	for _, dir := range []string{h.dir, shared.dir} {
		started, err := filepath.Glob(dir + "/*.pid")
		require.NoError(t, err)
		assert.Empty(t, started)
	}
}

func TestAPluginThatFailsToStartAddsNothing(t *testing.T) {
	h := newHost(t)
	causes := []string{"already a tool named screenshot", "exit status 3", "more than 32 MB", "none of its tools"}
	for _, mode := range []string{"clashes", "crashes", "floods"} {
		h.add(mode, mode, "")
	}
	h.add("misclassed", "works", `, "classes": {"ecko": "sensitive"}`)
	before := h.Names()
	h.load()
	for i, p := range h.plugins {
		assert.ErrorContains(t, p.Err, causes[i])
		assertEnds(t, h.pid(p.Name))
	}
	assert.Equal(t, before, h.Names())

	h = newHost(t)
	h.add("hangs", "hangs", "")
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	assert.Error(t, plugin.Load(ctx, h.Dispatcher)[0].Err)
}

func TestAFailedCallIsAToolErrorAndTheNextOneWorks(t *testing.T) {
	h := newHost(t)
	h.add("peer", "works", "")
	h.load()
	for how, says := range map[string]string{
		"die":    "exit status 7",
		"flood":  "more than 32 MB",
		"fail":   "it went wrong",
		"ramble": "the limit is",
	} {
		out := h.call("misbehave", fmt.Sprintf(`{"how": %q}`, how))
		assert.Contains(t, out, "TOOL_ERROR")
		assert.Contains(t, out, says)
		assert.Contains(t, h.call("echo", `{"text": "a"}`), `"ok":true`, "after %s", how)
	}
	assert.Equal(t, 2000, h.Dispatch(t.Context(), "misbehave", json.RawMessage(`{"how": "draw"}`)).Images[0].Width)
}

func TestKillSwitchAndCloseEndAPluginWithItsChildren(t *testing.T) {
	testenv.Program(t, "sleep") // the plugin's child
	for _, end := range []func(*host){
		func(h *host) { assert.Contains(t, h.call("misbehave", `{"how": "hang"}`), "KILL_SWITCH") },
		func(h *host) { plugin.Close(h.plugins) },
	} {
		h := newHost(t)
		h.add("peer", "works", "")
		h.load()
		_, child, _ := strings.Cut(h.call("misbehave", `{"how": "fork"}`), `"text":`)
		require.Regexp(t, `^"\d+"}$`, child)
		end(h)
		assertEnds(t, h.pid("peer"))
		assertEnds(t, strings.Trim(child, `"}`))
	}
}
