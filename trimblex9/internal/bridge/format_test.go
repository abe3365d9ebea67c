package bridge_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
)

// testdata holds a database in each format, as a simulated visit left it but with its pictures cut to 8 bytes,
// and what the API then gave. Neither is ever rewritten.
func TestStoredDatabaseOpensWhole(t *testing.T) {
	r := prepareRig(t, world.Room(), 0.03)
	r.scanner.offline.Store(true)
	packed, err := os.Open("testdata/format1.db.gz")
	require.NoError(t, err)
	defer packed.Close()
	unpacked, err := gzip.NewReader(packed)
	require.NoError(t, err)
	database, err := io.ReadAll(unpacked)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(string(r.config.Settings.Data), "bridge.db"), database, 0o600))
	r.startInProcess()
	defer r.stop()

	text, err := os.ReadFile("testdata/format1.json")
	require.NoError(t, err)
	var replies map[string]any
	require.NoError(t, json.Unmarshal(text, &replies))
	require.NotEmpty(t, replies)
	for path, then := range replies {
		assertKept(t, path, then, get[any](r.viewer, path))
		if strings.HasPrefix(path, "/measurements/") {
			assert.Equal(t, "\x89PNG\r\n\x1a\n", string(r.viewer.ok("GET "+path+"/evidence", nil)))
		}
	}
}

// assertKept allows new fields, and no other change.
func assertKept(t *testing.T, path string, then, now any) {
	switch then := then.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range then {
			assertKept(t, path+"."+name, value, fields[name])
		}
	case []any:
		if items, _ := now.([]any); assert.Len(t, items, len(then), path) {
			for i, item := range then {
				assertKept(t, fmt.Sprintf("%s[%d]", path, i), item, items[i])
			}
		}
	default:
		assert.Equal(t, then, now, path)
	}
}
