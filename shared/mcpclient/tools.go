package mcpclient

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/devicemcp/devicemcp/shared/schema"
)

// Tool is a tool's definition, with its schemas exactly as they were sent.
type Tool struct {
	Name         string             `json:"name"`
	Title        string             `json:"title"`
	Description  string             `json:"description"`
	Annotations  mcp.ToolAnnotation `json:"annotations"`
	InputSchema  json.RawMessage    `json:"inputSchema"`
	OutputSchema json.RawMessage    `json:"outputSchema,omitempty"`
}

// Input parses the input schema, which must be of the portable kind.
func (t Tool) Input() (*schema.Schema, error) { return t.parse(t.InputSchema) }

// Output parses the output schema. It is nil if the tool has none.
func (t Tool) Output() (*schema.Schema, error) { return t.parse(t.OutputSchema) }

func (t Tool) parse(text json.RawMessage) (s *schema.Schema, err error) {
	if text == nil {
		return nil, nil
	}
	if err := json.Unmarshal(text, &s); err != nil {
		return nil, fmt.Errorf("a schema of %s: %w", t.Name, err)
	}
	return s, nil
}

// Tools lists the server's tools. It goes below mcp-go's client, which would
// lose the order of their parameters.
func (c *Client) Tools(ctx context.Context) ([]Tool, error) {
	request := transport.JSONRPCRequest{
		JSONRPC: mcp.JSONRPC_VERSION, Method: string(mcp.MethodToolsList),
		ID: mcp.NewRequestId(fmt.Sprint("tools-", c.serial.Add(1))),
	}
	if version := c.MCP.ProtocolVersion(); mcp.IsModernProtocol(version) {
		request.Params = map[string]any{"_meta": map[string]any{
			mcp.MetaKeyProtocolVersion: version, mcp.MetaKeyClientCapabilities: struct{}{},
		}}
	}
	response, err := c.MCP.GetTransport().SendRequest(ctx, request)
	if err != nil {
		return nil, err
	}
	if response.Error != nil {
		return nil, response.Error.AsError()
	}
	var list struct{ Tools []Tool }
	err = json.Unmarshal(response.Result, &list)
	return list.Tools, err
}
