// Package mcpclient is the MCP client behind `demo`, `call` and the tests.
package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// Options say what kind of client to be.
type Options struct {
	// Legacy opens with `initialize`, as clients before protocol 2026-07-28 do.
	Legacy bool
	// Answer stands for the person. Without it the client declares no elicitation.
	Answer func(Form) Reply
	// Progress receives progress notifications. Without it none are asked for.
	Progress func(done, total float64, message string)
}

// Client is a connection to one server. It is safe for concurrent use.
type Client struct {
	// MCP is the protocol client, for resources and prompts.
	MCP *client.Client
	// Server is what the server said of itself.
	Server *mcp.InitializeResult

	options Options
	serial  atomic.Int64
	wait    func() error // for the server's process, if there is one
}

// InProcess connects to a server in this process.
func InProcess(ctx context.Context, s *server.MCPServer, options Options) (*Client, error) {
	var handlers []transport.InProcessOption
	if options.Answer != nil {
		handlers = append(handlers, transport.WithElicitationHandler(person(options.Answer)))
	}
	return connect(ctx, transport.NewInProcessTransportWithOptions(s, handlers...), options, func() error { return nil })
}

// Start runs cmd, whose Stdin and Stdout must be unset, and connects to it.
func Start(ctx context.Context, cmd *exec.Cmd, options Options) (*Client, error) {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	cmd.WaitDelay = time.Second // a grandchild may keep stderr open
	return connect(ctx, transport.NewIO(stdout, stdin, nil), options, func() error {
		defer time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
		return cmd.Wait()
	})
}

func connect(ctx context.Context, link transport.Interface, options Options, wait func() error) (*Client, error) {
	// A slow start must not be taken for a server of the older era.
	clientOptions := []client.ClientOption{client.WithDiscoverTimeout(time.Minute)}
	if options.Legacy {
		clientOptions = append(clientOptions, client.WithProtocolVersion(mcp.LATEST_LEGACY_PROTOCOL_VERSION))
	}
	if options.Answer != nil {
		clientOptions = append(clientOptions, client.WithElicitationHandler(person(options.Answer)))
	}
	c := &Client{MCP: client.NewClient(link, clientOptions...), options: options, wait: wait}
	c.MCP.OnNotification(c.notified)
	err := c.MCP.Start(context.WithoutCancel(ctx))
	if err == nil {
		var hello mcp.InitializeRequest
		hello.Params.ClientInfo = mcp.Implementation{Name: "devicemcp", Version: "1"}
		c.Server, err = c.MCP.Initialize(ctx, hello)
	}
	if err != nil {
		return nil, fmt.Errorf("connecting to the server: %w", errors.Join(err, c.Close()))
	}
	return c, nil
}

// Close ends the server's input and, if it is a process, waits for it to exit.
func (c *Client) Close() error { return errors.Join(c.MCP.Close(), c.wait()) }

func (c *Client) notified(n mcp.JSONRPCNotification) {
	if n.Method != "notifications/progress" || c.options.Progress == nil {
		return
	}
	done, _ := n.Params.AdditionalFields["progress"].(float64)
	total, _ := n.Params.AdditionalFields["total"].(float64)
	message, _ := n.Params.AdditionalFields["message"].(string)
	c.options.Progress(done, total, message)
}

// Call calls a tool. args is nil, JSON text as a string, or any value to encode.
// A tool's own failure is a Result with IsError; the error is the protocol's.
func (c *Client) Call(ctx context.Context, tool string, args any) (Result, error) {
	if text, ok := args.(string); ok {
		args = json.RawMessage(text)
	}
	request := mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: args}}
	if c.options.Progress != nil {
		request.Params.Meta = &mcp.Meta{ProgressToken: c.serial.Add(1)}
	}
	result, err := c.MCP.CallTool(ctx, request)
	if err != nil {
		return Result{}, fmt.Errorf("calling %s: %w", tool, err)
	}
	return resultOf(result)
}

// HomeEnv returns the variables that keep a server's files inside dir.
func HomeEnv(dir string) []string {
	return []string{"HOME=" + dir, "USERPROFILE=" + dir, "XDG_STATE_HOME=", "XDG_CACHE_HOME="}
}
