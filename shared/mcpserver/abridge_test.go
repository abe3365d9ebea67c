package mcpserver_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/shared/audit"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/shared/mcptest"
)

func TestAnAbridgedParameterIsDescribedOnceAndStillChecked(t *testing.T) {
	type args struct {
		Size int `json:"size" default:"3" max:"9" desc:"A description that is longer than a reference to it."`
	}
	tool := func(name string) mcpserver.Tool {
		return mcpserver.NewTool(
			mcpserver.Decl{Name: name},
			func(_ context.Context, in args) (args, error) { return in, nil },
		)
	}
	server := mcpserver.New(mcpserver.Config{
		Name:  "test",
		Tools: mcpserver.Abridge([]mcpserver.Tool{tool("first"), tool("second")}),
		Audit: audit.New(filepath.Join(t.TempDir(), "audit.jsonl")),
	})
	c := mcptest.Connect(t, server, mcpclient.Options{})
	assert.Contains(t, string(c.List()[0].InputSchema), "A description")
	assert.Contains(t, string(c.List()[1].InputSchema), `{"type":"integer","description":"See first.","default":3}`)
	assert.Contains(t, c.Fails("second", `{"size": 10}`), "9")
}
