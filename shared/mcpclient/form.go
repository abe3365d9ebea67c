package mcpclient

import (
	"context"
	"encoding/json"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/devicemcp/devicemcp/shared/schema"
)

// Form is a question that the server puts to the person.
type Form struct {
	Message string
	Fields  schema.Properties
}

// Reply is the person's answer.
type Reply struct {
	Action string // "accept", "decline" or "cancel"
	Values map[string]any
}

// Agree accepts a form with every box ticked.
func Agree(form Form) Reply {
	reply := Reply{Action: "accept", Values: map[string]any{}}
	for _, field := range form.Fields {
		if field.Type == "boolean" {
			reply.Values[field.Name] = true
		}
	}
	return reply
}

type person func(Form) Reply

func (answer person) Elicit(ctx context.Context, request mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	text, err := json.Marshal(request.Params.RequestedSchema)
	if err != nil {
		return nil, err
	}
	var fields schema.Schema
	if err := json.Unmarshal(text, &fields); err != nil {
		return nil, err
	}
	replied := make(chan Reply, 1)
	go func() { replied <- answer(Form{request.Params.Message, fields.Properties}) }()
	select {
	case reply := <-replied:
		result := new(mcp.ElicitationResult)
		result.Action = mcp.ElicitationResponseAction(reply.Action)
		if reply.Values != nil {
			result.Content = reply.Values
		}
		return result, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
