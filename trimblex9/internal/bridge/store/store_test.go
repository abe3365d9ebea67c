package store

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

type entry struct {
	ID, Owner string
	Live      bool
	At        time.Time
}

var entries = Table[entry]{Name: "log", Thing: "entry", Key: func(e *entry) Key { return Key(*e) }}

func open(t *testing.T, dir string) *DB {
	db, err := Open(dir)
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func put(t *testing.T, db *DB, records ...entry) {
	require.NoError(t, db.Update(func(tx *Tx) error {
		for _, e := range records {
			entries.Put(tx, e)
		}
		return nil
	}))
}

func TestFilters(t *testing.T) {
	db, noon := open(t, filepath.Join(t.TempDir(), "a b#c%d")), time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	put(
		t,
		db,
		entry{"a", "p", true, noon},
		entry{"b", "q", true, noon},
		entry{"c", "p", true, noon.Add(time.Second)},
		entry{"a", "p", false, noon},
	)
	for want, filter := range map[string]Filter{
		"abc": {Since: noon},
		"ac":  {Owner: "p"},
		"bc":  {Live: true},
		"c":   {Since: noon.Add(time.Microsecond)},
		"cb":  {NewestFirst: true, Limit: 2},
	} {
		found, err := entries.List(db, filter)
		require.NoError(t, err)
		var ids string
		for _, e := range found {
			ids += e.ID
		}
		assert.Equal(t, want, ids)
	}
}

func TestFailedChangeLeavesAndAnnouncesNothing(t *testing.T) {
	db := open(t, t.TempDir())
	events, stop := db.Events.Listen()
	defer stop()
	for _, fail := range []func(*Tx) error{
		func(*Tx) error { return errors.New("refused") },
		func(tx *Tx) error { tx.exec("not SQL"); return nil },
	} {
		require.Error(t, db.Update(func(tx *Tx) error {
			entries.Put(tx, entry{ID: "a"})
			tx.Announce("log", "a")
			return fail(tx)
		}))
	}
	_, err := entries.Get(db, "a")
	assert.True(t, api.NotFound.Is(err))
	assert.Empty(t, events)
}

func TestOneBridgeAtATime(t *testing.T) {
	dir := t.TempDir()
	open(t, dir)
	_, err := Open(dir)
	assert.ErrorContains(t, err, "another bridge is using")
}

func TestMigrations(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	put(t, db, entry{ID: "a", Owner: "p"})
	rename := "UPDATE log SET record = json_set(record, '$.Owner', 'q');"

	require.Error(t, db.migrate(slices.Concat(migrations, []string{rename, "not SQL"})))
	kept, err := entries.Get(db, "a")
	require.NoError(t, err)
	assert.Equal(t, "p", kept.Owner, "a failed migration changes nothing")

	require.NoError(t, db.migrate(slices.Concat(migrations, []string{rename})))
	changed, err := entries.Get(db, "a")
	require.NoError(t, err)
	assert.Equal(t, "q", changed.Owner)

	require.NoError(t, db.Close())
	_, err = Open(dir)
	assert.ErrorContains(t, err, "a newer release wrote it")
}

func TestDamagedDatabaseIsRefused(t *testing.T) {
	dir := t.TempDir()
	db := open(t, dir)
	for i := range 100 {
		put(t, db, entry{ID: strconv.Itoa(i), Owner: "someone"})
	}
	require.NoError(t, db.Close())
	path := filepath.Join(dir, "bridge.db")
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	zeroed := func(from, length int) []byte {
		return slices.Concat(whole[:from], make([]byte, length), whole[from+length:])
	}
	const page = 4096
	record := bytes.Index(whole, []byte(`{"ID":"50"`))
	for name, content := range map[string][]byte{
		"emptied":          nil,
		"cut":              whole[:len(whole)/2],
		"header zeroed":    zeroed(0, 100),
		"page zeroed":      zeroed(record/page*page, page),
		"record zeroed":    zeroed(record, 20),
		"last page, too":   zeroed(len(whole)-page, page),
		"all of it zeroed": zeroed(0, len(whole)),
	} {
		require.NoError(t, os.WriteFile(path, content, 0o600))
		_, err := Open(dir)
		require.ErrorContains(t, err, "is damaged", name)
		assert.ErrorContains(t, err, "Put back a backup", name)
		left, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(content, left), "%s: the file is left as it was", name)
	}
	require.NoError(t, os.Rename(path, path+".damaged"))
	open(t, dir)
}

func TestCommitsReachTheDriveOnMacOS(t *testing.T) {
	var on bool
	require.NoError(t, open(t, t.TempDir()).pool.QueryRow("PRAGMA fullfsync").Scan(&on))
	assert.True(t, on)
}
