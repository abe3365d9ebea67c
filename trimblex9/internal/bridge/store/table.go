package store

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

// Table holds records of one type, in the order in which they were first put.
type Table[T any] struct {
	Name  string // as a migration made it
	Thing string // what a record is called when it is missing
	Key   func(*T) Key
}

// Key is what a record can be found by.
type Key struct {
	ID    string
	Owner string // the project or scan that it belongs to
	Live  bool   // not finished, expired or gone
	At    time.Time
}

// Filter selects records. The zero value selects all, oldest first.
type Filter struct {
	Owner       string
	Live        bool
	Since       time.Time
	NewestFirst bool
	Limit       int
}

// Put adds a record, or replaces the one with its id.
func (t Table[T]) Put(tx *Tx, record T) {
	key := t.Key(&record)
	tx.exec("INSERT INTO "+t.Name+" (id, owner, live, at_ms, record) VALUES (?1, ?2, ?3, ?4, ?5) "+
		"ON CONFLICT (id) DO UPDATE SET owner = ?2, live = ?3, at_ms = ?4, record = ?5",
		key.ID, key.Owner, key.Live, key.At.UnixMilli(), string(tx.marshal(record)))
}

// Delete removes a record, if it is there.
func (t Table[T]) Delete(tx *Tx, id string) { tx.exec("DELETE FROM "+t.Name+" WHERE id = ?", id) }

// Get returns a record, or the problem not_found.
func (t Table[T]) Get(r Reader, id string) (record T, err error) {
	found, err := t.read(r, "id = ?", id)
	if len(found) == 0 {
		return record, cmp.Or[error](err, api.NoSuch(t.Thing, id))
	}
	return found[0], nil
}

// Find returns a record, or nil if there is none.
func (t Table[T]) Find(r Reader, id string) (*T, error) {
	found, err := t.read(r, "id = ?", id)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// List returns the records that a filter selects.
func (t Table[T]) List(r Reader, f Filter) ([]T, error) {
	where := "1"
	args := []any{}
	if f.Owner != "" {
		where = where + " AND owner = ?"
		args = append(args, f.Owner)
	}
	if !f.Since.IsZero() {
		ceiling := f.Since.Add(time.Millisecond - 1).UnixMilli()
		where = where + " AND at_ms >= ?"
		args = append(args, ceiling)
	}
	if f.Live {
		where += " AND live"
	}
	where += " ORDER BY seq"
	if f.NewestFirst {
		where += " DESC"
	}
	return t.read(r, where+" LIMIT ?", append(args, cmp.Or(f.Limit, -1))...)
}

func (t Table[T]) read(r Reader, where string, args ...any) ([]T, error) {
	rows, err := r.query("SELECT record FROM "+t.Name+" WHERE "+where, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	records := []T{}
	for rows.Next() {
		var text sql.RawBytes
		var record T
		if err := errors.Join(rows.Scan(&text), json.Unmarshal(text, &record)); err != nil {
			return nil, fmt.Errorf("a record in %s is damaged: %w", t.Name, err)
		}
		records = append(records, record)
	}
	return records, rows.Err()
}
