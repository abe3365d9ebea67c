// Package schema derives a tool's JSON Schema from a Go type, and decodes
// arguments by it.
//
// The schemas are the subset that every MCP client is known to take: one type
// each, no references and no alternatives. Struct fields use these tags:
//
//	json:"name"   required, unless it has omitempty, omitzero or a default
//	desc:"..."    the description that the model reads
//	default:"5"   JSON, or bare text for a string; Decode fills it in
//	min, max      inclusive bounds of a number, a string's characters or an array's items
//	above:"0"     exclusive lower bound of a number
//	enum:"a,b"    the strings allowed (in each item, for an array)
//
// A value with several forms publishes only its description and is the
// handler's to check. That holds for json.RawMessage, a type with its own JSON
// methods, and a type met again inside itself.
package schema

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
)

// Schema is a JSON Schema.
type Schema struct {
	Type        string          `json:"type,omitempty"`
	Description string          `json:"description,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"`
	Enum        []string        `json:"enum,omitempty"`

	Minimum          *float64 `json:"minimum,omitempty"`
	ExclusiveMinimum *float64 `json:"exclusiveMinimum,omitempty"`
	Maximum          *float64 `json:"maximum,omitempty"`
	MinLength        *float64 `json:"minLength,omitempty"`
	MaxLength        *float64 `json:"maxLength,omitempty"`
	MinItems         *float64 `json:"minItems,omitempty"`
	MaxItems         *float64 `json:"maxItems,omitempty"`

	Items      *Schema    `json:"items,omitempty"`
	Properties Properties `json:"properties,omitzero"`
	Required   []string   `json:"required,omitempty"`
	// AdditionalProperties is false where unknown keys are refused.
	AdditionalProperties *bool `json:"additionalProperties,omitempty"`
}

// Describer is a type that supplies its own schema, new on each call. An object
// in it takes unknown keys unless AdditionalProperties says otherwise.
type Describer interface{ JSONSchema() *Schema }

// Property is a named member of an object.
type Property struct {
	Name string
	*Schema
}

// Properties keep the order of their declaration.
type Properties []Property

// Names lists the properties' names.
func (ps Properties) Names() []string {
	names := make([]string, len(ps))
	for i, p := range ps {
		names[i] = p.Name
	}
	return names
}

// Get returns the named property's schema, or nil.
func (ps Properties) Get(name string) *Schema {
	for _, p := range ps {
		if p.Name == name {
			return p.Schema
		}
	}
	return nil
}

// MarshalJSON writes an object.
func (ps Properties) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(ps))
	for i, p := range ps {
		body, err := json.Marshal(p.Schema)
		if err != nil {
			return nil, err
		}
		members[i] = fmt.Appendf(nil, "%q:%s", p.Name, body)
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte{','})), nil
}

// UnmarshalJSON reads an object.
func (ps *Properties) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if open, err := decoder.Token(); err != nil || open != json.Delim('{') {
		return fmt.Errorf("properties must be an object, not %.40s", data)
	}
	*ps = Properties{}
	for decoder.More() {
		name, err := decoder.Token()
		if err != nil {
			return err
		}
		p := Property{fmt.Sprint(name), new(Schema)}
		if err := decoder.Decode(p.Schema); err != nil {
			return fmt.Errorf("property %s: %w", p.Name, err)
		}
		*ps = append(*ps, p)
	}
	return nil
}

// Requires reports whether an object must have the named member.
func (s *Schema) Requires(name string) bool { return slices.Contains(s.Required, name) }

// Bounds returns the inclusive bounds that suit the schema's type; nil is none.
func (s *Schema) Bounds() (lo, hi *float64) {
	loField, hiField := s.boundFields()
	return *loField, *hiField
}

func (s *Schema) boundFields() (lo, hi **float64) {
	switch s.Type {
	case "string":
		return &s.MinLength, &s.MaxLength
	case "array":
		return &s.MinItems, &s.MaxItems
	}
	return &s.Minimum, &s.Maximum
}
