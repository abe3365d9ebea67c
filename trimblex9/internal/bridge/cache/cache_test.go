package cache

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/lifetime"
)

func newCache(t *testing.T, dir string) *Cache {
	team := lifetime.New()
	t.Cleanup(func() {
		team.Stop()
		team.Wait(context.Background())
	})
	c, err := New(dir, 250, team)
	require.NoError(t, err)
	return c
}

func hundredBytes(f *os.File) error { return f.Truncate(100) }

func TestLeastRecentlyUsedGoesFirst(t *testing.T) {
	c := newCache(t, t.TempDir())
	for i, name := range []string{"a", "b"} {
		require.NoError(t, c.Put(name, hundredBytes))
		require.NoError(t, os.Chtimes(filepath.Join(c.dir, name), time.Time{}, time.Now().Add(time.Duration(i-9)*time.Hour)))
	}
	f, err := c.Open("a")
	require.NoError(t, err)
	require.NoError(t, f.Close())
	require.NoError(t, c.Put("c", hundredBytes))
	assert.Equal(t, []bool{true, false, true}, []bool{c.Has("a"), c.Has("b"), c.Has("c")})
}

func TestOnlyWholeFilesStay(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a.12345678.part"), nil, 0o600))
	c := newCache(t, dir)
	require.Error(t, c.Put("b", func(f *os.File) error { return errors.Join(hundredBytes(f), errors.New("link lost")) }))
	assert.Empty(t, c.list())
}

func TestFetchOutlastsACallerWhoGivesUp(t *testing.T) {
	c := newCache(t, t.TempDir())
	ctx, giveUp := context.WithCancel(t.Context())
	writes, goOn := 0, make(chan struct{})
	write := func(ctx context.Context, f *os.File) error {
		writes++
		giveUp()
		<-goOn
		return errors.Join(ctx.Err(), hundredBytes(f))
	}
	_, err := c.Fetch(ctx, "a", write)
	require.ErrorIs(t, err, context.Canceled)
	close(goOn)
	f, err := c.Fetch(t.Context(), "a", write)
	require.NoError(t, err)
	require.NoError(t, f.Close())
	assert.Equal(t, 1, writes)
}
