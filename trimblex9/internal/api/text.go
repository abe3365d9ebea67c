package api

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// CheckText refuses a text of more than most characters, and a blank one if least is not 0.
func CheckText(field, text string, least, most int) error {
	n := utf8.RuneCountInString(text)
	switch {
	case least > 0 && strings.TrimSpace(text) == "":
		return InvalidRequest.Errorf("%s is required (1 to %d characters)", field, most)
	case n > most:
		return InvalidRequest.Errorf("%s has %d characters; at most %d are allowed", field, n, most)
	}
	return nil
}

// CheckChoice refuses a value that is not one of those allowed.
func CheckChoice[T ~string](field string, value T, allowed ...T) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	names := Views(allowed, func(choice T) string { return string(choice) })
	return InvalidRequest.Errorf("unknown %s %.64q; valid: %s", field, value, strings.Join(names, ", "))
}

// CheckName refuses anything but 1 to 64 ASCII letters, digits and characters of extra.
func CheckName(field, name, extra string) error {
	odd := func(r rune) bool {
		plain := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
		return !plain && !strings.ContainsRune(extra, r)
	}
	if name == "" || len(name) > 64 || strings.ContainsFunc(name, odd) {
		return InvalidRequest.Errorf("%s %.80q must be 1 to 64 letters, digits or characters of %q", field, name, extra)
	}
	return nil
}

// Explain words a JSON decoding error for someone who does not know our Go types.
func Explain(err error) string {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		path := strings.Split(wrong.Field, ".")
		path = slices.DeleteFunc(path, func(name string) bool { return name != strings.ToLower(name) }) // embedded structs
		return fmt.Sprintf(
			"%s must be %s, not %s",
			cmp.Or(strings.Join(path, "."), "the value"),
			expected(wrong.Type),
			wrong.Value,
		)
	}
	if wrong, ok := errors.AsType[*time.ParseError](err); ok {
		return fmt.Sprintf("%.64q is not an RFC 3339 time, such as 2030-01-31T17:00:00Z", wrong.Value)
	}
	return strings.TrimPrefix(err.Error(), "json: ")
}

func expected(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice, reflect.Array:
		return "an array"
	}
	return "an object"
}
