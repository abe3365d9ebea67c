package config

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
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
	path := string(text)
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		home, err := os.UserHomeDir()
		if err != nil {
			return fmt.Errorf("cannot expand %s: %w", path, err)
		}
		path = home + rest
	}
	path, err := filepath.Abs(path)
	*p = Path(path)
	return err
}

// StateDir returns the folder for what the named program keeps between runs:
// below XDG_STATE_HOME if that is set, and otherwise the system's usual place.
func StateDir(program string) (string, error) {
	usual := map[string]string{"darwin": "~/Library/Application Support", "windows": "~/AppData/Local"}[runtime.GOOS]
	var base Path
	err := base.UnmarshalText([]byte(cmp.Or(os.Getenv("XDG_STATE_HOME"), usual, "~/.local/state")))
	return filepath.Join(string(base), program), err
}

// JSON is a setting written as JSON. Unknown keys are refused.
type JSON[T any] struct{ Value T }

// UnmarshalText implements encoding.TextUnmarshaler.
func (j *JSON[T]) UnmarshalText(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	var value T
	if err := decoder.Decode(&value); err != nil {
		return fmt.Errorf("not the JSON expected: %w", err)
	}
	if len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		return errors.New("text follows the JSON value")
	}
	j.Value = value
	return nil
}

// MarshalJSON writes the value alone.
func (j JSON[T]) MarshalJSON() ([]byte, error) { return json.Marshal(j.Value) }

func (j JSON[T]) String() string {
	text, _ := j.MarshalJSON() // what was decoded from JSON encodes again
	return string(text)
}
