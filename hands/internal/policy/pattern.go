package policy

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// Glob covers a whole name, in any letter case, with *, ?, [set] and [!set].
type Glob string

// UnmarshalText refuses a malformed glob.
func (g *Glob) UnmarshalText(text []byte) error {
	*g = Glob(text)
	if _, err := path.Match(g.forPath(), ""); err != nil {
		return fmt.Errorf("the glob %q has a malformed [set]", text)
	}
	return nil
}

// To package path, a slash stops * and a backslash escapes; here neither does.
var toPath = strings.NewReplacer("/", "\x00", `\`, `\\`, "[!", "[^")

func (g Glob) forPath() string { return toPath.Replace(strings.ToLower(string(g))) }

func anyMatch(globs []Glob, names ...string) bool {
	for _, name := range names {
		name = strings.ReplaceAll(strings.ToLower(name), "/", "\x00")
		for _, g := range globs {
			if ok, _ := path.Match(g.forPath(), name); ok {
				return true
			}
		}
	}
	return false
}

// Pattern is an unanchored regular expression, which may use lookaround and
// backreferences.
type Pattern struct{ re *regexp2.Regexp }

// matchTime bounds the backtracking of one search.
const matchTime = time.Second

// UnmarshalJSON compiles the pattern.
func (p *Pattern) UnmarshalJSON(data []byte) (err error) {
	var text *string
	if json.Unmarshal(data, &text) != nil || text == nil {
		return errors.New("a pattern must be a string")
	}
	// Python writes a named group with a P, and its backreference likewise.
	options := regexp2.None
	if strings.Contains(*text, "(?P") {
		options = regexp2.RE2
	}
	if p.re, err = regexp2.Compile(*text, options); err == nil {
		p.re.MatchTimeout = matchTime
	}
	return err
}

// MarshalJSON masks the pattern, which may spell out the secret that it guards.
func (p Pattern) MarshalJSON() ([]byte, error) { return []byte(`"***"`), nil }

// reach returns the byte at which the last match in text ends, or -1.
func (p Pattern) reach(text string) (int, error) {
	matches, err := p.re.FindAllStringIndex(text, -1)
	if len(matches) == 0 {
		return -1, err
	}
	return matches[len(matches)-1][1], err
}
