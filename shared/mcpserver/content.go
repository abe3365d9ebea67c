package mcpserver

import (
	"encoding/base64"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/schema"
)

// Content is a result made of blocks, in order. It has no structured part,
// because some clients would then show that and drop the pictures.
type Content []Block

// Block is one piece of Content.
type Block struct {
	content mcp.Content
	err     error
}

// Text returns a block of text.
func Text(text string) Block { return Block{content: mcp.NewTextContent(text)} }

// JSON returns a block of text that holds v as JSON.
func JSON(v any) Block {
	text, err := schema.Marshal(v)
	return Block{mcp.NewTextContent(string(text)), err}
}

// Image returns a picture block. One larger than canvas.Fit allows fails the call.
func Image(p canvas.Picture) Block {
	if !p.Fits() {
		return Block{
			err: fmt.Errorf("a picture of %dx%d px and %d bytes is more than clients accept", p.Width, p.Height, len(p.Data)),
		}
	}
	return Block{content: mcp.NewImageContent(base64.StdEncoding.EncodeToString(p.Data), p.MIME)}
}

func (c Content) result() (*mcp.CallToolResult, error) {
	result := new(mcp.CallToolResult)
	for _, block := range c {
		if block.err != nil {
			return nil, fmt.Errorf("cannot encode the result: %w", block.err)
		}
		result.Content = append(result.Content, block.content)
	}
	return result, nil
}

// Failure is an error whose isError result has a shape of its own.
type Failure struct {
	Code    string // the outcome in the audit log
	Content Content
}

func (f *Failure) Error() string { return f.Code }
