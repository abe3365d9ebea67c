package policy

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Trail is the text that the latest calls entered, oldest first. It lives only
// in memory.
type Trail []string

// How far back a secret may have begun.
const (
	trailCalls = 128
	trailBytes = 4096
)

// Erase is what a call enters when it takes a character back.
const Erase = "\b"

// With returns the trail after one more call. It leaves t as it is.
func (t Trail) With(entered string) Trail {
	t = slices.Clone(t)
	text := strings.TrimLeft(entered, Erase)
	for erased := len(entered) - len(text); erased > 0 && len(t) > 0; erased-- {
		last := t[len(t)-1]
		_, size := utf8.DecodeLastRuneInString(last)
		t = t[:len(t)-1]
		if size < len(last) {
			t = append(t, last[:len(last)-size])
		}
	}
	if text != "" {
		t = append(t, strings.Clone(text[max(0, len(text)-trailBytes):]))
	}
	for len(t) > trailCalls || len(t) > 1 && len(strings.Join(t[1:], "")) >= trailBytes {
		t = t[1:]
	}
	return t
}

// IsSecret reports whether text matches a secret pattern, alone or as the
// continuation of what any of the latest calls began. A match that was given
// up on counts.
func (p *Policy) IsSecret(before Trail, text string) bool {
	return slices.ContainsFunc(p.Secrets, func(pattern Pattern) bool {
		if end, err := pattern.reach(text); end >= 0 || err != nil {
			return true
		}
		for i := range before {
			earlier := strings.Join(before[i:], "")
			was, wasErr := pattern.reach(earlier)
			now, nowErr := pattern.reach(earlier + text[:min(len(text), trailBytes)])
			if now > was || wasErr != nil || nowErr != nil {
				return true
			}
		}
		return false
	})
}
