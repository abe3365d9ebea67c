//go:build linux

package checks

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/shared/schema"
	"github.com/devicemcp/devicemcp/tools/internal/product"
)

const memoryCap = 1 << 30

type arguments map[string]json.RawMessage

func (a arguments) with(name, value string) arguments {
	changed := maps.Clone(a)
	changed[name] = json.RawMessage(value)
	return changed
}

// Every parameter of every tool is left out, mistyped, made huge and made
// non-finite. Whatever its schema forbids must be refused by name; the rest
// must at least get a proper answer.
func TestCarelessArguments(t *testing.T) {
	t.Parallel()
	eachMode(t, func(t *testing.T, binary mcptest.Binary, mode product.Mode) {
		cmd := binary.Command(t, append(offline(t), mode.Env...))
		c := mcptest.Start(t, cmd, mcpclient.Options{})
		require.NoError(t, unix.Prlimit(cmd.Process.Pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: memoryCap, Max: memoryCap}, nil))
		for _, tool := range c.List() {
			input, err := tool.Input()
			require.NoError(t, err)
			sound := required(input)
			for _, p := range input.Properties {
				if input.Requires(p.Name) {
					assert.Contains(t, refusal(t, c, tool.Name, sound.with(p.Name, "null")), p.Name)
				}
				for _, value := range mistyped(p.Schema) {
					assert.Contains(t, refusal(t, c, tool.Name, sound.with(p.Name, value)), p.Name)
				}
				for _, value := range extreme(p) {
					answer(t, c, tool.Name, sound.with(p.Name, value))
				}
			}
		}
		require.NoError(t, c.Close())
	})
}

func answer(t *testing.T, c *mcptest.Client, tool string, args arguments) mcpclient.Result {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	result, err := c.Call(ctx, tool, args)
	require.NoError(t, err, "%s %.200s", tool, args)
	assert.NotEmpty(t, result.Text(), "%s %.200s", tool, args)
	if result.IsError {
		assert.Less(t, len(result.Text()), 20_000, "%s %.200s", tool, args)
		assert.NotRegexp(t, `INTERNAL|internal error|cannot encode|Go (struct|value)`, result.Text(), "%s %.200s", tool, args)
	}
	return result
}

func refusal(t *testing.T, c *mcptest.Client, tool string, args arguments) string {
	result := answer(t, c, tool, args)
	assert.True(t, result.IsError, "%s took %.200s", tool, args)
	return result.Text()
}

// required returns the least arguments that fit an object's schema.
func required(object *schema.Schema) arguments {
	args := arguments{}
	for _, name := range object.Required {
		args[name] = json.RawMessage(example(object.Properties.Get(name)))
	}
	return args
}

func example(s *schema.Schema) string {
	lo, _ := s.Bounds()
	least := max(1, *cmp.Or(lo, new(1.0)))
	var v any
	switch s.Type {
	case "string":
		v = append(s.Enum, strings.Repeat("a", int(least)))[0]
	case "integer", "number":
		v = least
	case "boolean":
		v = false
	case "array":
		return repeated(example(s.Items), max(2, int(least)))
	default:
		v = required(s)
	}
	text, _ := json.Marshal(v)
	return string(text)
}

func repeated(item string, n int) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }

func mistyped(s *schema.Schema) []string {
	return map[string][]string{
		"string":  {`5`, `["a"]`},
		"boolean": {`"perhaps"`, `2`},
		"integer": {`"NaN"`, `"1e999"`, `1e308`, `1.5`, `true`},
		"number":  {`"NaN"`, `"-Infinity"`, `"1e999"`, `{}`},
		"array":   {`"a"`, `{}`},
		"object":  {`"a"`, `[]`},
	}[s.Type]
}

func extreme(p schema.Property) []string {
	deep := strings.Repeat(`{"children":[`, 2000) + strings.Repeat("]}", 2000)
	switch p.Type {
	case "string":
		return []string{`""`, `"\u0000\n../%s'"`, `"` + strings.Repeat("é", 1<<17) + `"`}
	case "integer":
		return []string{`9007199254740991`, `-9007199254740991`}
	case "number":
		return []string{`1.7e308`, `-1.7e308`, `5e-324`}
	case "array":
		return []string{
			`[]`,
			`[null]`,
			repeated(example(p.Items), 20_000),
			strings.ReplaceAll(example(p.Schema), "1", "1e308"),
		}
	case "boolean":
		return nil
	}
	return []string{`{}`, `7`, deep}
}
