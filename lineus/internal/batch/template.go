package batch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/scene"
)

// placeholder matches a {name}, or a doubled brace, which stands for a plain one.
var placeholder = regexp.MustCompile(`\{\{|\}\}|\{[^{}\n]*[^{}\s][^{}\n]*\}`)

// Template is a scene whose text has placeholders.
type Template struct {
	// Fields are the placeholders' names, in order of first use.
	Fields []string

	source scene.Source
}

// NewTemplate finds a scene's placeholders.
func NewTemplate(source scene.Source) (Template, error) {
	t := Template{source: source}
	_, err := t.rewrite(func(field string) string {
		if t.index(field) < 0 {
			t.Fields = append(t.Fields, field)
		}
		return ""
	})
	if err == nil && len(t.Fields) == 0 {
		err = errors.New(`no text in the scene has a placeholder, such as {"text": "Dear {name}"}`)
	}
	return t, err
}

func (t Template) index(name string) int {
	return slices.IndexFunc(t.Fields, func(field string) bool { return sameName(field, name) })
}

// sameName compares names as people would: "First name" is first_name.
func sameName(a, b string) bool {
	plain := func(name string) string {
		return strings.Join(strings.Fields(strings.NewReplacer("_", " ", "-", " ").Replace(name)), "")
	}
	return strings.EqualFold(plain(a), plain(b))
}

// fill returns the scene for one row. Values go into text only, and are never read again as placeholders or JSON.
func (t Template) fill(row Row) (scene.Source, error) {
	return t.rewrite(func(field string) string { return row[t.index(field)] })
}

func (t Template) rewrite(value func(field string) string) (scene.Source, error) {
	var root map[string]any
	decoder := json.NewDecoder(bytes.NewReader(t.source))
	decoder.UseNumber()
	if err := decoder.Decode(&root); err != nil {
		return nil, fmt.Errorf("the scene is not a JSON object: %w", err)
	}
	replace := func(match string) string {
		if match == "{{" || match == "}}" {
			return match[:1]
		}
		return value(strings.TrimSpace(match[1 : len(match)-1]))
	}
	shapes, _ := root["shapes"].([]any) // compiling refuses other forms
	for _, item := range shapes {
		if shape, ok := item.(map[string]any); ok && shape["text"] != nil {
			shape["text"] = rewriteText(shape["text"], replace)
		}
	}
	return json.Marshal(root)
}

// rewriteText takes each form of a shape's text: a string, a list of lines, or a line with its font.
func rewriteText(text any, replace func(string) string) any {
	switch v := text.(type) {
	case string:
		return placeholder.ReplaceAllStringFunc(v, replace)
	case []any:
		for i := range v {
			v[i] = rewriteText(v[i], replace)
		}
	case map[string]any:
		v["s"] = rewriteText(v["s"], replace)
	}
	return text
}
