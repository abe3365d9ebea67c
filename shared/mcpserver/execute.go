package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/devicemcp/devicemcp/shared/audit"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// Limits on load, far above what an agent does on purpose. maxBusy stays below
// the number of workers, so that a tool that stops the device never queues.
const (
	callsPerSecond = 200
	callBurst      = 2000
	workers        = 100
	maxBusy        = 80
)

// Outcomes in the audit log, beside audit.OK and a Failure's own code.
const (
	invalidArgs = "INVALID_ARGS"
	overloaded  = "OVERLOADED"
	unaudited   = "AUDIT_FAILED"
	cancelled   = "CANCELLED"
	internal    = "INTERNAL"
	failed      = "ERROR"
)

// refusal is why a call was not run at all.
type refusal struct {
	code string
	error
}

// execute takes one call from its arguments to its result and audit record.
func (s *Server) execute(ctx context.Context, t Tool, args json.RawMessage) *mcp.CallToolResult {
	start := time.Now()
	event := audit.Event{RequestID: audit.NewRequestID(), Tool: t.Name, Args: args, Decision: audit.Allow}
	defer s.busy.Add(-1)
	crowded := s.busy.Add(1) > maxBusy
	var result *mcp.CallToolResult
	err := rescue.Call(func() error {
		run, err := s.admit(t, event, crowded)
		if err == nil {
			result, err = run(ctx)
		}
		return err
	})
	_, refused := errors.AsType[refusal](err)
	if refused {
		event.Decision = audit.Deny
	}
	if t.raw {
		event.Args = nil // only the tool knows which are secret
	}
	if !t.raw || refused {
		event.Outcome = outcome(ctx, err)
		event.DurationS = time.Since(start).Round(time.Microsecond).Seconds()
		s.record(event)
	}
	if err != nil {
		return s.errorResult(err)
	}
	return result
}

// admit decides whether a call may run. One that acts is on disk when it returns.
func (s *Server) admit(t Tool, event audit.Event, crowded bool) (work, error) {
	if crowded && !t.Stops {
		return nil, refusal{overloaded, fmt.Errorf("%d calls are already running; wait for some to finish", maxBusy)}
	}
	if !t.raw && !t.Stops && !s.limiter.Allow() {
		return nil, refusal{overloaded, fmt.Errorf("more than %d calls a second; slow down", callsPerSecond)}
	}
	run, err := t.bind(event.Args)
	if err != nil {
		return nil, refusal{invalidArgs, err}
	}
	if t.raw || t.Stops || t.Hints.ReadOnly {
		return run, nil
	}
	if err := s.config.Audit.Begin(event); err != nil {
		return nil, refusal{
			unaudited,
			fmt.Errorf("nothing was done: %w; free some space or fix that path, then call again", err),
		}
	}
	return run, nil
}

func outcome(ctx context.Context, err error) string {
	if r, ok := errors.AsType[refusal](err); ok {
		return r.code
	}
	if f, ok := errors.AsType[*Failure](err); ok {
		return f.Code
	}
	switch {
	case err == nil:
		return audit.OK
	case errors.Is(err, rescue.ErrPanic):
		return internal
	case ctx.Err() != nil:
		return cancelled
	}
	return failed
}

// maxErrorText bounds an error that quotes a huge argument, in characters.
const maxErrorText = 4000

func (s *Server) errorResult(err error) *mcp.CallToolResult {
	if f, ok := errors.AsType[*Failure](err); ok {
		result, encodeErr := f.Content.result()
		if encodeErr == nil {
			result.IsError = true
			return result
		}
		err = encodeErr
	}
	if text := []rune(err.Error()); len(text) > maxErrorText {
		err = fmt.Errorf("%s … %s", string(text[:maxErrorText/2]), string(text[len(text)-maxErrorText/2:]))
	}
	if s.config.ErrorText != nil {
		return mcp.NewToolResultError(s.config.ErrorText(err))
	}
	return mcp.NewToolResultError(err.Error())
}
