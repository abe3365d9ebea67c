package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/devicemcp/devicemcp/shared/schema"
)

// Decl declares a tool. Its parameters and result come from its function's types.
type Decl struct {
	Name        string // short snake_case
	Title       string
	Description string // under 2,048 characters, safety first
	Hints       Hints
	// Stops marks a tool that makes the device safe, such as abort. It runs
	// however busy the server is, and even if the audit log cannot be written.
	Stops bool
}

// Hints tell clients what a tool does. A tool that is not ReadOnly is in the
// audit log before it runs.
type Hints struct {
	ReadOnly    bool // changes nothing
	Destructive bool // may stop or delete something
	Idempotent  bool // a repeat has no further effect
	OpenWorld   bool // reaches a device or the network
}

// Tool is a declaration bound to its function.
type Tool struct {
	Decl
	input, output json.RawMessage
	// bind checks the arguments and returns the work to do with them.
	bind func(args json.RawMessage) (work, error)
	raw  bool
}

type work func(context.Context) (*mcp.CallToolResult, error)

// NewTool binds a declaration to its function. In is a struct with the tags of
// package schema, and arrives checked. Out decides the form of the result:
//
//   - a struct: structured content under an output schema, repeated as JSON text;
//   - Content: those blocks alone, which is the only way to return a picture;
//   - anything else, such as a reply passed through as json.RawMessage: JSON text.
//
// An error becomes an isError result. It should say what failed, the value,
// what is allowed and the next step.
func NewTool[In, Out any](decl Decl, fn func(context.Context, In) (Out, error)) Tool {
	input := schema.For[In]()
	t := Tool{Decl: decl, input: mustMarshal(input)}
	output := schema.ForResult[Out]()
	structured := output.Type == "object" && reflect.TypeFor[Out]().Kind() != reflect.Map
	if structured {
		t.output = mustMarshal(output)
	}
	t.bind = func(args json.RawMessage) (work, error) {
		var in In
		err := input.Decode(args, &in)
		return func(ctx context.Context) (*mcp.CallToolResult, error) {
			out, err := fn(ctx, in)
			if err != nil {
				return nil, err
			}
			return render(out, structured)
		}, err
	}
	return t
}

// NewRawTool is for a server with a pipeline of its own: fn gets the arguments
// as they were sent, and does its own checking, rate limiting and auditing.
func NewRawTool(
	decl Decl,
	inputSchema json.RawMessage,
	fn func(ctx context.Context, args json.RawMessage) (Content, error),
) Tool {
	bind := func(args json.RawMessage) (work, error) {
		return func(ctx context.Context) (*mcp.CallToolResult, error) {
			content, err := fn(ctx, args)
			if err != nil {
				return nil, err
			}
			return content.result()
		}, nil
	}
	return Tool{Decl: decl, input: inputSchema, bind: bind, raw: true}
}

func render(out any, structured bool) (*mcp.CallToolResult, error) {
	if content, ok := out.(Content); ok {
		return content.result()
	}
	text, err := schema.Marshal(out)
	if err != nil {
		return nil, fmt.Errorf("cannot encode the result: %w", err)
	}
	result := mcp.NewToolResultText(string(text))
	if structured {
		result.RawStructuredContent = text
	}
	return result, nil
}

func (t Tool) definition() mcp.Tool {
	return mcp.Tool{
		Name: t.Name, Title: t.Title, Description: t.Description,
		RawInputSchema: t.input, RawOutputSchema: t.output,
		Annotations: mcp.ToolAnnotation{
			Title:        t.Title,
			ReadOnlyHint: &t.Hints.ReadOnly, DestructiveHint: &t.Hints.Destructive,
			IdempotentHint: &t.Hints.Idempotent, OpenWorldHint: &t.Hints.OpenWorld,
		},
	}
}

func mustMarshal(s *schema.Schema) json.RawMessage {
	text, err := json.Marshal(s)
	if err != nil {
		panic(err)
	}
	return text
}
