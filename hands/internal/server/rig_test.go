package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/fake"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/server"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
	"github.com/devicemcp/devicemcp/shared/audit"
	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
)

// rig is a server on a simulated 800x600 desktop, with a person who can be asked.
type rig struct {
	t      *testing.T
	dir    string
	desk   *fake.Desktop
	server *server.Server
	client *mcptest.Client // nil where the dispatcher is called directly

	mu     sync.Mutex
	asked  []dispatch.Question
	answer func() (bool, error)
}

var (
	left  = desktop.Region{X: 0, Y: 0, Width: 380, Height: 400}
	right = desktop.Region{X: 420, Y: 0, Width: 380, Height: 400}
)

// load gives settings that keep to dir and do not dawdle. Names lack their HANDS_.
func load(t testing.TB, dir string, extra ...string) *settings.Settings {
	env := append([]string{
		"DIR=" + dir, "SECURITY__AUDIT_PATH=" + dir + "/audit.jsonl", "SECURITY__KILL_SWITCH_PATH=" + dir + "/KILL",
		"SECURITY__MAX_ACTIONS_PER_S=100000", "MOUSE__CLICK_DELAY_MS=0", "MOUSE__DRAG_DURATION_MS=0",
		"KEYBOARD__CHUNK_DELAY_MS=0", "CLIPBOARD__RESTORE_DELAY_MS=0", "WAITER__POLL_START_MS=1",
		"OBSERVE__AFTER_ACTIONS=false",
	}, extra...)
	for i := range env {
		env[i] = "HANDS_" + env[i]
	}
	s, err := settings.Load(env)
	require.NoError(t, err)
	return s
}

// newDirect makes a rig without MCP, as tests on a simulated clock need.
func newDirect(t *testing.T, extra ...string) *rig {
	r := &rig{t: t, dir: t.TempDir(), desk: fake.New(), answer: func() (bool, error) { return false, nil }}
	r.desk.SetDisplays(desktop.Display{ID: 1, Bounds: desktop.Region{Width: 800, Height: 600}, Scale: 1, Main: true})
	var err error
	r.server, err = server.New(t.Context(), load(t, r.dir, extra...), r.desk.Parts(), r.confirm)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, r.server.Close()) })
	return r
}

func newRig(t *testing.T, extra ...string) *rig {
	r := newDirect(t, extra...)
	mcp, err := r.server.MCP()
	require.NoError(t, err)
	r.client = mcptest.Connect(t, mcp, mcpclient.Options{})
	return r
}

func (r *rig) confirm(_ context.Context, q dispatch.Question) (bool, error) {
	r.mu.Lock()
	r.asked = append(r.asked, q)
	answer := r.answer
	r.mu.Unlock()
	return answer()
}

func (r *rig) onAsk(answer func() (bool, error)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

func (r *rig) agree() { r.onAsk(func() (bool, error) { return true, nil }) }

// questions returns what was asked since the last call.
func (r *rig) questions() (asked []dispatch.Question) {
	r.mu.Lock()
	defer r.mu.Unlock()
	asked, r.asked = r.asked, nil
	return asked
}

func (r *rig) kill() { assert.NoError(r.t, os.WriteFile(filepath.Join(r.dir, "KILL"), nil, 0o600)) }

// reply is an envelope with its pictures.
type reply struct {
	OK        bool
	RequestID string `json:"request_id"`
	Error     failure
	text      string
	pictures  []canvas.Picture
}

type failure struct {
	Code                 fault.Code
	Message, Remediation string
	Retryable            bool
	Details              fault.Details
}

func parse(t testing.TB, text string, pictures []canvas.Picture) reply {
	out := reply{text: text, pictures: pictures}
	assert.NoError(t, json.Unmarshal([]byte(text), &out), text)
	return out
}

// at returns the JSON below a path such as "results.0.ok", or "" if there is none.
func (r reply) at(path string) string {
	v := json.RawMessage(r.text)
	for key := range strings.SplitSeq(path, ".") {
		members := map[string]json.RawMessage{}
		var items []json.RawMessage
		if json.Unmarshal(v, &members) != nil && json.Unmarshal(v, &items) == nil {
			for i, item := range items {
				members[fmt.Sprint(i)] = item
			}
			members["#"] = fmt.Append(nil, len(items))
		}
		v = members[key]
	}
	return strings.Trim(string(v), `"`)
}

func (r *rig) try(tool, args string, values ...any) reply {
	r.t.Helper()
	args = fmt.Sprintf(args, values...)
	if r.client == nil {
		envelope := r.server.Dispatch(r.t.Context(), tool, json.RawMessage(args))
		text, err := envelope.MarshalJSON()
		assert.NoError(r.t, err)
		return parse(r.t, string(text), envelope.Images)
	}
	result := r.client.Try(tool, args)
	out := parse(r.t, result.Text(), result.Pictures)
	assert.Equal(r.t, !out.OK, result.IsError, "isError")
	return out
}

func (r *rig) ok(tool, args string, values ...any) reply {
	r.t.Helper()
	out := r.try(tool, args, values...)
	require.True(r.t, out.OK, "%s: %s", tool, out.text)
	return out
}

func (r *rig) fails(code fault.Code, tool, args string, values ...any) failure {
	r.t.Helper()
	out := r.try(tool, args, values...)
	require.Equal(r.t, code, out.Error.Code, "%s %.200s: %s", tool, args, out.text)
	return out.Error
}

// start makes a call in the background.
func (r *rig) start(tool, args string) <-chan reply {
	done := make(chan reply, 1)
	go func() { done <- r.try(tool, "%s", args) }()
	return done
}

func (r *rig) auditText() string {
	text, err := os.ReadFile(filepath.Join(r.dir, "audit.jsonl"))
	require.NoError(r.t, err)
	return string(text)
}

func (r *rig) audited() (events []audit.Event) {
	for line := range strings.Lines(r.auditText()) {
		var record struct{ Event audit.Event }
		require.NoError(r.t, json.Unmarshal([]byte(line), &record))
		events = append(events, record.Event)
	}
	return events
}

// onCall runs fn before the nth call, from 1, of a driver method.
func (r *rig) onCall(method string, n int, fn func() error) {
	r.desk.On(method, func() error {
		n--
		if n == 0 {
			return fn()
		}
		return nil
	})
}

// afterCall runs fn after the nth call, from 1, of a driver method.
func (r *rig) afterCall(method string, n int, fn func()) {
	r.desk.After(method, func() {
		n--
		if n == 0 {
			fn()
		}
	})
}
