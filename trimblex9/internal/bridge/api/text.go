package api

import (
	"slices"
	"strings"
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
func CheckChoice(field, value string, allowed ...string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return InvalidRequest.Errorf("unknown %s %.64q; valid: %s", field, value, strings.Join(allowed, ", "))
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
