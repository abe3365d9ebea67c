package config

import (
	"encoding"
	"fmt"
	"math"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// Setting describes one variable, for `doctor` and the reference page.
type Setting struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Allowed     string `json:"allowed,omitempty"`
	Default     string `json:"default,omitempty"`
	Secret      bool   `json:"secret,omitempty"`
	// Value is the resolved value, with secrets masked.
	Value string `json:"-"`
	// IsPath says that Value is a Path.
	IsPath bool `json:"-"`
	// Written is the variable's text, secret or not. Only Given fills it in.
	Written string `json:"-"`
}

// Describe lists the variables of settings, a pointer to a struct, in order.
func Describe(settings any) []Setting {
	var list []Setting
	for _, f := range fieldsOf(settings) {
		list = append(list, Setting{
			Name:        f.name,
			Description: f.tag.Get("desc"),
			Allowed:     f.allowed(),
			Default:     f.tag.Get("envDefault"),
			Secret:      f.secret(),
			Value:       f.mask(f.text()),
			IsPath:      f.elem() == reflect.TypeFor[Path](),
		})
	}
	return list
}

type field struct {
	name  string
	tag   reflect.StructTag
	value reflect.Value
}

func fieldsOf(settings any) []field { return walk(reflect.ValueOf(settings).Elem(), "") }

func walk(group reflect.Value, prefix string) []field {
	var fields []field
	for sf, value := range group.Fields() {
		switch name, _, _ := strings.Cut(sf.Tag.Get("env"), ","); {
		case name == "-" || !sf.IsExported():
		case name != "":
			fields = append(fields, field{prefix + name, sf.Tag, value})
		case value.Kind() == reflect.Struct:
			fields = append(fields, walk(value, prefix+sf.Tag.Get("envPrefix"))...)
		}
	}
	return fields
}

func (f field) secret() bool { return f.tag.Get("secret") == "true" }

// mask hides a secret, or the password in a URL.
func (f field) mask(value string) string {
	if f.secret() && value != "" {
		return "***"
	}
	if u, err := url.Parse(value); err == nil && u.User != nil {
		return u.Redacted()
	}
	return value
}

func (f field) text() string {
	v := reflect.Indirect(f.value)
	if !v.IsValid() {
		return ""
	}
	if s, ok := v.Addr().Interface().(fmt.Stringer); ok {
		return s.String()
	}
	return fmt.Sprint(v.Interface())
}

// elem is the field's type, without the pointer of an optional setting.
func (f field) elem() reflect.Type {
	if t := f.value.Type(); t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return f.value.Type()
}

func (f field) parsesItself() bool {
	return reflect.PointerTo(f.elem()).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// allows reports whether the parsed value keeps to the field's tags.
func (f field) allows() bool {
	if enum := f.tag.Get("enum"); enum != "" {
		return slices.Contains(strings.Split(enum, ","), f.text())
	}
	v := reflect.Indirect(f.value)
	if !v.CanInt() && !v.CanUint() && !v.CanFloat() {
		return true
	}
	n := v.Convert(reflect.TypeFor[float64]()).Float()
	return n >= f.bound("min", -math.MaxFloat64) && n <= f.bound("max", math.MaxFloat64)
}

func (f field) bound(key string, otherwise float64) float64 {
	if n, err := strconv.ParseFloat(f.tag.Get(key), 64); err == nil {
		return n
	}
	return otherwise
}

// allowed says in words what the field takes.
func (f field) allowed() string {
	if enum := f.tag.Get("enum"); enum != "" {
		return "one of " + strings.ReplaceAll(enum, ",", ", ")
	}
	kind := f.kind()
	switch lo, hi := f.tag.Get("min"), f.tag.Get("max"); {
	case lo != "" && hi != "":
		return kind + " from " + lo + " to " + hi
	case lo != "":
		return kind + " of at least " + lo
	case hi != "":
		return kind + " of at most " + hi
	}
	return kind
}

func (f field) kind() string {
	switch zero := reflect.Zero(f.elem()); {
	case f.parsesItself():
		return ""
	case zero.CanInt() || zero.CanUint():
		return "a whole number"
	case zero.CanFloat():
		return "a number"
	case zero.Kind() == reflect.Bool:
		return "1, true, 0 or false"
	}
	return ""
}
