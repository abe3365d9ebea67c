package schema

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
)

// Marshal encodes a result so that it fits ForResult's schema: nil slices and
// maps are written empty, not null. Text is not HTML-escaped.
func Marshal(v any) (json.RawMessage, error) {
	if v == nil {
		return encode(nil)
	}
	return encode(filled(reflect.ValueOf(v)).Interface())
}

func encode(v any) (json.RawMessage, error) {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSuffix(buf.Bytes(), []byte{'\n'}), err
}

// filled returns a copy of v without nil slices and maps.
func filled(v reflect.Value) reflect.Value {
	t := v.Type()
	if t.Implements(reflect.TypeFor[json.Marshaler]()) {
		return v
	}
	switch v.Kind() {
	case reflect.Interface:
		if !v.IsNil() {
			return filled(v.Elem())
		}
	case reflect.Pointer:
		if !v.IsNil() {
			out := reflect.New(t.Elem())
			out.Elem().Set(filled(v.Elem()))
			return out
		}
	case reflect.Slice:
		return fillItems(reflect.MakeSlice(t, v.Len(), v.Len()), v)
	case reflect.Array:
		return fillItems(reflect.New(t).Elem(), v)
	case reflect.Map:
		out := reflect.MakeMapWithSize(t, v.Len())
		for key, item := range v.Seq2() {
			out.SetMapIndex(key, filled(item))
		}
		return out
	case reflect.Struct:
		out := reflect.New(t).Elem()
		out.Set(v)
		fillFields(out)
		return out
	}
	return v
}

func fillItems(out, from reflect.Value) reflect.Value {
	for i := range from.Len() {
		out.Index(i).Set(filled(from.Index(i)))
	}
	return out
}

func fillFields(s reflect.Value) {
	for f, v := range s.Fields() {
		switch tag := f.Tag.Get("json"); {
		case tag == "-" || strings.Contains(tag, ",omit") && v.IsZero():
		case f.Anonymous && v.Kind() == reflect.Struct:
			fillFields(v)
		case v.CanSet():
			v.Set(filled(v))
		}
	}
}
