package store

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strings"
)

// pragmas make each commit durable. Without fullfsync, macOS leaves it in the drive's own cache.
const pragmas = "?_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)" +
	"&_pragma=fullfsync(ON)&_pragma=checkpoint_fullfsync(ON)&_txlock=immediate"

func connect(path string) (*DB, error) {
	pool, err := sql.Open("sqlite", "file:"+url.PathEscape(path)+pragmas)
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(4)
	pool.SetMaxIdleConns(4)
	db := &DB{pool: pool}
	db.changed.Store(new(make(chan struct{})))
	return db, nil
}

// openFile refuses a database that has lost anything, rather than start on what is left of it.
func openFile(path string) (*DB, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = create(path)
	case err == nil && info.Size() == 0: // which SQLite would take for a new one
		err = damaged(path, errors.New("it is empty"))
	}
	if err != nil {
		return nil, err
	}
	db, err := connect(path)
	if err != nil {
		return nil, err
	}
	err = db.verify()
	if err != nil && !IsDiskFault(err) {
		return nil, errors.Join(damaged(path, err), db.pool.Close())
	}
	if err == nil {
		err = db.migrate(migrations)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.pool.Close())
	}
	return db, nil
}

// create gives a database its name only once it has its tables, so that one without them is known to be damaged.
func create(path string) error {
	if info, err := os.Stat(path + "-wal"); err == nil && info.Size() > 0 {
		return damaged(path, errors.New("it is missing, and its -wal file is still there"))
	}
	draft := path + ".new"
	for _, ending := range []string{"", "-wal", "-shm"} {
		_ = os.Remove(draft + ending) // left by a kill, if there at all
	}
	db, err := connect(draft)
	if err != nil {
		return err
	}
	if err := errors.Join(db.migrate(migrations), db.pool.Close()); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return os.Rename(draft, path)
}

func damaged(path string, cause error) error {
	return fmt.Errorf("%s is damaged (%w). Put back a backup of its folder. Or, to start afresh, move bridge.db, "+
		"bridge.db-wal and bridge.db-shm elsewhere: the scans are still on the scanner, "+
		"but grants, missions, measurements and the log are lost", path, cause)
}

// verify checks the pages and indexes, and then that each record is still JSON.
func (db *DB) verify() error {
	var verdict string
	if err := db.pool.QueryRow("PRAGMA integrity_check(1)").Scan(&verdict); err != nil {
		return err
	}
	if verdict != "ok" {
		return errors.New(strings.Join(strings.Fields(verdict), " "))
	}
	var tables string
	err := db.pool.QueryRow(`SELECT coalesce(group_concat(t.name), '') FROM sqlite_schema AS t
		JOIN pragma_table_info(t.name) AS c WHERE t.type = 'table' AND c.name = 'record'`).Scan(&tables)
	if err != nil {
		return err
	}
	if tables == "" {
		return errors.New("it has no tables")
	}
	for table := range strings.SplitSeq(tables, ",") {
		var unreadable int
		query := "SELECT count(*) FROM " + table + " WHERE NOT json_valid(record)"
		if err := db.pool.QueryRow(query).Scan(&unreadable); err != nil {
			return err
		}
		if unreadable > 0 {
			return fmt.Errorf("%d records in %s cannot be read", unreadable, table)
		}
	}
	return nil
}
