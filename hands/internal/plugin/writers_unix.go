//go:build unix

package plugin

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// checkWriters fails if another user could change the file.
func checkWriters(path string, info fs.FileInfo) error {
	switch owner := int(info.Sys().(*syscall.Stat_t).Uid); {
	case owner != os.Getuid() && owner != 0:
		return fmt.Errorf("%s belongs to another user", path)
	case info.Mode().Perm()&0o022 != 0:
		return fmt.Errorf("other users can write %s; run chmod go-w on it", path)
	}
	return nil
}
