package mcptest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
)

// Contract checks that calls written for the Python server still fit: each tool
// and parameter in its list, such as testdata/lineus.tools.json, is there
// with the same type and default, and nothing more is required. ownDefault names the
// parameters, as "tool.parameter", whose default differs on purpose.
func Contract(t *testing.T, c *Client, list string, ownDefault ...string) {
	text, err := os.ReadFile(filepath.Join("testdata", list))
	require.NoError(t, err)
	var theirs struct {
		Tools map[string]struct{ Params map[string]parameter }
	}
	require.NoError(t, json.Unmarshal(text, &theirs))
	require.NotEmpty(t, theirs.Tools)
	for _, tool := range c.List() {
		if their, listed := theirs.Tools[tool.Name]; listed {
			checkParameters(t, tool, their.Params, ownDefault)
			delete(theirs.Tools, tool.Name)
		}
	}
	assert.Empty(t, theirs.Tools, "these tools are missing")
}

type parameter struct {
	Type     string
	Required bool
	Default  any
}

func checkParameters(t *testing.T, tool mcpclient.Tool, theirs map[string]parameter, ownDefault []string) {
	input, err := tool.Input()
	require.NoError(t, err)
	for _, name := range input.Required {
		assert.True(t, theirs[name].Required, "%s.%s has become required", tool.Name, name)
	}
	for name, their := range theirs {
		path := tool.Name + "." + name
		ours := input.Properties.Get(name)
		if !assert.NotNil(t, ours, "%s is missing", path) {
			continue
		}
		if widened := ours.Type == "" || ours.Type == "number" && their.Type == "integer"; !widened {
			assert.Equal(t, their.Type, ours.Type, path)
		}
		if slices.Contains(ownDefault, path) {
			continue
		}
		var our any
		if ours.Default != nil {
			require.NoError(t, json.Unmarshal(ours.Default, &our))
			assert.Equal(t, their.Default, our, "the default of %s", path)
		} else {
			assert.Empty(t, their.Default, "%s has lost its default", path)
		}
	}
}
