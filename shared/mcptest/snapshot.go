package mcptest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Snapshot compares all that a model sees of the server with the files in dir,
// one for each tool and one for the instructions. UPDATE_SNAPSHOTS=1 rewrites them.
func Snapshot(t *testing.T, c *Client, dir string) {
	current := map[string]string{"instructions.txt": c.Server.Instructions + "\n"}
	for _, tool := range c.List() {
		text, err := json.MarshalIndent(tool, "", "  ")
		require.NoError(t, err)
		current[tool.Name+".json"] = string(text) + "\n"
	}
	if os.Getenv("UPDATE_SNAPSHOTS") == "1" {
		require.NoError(t, os.RemoveAll(dir))
		require.NoError(t, os.MkdirAll(dir, 0o755))
		for name, text := range current {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
		}
	}
	const advice = "%s: if the change is meant, run the test with UPDATE_SNAPSHOTS=1"
	for name, text := range current {
		saved, _ := os.ReadFile(filepath.Join(dir, name)) // a missing file differs too
		assert.Equal(t, string(saved), text, advice, name)
	}
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, files, len(current), advice, "a snapshot has no tool")
}
