//go:build unix

package filedir

import (
	"errors"
	"os"
	"syscall"
)

// tryLock locks f until it is closed, or fails with errLocked.
func tryLock(f *os.File) error {
	err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return errLocked
	}
	return err
}

// mayBeInUse is never true here, where open files can be renamed and replaced.
func mayBeInUse(error) bool { return false }
