package plugin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/devicemcp/devicemcp/shared/schema"
)

// portable rewrites a plugin's input schema in the subset that all clients
// take, since one schema that a client dislikes can hide every tool. What the
// subset cannot say is left for the plugin to check.
func portable(input any) (*schema.Schema, error) {
	text, err := json.Marshal(input)
	if err != nil {
		return nil, err
	}
	var root jsonschema.Schema
	if err := json.Unmarshal(text, &root); err != nil {
		return nil, fmt.Errorf("its input schema cannot be read: %w", err)
	}
	s := (&rewriter{root: &root, room: maxSchemas}).rewrite(&root)
	if s.Type != "object" {
		return nil, errors.New("its input schema is not an object")
	}
	if root.AdditionalProperties == nil {
		s.AdditionalProperties = new(false)
	}
	_, err = json.Marshal(s) // better to lose the plugin now than the tool list later
	return s, err
}

// maxSchemas bounds the expansion of references.
const maxSchemas = 2000

type rewriter struct {
	root    *jsonschema.Schema
	parents []*jsonschema.Schema
	room    int
}

func (r *rewriter) rewrite(from *jsonschema.Schema) *schema.Schema {
	r.room--
	if from == nil || r.room < 0 || slices.Contains(r.parents, from) {
		return &schema.Schema{Description: "A value of any form."}
	}
	r.parents = append(r.parents, from)
	defer func() { r.parents = r.parents[:len(r.parents)-1] }()

	s := r.shape(from)
	s.Description = cmp.Or(from.Description, s.Description)
	if from.Default != nil && string(from.Default) != "null" {
		s.Default = from.Default
	}
	return s
}

func (r *rewriter) shape(from *jsonschema.Schema) *schema.Schema {
	types := slices.DeleteFunc(
		append([]string{from.Type}, from.Types...),
		func(t string) bool { return t == "" || t == "null" },
	)
	forms := slices.DeleteFunc(slices.Concat(from.AnyOf, from.OneOf, from.AllOf), isNull)
	switch name := from.Ref[strings.LastIndex(from.Ref, "/")+1:]; {
	case from.Ref != "":
		return r.rewrite(cmp.Or(r.root.Defs[name], r.root.Definitions[name]))
	case len(types) == 0 && len(forms) == 1:
		return r.rewrite(forms[0])
	case len(types) != 1 || !slices.Contains(plainTypes, types[0]):
		return r.rewrite(nil)
	}
	s := &schema.Schema{
		Type:             types[0],
		Minimum:          from.Minimum,
		ExclusiveMinimum: from.ExclusiveMinimum,
		Maximum:          from.Maximum,
		MinLength: number(
			from.MinLength,
		),
		MaxLength: number(from.MaxLength),
		MinItems:  number(from.MinItems),
		MaxItems:  number(from.MaxItems),
	}
	switch s.Type {
	case "string":
		for _, v := range from.Enum {
			if text, ok := v.(string); ok {
				s.Enum = append(s.Enum, text)
			}
		}
	case "array":
		s.Items = r.rewrite(from.Items)
	case "object":
		r.members(s, from)
	}
	return s
}

func (r *rewriter) members(s *schema.Schema, from *jsonschema.Schema) {
	s.Properties = schema.Properties{}
	if extra := from.AdditionalProperties; extra != nil && extra.Not != nil { // how false is parsed
		s.AdditionalProperties = new(false)
	}
	for _, name := range slices.Sorted(maps.Keys(from.Properties)) {
		member := r.rewrite(from.Properties[name])
		switch required := slices.Contains(from.Required, name); {
		case required && takesNull(from.Properties[name]):
			// In the subset, null means absent, unless there is no type.
			member = &schema.Schema{Description: strings.TrimSpace(member.Description + " Required; may be null.")}
		case required:
			s.Required = append(s.Required, name)
		}
		s.Properties = append(s.Properties, schema.Property{Name: name, Schema: member})
	}
}

func isNull(s *jsonschema.Schema) bool { return s != nil && s.Type == "null" }

func takesNull(s *jsonschema.Schema) bool {
	return s != nil && (slices.Contains(s.Types, "null") || slices.ContainsFunc(slices.Concat(s.AnyOf, s.OneOf), isNull))
}

func number(n *int) *float64 {
	if n == nil {
		return nil
	}
	return new(float64(*n))
}

var plainTypes = []string{"object", "array", "string", "number", "integer", "boolean"}
