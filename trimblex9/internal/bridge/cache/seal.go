package cache

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/devicemcp/devicemcp/shared/filedir"
)

// sealDir holds a seal for each file, under the same name: its length and CRC-32C, as one line of text.
const sealDir = "seals"

func (c *Cache) sealPath(name string) string { return filepath.Join(c.dir, sealDir, name) }

func sealOf(f *os.File) (string, error) {
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	size, err := io.Copy(sum, io.NewSectionReader(f, 0, math.MaxInt64))
	return fmt.Sprintf("crc32c %08x of %d bytes\n", sum.Sum32(), size), err
}

func (c *Cache) seal(name string, f *os.File) error {
	seal, err := sealOf(f)
	if err != nil {
		return err
	}
	return filedir.WriteFile(c.sealPath(name), []byte(seal), 0o600)
}

// stamp changes whenever a file is written to. It spares reading a file whole each time that it is opened.
type stamp struct{ size, modifiedNS int64 }

func stampOf(f *os.File) stamp {
	info, err := f.Stat()
	if err != nil {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

// isSound reports whether a file matches its seal. One from before there were seals is sealed as it is.
func (c *Cache) isSound(name string, f *os.File) bool {
	if last, _ := c.sound.Load(name); last == stampOf(f) {
		return true
	}
	sealed, err := os.ReadFile(c.sealPath(name))
	if errors.Is(err, fs.ErrNotExist) {
		_ = c.seal(name, f) // else after the next start
		return true
	}
	seal, err := sealOf(f)
	return err == nil && seal == string(sealed)
}

// discard removes a file and then its seal. It ignores failures: such a file is met again by the next prune.
func (c *Cache) discard(name string) {
	c.sound.Delete(name)
	if os.Remove(filepath.Join(c.dir, name)) == nil {
		_ = os.Remove(c.sealPath(name))
	}
}
