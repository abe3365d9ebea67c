package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Path is a setting that names a file or folder. It is made absolute, and a
// leading ~ is the home folder, since MCP clients start servers with no shell.
type Path string

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Path) UnmarshalText(text []byte) error {
	path, err := ExpandHome(string(text))
	if err == nil {
		path, err = filepath.Abs(path)
	}
	*p = Path(path)
	return err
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
	usual := map[string]string{"darwin": "~/Library/Application Support", "windows": "~/AppData/Local"}[runtime.GOOS]
	var base Path
	err := base.UnmarshalText([]byte(cmp.Or(os.Getenv("XDG_STATE_HOME"), usual, "~/.local/state")))
	return filepath.Join(string(base), program), err
}
