// Package cache keeps files that can be made again, within a budget of disk space.
package cache

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/lifetime"
	"github.com/devicemcp/devicemcp/trimblex9/internal/coalesce"
)

// Cache is a folder of whole files. Callers choose the names, and never take them from a request unchecked.
type Cache struct {
	dir     string
	budget  int64
	workers *lifetime.Group
	making  coalesce.Group[struct{}]
	sound   sync.Map // name to the stamp at which the file last matched its seal
}

// New opens the folder and clears away the part files that a kill left.
func New(dir string, budgetBytes int64, c *lifetime.Group) (*Cache, error) {
	if err := os.MkdirAll(filepath.Join(dir, sealDir), 0o700); err != nil {
		return nil, err
	}
	cache := &Cache{dir: dir, budget: budgetBytes, workers: c}
	cache.remove(isPart)
	return cache, nil
}

func isPart(name string) bool { return strings.Contains(name, ".part") }

// Has reports whether a file is there.
func (c *Cache) Has(name string) bool {
	_, err := os.Stat(filepath.Join(c.dir, name))
	return err == nil
}

// Open opens a file and marks it as used. A file that is no longer as it was made is removed, and counts as missing.
func (c *Cache) Open(name string) (*os.File, error) {
	path := filepath.Join(c.dir, name)
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if !c.isSound(name, f) {
		_ = f.Close() // it was only read
		c.discard(name)
		slog.Warn("a cached file was damaged, and has been removed", "file", path)
		return nil, fmt.Errorf("%s was damaged: %w", name, fs.ErrNotExist)
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // only the order of eviction depends on it
	c.sound.Store(name, stampOf(f))
	return f, nil
}

// Fetch opens a file, first making it with write if it is not there.
func (c *Cache) Fetch(ctx context.Context, name string, write func(context.Context, *os.File) error) (*os.File, error) {
	if f, err := c.Open(name); !errors.Is(err, fs.ErrNotExist) {
		return f, err
	}
	_, err := c.making.Do(ctx, c.workers, name, func(ctx context.Context) (done struct{}, err error) {
		if c.Has(name) {
			return done, nil
		}
		return done, c.Put(name, func(f *os.File) error { return write(ctx, f) })
	})
	if err != nil {
		return nil, err
	}
	return c.Open(name)
}

// Put makes a file, which appears only if write succeeds.
func (c *Cache) Put(name string, write func(*os.File) error) error {
	f, err := filedir.Create(filepath.Join(c.dir, name), 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := write(f.File); err != nil {
		return err
	}
	if err := c.seal(name, f.File); err != nil {
		return err
	}
	if err := f.Commit(); err != nil {
		return err
	}
	c.prune(name)
	return nil
}

// Drop removes the files whose names start with prefix.
func (c *Cache) Drop(prefix string) {
	c.remove(func(name string) bool { return strings.HasPrefix(name, prefix) && !isPart(name) })
}

func (c *Cache) remove(match func(name string) bool) {
	for _, f := range c.list() {
		if match(f.Name()) {
			c.discard(f.Name())
		}
	}
}

// prune removes the least recently used files until the rest fit the budget. The newcomer always stays.
func (c *Cache) prune(newcomer string) {
	files := c.list()
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var used int64
	for _, f := range files {
		used += f.Size()
		if used > c.budget && f.Name() != newcomer && !isPart(f.Name()) {
			c.discard(f.Name())
		}
	}
}

func (c *Cache) list() (files []fs.FileInfo) {
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !entry.IsDir() {
			files = append(files, info)
		}
	}
	return files
}
