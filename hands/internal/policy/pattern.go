package policy

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"

	"github.com/devicemcp/devicemcp/shared/config"
)

// Glob covers a whole name, in any letter case, with *, ?, [set] and [!set].
type Glob string

// OneName tidies an entry of a list, and refuses one that is itself a list.
func OneName(entry string) (string, error) {
	name := config.Tidy(entry)
	if strings.ContainsAny(name, ",;|\"\n\t") {
		return "", fmt.Errorf(`%q looks like several names; give each an entry of its own, as in ["a", "b"]`, name)
	}
	return name, nil
}

// UnmarshalText refuses a glob that is malformed or could fit no name.
func (g *Glob) UnmarshalText(text []byte) error {
	name, err := OneName(string(text))
	if err != nil {
		return fmt.Errorf("%w; ? stands for such a character within a name", err)
	}
	*g = Glob(name)
	begins := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	switch _, err := path.Match(g.forPath(), ""); {
	case err != nil:
		return fmt.Errorf("the glob %q has a malformed [set]", name)
	case begins("^") || begins(".*") || begins("(?") || strings.HasSuffix(name, "$"):
		return fmt.Errorf("%q must be a glob such as *name*, not a regular expression", name)
	case begins("/") || begins("~") || begins("$") || strings.Contains(name, `\`):
		return fmt.Errorf("%q must be an app's name, not a path", name)
	}
	return nil
}

// fits also takes the name of an app's file, such as Notes.app, for that of the app.
func (g Glob) fits(name string) bool {
	pattern := g.forPath()
	if ok, _ := path.Match(pattern, name); ok {
		return true
	}
	extension, named := strings.CutPrefix(pattern, name)
	return named && slices.Contains([]string{".app", ".desktop", ".exe"}, extension)
}

// To package path, a slash stops * and a backslash escapes; here neither does.
var toPath = strings.NewReplacer("/", "\x00", `\`, `\\`, "[!", "[^")

func (g Glob) forPath() string { return toPath.Replace(strings.ToLower(string(g))) }

func anyMatch(globs []Glob, names ...string) bool {
	for _, name := range names {
		name = strings.ReplaceAll(strings.ToLower(name), "/", "\x00")
		if slices.ContainsFunc(globs, func(g Glob) bool { return g.fits(name) }) {
			return true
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
	if strings.ContainsRune(*text, '\b') {
		return errors.New(`a pattern holds a backspace, which is what \b means to JSON; write each backslash twice`)
	}
	// Python writes a named group with a P, and its backreference likewise.
	options := regexp2.None
	if strings.Contains(*text, "(?P") {
		options = regexp2.RE2
	}
	p.re, err = regexp2.Compile(*text, options)
	if err == nil {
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
