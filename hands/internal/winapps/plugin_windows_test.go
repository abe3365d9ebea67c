//go:build desktop

package winapps

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	sys "golang.org/x/sys/windows"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/mcptest"
)

// servePlugin has one tool, which starts a child that never ends.
func servePlugin() {
	var request struct {
		ID     json.RawMessage
		Method string
	}
	for in := json.NewDecoder(os.Stdin); in.Decode(&request) == nil; {
		var result string
		switch request.Method {
		case "initialize":
			result = `{"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "p"}}`
		case "tools/list":
			result = `{"tools": [{"name": "fork", "inputSchema": {"type": "object"}}]}`
		case "tools/call":
			child := exec.Command(os.Args[0], "sleep")
			_ = child.Start()
			result = fmt.Sprintf(`{"content": [], "structuredContent": {"child": %d}}`, child.Process.Pid)
		default:
			continue
		}
		fmt.Printf(`{"jsonrpc": "2.0", "id": %s, "result": %s}`+"\n", request.ID, result)
	}
}

func TestAPluginsChildEndsWithAKilledServer(t *testing.T) {
	dir := t.TempDir()
	plugins := filepath.Join(dir, "plugins")
	manifest := filepath.Join(plugins, "forker.json")
	text := fmt.Sprintf(`{"command": %q, "args": ["plugin"], "classes": {"fork": "read"}}`, copyOfSelf(t, "forker"))
	require.NoError(t, os.Mkdir(plugins, 0o700))
	require.NoError(t, os.WriteFile(manifest, []byte(text), 0o600))
	require.NoError(t, filedir.MakePrivate(manifest))

	s := attach(t, "HANDS_DIR="+dir)
	pid := mcptest.Get[struct{ Child uint32 }](s.Client, "fork", `{}`).Child
	child, err := sys.OpenProcess(sys.SYNCHRONIZE, false, pid)
	require.NoError(t, err)
	defer sys.CloseHandle(child) //nolint:errcheck // it was only waited on
	hasEnded := func() bool {
		event, _ := sys.WaitForSingleObject(child, 0)
		return event == sys.WAIT_OBJECT_0
	}
	require.False(t, hasEnded())
	require.NoError(t, s.server.Process.Kill())
	await(t, "the child to end", hasEnded)
}
