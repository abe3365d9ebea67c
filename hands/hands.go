// Package hands lets a Go program see and work a desktop through the tools,
// policy, kill switch and audit log of hands-mcp, and add tools of its own.
package hands

import (
	"context"
	"encoding/json"
	"io"
	"os"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/system"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/server"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

// Main runs a program and returns its exit status. Make it the first thing that
// main does: on macOS the desktop freezes unless it has the main thread.
//
//	func main() { os.Exit(hands.Main(run)) }
func Main(run func() int) int { return system.Main(run) }

// Config says how to build a Hands. The zero Config is that of hands-mcp.
type Config struct {
	// Env holds HANDS_ settings as NAME=value; later ones win. If it is nil,
	// they come from the process's environment.
	Env []string
	// Confirm, if set, asks the person in place of HANDS_SECURITY__CONFIRMATION.
	// Nothing acts while it runs. An error, a panic or 40 seconds of silence is a no.
	Confirm func(context.Context, Question) (bool, error)
}

// Question asks whether one call may run. It never holds the call's text.
type Question struct {
	Prompt string // the whole question, ready to show
	Tool   string
	App    string // the target's bundle id or name; "" if there is none, or not yet
}

// Hands is one desktop behind one policy. It is safe for concurrent use.
type Hands struct{ server *server.Server }

// New checks the settings and starts the plugins. It leaves the desktop alone
// until the first call.
func New(ctx context.Context, config Config) (*Hands, error) {
	if config.Env == nil {
		config.Env = os.Environ()
	}
	s, err := settings.Load(config.Env)
	if err != nil {
		return nil, err
	}
	var confirm dispatch.Confirmer
	if config.Confirm != nil {
		confirm = func(ctx context.Context, q dispatch.Question) (bool, error) { return config.Confirm(ctx, Question(q)) }
	}
	opened, err := server.Open(ctx, s, confirm)
	if err != nil {
		return nil, err
	}
	return &Hands{opened}, nil
}

// Dispatch calls a tool. args is nil, a json.RawMessage, or any value that
// encodes as a JSON object. A call that fails gives its envelope and an *Error.
//
// Under the context that a registered tool was given, the call is a step of that
// tool: it shares its turn at the desktop, and the rate limit slows it instead
// of refusing it.
func (h *Hands) Dispatch(ctx context.Context, tool string, args any) (Result, error) {
	text, err := json.Marshal(args)
	if err != nil {
		return Result{}, err
	}
	return resultOf(h.server.Dispatch(ctx, tool, text))
}

// Serve speaks MCP on a pair of streams until the input ends, ctx ends or the
// process is told to stop, and then closes h. A process can serve one pair at a time.
func (h *Hands) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	mcp, err := h.server.MCP()
	if err != nil {
		return err
	}
	ctx, stop := mcpserver.SignalContext(ctx)
	defer stop()
	return mcp.Serve(ctx, in, out)
}

// Close stops the calls in flight, releases all keys and buttons, ends the
// plugins and flushes the audit log. It can be repeated.
func (h *Hands) Close() error { return h.server.Close() }
