package mcpserver_test

import (
	"context"
	"encoding/json"
	"errors"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/audit"
	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/shared/mcptest"
)

type none = struct{}

type count struct {
	N    float64  `json:"n" default:"1" desc:"A number."`
	Tags []string `json:"tags,omitempty" desc:"Some words."`
}

func acts(name string) mcpserver.Decl {
	return mcpserver.Decl{Name: name, Title: name, Description: "For the test."}
}

func reads(name string) mcpserver.Decl {
	decl := acts(name)
	decl.Hints.ReadOnly = true
	return decl
}

func stops(name string) mcpserver.Decl {
	decl := acts(name)
	decl.Stops = true
	return decl
}

func echo(_ context.Context, in count) (count, error) { return in, nil }

func fails(err error) func(context.Context, none) (none, error) {
	return func(context.Context, none) (none, error) { return none{}, err }
}

// newServer returns a server of these tools, and the path of its audit log.
func newServer(t *testing.T, tools ...mcpserver.Tool) (*mcpserver.Server, string) {
	path := filepath.Join(t.TempDir(), "audit.jsonl")
	return mcpserver.New(
		mcpserver.Config{Name: "test", Instructions: "Be careful.", Audit: audit.New(path), Tools: tools},
	), path
}

// audited returns "tool decision outcome" for each record.
func audited(t *testing.T, path string) (records []string) {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	for line := range strings.Lines(string(text)) {
		var record struct{ Event audit.Event }
		require.NoError(t, json.Unmarshal([]byte(line), &record))
		records = append(records, record.Event.Tool+" "+record.Event.Decision+" "+record.Event.Outcome)
	}
	return records
}

func TestResultForms(t *testing.T) {
	picture := canvas.PNG(canvas.New(3, 2, color.White))
	mcptest.Eras(t, func(t *testing.T, options mcpclient.Options) {
		server, _ := newServer(t,
			mcpserver.NewTool(reads("echo"), echo),
			mcpserver.NewTool(reads("list"), func(context.Context, none) ([]int, error) { return nil, nil }),
			mcpserver.NewTool(reads("nan"), func(context.Context, none) (count, error) { return count{N: math.NaN()}, nil }),
			mcpserver.NewTool(reads("show"), func(_ context.Context, in count) (mcpserver.Content, error) {
				p := picture
				p.Width *= int(in.N)
				return mcpserver.Content{mcpserver.Image(p), mcpserver.JSON(in)}, nil
			}),
		)
		c := mcptest.Connect(t, server, options)
		mcptest.Sweep(t, c)
		assert.Equal(t, options.Legacy, !mcp.IsModernProtocol(c.Server.ProtocolVersion))
		assert.Nil(t, c.Server.Capabilities.Resources)
		assert.Nil(t, c.Server.Capabilities.Prompts)

		assert.JSONEq(t, `{"n":2,"tags":["a"]}`, string(c.OK("echo", `{"n":"2","tags":"[\"a\"]"}`).Structured))
		assert.Equal(t, mcpclient.Result{Texts: []string{"[]"}, Kinds: []string{"text"}}, c.OK("list", nil))
		assert.Contains(t, c.Fails("nan", nil), "cannot encode the result")
		shown := c.OK("show", nil)
		assert.Equal(t, []string{"image", "text"}, shown.Kinds)
		assert.Equal(t, picture, shown.Pictures[0])
		assert.Contains(t, c.Fails("show", count{N: 1000}), "more than clients accept")
	})
}

