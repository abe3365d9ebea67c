package store

import (
	"errors"
	"path/filepath"
	"slices"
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
		"abc": {Since: noon}, "ac": {Owner: "p"}, "bc": {Live: true}, "c": {Since: noon.Add(time.Microsecond)}, "cb": {NewestFirst: true, Limit: 2},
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
