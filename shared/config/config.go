// Package config loads a server's settings from the environment.
//
// Settings are a struct with the tags of caarlos0/env (env, envDefault,
// envPrefix) and these:
//
//	desc:"..."     what the setting does, with its unit; required
//	min, max       bounds of a number, inclusive
//	enum:"a,b"     the values allowed
//	secret:"true"  never shown
//	absolute:"true"  a Path that must not depend on the working folder
//
// If the struct has a method Validate() error, it checks what tags cannot.
// Names match in any letter case, and values pass through Tidy. A blank value,
// or an MCP bundle's unfilled ${user_config.name}, means unset.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/caarlos0/env/v11"

	"github.com/devicemcp/devicemcp/shared/suggest"
)

// Scope says which variables belong to a server.
type Scope struct {
	// Prefixes, such as "LINEUS_", mark the variables that ought to be known.
	Prefixes []string
	// Strict makes an unknown variable a fault instead of a warning.
	Strict bool
}

// Owns reports whether the variable's name has one of the prefixes.
func (s Scope) Owns(name string) bool {
	name = strings.ToUpper(name)
	return slices.ContainsFunc(s.Prefixes, func(p string) bool { return strings.HasPrefix(name, p) })
}

// Load fills settings, a pointer to a struct, from environ, which has the form
// of os.Environ. The error lists every fault, one to a line. A faulty setting
// is left at its default.
func Load(settings any, scope Scope, environ []string) (warnings []string, err error) {
	fields := fieldsOf(settings)
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	values, faults := collect(environ, func(name string) bool { return scope.Owns(name) || slices.Contains(names, name) })
	for _, name := range slices.Sorted(maps.Keys(values)) {
		i := slices.Index(names, name)
		switch {
		case i >= 0:
			if err := try(settings, i, values[name]); err != nil {
				faults = append(faults, err)
				delete(values, name)
			}
		case scope.Strict:
			faults = append(faults, errors.New(name+" is not a setting"+suggest.Hint(name, names)))
		default:
			warnings = append(warnings, name+" is not a setting and is ignored"+suggest.Hint(name, names))
		}
	}
	faults = append(faults, env.ParseWithOptions(settings, env.Options{Environment: values}))
	if v, ok := settings.(interface{ Validate() error }); ok {
		faults = append(faults, v.Validate())
	}
	return warnings, errors.Join(faults...)
}

// collect returns the wanted variables that are set, by upper-case name.
func collect(environ []string, wanted func(name string) bool) (values map[string]string, faults []error) {
	values = map[string]string{}
	given := env.ToMap(environ)
	for _, spelt := range slices.Sorted(maps.Keys(given)) {
		name := strings.ToUpper(spelt)
		value := Tidy(given[spelt])
		if !wanted(name) || value == "" || strings.HasPrefix(value, "${user_config.") {
			continue
		}
		if other, set := values[name]; set && other != value {
			faults = append(faults, fmt.Errorf("%s is set twice, also as %s, with different values; remove one", name, spelt))
		}
		values[name] = value
	}
	return values, faults
}

// try parses the value of field i alone, so that a fault can name its variable.
func try(settings any, i int, value string) error {
	scratch := reflect.New(reflect.TypeOf(settings).Elem()).Interface()
	f := fieldsOf(scratch)[i]
	err := env.ParseWithOptions(scratch, env.Options{Environment: map[string]string{f.name: value}})
	var parseErr env.ParseError
	switch {
	case errors.As(err, &parseErr) && !f.secret() && f.parsesItself():
		return fmt.Errorf("%s=%.80q: %w", f.name, f.mask(value), parseErr.Err)
	case errors.As(err, &parseErr) || !f.allows():
		allowed := cmp.Or(f.allowed(), "as the `settings` command describes")
		return fmt.Errorf("%s=%.80q: must be %s", f.name, f.mask(value), allowed)
	case f.tag.Get("absolute") == "true" && isRelative(value):
		return fmt.Errorf("%s=%.80q: a relative path depends on where the client starts this server; "+
			"begin it with ~/ or write it in full", f.name, value)
	}
	return nil
}

func isRelative(path string) bool {
	expanded, _ := ExpandPath(path)
	return !filepath.IsAbs(expanded)
}

// Given describes the settings that environ sets, in order.
func Given(settings any, environ []string) []Setting {
	values, _ := collect(environ, func(string) bool { return true })
	var given []Setting
	for _, setting := range Describe(settings) {
		setting.Written = values[setting.Name]
		if setting.Written != "" {
			given = append(given, setting)
		}
	}
	return given
}
