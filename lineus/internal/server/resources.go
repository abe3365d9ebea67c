package server

import (
	"context"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/devicemcp/devicemcp/lineus/internal/scene/examples"
	"github.com/devicemcp/devicemcp/shared/schema"
)

// addResources offers the guide and the examples to clients that read resources.
func addResources(s *server.MCPServer) {
	const markdown, jsonType = "text/markdown", "application/json"
	s.AddResource(mcp.NewResource("lineus://guide", "guide", mcp.WithMIMEType(markdown),
		mcp.WithResourceDescription("The scene language, and what survives on paper.")),
		reader(markdown, func(string) ([]byte, error) { return []byte(examples.Guide), nil }))
	s.AddResource(mcp.NewResource("lineus://examples", "examples", mcp.WithMIMEType(jsonType),
		mcp.WithResourceDescription("The example scenes and what each teaches.")),
		reader(jsonType, func(string) ([]byte, error) { return schema.Marshal(examples.List()) }))
	s.AddResourceTemplate(
		mcp.NewResourceTemplate("lineus://examples/{name}", "example", mcp.WithTemplateMIMEType(jsonType),
			mcp.WithTemplateDescription("One example scene.")),
		reader(jsonType, readExample),
	)
}

func readExample(uri string) ([]byte, error) {
	scene, found := examples.Get(strings.TrimPrefix(uri, "lineus://examples/"))
	if !found {
		return nil, fmt.Errorf("%w: there is no %.80q; lineus://examples lists the examples", server.ErrResourceNotFound, uri)
	}
	return scene, nil
}

func reader(
	mime string,
	read func(uri string) ([]byte, error),
) func(context.Context, mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
	return func(_ context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
		text, err := read(request.Params.URI)
		return []mcp.ResourceContents{
			mcp.TextResourceContents{URI: request.Params.URI, MIMEType: mime, Text: string(text)},
		}, err
	}
}
