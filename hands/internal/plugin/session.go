package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

// session is an MCP connection to one process.
type session struct {
	*process
	client *client.Client
}

// errRefused marks a handshake that was answered, but with an error.
var errRefused = errors.New("it refused the handshake")

// connect opens with `initialize`, and only if that is refused with the newer
// handshake, which some older servers do not survive.
func connect(ctx context.Context, command func() *exec.Cmd) (*session, error) {
	legacy := client.WithLegacyProtocolOnly() //nolint:staticcheck // most plugins still speak it
	s, err := handshake(ctx, command(), legacy)
	if errors.Is(err, errRefused) {
		return handshake(ctx, command())
	}
	return s, err
}

func handshake(ctx context.Context, cmd *exec.Cmd, options ...client.ClientOption) (*session, error) {
	p, err := startProcess(cmd)
	if err != nil {
		return nil, err
	}
	s := &session{p, client.NewClient(transport.NewIO(p.stdout, p.stdin, nil), options...)}
	err = s.request(ctx, func(ctx context.Context) error {
		if err := s.client.Start(p.life); err != nil {
			return err
		}
		var hello mcp.InitializeRequest
		hello.Params.ClientInfo = mcp.Implementation{Name: "hands", Version: mcpserver.Version()}
		if _, err := s.client.Initialize(ctx, hello); err != nil {
			return fmt.Errorf("%w: %w", errRefused, err)
		}
		return nil
	})
	if err != nil {
		p.stop(err)
		return nil, startError{err, p.stderr.String()}
	}
	return s, nil
}

// startError has what the process wrote to stderr, which is safe to log only
// because no call has yet reached it.
type startError struct {
	error
	stderr string
}

func (e startError) Unwrap() error { return e.error }

// request runs one exchange. If ctx ends first, the process is killed: it could
// otherwise go on acting after the lock is released or the kill switch is on.
func (s *session) request(ctx context.Context, exchange func(context.Context) error) error {
	defer context.AfterFunc(ctx, func() { s.kill(errors.New("it did not answer in time")) })()
	s.stdout.used.Store(0)
	err := exchange(s.life)
	if _, broken := errors.AsType[*transport.Error](err); broken || err != nil && s.life.Err() != nil {
		select { // the exit status says more than a closed pipe
		case <-s.life.Done():
		case <-time.After(time.Second):
		}
		s.stop(err)
		return context.Cause(s.life)
	}
	return err
}

const maxTools = 200

func (s *session) listTools(ctx context.Context) ([]mcp.Tool, error) {
	var list *mcp.ListToolsResult
	err := s.request(ctx, func(ctx context.Context) (err error) {
		list, err = s.client.ListTools(ctx, mcp.ListToolsRequest{})
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(list.Tools) > maxTools {
		return nil, fmt.Errorf("it has %d tools, and the limit is %d", len(list.Tools), maxTools)
	}
	return list.Tools, nil
}

func (s *session) call(ctx context.Context, tool string, args json.RawMessage) (result *mcp.CallToolResult, err error) {
	err = s.request(ctx, func(ctx context.Context) error {
		result, err = s.client.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: args}})
		return err
	})
	return result, err
}

// close gives the plugin a moment to end by itself.
func (s *session) close() {
	_ = s.stdin.Close()
	select {
	case <-s.life.Done():
	case <-time.After(500 * time.Millisecond):
	}
	s.stop(errors.New("the server is shutting down"))
}
