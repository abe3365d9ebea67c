package filedir

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"
)

// A writer holds a lock on its part file, which the system frees when the
// writer dies. So a part file that can be locked belongs to nobody.

// partSuffix sets our part files apart from a browser's in the same folder.
const partSuffix = ".devicemcp.part"

// createPart makes the part file of name. It stays locked until lock is closed.
func createPart(root *os.Root, name string, perm fs.FileMode) (part string, file, lock *os.File, err error) {
	for {
		part = fmt.Sprintf("%.50s.%.8s%s", name, rand.Text(), partSuffix)
		file, err = root.OpenFile(part, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
		if err != nil {
			return "", nil, nil, err
		}
		lock, err = claim(root, part)
		if err == nil {
			return part, file, lock, nil
		}
		_ = file.Close()
		_ = root.Remove(part)
		// Start again if a sweep took the file between its making and its locking.
		if !errors.Is(err, errLocked) && !errors.Is(err, fs.ErrNotExist) {
			return "", nil, nil, err
		}
	}
}

var errLocked = errors.New("the file is locked")

// claim locks a new part file, where its file system has locks.
func claim(root *os.Root, part string) (*os.File, error) {
	lock, err := root.Open(part)
	if err != nil {
		return nil, err
	}
	err = tryLock(lock)
	if !errors.Is(err, errLocked) {
		_, err = root.Lstat(part)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

// RemoveDeadParts removes the part files that killed processes left in dir. It
// does what it can, and leaves those that are still being written.
func RemoveDeadParts(dir string) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	entries, _ := fs.ReadDir(root.FS(), ".")
	for _, entry := range entries {
		if entry.Type().IsRegular() && strings.HasSuffix(entry.Name(), partSuffix) {
			removeIfUnlocked(root, entry.Name())
		}
	}
}

func removeIfUnlocked(root *os.Root, part string) {
	file, err := root.Open(part)
	if err != nil {
		return
	}
	defer file.Close()
	if tryLock(file) == nil {
		_ = root.Remove(part)
	}
}

// sweepInterval keeps a writer of many files from listing its folder each time.
const sweepInterval = time.Minute

var lastSweeps sync.Map // from folder to time.Time

func sweepIfDue(dir string) {
	last, swept := lastSweeps.Load(dir)
	if swept && time.Since(last.(time.Time)) < sweepInterval {
		return
	}
	lastSweeps.Store(dir, time.Now())
	RemoveDeadParts(dir)
}
