package hands

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/shared/schema"
)

// Class is how much harm a tool can do, which decides when the person is asked.
type Class string

// The classes.
const (
	Read      Class = "read"      // changes nothing, and runs beside other calls
	Act       Class = "act"       // has the desktop to itself while it runs
	Sensitive Class = "sensitive" // like Act, and is confirmed unless the profile is trusted
)

// Tool declares a tool of the program's own.
type Tool struct {
	Name        string // letters, digits, _ and -
	Title       string
	Description string
	Class       Class // Act if empty
	Idempotent  bool
}

// Desktop is how a registered tool reaches the desktop: by calling other tools,
// each of which is judged and audited as a step of it.
type Desktop interface {
	Dispatch(ctx context.Context, tool string, args any) (Result, error)
}

// Register adds a tool, which passes through the same pipeline as the built-in
// ones. Call it before Serve.
//
// In is a struct, and gives the schema. A field is required unless it has
// omitempty or a default, and can have the tags desc, default, min, max and
// enum. Rules and secret patterns see the field named "text". Out's fields join
// the envelope. run has 40 seconds, must return when ctx ends, and must pass
// ctx on. An *Error from it keeps its code; any other is a TOOL_ERROR.
func Register[In, Out any](
	h *Hands,
	tool Tool,
	run func(ctx context.Context, desktop Desktop, in In) (Out, error),
) error {
	t := dispatch.Tool{
		Name: tool.Name, Title: cmp.Or(tool.Title, tool.Name), Description: tool.Description,
		Idempotent: tool.Idempotent, Destructive: tool.Class != Read, Schema: schema.For[In](),
	}
	if err := t.Class.UnmarshalText([]byte(cmp.Or(tool.Class, Act))); err != nil {
		return err
	}
	if t.Schema.Type != "object" {
		return fmt.Errorf("the arguments of %s must be a struct", tool.Name)
	}
	t.Plan = func(args json.RawMessage) (dispatch.Job, error) {
		var in In
		err := t.Schema.Decode(args, &in)
		return dispatch.Job{
			Text: dispatch.TextOf(args),
			Run: func(ctx context.Context, c *dispatch.Call) (dispatch.Result, error) {
				if t.Class != policy.Read {
					if err := c.Input().Delegate(ctx); err != nil {
						return dispatch.Result{}, err
					}
				}
				out, err := run(ctx, h, in)
				return dispatch.Result{Fields: out}, toolError(err)
			},
		}, err
	}
	return h.server.Register(t)
}

func toolError(err error) error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.fault()
	}
	if err != nil {
		return fault.New(fault.ToolError, "%v", err)
	}
	return nil
}
