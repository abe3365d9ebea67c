package redact

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"github.com/devicemcp/devicemcp/shared/filedir"
)

const keySize = 32

// Key returns the user's key, which is read from path, or made there, on first
// use. If that fails, digests still hide their text but differ from run to run.
func Key(path string) func() []byte {
	return sync.OnceValue(func() []byte {
		fresh := make([]byte, keySize)
		_, _ = rand.Read(fresh) // it never fails
		key, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			key, err = publish(path, fresh)
		}
		if err == nil && len(key) != keySize {
			err = fmt.Errorf("%s is not %d bytes long", path, keySize)
		}
		if err != nil {
			slog.Warn("the redaction key cannot be used; this run has its own", "cause", err)
			return fresh
		}
		return key
	})
}

// publish stores key unless another process is first, and returns the one stored.
func publish(path string, key []byte) ([]byte, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	part := path + "." + rand.Text()
	defer os.Remove(part)
	if err := filedir.WriteFile(part, key, 0o600); err != nil {
		return nil, err
	}
	if err := os.Link(part, path); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return os.ReadFile(path)
}
