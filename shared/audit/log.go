package audit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/filelock"
)

// lockWait bounds the wait for another process that is writing.
const lockWait = 5 * time.Second

// Log appends to one audit log. Goroutines and processes may share it. It holds
// no file open between writes and touches nothing before the first.
type Log struct {
	path string

	mu       sync.Mutex
	unsynced bool
}

// New returns the log at path.
func New(path string) *Log { return &Log{path: path} }

// Begin records that a call is about to act, and returns once that is on disk.
// If it fails, the call must not act.
func (l *Log) Begin(e Event) error {
	e.Outcome = Started
	return l.write(e, true)
}

// Record appends the outcome of a call. It outlives the process at once, and a
// power cut after the next Begin or Flush.
func (l *Log) Record(e Event) error { return l.write(e, false) }

// Flush puts everything recorded on disk.
func (l *Log) Flush() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.unsynced {
		return nil
	}
	f, err := os.OpenFile(l.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	l.unsynced = false
	return errors.Join(f.Sync(), f.Close())
}

func (l *Log) write(e Event, durable bool) error {
	event, err := e.encode()
	if err == nil {
		err = l.locked(func() error { return l.append(event, durable) })
	}
	if err != nil {
		return fmt.Errorf("cannot write the audit log %s: %w", l.path, err)
	}
	return nil
}

func (l *Log) locked(fn func() error) error {
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	l.mu.Lock()
	defer l.mu.Unlock()
	release, err := filelock.Wait(ctx, l.path+".lock")
	if err != nil {
		return fmt.Errorf("taking its lock: %w", err)
	}
	defer release()
	return fn()
}

func (l *Log) append(event []byte, durable bool) error {
	f, size, err := openPrivate(l.path)
	if err != nil {
		return err
	}
	defer f.Close()
	h, err := readHead(HeadPath(l.path))
	if err != nil {
		return err
	}
	out, prevHash, err := resume(f, size, h)
	if err != nil {
		return err
	}
	line, hash := formatRecord(prevHash, event)
	out = append(out, line...)
	if _, err := f.Write(out); err != nil {
		return err
	}
	l.unsynced = !durable
	if durable {
		if err := f.Sync(); err != nil {
			return err
		}
	}
	return head{formatVersion, size + int64(len(out)), hash}.write(HeadPath(l.path))
}

// openPrivate opens the log for appending, and closes it to other users.
func openPrivate(path string) (f *os.File, size int64, err error) {
	f, err = os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, 0, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, 0, errors.Join(err, f.Close())
	}
	if info.Mode().IsRegular() && info.Mode().Perm() != 0o600 {
		_ = f.Chmod(0o600) // some file systems have no modes
	}
	if info.Mode().IsRegular() && info.Size() == 0 {
		if err := filedir.MakePrivate(path); err != nil {
			return nil, 0, errors.Join(err, f.Close())
		}
	}
	return f, info.Size(), nil
}
