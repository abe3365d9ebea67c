// Package mcpserver serves typed tools over MCP, in both protocol eras.
//
// It keeps, once, what every server owes its clients and its device: portable
// schemas, checked arguments, errors that a model can read, an audit record of
// each call, limits on load, and a halted device on every way out.
package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"golang.org/x/time/rate"

	"github.com/devicemcp/devicemcp/shared/audit"
	"github.com/devicemcp/devicemcp/shared/lifetime"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// MaxWait is the longest that a call should wait for anything, unless its
// caller asked for more. Clients give up at about a minute.
const MaxWait = 40 * time.Second

// Time allowed on the way out, since a kill may follow.
const (
	drainTime = time.Second
	haltTime  = 4 * time.Second
)

// Config describes a server. Its tools are fixed for the server's life.
type Config struct {
	Name         string
	Instructions string // under 2,048 characters, safety first
	Tools        []Tool
	// Absent names the tools that other settings would add, each with how to get
	// it. They are not listed, and a call to one is refused in those words.
	Absent map[string]string

	// Audit receives every call but those of raw tools. It is required.
	Audit *audit.Log
	// Halt leaves the device safe and frees what the server holds. It runs
	// once, after calls were cancelled, and must keep to its context's deadline.
	Halt func(context.Context) error

	// ErrorText words the result of a failed call. The default is the error's text.
	ErrorText func(error) string
}

// Server is an MCP server.
type Server struct {
	config Config
	mcp    *server.MCPServer
	// notify sends a notification for the request in ctx.
	notify func(ctx context.Context, method string, params map[string]any) error

	limiter *rate.Limiter
	busy    atomic.Int32

	calls     *lifetime.Group // stopped by Close
	closeOnce sync.Once

	mu     sync.Mutex
	parked map[string]*question
}

// New builds a server. It touches neither the device nor the audit log.
func New(config Config) *Server {
	s := &Server{
		config:  config,
		calls:   lifetime.New(),
		limiter: rate.NewLimiter(callsPerSecond, callBurst),
		parked:  map[string]*question{},
	}
	hooks := new(server.Hooks)
	hooks.AddOnError(s.auditUnknownTool)
	hooks.AddAfterListTools(s.hideAbsent)
	s.mcp = server.NewMCPServer(
		config.Name,
		Version(),
		server.WithInstructions(config.Instructions),
		server.WithHooks(hooks),
		server.WithToolCapabilities(false),
	)
	s.notify = s.mcp.SendNotificationToClient
	for _, t := range config.Tools {
		s.mcp.AddTool(t.definition(), s.handler(t))
	}
	for name := range config.Absent {
		s.mcp.AddTool(mcp.NewTool(name), s.refuseAbsent)
	}
	return s
}

// MCP returns the protocol server, for a client in the same process, and for
// adding resources or prompts before Serve.
func (s *Server) MCP() *server.MCPServer { return s.mcp }

// Close cancels the calls in flight, halts the device and flushes the audit
// log. It returns within a few seconds even if a call is stuck. Only the first
// Close does anything.
func (s *Server) Close() (err error) {
	s.closeOnce.Do(func() {
		s.calls.Stop()
		s.calls.Drain(drainTime)
		err = s.halt()
		s.calls.Drain(drainTime) // halting may have freed a stuck call
		err = errors.Join(err, s.config.Audit.Flush())
	})
	return err
}

func (s *Server) halt() error {
	if s.config.Halt == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), haltTime)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- rescue.Call(func() error { return s.config.Halt(ctx) }) }()
	select {
	case err := <-done:
		return err
	case <-time.After(haltTime + drainTime):
		return errors.New("the device did not halt in time; check it")
	}
}

func (s *Server) auditUnknownTool(_ context.Context, _ any, _ mcp.MCPMethod, message any, err error) {
	if request, ok := message.(*mcp.CallToolRequest); ok && errors.Is(err, server.ErrToolNotFound) {
		s.auditNoTool(request.Params.Name)
	}
}

func (s *Server) record(e audit.Event) {
	if err := s.config.Audit.Record(e); err != nil {
		slog.Error("a call is missing from the audit log", "tool", e.Tool, "cause", err)
	}
}

func rawArguments(request mcp.CallToolRequest) json.RawMessage {
	if len(request.Params.RawArguments) == 0 {
		return json.RawMessage("{}")
	}
	return request.Params.RawArguments
}
