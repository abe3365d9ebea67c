package direct

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/longcall"
)

// open opens a file of the download directory.
func (t *tools) open(name string) (*os.File, error) {
	f, err := t.Downloads.Open(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w; download it first", err)
	case err != nil && !filedir.IsPlain(name):
		return nil, fmt.Errorf("invalid filename '%.200s': use a plain name from the download directory", name)
	}
	return f, err
}

// stamp changes when one of these files of the download directory does.
func (t *tools) stamp(names ...string) (stamp string) {
	for _, name := range names {
		f, err := t.Downloads.Open(name)
		if err != nil {
			stamp += longcall.Stamp(nil, err)
			continue
		}
		stamp += longcall.Stamp(f.Stat())
		_ = f.Close() // it was only read
	}
	return stamp
}
