package axtree

import (
	"regexp"
	"strings"
)

// Break marks the edge of a block in text that is being put together.
const Break = "\x1e"

var (
	breaks   = regexp.MustCompile(`[ \t\n]*\x1e[ \x1e]*`)
	lineEnds = regexp.MustCompile(`[ \t]+\n`)
)

// Tidy turns each run of Breaks into one newline.
func Tidy(text string) string {
	text = breaks.ReplaceAllString(text, "\n")
	return strings.Trim(lineEnds.ReplaceAllString(text, "\n"), "\n")
}
