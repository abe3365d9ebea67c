// Package download saves a scanner's or a bridge's file into the download directory.
package download

import (
	"fmt"
	"io"

	"github.com/devicemcp/devicemcp/shared/filedir"
)

// Target is the arguments that say where a tool writes.
type Target struct {
	Filename  string `json:"filename,omitempty" desc:"A plain name in the download directory: letters, digits, '.', '_' and '-'. Leave it out for the default."`
	Overwrite bool   `json:"overwrite" default:"false" desc:"Replace a file of that name. If the new one fails, the old one stays."`
}

// Save creates the file, has fetch fill it, and gives it its name only if all
// went well. size is how many bytes are expected, or 0 if that is not known.
func Save(dir filedir.Dir, name string, overwrite bool, size int64, fetch func(io.Writer) (int64, error)) (path string, n int64, err error) {
	f, err := dir.Create(name, overwrite)
	if err != nil {
		return "", 0, err
	}
	defer f.Close()
	if free, err := freeBytes(dir.Path()); err == nil && free < uint64(max(size, 0)) {
		return "", 0, fmt.Errorf("%s has %d MB free, and the file is %d MB; free some space", dir.Path(), free/1e6, size/1e6)
	}
	if n, err = fetch(f); err != nil {
		return "", n, err
	}
	return f.Path(), n, f.Commit()
}
