package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/devicemcp/devicemcp/shared/suggest"
)

// Decode checks data against the schema and stores it in target, as Normalize
// describes. Arguments that do not fit give an error of type Problems.
func (s *Schema) Decode(data []byte, target any) error {
	data, err := s.Normalize(data)
	if err != nil {
		return err
	}
	err = json.Unmarshal(data, target)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return Problems{{Path: mismatch.Field, Rule: "has the wrong type or is out of range"}}
	}
	return err
}

// Normalize checks data against the schema and returns it as a handler should
// see it: with defaults filled in, null optional members dropped, and a number,
// boolean, array or object that came as a JSON string unquoted. Strings are
// never touched. No data at all counts as {}.
func (s *Schema) Normalize(data []byte) (json.RawMessage, error) {
	data = bytes.TrimSpace(data)
	if s.Type == "object" && (len(data) == 0 || string(data) == "null") {
		data = []byte("{}")
	}
	v, ok := parse(data)
	if !ok {
		return nil, Problems{{Rule: "is not valid JSON"}}
	}
	var c checker
	v = c.check(s, v)
	if len(c.problems) > 0 {
		return nil, c.problems
	}
	return encode(v)
}

func parse(data []byte) (v any, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	ok = decoder.Decode(&v) == nil && len(bytes.TrimSpace(data[decoder.InputOffset():])) == 0
	return v, ok
}

type checker struct {
	path     []step
	problems Problems
}

// step is a member's name, or else an item's index.
type step struct {
	name  string
	index int
}

const maxProblems = 8

func (c *checker) fail(got any, format string, args ...any) {
	if len(c.problems) == maxProblems {
		return
	}
	var path strings.Builder
	for _, s := range c.path {
		if s.index < 0 {
			fmt.Fprintf(&path, ".%.60s", s.name)
		} else {
			fmt.Fprintf(&path, "[%d]", s.index)
		}
	}
	c.problems = append(
		c.problems,
		Problem{strings.TrimPrefix(path.String(), "."), fmt.Sprintf(format, args...), excerpt(got)},
	)
}

func (c *checker) enter(s step) { c.path = append(c.path, s) }
func (c *checker) leave()       { c.path = c.path[:len(c.path)-1] }

// check returns v normalised.
func (c *checker) check(s *Schema, v any) any {
	if s.Type == "" {
		return unquoteContainer(v)
	}
	if text, ok := v.(string); ok && s.Type != "string" {
		if inner, ok := parse([]byte(text)); ok && s.fits(inner) {
			v = inner
		}
	}
	if truth, ok := v.(bool); ok && slices.Contains(s.Enum, strconv.FormatBool(truth)) {
		v = strconv.FormatBool(truth) // a choice that is called "true" invites this
	}
	if !s.fits(v) {
		c.fail(orNull(v), "must be %s", s.Allowed())
		return v
	}
	switch v := v.(type) {
	case map[string]any:
		c.object(s, v)
	case []any:
		c.array(s, v)
	case string:
		if !s.within(float64(utf8.RuneCountInString(v))) || s.Enum != nil && !slices.Contains(s.Enum, v) {
			c.fail(v, "must be %s", s.Allowed())
		}
	case json.Number:
		return c.number(s, v)
	}
	return v
}

// unquoteContainer serves a value of several forms. Only an object or an array
// is unquoted, since other text may well be meant as text.
func unquoteContainer(v any) any {
	if text, ok := v.(string); ok && (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) {
		if inner, ok := parse([]byte(text)); ok {
			return inner
		}
	}
	return v
}

func (s *Schema) fits(v any) bool {
	switch v.(type) {
	case map[string]any:
		return s.Type == "object"
	case []any:
		return s.Type == "array"
	case string:
		return s.Type == "string"
	case bool:
		return s.Type == "boolean"
	case json.Number:
		return s.Type == "number" || s.Type == "integer"
	}
	return false
}

func (s *Schema) within(n float64) bool {
	lo, hi := s.Bounds()
	return (lo == nil || n >= *lo) && (hi == nil || n <= *hi) && (s.ExclusiveMinimum == nil || n > *s.ExclusiveMinimum)
}

func (c *checker) number(s *Schema, v json.Number) json.Number {
	const maxExact = 1 << 53
	n, err := v.Float64()
	whole := s.Type == "integer"
	switch {
	case err == nil && (!s.within(n) || whole && n != math.Trunc(n)):
		c.fail(v, "must be %s", s.Allowed())
	case err != nil || whole && math.Abs(n) > maxExact:
		c.fail(v, "is too large; it must be %s", s.Allowed())
	case whole:
		return json.Number(strconv.FormatInt(int64(n), 10)) // 3.0 is 3
	}
	return v
}

func (c *checker) array(s *Schema, items []any) {
	if !s.within(float64(len(items))) {
		c.fail(nil, "must be %s, but has %d", s.Allowed(), len(items))
		return
	}
	for i := 0; i < len(items) && s.Items != nil && len(c.problems) < maxProblems; i++ {
		c.enter(step{index: i})
		items[i] = c.check(s.Items, items[i])
		c.leave()
	}
}

func (c *checker) object(s *Schema, members map[string]any) {
	closed := s.AdditionalProperties != nil && !*s.AdditionalProperties
	if closed {
		c.refuseUnknown(s, members)
	}
	for _, p := range s.Properties {
		c.enter(step{p.Name, -1})
		switch v := members[p.Name]; {
		case v != nil:
			members[p.Name] = c.check(p.Schema, v)
		case s.Requires(p.Name):
			c.fail(nil, "is required: %s", p.Allowed())
		case !closed || p.Type == "" && p.Default == nil:
			// The handler reads this value itself, and null may mean something to it.
		case p.Default != nil:
			members[p.Name] = p.Default
		default:
			delete(members, p.Name)
		}
		c.leave()
	}
}

func (c *checker) refuseUnknown(s *Schema, members map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if s.Properties.Get(name) != nil || len(c.problems) == maxProblems {
			continue
		}
		valid := "none is taken here"
		if names := s.Properties.Names(); len(names) > 0 {
			valid = "valid names: " + strings.Join(names, ", ")
		}
		c.enter(step{name, -1})
		c.fail(nil, "is an unknown argument%s; %s", suggest.Hint(name, s.Properties.Names()), valid)
		c.leave()
	}
}
