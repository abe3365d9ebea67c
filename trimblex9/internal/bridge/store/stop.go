package store

import (
	"encoding/hex"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

// Stop is somebody's order to end a job, a run, a grant or a phone's token.
//
// A stop holds even when the disk is full. It is then owed: no other change commits before it has, and
// since a scan is recorded before it starts, nothing starts. For a restart it is also kept as the name
// of an empty file, which needs no free block.
type Stop struct {
	ID string // of a record that exists, or of all of a kind
	By string
}

func (s Stop) fileName() string { return s.ID + "." + hex.EncodeToString([]byte(s.By)) }

type stopList struct {
	dir   string
	write func(*Tx, Stop) error

	mu   sync.Mutex
	owed []Stop
}

func (l *stopList) load(dir string) error {
	l.dir = dir
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	files, err := os.ReadDir(dir)
	for _, f := range files {
		id, name, _ := strings.Cut(f.Name(), ".")
		if by, err := hex.DecodeString(name); err == nil {
			l.owed = append(l.owed, Stop{ID: id, By: string(by)})
		}
	}
	return err
}

func (l *stopList) list() []Stop {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.owed)
}

func (l *stopList) add(stop Stop) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.owed = append(l.owed, stop)
	f, err := os.Create(filepath.Join(l.dir, stop.fileName()))
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}

func (l *stopList) remove(stop Stop) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.owed = slices.DeleteFunc(l.owed, func(s Stop) bool { return s == stop })
	_ = os.Remove(filepath.Join(l.dir, stop.fileName())) // a stop that is written twice changes nothing
}

// OnStop says how a stop is written, before any is made. It must leave alone what has already ended.
func (db *DB) OnStop(write func(*Tx, Stop) error) { db.stops.write = write }

// Stop writes a stop, or owes it if the disk fails.
func (db *DB) Stop(stop Stop) error {
	db.writing.Lock()
	defer db.writing.Unlock()
	err := db.commit(func(tx *Tx) error { return db.stops.write(tx, stop) })
	if !IsDiskFault(err) {
		return err
	}
	if err := db.stops.add(stop); err != nil {
		return api.CacheError.Errorf("the stop holds while the bridge runs, but could not be saved: %v", err).
			WithHint("Repair the bridge's disk before restarting it.")
	}
	return nil
}

// Owed returns the stop of a record that the disk has yet to take, if there is one.
func (db *DB) Owed(id string) (Stop, bool) {
	for _, stop := range db.stops.list() {
		if stop.ID == id {
			return stop, true
		}
	}
	return Stop{}, false
}

// WriteOwedStops writes them as soon as the disk allows, without waiting for another change.
func (db *DB) WriteOwedStops() error {
	db.writing.Lock()
	defer db.writing.Unlock()
	return db.writeOwedStops()
}

func (db *DB) writeOwedStops() error {
	if db.stops.write == nil {
		return nil
	}
	for _, stop := range db.stops.list() {
		err := db.commit(func(tx *Tx) error { return db.stops.write(tx, stop) })
		if IsDiskFault(err) {
			return err
		}
		if err != nil {
			slog.Error("could not write a stop", "id", stop.ID, "error", err)
		}
		db.stops.remove(stop)
	}
	return nil
}
