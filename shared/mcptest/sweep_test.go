package mcptest

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
)

func TestSweepFindsEachFault(t *testing.T) {
	tool := mcpclient.Tool{Name: "drawSVG", InputSchema: json.RawMessage(`{"type": "object", "properties": {
		"list": {"type": ["null", "array"], "description": "d"},
		"any":  true,
		"ref":  {"$ref": "#/a", "description": "d"},
		"bare": {"type": "array", "description": "d"},
		"open": {"type": "object", "description": "d"}}}`), OutputSchema: json.RawMessage(`{"type": "string"}`)}
	assert.ElementsMatch(t, []string{
		"the name is not snake_case", "the title or the description is missing", "a hint is missing",
		"input allows unknown arguments", "input.list needs one type, or else a description",
		"input.any has no schema object", "input.any has no description", "input.ref uses $ref",
		"input.bare[] has no schema object", "input.open has no properties", "output is not an object",
	}, faults("lineus", tool))
}
