package filedir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// File is a file being written. Its bytes go to a part file of its own, which
// takes the real name only at Commit. Always defer Close.
type File struct {
	*os.File
	lock       *os.File // marks the part file as in use
	root       *os.Root
	part, name string
	overwrite  bool
}

// Create starts an atomic replacement of any path, making its folder if need
// be. It is for paths that a person gave or the program chose; tools use Dir.
func Create(path string, perm fs.FileMode) (*File, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	dir, name := filepath.Split(resolve(path))
	// Whoever may read the file may enter its new folder.
	if err := os.MkdirAll(dir, perm|0o700|perm&0o044>>2); err != nil {
		return nil, err
	}
	return create(dir, name, perm, true)
}

// WriteFile replaces any path with data, as Create does.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	f, err := Create(path, perm)
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := f.Write(data); err != nil {
		return err
	}
	return f.Commit()
}

func create(dir, name string, perm fs.FileMode, overwrite bool) (*File, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	sweepIfDue(dir)
	f := &File{root: root, name: name, overwrite: overwrite}
	err = f.checkTarget()
	if err == nil {
		f.part, f.File, f.lock, err = createPart(root, name, perm)
	}
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	if perm&0o077 == 0 {
		if err := MakePrivate(filepath.Join(dir, f.part)); err != nil {
			return nil, errors.Join(err, f.Close())
		}
	}
	return f, nil
}

func (f *File) checkTarget() error {
	info, err := f.root.Lstat(f.name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !f.overwrite:
		return ExistsError{f.Path()}
	case info.Mode().Type()&^fs.ModeSymlink != 0:
		return fmt.Errorf("%s is not a regular file; choose another name", f.Path())
	}
	return nil
}

// ExistsError reports a name that is taken. It matches fs.ErrExist.
type ExistsError struct{ Path string }

func (e ExistsError) Error() string {
	return e.Path + " already exists; pass overwrite=true to replace it"
}
func (e ExistsError) Unwrap() error { return fs.ErrExist }

// Path returns the absolute path that the file has once committed.
func (f *File) Path() string { return filepath.Join(f.root.Name(), f.name) }

// Commit flushes the file to disk and gives it its name.
func (f *File) Commit() error {
	defer f.lock.Close()
	if err := errors.Join(f.Sync(), f.File.Close()); err != nil {
		return err
	}
	if f.overwrite {
		return f.rename()
	}
	// Unlike a rename, a link fails if the name was taken meanwhile.
	err := f.root.Link(f.part, f.name)
	if err != nil && !errors.Is(err, fs.ErrExist) {
		err = f.claimAndRename()
	}
	if errors.Is(err, fs.ErrExist) {
		return ExistsError{f.Path()}
	}
	return err
}

// rename waits a while for a file in the way to be let go, as by a reader or a virus scanner.
func (f *File) rename() error {
	const patience, pause = 2 * time.Second, 10 * time.Millisecond
	deadline := time.Now().Add(patience)
	for {
		err := f.root.Rename(f.part, f.name)
		if !mayBeInUse(err) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(pause)
	}
}

// claimAndRename serves FAT and exFAT drives, which have no links.
func (f *File) claimAndRename() error {
	claim, err := f.root.OpenFile(f.name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(claim.Close(), f.rename())
}

// Close discards whatever was not committed.
func (f *File) Close() error {
	_ = f.File.Close()
	_ = f.root.Remove(f.part)
	_ = f.lock.Close()
	return f.root.Close()
}
