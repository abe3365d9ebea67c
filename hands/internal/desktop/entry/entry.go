//go:build unix

// Package entry finds and starts installed apps by their desktop entries
// (freedesktop.org Desktop Entry Specification).
package entry

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// Entry is an installed app.
type Entry struct {
	ID    string // its file's name, without .desktop
	Name  string
	Kind  string // such as "Text Editor"
	Class string // of its windows, if it says
	Dir   string
	Argv  []string // without the places for files
	// Listed is false for helpers, terminal programs and removed entries.
	Listed bool
}

var unescape = strings.NewReplacer(`\s`, " ", `\n`, "\n", `\t`, "\t", `\r`, "\r", `\\`, `\`)

// Parse reads an entry's file.
func Parse(id, text string) Entry {
	keys, inMain := map[string]string{}, false
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			inMain = line == "[Desktop Entry]"
		} else if key, value, ok := strings.Cut(line, "="); ok && inMain {
			keys[strings.TrimSpace(key)] = unescape.Replace(strings.TrimSpace(value))
		}
	}
	e := Entry{
		ID:    id,
		Name:  keys["Name"],
		Kind:  keys["GenericName"],
		Class: keys["StartupWMClass"],
		Dir:   keys["Path"],
		Argv:  split(keys["Exec"]),
	}
	e.Listed = keys["Type"] == "Application" && e.Name != "" && len(e.Argv) > 0 &&
		!slices.Contains([]string{keys["Hidden"], keys["NoDisplay"], keys["Terminal"]}, "true")
	return e
}

// split cuts a command line into words and drops its field codes. No shell is
// involved. Single quotes are not in the specification, but are in real files.
func split(line string) (argv []string) {
	var word []byte
	var quote byte
	quoted := false
	for i := 0; i <= len(line); i++ {
		switch {
		case i == len(line), quote == 0 && (line[i] == ' ' || line[i] == '\t'):
			if len(word) > 0 || quoted {
				argv = append(argv, string(word))
			}
			word, quoted = nil, false
		case line[i] == quote && quote != 0:
			quote = 0
		case quote == 0 && (line[i] == '"' || line[i] == '\''):
			quote, quoted = line[i], true
		case i+1 < len(line) && (line[i] == '%' || line[i] == '\\' && quote != '\''):
			i++
			if line[i-1] == '\\' || line[i] == '%' {
				word = append(word, line[i])
			}
		default:
			word = append(word, line[i])
		}
	}
	return argv
}

// App returns the entry under all its names. The first alias is its ID; the
// others are the words of its command, since the first may be only a wrapper.
func (e Entry) App() desktop.App {
	app := desktop.App{BundleID: e.Class, Name: e.Name, Aliases: []string{e.ID}}
	for _, word := range e.Argv {
		if word != "" && !strings.HasPrefix(word, "-") {
			app.Aliases = append(app.Aliases, filepath.Base(word))
		}
	}
	return app
}

// goesBy leaves out the command's words, which other apps may share.
func (e Entry) goesBy(name string) bool {
	lastPart := e.ID[strings.LastIndex(e.ID, ".")+1:]
	return desktop.App{BundleID: e.Class, Aliases: []string{e.ID, lastPart}}.Is(name)
}
