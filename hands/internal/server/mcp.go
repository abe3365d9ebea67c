package server

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"

	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

//go:embed instructions.txt
var instructions string

const privateInstructions = "\n\nThis desktop is your own, and starts empty: open apps with app_open. " +
	"They have none of the person's sign-ins, and their home folder is not the person's, whose files are at their " +
	"full paths. For a sign-in, ask the person to run `hands-mcp watch` and take over; " +
	"calls fail with TAKEN_OVER until they hand back."

// MCP offers the tools registered so far. Closing the result closes s, and so
// does an error.
func (s *Server) MCP() (*mcpserver.Server, error) {
	if err := s.CheckRules(); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	config := mcpserver.Config{
		Name: "hands", Instructions: instructions, Audit: s.Audit,
		Halt: func(context.Context) error { return s.Close() },
	}
	if s.Settings.Private() {
		config.Instructions += privateInstructions
	}
	for _, t := range s.Tools() {
		input, err := json.Marshal(t.Schema)
		if err != nil {
			return nil, errors.Join(err, s.Close())
		}
		config.Tools = append(
			config.Tools,
			mcpserver.NewRawTool(declare(t), input, func(ctx context.Context, args json.RawMessage) (mcpserver.Content, error) {
				return content(s.Dispatch(ctx, t.Name, args))
			}),
		)
	}
	return mcpserver.New(config), nil
}

func declare(t dispatch.Tool) mcpserver.Decl {
	hints := mcpserver.Hints{
		ReadOnly:    t.Class == policy.Read,
		Destructive: t.Destructive,
		Idempotent:  t.Idempotent,
		OpenWorld:   true,
	}
	return mcpserver.Decl{Name: t.Name, Title: t.Title, Description: t.Description, Hints: hints}
}

// content puts the pictures before the envelope.
func content(e dispatch.Envelope) (blocks mcpserver.Content, err error) {
	for _, p := range e.Images {
		blocks = append(blocks, mcpserver.Image(p))
	}
	blocks = append(blocks, mcpserver.JSON(e))
	if e.Error != nil {
		return nil, &mcpserver.Failure{Code: string(e.Error.Code), Content: blocks}
	}
	return blocks, nil
}
