package config

import (
	"strings"
	"unicode"
)

var quotePairs = [][2]string{{`"`, `"`}, {`'`, `'`}, {"“", "”"}, {"‘", "’"}}

// Tidy removes what clings to a value that was copied from a shell, an env file
// or a document: space, line ends, invisible marks and one pair of quotes.
func Tidy(value string) string {
	value = strings.TrimFunc(value, isBlank)
	for _, pair := range quotePairs {
		inner, opened := strings.CutPrefix(value, pair[0])
		inner, closed := strings.CutSuffix(inner, pair[1])
		if opened && closed && !strings.Contains(inner, pair[1]) {
			return strings.TrimFunc(inner, isBlank)
		}
	}
	return value
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }
