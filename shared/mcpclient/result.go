package mcpclient

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/devicemcp/devicemcp/shared/canvas"
)

// Result is what a tool returned.
type Result struct {
	IsError    bool
	Texts      []string
	Pictures   []canvas.Picture
	Structured json.RawMessage
	// Kinds is "text" or "image" for each block, in order.
	Kinds []string
}

// Text returns all the text blocks, one after another.
func (r Result) Text() string { return strings.Join(r.Texts, "\n") }

// Decode stores the first text block that is JSON in v.
func (r Result) Decode(v any) error {
	for _, text := range r.Texts {
		if json.Valid([]byte(text)) {
			return json.Unmarshal([]byte(text), v)
		}
	}
	return fmt.Errorf("the result holds no JSON: %.300s", r.Text())
}

func resultOf(raw *mcp.CallToolResult) (Result, error) {
	r := Result{IsError: raw.IsError, Structured: raw.RawStructuredContent}
	for _, block := range raw.Content {
		switch block := block.(type) {
		case mcp.TextContent:
			r.Texts, r.Kinds = append(r.Texts, block.Text), append(r.Kinds, block.Type)
		case mcp.ImageContent:
			picture, err := pictureOf(block)
			if err != nil {
				return r, fmt.Errorf("the result holds a damaged picture: %w", err)
			}
			r.Pictures, r.Kinds = append(r.Pictures, picture), append(r.Kinds, block.Type)
		}
	}
	return r, nil
}

func pictureOf(block mcp.ImageContent) (canvas.Picture, error) {
	data, err := base64.StdEncoding.DecodeString(block.Data)
	if err != nil {
		return canvas.Picture{}, err
	}
	p, err := canvas.Read(data)
	if err == nil && p.MIME != block.MIMEType {
		err = fmt.Errorf("it is %s, and is said to be %.40q", p.MIME, block.MIMEType)
	}
	return p, err
}
