package schema

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// For returns the schema of arguments that decode into T. It panics on a tag
// that makes no sense, which is a fault in the program.
func For[T any]() *Schema { return deriver{}.derive(reflect.TypeFor[T]()) }

// ForResult returns the schema of what Marshal writes for a T. A field that
// may be null has no type, since clients refuse a list of types.
func ForResult[T any]() *Schema { return deriver{result: true}.derive(reflect.TypeFor[T]()) }

const anyValue = "Any JSON value."

type deriver struct {
	result  bool
	parents []reflect.Type
}

func (d deriver) derive(t reflect.Type) *Schema {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if slices.Contains(d.parents, t) {
		return &Schema{Description: "The same shape as the value that holds it."}
	}
	if s := d.custom(t); s != nil {
		return s
	}
	d.parents = append(slices.Clip(d.parents), t)
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Bool:
		return &Schema{Type: "boolean"}
	case zero.CanInt() || zero.CanUint():
		return &Schema{Type: "integer"}
	case zero.CanFloat():
		return &Schema{Type: "number"}
	case t.Kind() == reflect.String, t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return &Schema{Type: "string"}
	case t.Kind() == reflect.Slice:
		return &Schema{Type: "array", Items: d.nullable(t.Elem())}
	case t.Kind() == reflect.Array:
		n := float64(t.Len())
		return &Schema{Type: "array", Items: d.nullable(t.Elem()), MinItems: &n, MaxItems: &n}
	case t.Kind() == reflect.Map:
		return &Schema{Type: "object", Properties: Properties{}}
	case t.Kind() == reflect.Struct:
		return d.object(t)
	}
	return &Schema{Description: anyValue}
}

// custom returns the schema of a type that has its own JSON form, or nil.
func (d deriver) custom(t reflect.Type) *Schema {
	v := reflect.New(t).Interface()
	_, reads := v.(json.Unmarshaler)
	_, writes := v.(json.Marshaler)
	_, isText := v.(encoding.TextMarshaler)
	switch describer, ok := v.(Describer); {
	case ok:
		return describer.JSONSchema()
	case t == reflect.TypeFor[time.Time]():
		return &Schema{Type: "string"}
	case d.result && writes, !d.result && reads:
		return &Schema{Description: anyValue}
	case isText:
		return &Schema{Type: "string"}
	}
	return nil
}

// nullable derives the schema of a value that is written even when it is nil.
func (d deriver) nullable(t reflect.Type) *Schema {
	s := d.derive(t)
	if d.result && t.Kind() == reflect.Pointer && s.Type != "" {
		return &Schema{Description: "Null or " + s.Type + "."}
	}
	return s
}

func (d deriver) object(t reflect.Type) *Schema {
	s := &Schema{Type: "object", Properties: Properties{}}
	if !d.result {
		s.AdditionalProperties = new(false)
	}
	for _, f := range jsonFields(t) {
		derive := d.nullable
		if f.omitted {
			derive = d.derive
		}
		p := derive(f.Type)
		p.Description = cmp.Or(f.Tag.Get("desc"), p.Description)
		if !d.result {
			p.constrain(f)
			if !f.omitted && p.Default == nil {
				s.Required = append(s.Required, f.name)
			}
		}
		s.Properties = append(s.Properties, Property{f.name, p})
	}
	return s
}

type jsonField struct {
	reflect.StructField
	name    string
	omitted bool // when empty
}

// jsonFields lists the fields that encoding/json sees, embedded ones flattened.
func jsonFields(t reflect.Type) []jsonField {
	var fields []jsonField
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		inner := f.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch {
		case name == "-":
		case f.Anonymous && name == "" && inner.Kind() == reflect.Struct:
			fields = append(fields, jsonFields(inner)...)
		case f.IsExported():
			// An outer field hides an embedded one of the same name.
			name = cmp.Or(name, f.Name)
			fields = slices.DeleteFunc(fields, func(other jsonField) bool { return other.name == name })
			fields = append(fields, jsonField{f, name, strings.Contains(options, "omit")})
		}
	}
	return fields
}

// constrain applies a field's tags.
func (s *Schema) constrain(f jsonField) {
	lo, hi := s.boundFields()
	*lo, *hi = cmp.Or(f.number("min"), *lo), cmp.Or(f.number("max"), *hi)
	s.ExclusiveMinimum = cmp.Or(f.number("above"), s.ExclusiveMinimum)
	if enum, ok := f.Tag.Lookup("enum"); ok {
		cmp.Or(s.Items, s).Enum = strings.Split(enum, ",")
	}
	text, ok := f.Tag.Lookup("default")
	if !ok {
		return
	}
	if s.Type == "string" {
		text = strconv.Quote(text)
	}
	if _, err := s.Normalize([]byte(text)); err != nil {
		panic(fmt.Sprintf("schema: the default of %s: %v", f.Name, err))
	}
	s.Default = json.RawMessage(text)
}

func (f jsonField) number(key string) *float64 {
	text, ok := f.Tag.Lookup(key)
	if !ok {
		return nil
	}
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		panic(fmt.Sprintf("schema: the %s of %s: %v", key, f.Name, err))
	}
	return &n
}
