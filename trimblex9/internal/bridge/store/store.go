// Package store keeps the bridge's state in SQLite, as tables of JSON records.
// A committed change outlives a kill and a power cut.
package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/devicemcp/devicemcp/shared/clock"
	"github.com/devicemcp/devicemcp/shared/filelock"
	"github.com/devicemcp/devicemcp/shared/rescue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/events"
)

// DB is the open database. Writers take turns; readers never wait for them.
type DB struct {
	Events events.Hub

	pool    *sql.DB
	release func()
	writing sync.Mutex
	stops   stopList
	changed atomic.Pointer[chan struct{}]
}

// Open opens or creates the database in dir.
// Only one process may have it, since two would each start the queued scans.
func Open(dir string) (*DB, error) {
	release, err := filelock.Try(filepath.Join(dir, "bridge.lock"))
	if errors.Is(err, filelock.ErrHeld) {
		return nil, fmt.Errorf("another bridge is using %s", dir)
	}
	if err != nil {
		return nil, err
	}
	db, err := openFile(filepath.Join(dir, "bridge.db"))
	if err != nil {
		release()
		return nil, err
	}
	db.release = release
	if err := db.stops.load(filepath.Join(dir, "stops")); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// Close releases the database.
func (db *DB) Close() error {
	defer db.release()
	return db.pool.Close()
}

// Reader is a *DB, or a *Tx, which also sees its own changes.
type Reader interface {
	query(text string, args ...any) (*sql.Rows, error)
}

func (db *DB) query(text string, args ...any) (*sql.Rows, error) { return db.pool.Query(text, args...) }

// Tx is a change in the making. It remembers the first write that failed, and then does not commit.
type Tx struct {
	sql   *sql.Tx
	err   error
	after []func()
	hub   *events.Hub
}

func (tx *Tx) query(text string, args ...any) (*sql.Rows, error) { return tx.sql.Query(text, args...) }

func (tx *Tx) exec(text string, args ...any) {
	if tx.err == nil {
		_, tx.err = tx.sql.Exec(text, args...)
	}
}

func (tx *Tx) marshal(v any) []byte {
	data, err := json.Marshal(v)
	tx.err = errors.Join(tx.err, err)
	return data
}

// After runs fn once the change is committed, before the next change begins.
func (tx *Tx) After(fn func()) { tx.after = append(tx.after, fn) }

// Announce publishes an object once the change is committed.
func (tx *Tx) Announce(kind string, object any) {
	event := events.Event{Type: kind, Data: tx.marshal(object)}
	tx.After(func() { tx.hub.Publish(event) })
}

// Update makes all of a change or, on an error or a panic, none of it. Stops that are owed come first.
func (db *DB) Update(change func(*Tx) error) error {
	db.writing.Lock()
	defer db.writing.Unlock()
	if err := db.writeOwedStops(); err != nil {
		return err
	}
	return db.commit(change)
}

func (db *DB) commit(change func(*Tx) error) error {
	begun, err := db.pool.Begin()
	if err != nil {
		return err
	}
	defer func() { _ = begun.Rollback() }() // does nothing after a commit
	tx := &Tx{sql: begun, hub: &db.Events}
	err = rescue.Call(func() error { return change(tx) })
	if err := cmp.Or(tx.err, err); err != nil {
		return err
	}
	if err := begun.Commit(); err != nil {
		return err
	}
	for _, fn := range tx.after {
		_ = rescue.Call(func() error { // the change stands
			fn()
			return nil
		})
	}
	close(*db.changed.Swap(new(make(chan struct{}))))
	return nil
}

// Change is Update for a change that has a result.
func Change[T any](db *DB, change func(*Tx) (T, error)) (result T, err error) {
	err = db.Update(func(tx *Tx) (err error) {
		result, err = change(tx)
		return err
	})
	return result, err
}

// Insist is Update for what has already happened and must be recorded:
// while the disk fails, it tries again until ctx ends.
func (db *DB) Insist(ctx context.Context, change func(*Tx) error) error {
	for {
		err := db.Update(change)
		if !IsDiskFault(err) || clock.Sleep(ctx, 250*time.Millisecond) != nil {
			return err
		}
	}
}

// Changed returns a channel that the next commit closes. Take it before reading.
func (db *DB) Changed() <-chan struct{} { return *db.changed.Load() }

// Await calls done now and after every commit, until it returns true or an error.
func (db *DB) Await(ctx context.Context, done func() (bool, error)) error {
	for {
		changed := db.Changed()
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		}
	}
}