func TestEveryCallIsAudited(t *testing.T) {
	var path string
	server, path := newServer(
		t,
		mcpserver.NewTool(reads("read"), echo),
		mcpserver.NewTool(acts("act"), func(context.Context, none) ([]string, error) { return audited(t, path), nil }),
		mcpserver.NewTool(reads("fail"), fails(errors.New(strings.Repeat("long ", 1e5)+"next step"))),
		mcpserver.NewTool(
			reads("shaped"),
			fails(&mcpserver.Failure{Code: "JAMMED", Content: mcpserver.Content{mcpserver.Text("{}")}}),
		),
		mcpserver.NewTool(reads("panic"), func(context.Context, none) (none, error) { panic("secret") }),
		mcpserver.NewRawTool(
			acts("raw"),
			json.RawMessage(`{"type":"object"}`),
			func(_ context.Context, args json.RawMessage) (mcpserver.Content, error) {
				return mcpserver.Content{mcpserver.Text(string(args))}, nil
			},
		),
	)
	c := mcptest.Connect(t, server, mcpclient.Options{})
	assert.Equal(
		t,
		[]string{"act allow started"},
		mcptest.Get[[]string](c, "act", nil),
		"the call acted before it was on disk",
	)
	c.OK("read", nil)
	c.Fails("act", `{"x":1}`)
	assert.True(t, strings.HasSuffix(c.Fails("fail", nil), "next step"))
	assert.Equal(t, "{}", c.Fails("shaped", nil))
	assert.NotContains(t, c.Fails("panic", nil), "secret")
	assert.JSONEq(t, `{"any":"5"}`, c.OK("raw", `{"any":"5"}`).Text())
	_, err := c.Call(t.Context(), "absent", nil)
	require.ErrorIs(t, err, mcp.ErrInvalidParams)

	assert.Equal(t, []string{
		"act allow started", "act allow ok", "read allow ok", "act deny INVALID_ARGS", "fail allow ERROR",
		"shaped allow JAMMED", "panic allow INTERNAL", "absent deny INVALID_ARGS",
	}, audited(t, path))
}

func TestWithoutTheAuditLogOnlyReadsAndStopsRun(t *testing.T) {
	acted := false
	server, path := newServer(t,
		mcpserver.NewTool(acts("act"), func(context.Context, none) (none, error) { acted = true; return none{}, nil }),
		mcpserver.NewTool(reads("read"), echo), mcpserver.NewTool(stops("abort"), echo),
	)
	require.NoError(t, os.Mkdir(path, 0o700))
	c := mcptest.Connect(t, server, mcpclient.Options{})
	assert.Contains(t, c.Fails("act", nil), "nothing was done: cannot write the audit log "+path)
	assert.False(t, acted)
	c.OK("read", nil)
	c.OK("abort", nil)
}

func blocks(ctx context.Context, _ none) (none, error) {
	<-ctx.Done()
	return none{}, ctx.Err()
}

func TestLoadIsRefusedButNeverAStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, path := newServer(
			t,
			mcpserver.NewTool(reads("wait"), blocks),
			mcpserver.NewTool(reads("read"), echo),
			mcpserver.NewTool(stops("abort"), echo),
		)
		c := mcptest.Connect(t, server, mcpclient.Options{})
		ctx, cancel := context.WithCancel(t.Context())
		var calls sync.WaitGroup
		for range 80 {
			calls.Go(func() { _, _ = c.Call(ctx, "wait", nil) })
		}
		synctest.Wait()
		assert.Contains(t, c.Fails("read", nil), "already running")
		c.OK("abort", nil)
		cancel()
		calls.Wait()
		assert.Contains(t, audited(t, path), "wait allow CANCELLED")

		for range 2000 {
			_, _ = c.Call(t.Context(), "read", nil)
		}
		assert.Contains(t, c.Fails("read", nil), "slow down")
		c.OK("abort", nil)
		time.Sleep(time.Second)
		c.OK("read", nil)
	})
}

func TestProgressRisesAndIsThrottled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, _ := newServer(t, mcpserver.NewTool(reads("scan"), func(ctx context.Context, _ none) (none, error) {
			for _, done := range []float64{0, 1, 2, 50, 10, 20, math.NaN(), 60, 100, 100} {
				mcpserver.Progress(ctx, done, 100, "")
				time.Sleep(40 * time.Millisecond)
			}
			return none{}, nil
		}))
		var seen []float64
		c := mcptest.Connect(
			t,
			server,
			mcpclient.Options{Progress: func(done, _ float64, _ string) { seen = append(seen, done) }},
		)
		c.OK("scan", nil)
		synctest.Wait()
		assert.Equal(t, []float64{0, 50, 60, 100}, seen)
	})
}
