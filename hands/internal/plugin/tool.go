package plugin

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/devicemcp/devicemcp/hands/internal/bitmap"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

// tool takes a class only from the manifest: the plugin's own hints lower nothing.
func (p *Plugin) tool(definition mcp.Tool, quality int) (dispatch.Tool, error) {
	input, err := portable(definition.InputSchema)
	class := cmp.Or(p.manifest.Classes[definition.Name], policy.Act)
	return dispatch.Tool{
		Name: definition.Name, Title: cmp.Or(definition.Title, definition.Annotations.Title, definition.Name),
		Description: fmt.Sprintf("%.2000s", cmp.Or(definition.Description, "A tool of the plugin "+p.Name+".")),
		Class:       class, Destructive: class != policy.Read, Schema: input,
		Plan: func(args json.RawMessage) (dispatch.Job, error) {
			return dispatch.Job{
				Text: dispatch.TextOf(args),
				Run: func(ctx context.Context, c *dispatch.Call) (dispatch.Result, error) {
					reply, err := p.call(ctx, c, args)
					if err != nil {
						return dispatch.Result{}, fault.New(fault.ToolError, "the plugin %s failed: %.2000s", p.Name, err.Error()).
							Fix("If it has ended, the next call starts it again.")
					}
					return convert(reply, quality)
				},
			}, nil
		},
	}, err
}

func (p *Plugin) call(ctx context.Context, c *dispatch.Call, args json.RawMessage) (*mcp.CallToolResult, error) {
	session, err := p.connected(ctx)
	if err != nil {
		return nil, err
	}
	if c.Tool().Class != policy.Read {
		if err := c.Input().Delegate(ctx); err != nil {
			return nil, err
		}
	}
	return session.call(ctx, c.Tool().Name, args)
}

// convert takes the result's fields from its structured content, or else from
// text that is a JSON object. Other text stands under "text".
func convert(reply *mcp.CallToolResult, quality int) (result dispatch.Result, err error) {
	var texts []string
	room := canvas.MaxBytes
	for _, block := range reply.Content {
		switch block := block.(type) {
		case mcp.TextContent:
			texts = append(texts, block.Text)
		case mcp.ImageContent:
			shown, err := show(block, quality)
			room -= len(shown.Data)
			if err != nil || room < 0 {
				return result, fault.New(fault.ToolError, "the plugin's pictures are damaged, or over 700 KB together")
			}
			result.Images = append(result.Images, shown)
		}
	}
	text := strings.Join(texts, "\n")
	if reply.IsError {
		return result, fault.New(fault.ToolError, "%.2000s", text)
	}
	fields := reply.RawStructuredContent
	switch {
	case len(fields) > 0 && string(fields) != "null":
	case strings.HasPrefix(strings.TrimSpace(text), "{") && json.Valid([]byte(text)):
		fields = json.RawMessage(text)
	default:
		fields, err = json.Marshal(struct {
			Text string `json:"text,omitempty"`
		}{text})
	}
	if len(fields) > perceive.MaxText {
		return result, fault.New(
			fault.ToolError,
			"the plugin's result has %d bytes, and the limit is %d",
			len(fields),
			perceive.MaxText,
		)
	}
	result.Fields = fields
	return result, err
}

func show(block mcp.ImageContent, quality int) (canvas.Picture, error) {
	data, err := base64.StdEncoding.DecodeString(block.Data)
	if err != nil {
		return canvas.Picture{}, err
	}
	return bitmap.Show(data, quality)
}
