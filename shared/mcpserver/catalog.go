package mcpserver

import (
	"context"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// Resource is a text that clients can read.
type Resource struct {
	URI         string // a template if it has a {variable}
	Name        string
	Description string
	MIME        string
	// Read returns the text at the URI that was asked for. Its error is a protocol error.
	Read func(uri string) (string, error)
}

func (r Resource) addTo(s *server.MCPServer) {
	read := func(_ context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
		text, err := r.Read(request.Params.URI)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", server.ErrResourceNotFound, err)
		}
		return []mcp.ResourceContents{mcp.TextResourceContents{URI: request.Params.URI, MIMEType: r.MIME, Text: text}}, nil
	}
	if strings.Contains(r.URI, "{") {
		s.AddResourceTemplate(mcp.NewResourceTemplate(r.URI, r.Name, mcp.WithTemplateDescription(r.Description), mcp.WithTemplateMIMEType(r.MIME)), read)
		return
	}
	s.AddResource(mcp.NewResource(r.URI, r.Name, mcp.WithResourceDescription(r.Description), mcp.WithMIMEType(r.MIME)), read)
}

// Prompt is a message that a person can start a chat with.
type Prompt struct {
	Name        string
	Description string
	Arguments   []PromptArgument
	// Text returns the message. Required arguments are present.
	Text func(arguments map[string]string) string
}

// PromptArgument is one blank of a Prompt.
type PromptArgument = mcp.PromptArgument

func (p Prompt) addTo(s *server.MCPServer) {
	prompt := mcp.Prompt{Name: p.Name, Description: p.Description, Arguments: p.Arguments}
	s.AddPrompt(prompt, func(_ context.Context, request mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		for _, a := range p.Arguments {
			if a.Required && request.Params.Arguments[a.Name] == "" {
				return nil, fmt.Errorf("%w: the prompt %s needs the argument %s", mcp.ErrInvalidParams, p.Name, a.Name)
			}
		}
		message := mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(p.Text(request.Params.Arguments)))
		return mcp.NewGetPromptResult(p.Description, []mcp.PromptMessage{message}), nil
	})
}
