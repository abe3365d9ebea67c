package plugin

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/shared/config"
	"github.com/devicemcp/devicemcp/shared/schema"
)

// manifest says how to start a plugin and how far to trust its tools.
type manifest struct {
	Command string                  `json:"command" min:"1"`
	Args    []string                `json:"args,omitempty"`
	Env     map[string]string       `json:"env,omitempty"`
	Classes map[string]policy.Class `json:"classes,omitempty"`
}

const maxManifest = 1 << 20

// readManifest refuses a file that another user could have written or replaced.
func readManifest(path string) (m manifest, err error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return m, err
	}
	for _, guarded := range []string{filepath.Dir(path), filepath.Dir(target), target} {
		if err := checkPrivate(guarded); err != nil {
			return m, err
		}
	}
	f, err := os.Open(target)
	if err != nil {
		return m, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxManifest))
	if err != nil {
		return m, err
	}
	if err := schema.For[manifest]().Decode(text, &m); err != nil {
		return m, fmt.Errorf("%s: %w", path, err)
	}
	m.Command, err = config.ExpandHome(m.Command)
	return m, err
}

func checkPrivate(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return &fs.PathError{Op: "read", Path: path, Err: errors.New("not a regular file")}
	}
	return checkWriters(path, info)
}
