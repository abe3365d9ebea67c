package axtree

import (
	"regexp"
	"strings"
)

// Marks in text that is being put together.
const (
	Break = "\x1e" // the edge of a block
	Gap   = "\x1f" // a space, unless it begins or ends a line
)

var (
	breaks   = regexp.MustCompile(`[ \t\n\x1f]*\x1e([ \x1f]*[\x1e\x1f])*`)
	lineEnds = regexp.MustCompile(`[ \t]+\n`)
)

// Tidy turns each run of Breaks into one newline. A block keeps its indent.
func Tidy(text string) string {
	text = breaks.ReplaceAllString(text, "\n")
	text = strings.ReplaceAll(text, Gap, " ")
	return strings.Trim(lineEnds.ReplaceAllString(text, "\n"), "\n")
}
