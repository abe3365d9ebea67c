package mcpserver

import (
	"context"
	"errors"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// call is one run of a tool's function. From protocol 2026-07-28 a question to
// the person ends the request and the answer starts another, so a call has its
// own goroutine, and each request attends it in turn.
type call struct {
	server    *Server
	tool      string
	arguments any
	canAsk    bool

	cancel    context.CancelFunc
	questions chan *question
	done      chan *mcp.CallToolResult

	mu       sync.Mutex
	progress *progress // nil unless the attending request wants it
}

type callKey struct{}

// callOf returns nil outside a tool call.
func callOf(ctx context.Context) *call {
	c, _ := ctx.Value(callKey{}).(*call)
	return c
}

func (s *Server) handler(t Tool) server.ToolHandlerFunc {
	return func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if withdrawn(ctx) && !t.Stops {
			return nil, errWithheld // it was cancelled in the queue
		}
		c, err := s.take(ctx, t, request)
		if err != nil {
			return s.errorResult(err), nil
		}
		defer c.setProgress(nil)
		return c.attend(ctx)
	}
}

// take returns the call that a request starts or carries on.
func (s *Server) take(ctx context.Context, t Tool, request mcp.CallToolRequest) (*call, error) {
	if request.Params.RequestState == "" {
		return s.start(ctx, t, request)
	}
	return s.resume(ctx, request)
}

func (s *Server) start(ctx context.Context, t Tool, request mcp.CallToolRequest) (*call, error) {
	if !s.calls.Join() {
		return nil, errors.New("the server is shutting down; nothing was done")
	}
	c := &call{
		server:    s,
		tool:      t.Name,
		arguments: request.Params.Arguments,
		canAsk:    showsForms(ctx),
		questions: make(chan *question),
		done:      make(chan *mcp.CallToolResult, 1),
		progress:  progressOf(ctx, request),
	}
	callCtx, cancel := context.WithCancel(context.WithValue(s.calls.Life(), callKey{}, c))
	c.cancel = cancel
	go func() {
		defer s.calls.Leave()
		defer cancel()
		c.done <- s.execute(callCtx, t, rawArguments(request))
	}()
	return c, nil
}

// attend serves the call for as long as the request in ctx lasts.
func (c *call) attend(ctx context.Context) (*mcp.CallToolResult, error) {
	for ctx.Err() == nil {
		select {
		case result := <-c.done:
			return result, nil
		case <-ctx.Done():
		case q := <-c.questions:
			if server.IsModernRequest(ctx) {
				return c.server.park(q), nil
			}
			c.server.elicit(ctx, q)
		}
	}
	// Judged before the tool hears of it: a client that sees the tool stop may end the input.
	byClient := withdrawn(ctx)
	c.setProgress(nil)
	c.cancel()
	result := <-c.done
	if byClient {
		return nil, errWithheld
	}
	return result, nil
}
