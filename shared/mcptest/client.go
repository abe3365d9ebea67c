// Package mcptest tests a server as its clients see it.
package mcptest

import (
	"encoding/json"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

// Client is an MCP client that holds every result to the rules of real clients.
type Client struct {
	*mcpclient.Client
	t     testing.TB
	tools func() ([]mcpclient.Tool, error)
}

// Connect joins a client to a server in this process. Both close with the test.
func Connect(t testing.TB, server *mcpserver.Server, options mcpclient.Options) *Client {
	t.Helper()
	t.Cleanup(func() { assert.NoError(t, server.Close(), "closing the server") })
	client, err := mcpclient.InProcess(t.Context(), server.MCP(), options)
	require.NoError(t, err)
	return wrap(t, client)
}

func wrap(t testing.TB, client *mcpclient.Client) *Client {
	t.Cleanup(func() { _ = client.Close() }) // the test may have closed or killed it
	return &Client{client, t, sync.OnceValues(func() ([]mcpclient.Tool, error) { return client.Tools(t.Context()) })}
}

// Eras runs a test once in each protocol era.
func Eras(t *testing.T, test func(t *testing.T, options mcpclient.Options)) {
	t.Run("modern", func(t *testing.T) { test(t, mcpclient.Options{}) })
	t.Run("legacy", func(t *testing.T) { test(t, mcpclient.Options{Legacy: true}) })
}

// Try calls a tool that may succeed or fail. args is nil, JSON text or a value.
func (c *Client) Try(tool string, args any) mcpclient.Result {
	c.t.Helper()
	result, err := c.Call(c.t.Context(), tool, args)
	require.NoError(c.t, err)
	c.checkResult(tool, result)
	return result
}

// OK calls a tool that must succeed.
func (c *Client) OK(tool string, args any) mcpclient.Result {
	c.t.Helper()
	result := c.Try(tool, args)
	require.False(c.t, result.IsError, "%s failed: %s", tool, result.Text())
	return result
}

// Fails calls a tool that must fail, and returns what it said.
func (c *Client) Fails(tool string, args any) string {
	c.t.Helper()
	result := c.Try(tool, args)
	require.True(c.t, result.IsError, "%s should have failed, but said: %.500s", tool, result.Text())
	return result.Text()
}

// Get calls a tool that must succeed, and decodes its JSON.
func Get[T any](c *Client, tool string, args any) (v T) {
	c.t.Helper()
	require.NoError(c.t, c.OK(tool, args).Decode(&v))
	return v
}

// List returns the server's tools.
func (c *Client) List() []mcpclient.Tool {
	c.t.Helper()
	tools, err := c.tools()
	require.NoError(c.t, err)
	return tools
}

func (c *Client) checkResult(name string, result mcpclient.Result) {
	c.t.Helper()
	const maxText = 75_000 // bytes; at three a token, the most that some clients take
	assert.LessOrEqual(c.t, len(result.Text()), maxText, "%s returns too much text", name)
	for _, p := range result.Pictures {
		assert.LessOrEqual(c.t, max(p.Width, p.Height), canvas.MaxSide, "%s returns too large a picture", name)
		assert.Empty(c.t, result.Structured, "%s hides its picture behind structured content", name)
	}
	for _, tool := range c.List() {
		if tool.Name == name && tool.OutputSchema != nil && !result.IsError {
			assert.JSONEq(c.t, result.Text(), string(result.Structured), "%s: text and structured content differ", name)
			assert.NoError(c.t, validate(tool.OutputSchema, result.Structured), "%s does not keep to its output schema", name)
		}
	}
}

// validate uses a validator that we did not write.
func validate(schemaText, valueText []byte) error {
	var s jsonschema.Schema
	if err := json.Unmarshal(schemaText, &s); err != nil {
		return err
	}
	resolved, err := s.Resolve(nil)
	if err != nil {
		return err
	}
	var value any
	if err := json.Unmarshal(valueText, &value); err != nil {
		return err
	}
	return resolved.Validate(value)
}
