package mcpserver

import (
	"context"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

const progressInterval = 100 * time.Millisecond

// progress is what one request has been told.
type progress struct {
	request context.Context
	token   mcp.ProgressToken
	done    float64
	sent    time.Time
}

func progressOf(ctx context.Context, request mcp.CallToolRequest) *progress {
	if meta := request.Params.Meta; meta != nil && meta.ProgressToken != nil {
		return &progress{request: ctx, token: meta.ProgressToken, done: -1}
	}
	return nil
}

func (c *call) setProgress(p *progress) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress = p
}

// Progress reports how far the call in ctx has come. Call it freely: it sends
// only if the client asked, only a rising value, and at most ten times a second.
func Progress(ctx context.Context, done, total float64, message string) {
	c := callOf(ctx)
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.progress
	if p == nil || !(done > p.done) || done < total && time.Since(p.sent) < progressInterval {
		return
	}
	p.done, p.sent = done, time.Now()
	params := map[string]any{"progressToken": p.token, "progress": done, "total": total, "message": message}
	_ = c.server.notify(p.request, "notifications/progress", params) // nothing depends on its arrival
}
