package mcptest

import (
	"encoding/json"
	"regexp"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
)

var snakeCase = regexp.MustCompile(`^[a-z][a-z0-9]*(_[a-z0-9]+)*$`)

// Limits of real clients, in characters.
const (
	maxDescription = 2047
	maxFullName    = 59 // the server's and the tool's together
)

// Sweep checks every tool for what real clients demand, and that each refuses
// an unknown argument by name.
func Sweep(t *testing.T, c *Client) {
	assert.NotEmpty(t, c.Server.Instructions, "instructions")
	assert.LessOrEqual(t, utf8.RuneCountInString(c.Server.Instructions), maxDescription, "instructions")
	assert.Nil(t, c.Server.Capabilities.Logging, "logging is advertised")
	require.NotEmpty(t, c.List())
	for _, tool := range c.List() {
		assert.Empty(t, faults(c.Server.ServerInfo.Name, tool), tool.Name)
		assert.Contains(t, c.Fails(tool.Name, `{"no_such_argument": 1}`), "no_such_argument", tool.Name)
	}
}

// faults lists what would make some client drop or misjudge the tool.
func faults(server string, tool mcpclient.Tool) []string {
	var found findings
	hints := tool.Annotations
	found.unless(snakeCase.MatchString(tool.Name), "the name is not snake_case")
	found.unless(len(server)+len(tool.Name) <= maxFullName, "the name is too long")
	found.unless(tool.Title != "" && tool.Description != "", "the title or the description is missing")
	found.unless(utf8.RuneCountInString(tool.Description) <= maxDescription, "the description is too long")
	if hints.ReadOnlyHint == nil || hints.DestructiveHint == nil || hints.IdempotentHint == nil ||
		hints.OpenWorldHint == nil {
		found = append(found, "a hint is missing")
	} else {
		found.unless(!*hints.ReadOnlyHint || !*hints.DestructiveHint, "it is both read-only and destructive")
	}
	input := found.root("input", tool.InputSchema)
	found.unless(input["additionalProperties"] == false, "input allows unknown arguments")
	parameters, _ := input["properties"].(map[string]any)
	for name, p := range parameters {
		parameter, _ := p.(map[string]any)
		found.unless(
			parameter["description"] != nil && parameter["description"] != "Any JSON value.",
			"input."+name+" has no description",
		)
	}
	if tool.OutputSchema != nil {
		found.root("output", tool.OutputSchema)
	}
	return found
}

type findings []string

func (f *findings) unless(ok bool, fault string) {
	if !ok {
		*f = append(*f, fault)
	}
}

func (f *findings) root(path string, text json.RawMessage) (s map[string]any) {
	f.unless(json.Unmarshal(text, &s) == nil && s["type"] == "object", path+" is not an object")
	f.portable(path, s)
	return s
}

func (f *findings) portable(path string, node any) {
	s, ok := node.(map[string]any)
	if !ok {
		*f = append(*f, path+" has no schema object")
		return
	}
	for _, keyword := range []string{"$ref", "$defs", "anyOf", "oneOf", "allOf"} {
		f.unless(s[keyword] == nil, path+" uses "+keyword)
	}
	switch kind, single := s["type"].(string); {
	case !single:
		f.unless(s["type"] == nil && s["description"] != nil, path+" needs one type, or else a description")
	case kind == "array":
		f.portable(path+"[]", s["items"])
	case kind == "object":
		properties, ok := s["properties"].(map[string]any)
		f.unless(ok, path+" has no properties")
		for name, p := range properties {
			f.portable(path+"."+name, p)
		}
	}
}
