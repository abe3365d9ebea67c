package mcpserver_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/shared/schema"
)

// askTool asks n times, and reports each answer.
var askTool = mcpserver.NewTool(acts("ask"), func(ctx context.Context, in count) (answers []string, _ error) {
	for range int(in.N) {
		a := mcpserver.Ask(ctx, mcpserver.Form{Message: "Scan?", Fields: []mcpserver.Field{
			mcpserver.Checkbox(
				"allow",
				"Allow",
			),
			{Name: "width", Schema: &schema.Schema{Type: "number", Description: "Width", Default: json.RawMessage("900")}},
		}})
		width, _ := a.Values["width"].(float64)
		answers = append(answers, fmt.Sprint(a.Action, " ", a.Ticked("allow"), " ", width, " ", a.Took))
	}
	return answers, nil
})

func TestAsk(t *testing.T) {
	ticked := map[string]any{"allow": true, "width": 901.5}
	for want, tc := range map[string]struct {
		after time.Duration
		reply mcpclient.Reply
	}{
		"accept true 901.5 3s":   {3 * time.Second, mcpclient.Reply{Action: "accept", Values: ticked}},
		"accept false 0 0s":      {0, mcpclient.Reply{Action: "accept", Values: map[string]any{"allow": "true"}}},
		"decline false 0 0s":     {0, mcpclient.Reply{Action: "decline", Values: ticked}},
		"cancel false 0 0s":      {0, mcpclient.Reply{Action: "cancel"}},
		"unanswered false 0 40s": {41 * time.Second, mcpclient.Reply{Action: "accept", Values: ticked}},
	} {
		mcptest.Eras(t, func(t *testing.T, options mcpclient.Options) {
			synctest.Test(t, func(t *testing.T) {
				options.Answer = func(form mcpclient.Form) mcpclient.Reply {
					assert.Equal(t, "false", string(form.Fields.Get("allow").Default))
					time.Sleep(tc.after)
					return tc.reply
				}
				server, path := newServer(t, askTool)
				assert.Equal(t, []string{want}, mcptest.Get[[]string](mcptest.Connect(t, server, options), "ask", nil))
				assert.Equal(t, []string{"ask allow started", "ask allow ok"}, audited(t, path))
				time.Sleep(time.Minute)
			})
		})
	}
}

func TestAskTwiceAndWithoutForms(t *testing.T) {
	mcptest.Eras(t, func(t *testing.T, options mcpclient.Options) {
		synctest.Test(t, func(t *testing.T) {
			server, _ := newServer(t, askTool)
			assert.Equal(
				t,
				[]string{"unanswered false 0 0s"},
				mcptest.Get[[]string](mcptest.Connect(t, server, options), "ask", nil),
			)
			options.Answer = mcpclient.Agree
			assert.Equal(
				t,
				[]string{"accept true 0 0s", "accept true 0 0s"},
				mcptest.Get[[]string](mcptest.Connect(t, server, options), "ask", count{N: 2}),
			)
		})
	})
}

func TestRequestStateCannotBeForgedMovedOrReused(t *testing.T) {
	server, _ := newServer(t, askTool, mcpserver.NewTool(acts("other"), echo))
	defer server.Close()
	c, err := client.NewInProcessClientWithOptions(server.MCP(), client.WithManualInputRoundTrips(),
		client.WithClientCapabilities(mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapability{}}))
	require.NoError(t, err)
	defer c.Close()
	require.NoError(t, c.Start(t.Context()))
	_, err = c.Initialize(t.Context(), mcp.InitializeRequest{})
	require.NoError(t, err)

	// Every request carries a yes, asked for or not.
	call := func(tool string, n float64, state string) *mcp.CallToolResult {
		var yes mcp.ElicitationResult
		yes.Action, yes.Content = "accept", map[string]any{"allow": true}
		request := mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: count{N: n}}}
		request.Params.RequestState = state
		request.Params.InputResponses = mcp.InputResponses{"question": mcp.NewElicitationInputResponse(yes)}
		result, err := c.CallTool(t.Context(), request)
		require.NoError(t, err)
		return result
	}
	open := func() string {
		result := call("ask", 1, "")
		require.True(t, result.NeedsInput(), "an answer counted before its question")
		return result.RequestState
	}
	assert.True(t, call("ask", 1, "forged").IsError)
	assert.True(t, call("ask", 2, open()).IsError)
	assert.True(t, call("other", 1, open()).IsError)
	state := open()
	assert.Contains(t, mcp.GetTextFromContent(call("ask", 1, state).Content[0]), "accept true")
	assert.True(t, call("ask", 1, state).IsError)
}
