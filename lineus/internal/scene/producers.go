package scene

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/layer"
)

// producer is a key that makes a shape's lines.
type producer struct {
	name      string
	keys      []string // the shape's keys that only it takes
	prepare   func(*compilation, *shape) (maker, error)
	fillsPage bool // when it has no box
	smooth    int  // samples for each span, unless the shape says otherwise
	kind      layer.Kind
}

// producers lists them all. A new one needs a row here and a field in shape.
var producers = []producer{
	{name: "param", prepare: (*compilation).param},
	{name: "path", prepare: (*compilation).path, kind: layer.Literal},
	{name: "paths", prepare: (*compilation).paths, kind: layer.Literal},
	{
		name:    "text",
		keys:    []string{"font", "align", "valign", "leading", "height", "along", "vary", "seed"},
		prepare: (*compilation).text,
		kind:    layer.Lettering,
	},
	{name: "svg", keys: []string{"fills", "frame"}, prepare: (*compilation).svg},
	{name: "doodle", keys: []string{"pick", "source"}, prepare: (*compilation).doodle, fillsPage: true, smooth: 6},
	{name: "trace", prepare: (*compilation).trace, fillsPage: true},
	{name: "sketch", prepare: (*compilation).sketch, fillsPage: true},
	{name: "stipple", prepare: (*compilation).stipple, fillsPage: true},
}

// producer finds the shape's one producer, and refuses keys that belong to another.
func (s *shape) producer() (*producer, error) {
	keys := s.keys()
	var names []string
	var given []*producer
	for i, p := range producers {
		names = append(names, p.name)
		if slices.Contains(keys, p.name) {
			given = append(given, &producers[i])
		}
	}
	if len(given) != 1 {
		return nil, fmt.Errorf("a shape needs exactly one of %s; this one has the keys %q", strings.Join(names, ", "), keys)
	}
	for _, other := range producers {
		for _, key := range other.keys {
			if slices.Contains(keys, key) && !slices.Contains(given[0].keys, key) {
				return nil, fmt.Errorf("%s is for %s, and this shape is a %s", key, other.name, given[0].name)
			}
		}
	}
	return given[0], nil
}

// keys lists the keys that the shape was given.
func (s *shape) keys() (keys []string) {
	for field, value := range reflect.ValueOf(s).Elem().Fields() {
		if !value.IsZero() {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			keys = append(keys, key)
		}
	}
	return keys
}
