// Package redact makes a call's arguments fit to keep.
//
// Nothing is kept for not looking secret. A value stays only where the tool's
// schema, or the caller, vouches for it; all else becomes
//
//	{"len": code points, "hmac_sha256": hex of its UTF-8 under the user's key}
package redact

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/devicemcp/devicemcp/shared/schema"
)

// Redactor hides the text in arguments.
type Redactor struct {
	Key func() []byte
	// Schema returns a tool's schema, or nil.
	Schema func(tool string) *schema.Schema
	// Plain reports whether the string in the named member can stay.
	Plain func(name, value string) bool
}

// maxSize is the size in bytes above which arguments are hidden as a whole.
const maxSize = 8 << 10

// unknownMembers stands for all the members that a schema does not name.
const unknownMembers = "(unknown)"

// Args returns the arguments of a tool without their text.
func (r Redactor) Args(tool string, args json.RawMessage) json.RawMessage {
	decoder := json.NewDecoder(bytes.NewReader(args))
	decoder.UseNumber()
	var v any
	if decoder.Decode(&v) == nil {
		if text := marshal(r.value(v, r.Schema(tool), "")); len(text) <= maxSize {
			return text
		}
	}
	return marshal(r.hide(string(args)))
}

func (r Redactor) value(v any, s *schema.Schema, name string) any {
	if s == nil {
		s = new(schema.Schema)
	}
	switch v := v.(type) {
	case nil, bool:
		return v
	case json.Number:
		if s.Type == "number" || s.Type == "integer" {
			return v
		}
	case string:
		if slices.Contains(s.Enum, v) || r.Plain(name, v) {
			return v
		}
		return r.hide(v)
	case []any:
		if s.Type == "array" && len(v) <= maxSize {
			for i := range v {
				v[i] = r.value(v[i], s.Items, name)
			}
			return v
		}
	case map[string]any:
		if s.Type == "object" {
			return r.object(v, s)
		}
	}
	return r.hide(string(marshal(v)))
}

// object knows the two places where a schema cannot describe what it holds: a
// condition's children are conditions, and a step's args are its tool's.
func (r Redactor) object(members map[string]any, s *schema.Schema) map[string]any {
	kept, unknown := map[string]any{}, map[string]any{}
	tool, isStep := members["tool"].(string)
	for name, v := range members {
		switch member := s.Properties.Get(name); {
		case member == nil:
			unknown[name] = v
		case name == "children":
			kept[name] = r.value(v, &schema.Schema{Type: "array", Items: s}, name)
		case name == "args" && isStep:
			kept[name] = r.value(v, r.Schema(tool), name)
		default:
			kept[name] = r.value(v, member, name)
		}
	}
	if len(unknown) > 0 {
		kept[unknownMembers] = r.hide(string(marshal(unknown)))
	}
	return kept
}

// Hidden stands for a text.
type Hidden struct {
	Len  int    `json:"len"`
	HMAC string `json:"hmac_sha256"`
}

func (r Redactor) hide(text string) Hidden {
	mac := hmac.New(sha256.New, r.Key())
	mac.Write([]byte(text))
	return Hidden{utf8.RuneCountInString(text), hex.EncodeToString(mac.Sum(nil))}
}

// Readable rewrites redacted arguments for a person, with lengths in place of digests.
func Readable(args json.RawMessage) string {
	return regexp.MustCompile(`\{"len":(\d+),"hmac_sha256":"\w+"\}`).ReplaceAllString(string(args), "($1 characters)")
}

func marshal(v any) json.RawMessage {
	text, _ := json.Marshal(v) // it came from JSON
	return text
}
