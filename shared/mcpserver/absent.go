package mcpserver

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/devicemcp/devicemcp/shared/audit"
)

// Absent returns Config.Absent.
func (s *Server) Absent() map[string]string { return maps.Clone(s.config.Absent) }

// AbsentError words the refusal of a tool that the settings leave out.
func AbsentError(tool, reason string) error {
	return fmt.Errorf("%s is not available with these settings: %s", tool, reason)
}

func (s *Server) refuseAbsent(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	name := request.Params.Name
	s.auditNoTool(name)
	return s.errorResult(AbsentError(name, s.config.Absent[name])), nil
}

func (s *Server) hideAbsent(_ context.Context, _ any, _ *mcp.ListToolsRequest, list *mcp.ListToolsResult) {
	list.Tools = slices.DeleteFunc(slices.Clone(list.Tools), func(t mcp.Tool) bool {
		return s.config.Absent[t.Name] != ""
	})
}

// auditNoTool leaves the arguments out: nothing says which are secret.
func (s *Server) auditNoTool(name string) {
	s.record(audit.Event{RequestID: audit.NewRequestID(), Tool: name, Decision: audit.Deny, Outcome: invalidArgs})
}
