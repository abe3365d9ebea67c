package checks

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/tools/internal/product"
)

func TestInspectorFindsTheSchemasPortable(t *testing.T) {
	t.Parallel()
	eachMode(t, func(t *testing.T, binary mcptest.Binary, mode product.Mode) {
		program, inspector := node(t, "node_modules/.bin/mcp-inspector")
		for _, era := range []string{"legacy", "modern"} {
			args := []string{inspector, "--cli", string(binary), "--protocol-era", era, "--method", "tools/list", "--strict"}
			for _, setting := range mode.Env {
				args = append(args, "-e", setting)
			}
			out := program.Run(t, nil, args...)
			requireSuccess(t, out)
			assert.Contains(t, out.Stdout, `"inputSchema"`)
		}
	})
}

func TestTypeScriptClientDoesTheMainJobs(t *testing.T) {
	t.Parallel()
	eachServer(t, func(t *testing.T, server product.Server) {
		program, script := node(t, "main-jobs.js")
		requireSuccess(t, program.Run(t, nil, script, server.Name, string(mcptest.Build(t, server.Command()))))
	})
}
