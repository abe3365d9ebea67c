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
