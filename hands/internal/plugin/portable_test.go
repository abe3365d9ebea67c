package plugin

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/schema"
)

func FuzzPortable(f *testing.F) {
	f.Add(`{"type": "object", "$defs": {"a": {"$ref": "#/$defs/a"}}, "required": ["b"],
		"properties": {"a": {"$ref": "#/$defs/a"}, "b": {"type": ["array", "null"]},
		"c": {"oneOf": [{"type": "string"}, {"type": "number"}]}}}`)
	f.Add(`{"type": "object", "properties": {"\u0001": {"type": "integer"}}}`)
	f.Add(`{"type": "object", "properties": {"a": {"type": "thing"}, "b": null}}`)
	f.Fuzz(func(t *testing.T, text string) {
		s, err := portable(json.RawMessage(text))
		if err != nil {
			return
		}
		_, err = json.Marshal(s)
		require.NoError(t, err)
		var check func(*schema.Schema)
		check = func(s *schema.Schema) {
			assert.Contains(t, []string{"", "object", "array", "string", "number", "integer", "boolean"}, s.Type)
			assert.True(t, s.Type != "" || s.Description != "")
			if s.Type == "array" {
				check(s.Items)
			}
			for _, p := range s.Properties {
				check(p.Schema)
			}
		}
		check(s)
	})
}
