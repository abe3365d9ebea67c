// Package download saves a scanner's or a bridge's file into the download directory.
package download

import (
	"context"
	"fmt"

	"github.com/devicemcp/devicemcp/shared/filedir"
)

// Target is the arguments that say where a tool writes.
type Target struct {
	Filename  string `json:"filename,omitempty" desc:"A plain name in the download directory: letters, digits, '.', '_' and '-'. Leave it out for the default."`
	Overwrite bool   `json:"overwrite" default:"false" desc:"Replace a file of that name. If the new one fails, the old one stays."`
}

// Writer takes a download's bytes.
type Writer struct {
	file    *filedir.File
	dir     string
	written int64
}

func (w *Writer) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	w.written += int64(n)
	return n, err
}

// ReadAt reads back what was written.
func (w *Writer) ReadAt(p []byte, at int64) (int, error) { return w.file.ReadAt(p, at) }

// Expect refuses a download of so many bytes if the disk has no room for it.
func (w *Writer) Expect(size int64) error {
	if free, err := freeBytes(w.dir); err == nil && free < uint64(max(size, 0)) {
		return fmt.Errorf("%s has %d MB free, and the file is %d MB; free some space", w.dir, free/1e6, size/1e6)
	}
	return nil
}

// Save checks the name, has fetch write the file, and gives the file its name
// only if all went well and the call was not cancelled.
func Save(
	ctx context.Context,
	dir filedir.Dir,
	name string,
	overwrite bool,
	fetch func(*Writer) error,
) (path string, size int64, err error) {
	f, err := dir.Create(name, overwrite)
	if err != nil {
		return "", 0, err
	}
	defer f.Close()
	w := &Writer{file: f, dir: dir.Path()}
	if err := fetch(w); err != nil {
		return "", 0, err
	}
	if err := ctx.Err(); err != nil {
		return "", 0, err
	}
	return f.Path(), w.written, f.Commit()
}
