// Package filedir confines a tool's reads and writes to one directory, and
// makes writes atomic.
package filedir

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// Dir is a directory that no name can lead out of, by "..", an absolute path
// or a symbolic link. The first write creates it.
type Dir struct{ path, given string }

// New returns the guard for an absolute path, with its symbolic links resolved.
func New(path string) Dir { return Dir{path: resolve(path), given: path} }

// resolve follows the links in as much of path as exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// Path returns the directory's absolute path.
func (d Dir) Path() string { return d.path }

var plainName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`) })

// IsPlain reports whether a tool may create a file of this name.
func IsPlain(name string) bool {
	return len(name) <= 128 && plainName().MatchString(name) && !strings.Contains(name, "..")
}

// Create starts a file directly in the directory. The name must be plain, and
// without overwrite it must be free both now and at Commit.
func (d Dir) Create(name string, overwrite bool) (*File, error) {
	if !IsPlain(name) {
		return nil, fmt.Errorf(
			"invalid filename '%.200s': use a plain name such as 'scan-14.tzf' (letters, digits, '.', '_', '-'; no paths)",
			name,
		)
	}
	if err := os.MkdirAll(d.path, 0o755); err != nil {
		return nil, err
	}
	if filepath.Dir(linkTarget(filepath.Join(d.path, name))) != d.path {
		return nil, fmt.Errorf("refusing to write outside the download directory %s", d.path)
	}
	return create(d.path, name, 0o644, overwrite)
}

// linkTarget returns where path leads, even if nothing is there.
func linkTarget(path string) string {
	target, err := os.Readlink(path)
	if err != nil {
		return resolve(path)
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(path), target)
	}
	return resolve(target)
}

// NotFoundError reports a name that is not in the directory. It matches fs.ErrNotExist.
type NotFoundError struct{ Name, Dir string }

func (e NotFoundError) Error() string { return fmt.Sprintf("'%.200s' not found in %s", e.Name, e.Dir) }
func (e NotFoundError) Unwrap() error { return fs.ErrNotExist }

// Open opens a regular file for reading. The name may be any name or subfolder
// path in the directory, or an absolute path inside it. The error never tells
// whether something outside the directory exists.
func (d Dir) Open(name string) (*os.File, error) {
	local, ok := d.local(name)
	if !ok {
		return nil, fmt.Errorf("'%.200s' is outside %s; put the file there and give its name", name, d.path)
	}
	root, err := os.OpenRoot(d.path)
	if err != nil {
		return nil, d.openError(name, err)
	}
	defer root.Close()
	// Opening a named pipe would block, so look first.
	info, err := root.Stat(local)
	if err != nil {
		return nil, d.openError(name, err)
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("'%s' in %s is not a regular file", name, d.path)
	}
	return root.Open(local)
}

// ReadFile reads a file as Open does, refusing one of more than limit bytes.
func (d Dir) ReadFile(name string, limit int64) ([]byte, error) {
	f, err := d.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("'%s' is larger than the limit of %d bytes", name, limit)
	}
	return data, err
}

func (d Dir) local(name string) (string, bool) {
	if !filepath.IsAbs(name) {
		return name, filepath.IsLocal(name)
	}
	for _, base := range []string{d.path, d.given} {
		if rel, err := filepath.Rel(base, name); err == nil && filepath.IsLocal(rel) {
			return rel, true
		}
	}
	return "", false
}

func (d Dir) openError(name string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return NotFoundError{name, d.path}
	}
	return fmt.Errorf("cannot read '%.200s' in %s: %w", name, d.path, errors.Unwrap(err))
}
