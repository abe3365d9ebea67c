package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Path is a setting that names a file or folder. It is read by ExpandPath and
// made absolute.
type Path string

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Path) UnmarshalText(text []byte) error {
	path, err := ExpandPath(string(text))
	if err != nil {
		return err
	}
	path, err = filepath.Abs(path)
	*p = Path(path)
	return err
}

// ExpandPath reads a path as people write one in a client's configuration,
// where no shell sees it. A leading ~ is the home folder; $NAME, ${NAME} and
// %NAME% are variables; $$ is a dollar sign. Other shell syntax is an error,
// since as a literal name it would lead somewhere that nobody meant.
func ExpandPath(text string) (string, error) {
	path := Tidy(text)
	if err := checkPlain(path); err != nil {
		return "", err
	}
	path, err := expandVariables(path)
	if err != nil {
		return "", err
	}
	path, err = ExpandHome(path)
	if strings.HasPrefix(path, "~") {
		return "", errors.New("only ~/ stands for a home folder; write the path in full")
	}
	return path, err
}

func checkPlain(path string) error {
	opensQuote := func(name string) bool { return strings.IndexAny(name, "'‘") == 0 }
	switch {
	case strings.ContainsFunc(path, unicode.IsControl):
		return errors.New("the path holds a control character; in JSON, write each backslash twice")
	case strings.ContainsAny(path, `"“”`) || slices.ContainsFunc(strings.Split(path, "/"), opensQuote):
		return errors.New("the path holds a stray quote; write it with no quotes")
	case strings.Contains(path, "://"):
		return errors.New("this is a URL; write the path itself")
	case strings.Contains(path, "`"):
		return errNoShell
	case runtime.GOOS != "windows" && strings.Contains(path, `\`):
		return errors.New("the path holds a backslash; separate folders with /, and write spaces as they are")
	}
	return nil
}

var errNoShell = errors.New("no shell reads this value, so only ~, $NAME and ${NAME} work; write the path in full")

// reference matches $$, each form of a variable, and the start of shell syntax.
var reference = sync.OnceValue(func() *regexp.Regexp {
	const name = `([A-Za-z_]\w*)`
	return regexp.MustCompile(`\$\$|\$` + name + `|\$\{(?:env:)?` + name + `\}|%` + name + `%|\$[{(]`)
})

func expandVariables(path string) (string, error) {
	if !strings.ContainsAny(path, "$%") {
		return path, nil
	}
	var fault error
	expanded := reference().ReplaceAllStringFunc(path, func(match string) string {
		if match == "$$" {
			return "$"
		}
		name := cmp.Or(reference().FindStringSubmatch(match)[1:]...)
		value, err := variable(name)
		fault = cmp.Or(fault, err)
		return value
	})
	return expanded, fault
}

func variable(name string) (string, error) {
	switch name {
	case "":
		return "", errNoShell
	case "HOME", "USERPROFILE", "userHome": // the last is VS Code's and Cursor's
		return os.UserHomeDir()
	}
	value := os.Getenv(name)
	if value == "" {
		return "", fmt.Errorf("%s is not set for this server; write the path in full, with $$ for a dollar sign", name)
	}
	return value, nil
}

// ExpandHome puts the home folder in place of a leading ~.
func ExpandHome(path string) (string, error) {
	rest, ok := strings.CutPrefix(path, "~")
	if !ok || rest != "" && !os.IsPathSeparator(rest[0]) {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot expand %s: %w", path, err)
	}
	return home + rest, nil
}

// StateDir returns the folder for what the named program keeps between runs:
// below XDG_STATE_HOME if that is set, and otherwise the system's usual place.
func StateDir(program string) (string, error) {
	usual := "~/.local/state"
	switch runtime.GOOS {
	case "darwin":
		usual = "~/Library/Application Support"
	case "windows":
		usual = "~/AppData/Local"
	}
	var base Path
	err := base.UnmarshalText([]byte(cmp.Or(os.Getenv("XDG_STATE_HOME"), usual)))
	return filepath.Join(string(base), program), err
}
