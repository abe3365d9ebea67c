package schema

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// Problem is one way in which arguments do not fit their schema.
type Problem struct {
	Path string // such as "steps[2].tool"; "" is the whole
	Rule string // such as "must be an integer, 1 to 3"; it never quotes a value
	Got  string // the start of the value as JSON; may be ""
}

// Problems are the first few faults of some arguments.
type Problems []Problem

func (ps Problems) Error() string {
	parts := make([]string, len(ps))
	for i, p := range ps {
		parts[i] = cmp.Or(p.Path, "the input") + " " + p.Rule
		if p.Got != "" {
			parts[i] += ", not " + p.Got
		}
	}
	return "invalid arguments: " + strings.Join(parts, ". ")
}

// Allowed says in words which values fit, such as "an integer, 1 to 3".
func (s *Schema) Allowed() string {
	if s.Enum != nil {
		return "one of " + strings.Join(s.Enum, ", ")
	}
	switch s.Type {
	case "":
		return "a value as its description says"
	case "boolean":
		return "true or false"
	case "string":
		return "a string" + s.span(" of ", " characters")
	case "array":
		return "an array" + s.span(" of ", " items")
	case "integer":
		return "an integer" + s.span(", ", "")
	case "number":
		return "a number" + s.span(", ", "")
	}
	return "an object"
}

func (s *Schema) span(before, after string) string {
	text := func(n *float64) string { return strconv.FormatFloat(*n, 'f', -1, 64) }
	var words string
	switch lo, hi := s.Bounds(); {
	case s.ExclusiveMinimum != nil && hi != nil:
		words = "above " + text(s.ExclusiveMinimum) + " and at most " + text(hi)
	case s.ExclusiveMinimum != nil:
		words = "above " + text(s.ExclusiveMinimum)
	case lo != nil && hi != nil && *lo == *hi:
		words = text(lo)
	case lo != nil && hi != nil:
		words = text(lo) + " to " + text(hi)
	case lo != nil:
		words = text(lo) + " or more"
	case hi != nil:
		words = "at most " + text(hi)
	default:
		return ""
	}
	return before + words + after
}

func orNull(v any) any {
	if v == nil {
		return json.RawMessage("null")
	}
	return v
}

func excerpt(v any) string {
	const longest = 60
	if v == nil {
		return ""
	}
	text, _ := encode(v) // it came from JSON
	if len(text) > longest {
		return fmt.Sprintf("%.*s…", longest, text)
	}
	return string(text)
}
