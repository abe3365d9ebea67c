package bridgemode

import (
	"encoding/json"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/audit"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/bridgemock"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
)

type args = map[string]any

// chat is an MCP client, and the person behind it.
type chat struct {
	*mcptest.Client
	t       *testing.T
	config  Config
	mock    *bridgemock.Mock
	project string

	mu     sync.Mutex
	forms  []mcpclient.Form
	answer func(mcpclient.Form) mcpclient.Reply
}

func configFor(t *testing.T, url, agent, person string) Config {
	dir := t.TempDir()
	return Config{
		URL: url, AgentToken: agent, PersonToken: person, VisitHours: 8, Relay: true, StateDir: dir,
		Downloads: filedir.New(filepath.Join(dir, "downloads")), Audit: audit.New(filepath.Join(dir, "audit.jsonl")),
	}
}

// newChat starts a simulated site, and a client whose person agrees to everything.
func newChat(t *testing.T, site *world.World, density float64, options mcpclient.Options) *chat {
	mock, err := bridgemock.Start(scannersim.Options{World: site, Speed: 2000, Density: density, Empty: true}, "test")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, mock.Close()) })
	c := &chat{
		t:      t,
		mock:   mock,
		config: configFor(t, mock.URL, mock.AgentToken, mock.PersonToken),
		answer: mcpclient.Agree,
	}
	options.Answer = c.ask
	c.connect(options)
	c.project = mcptest.Get[api.Project](c.Client, "scanner_create_project", args{"name": "Mill Lane"}).ProjectID
	return c
}

func quickChat(t *testing.T) *chat {
	t.Parallel()
	return newChat(t, world.Room(), 0.03, mcpclient.Options{})
}

// connect starts the server afresh, as a client's restart does.
func (c *chat) connect(options mcpclient.Options) {
	c.Client = mcptest.Connect(c.t, New(c.config), options)
}

func (c *chat) ask(form mcpclient.Form) mcpclient.Reply {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.forms = append(c.forms, form)
	return c.answer(form)
}

func (c *chat) person(answer func(mcpclient.Form) mcpclient.Reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answer = answer
}

func (c *chat) asked() []mcpclient.Form {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.forms
}

// in adds the project to some arguments.
func (c *chat) in(a args) args {
	a["project_id"] = c.project
	return a
}

func get[T any](c *chat, tool string, a args) T {
	c.t.Helper()
	return mcptest.Get[T](c.Client, tool, a)
}

// finish waits for a job that must succeed.
func (c *chat) finish(j api.Job) api.JobResult {
	c.t.Helper()
	j = get[struct{ Job api.Job }](c, "scanner_wait_for_job", args{"job_id": j.JobID, "timeout_s": 300}).Job
	require.Equal(c.t, api.Succeeded, j.State, "%v", j.Problem)
	return *j.Result
}

func (c *chat) dome() string {
	c.t.Helper()
	return c.finish(get[api.Job](c, "scanner_start_scan", c.in(args{"mode": "STD_L0"}))).ScanID
}

// follow waits until a run needs something or is over.
func (c *chat) follow(run api.Run) api.Run {
	c.t.Helper()
	run = get[struct{ Run api.Run }](c, "scanner_wait_for_run", args{"run_id": run.RunID, "timeout_s": 300}).Run
	require.Nil(c.t, run.Problem)
	return run
}

// submitAsIs accepts a form with the values that it came with.
func submitAsIs(form mcpclient.Form) mcpclient.Reply {
	values := args{}
	for _, field := range form.Fields {
		var value any
		_ = json.Unmarshal(field.Default, &value)
		values[field.Name] = value
	}
	return mcpclient.Reply{Action: "accept", Values: values}
}

func always(action string) func(mcpclient.Form) mcpclient.Reply {
	return func(mcpclient.Form) mcpclient.Reply { return mcpclient.Reply{Action: action} }
}
