package store

import (
	"fmt"
	"strings"
)

// migrations take a database from format version i to i+1. A released entry never changes;
// a change to a table, or to the meaning of a record's JSON, is a new entry.
var migrations = []string{
	recordTables("jobs", "grants", "runs", "missions", "log", "projects", "scans", "tripod", "exports",
		"measurements", "coverages", "proposals", "registrations") +
		"CREATE TABLE pictures (id TEXT PRIMARY KEY, png BLOB NOT NULL);",
	recordTables("starts", "choices", "controls", "phones", "handovers", "site_measurements"),
}

// recordTables returns the statements that make tables as Table uses them.
func recordTables(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		fmt.Fprintf(&text, `
			CREATE TABLE %[1]s (
				seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, owner TEXT NOT NULL,
				live INTEGER NOT NULL, at_ms INTEGER NOT NULL, record TEXT NOT NULL);
			CREATE INDEX %[1]s_owner ON %[1]s (owner);
			CREATE INDEX %[1]s_live ON %[1]s (seq) WHERE live;`, name)
	}
	return text.String()
}

// migrate brings the database up to date. It writes nothing to one that already is.
func (db *DB) migrate(steps []string) error {
	var version int
	if err := db.pool.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version > len(steps) {
		return fmt.Errorf(
			"a newer release wrote it (format %d; this one reads up to %d): upgrade trimblex9-mcp",
			version,
			len(steps),
		)
	}
	if version == len(steps) {
		return nil
	}
	return db.Update(func(tx *Tx) error {
		for _, step := range steps[version:] {
			tx.exec(step)
		}
		tx.exec(fmt.Sprintf("PRAGMA user_version = %d", len(steps)))
		return nil
	})
}
