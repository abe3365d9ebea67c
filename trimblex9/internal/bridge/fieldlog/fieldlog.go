// Package fieldlog is the append-only record of a visit: people's notes and what the bridge did.
package fieldlog

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

// The kinds of entry.
const (
	Note     api.LogKind = "note"
	Scan     api.LogKind = "scan"
	Export   api.LogKind = "export"
	Measure  api.LogKind = "measure"
	Run      api.LogKind = "run"
	Check    api.LogKind = "check"
	Approval api.LogKind = "approval"
	Rule     api.LogKind = "rule"
	Error    api.LogKind = "error"
)

var table = store.Table[api.LogEntry]{Name: "log", Thing: "log entry", Key: func(e *api.LogEntry) store.Key {
	key := store.Key{ID: e.EntryID, At: e.At}
	if e.ProjectID != nil {
		key.Owner = *e.ProjectID
	}
	return key
}}

// Entry is the heading of a log entry. With no Author it is the bridge's own.
type Entry struct {
	Kind              api.LogKind
	Author, ProjectID string
	Refs              api.Refs
}

// Write adds the entry as part of the change that it describes.
func (e Entry) Write(tx *store.Tx, format string, args ...any) api.LogEntry {
	entry := api.LogEntry{
		EntryID: api.NewID("log"), At: api.Now(), Kind: e.Kind, Text: fmt.Sprintf(format, args...),
		Author: cmp.Or(e.Author, api.Self), Refs: e.Refs,
	}
	if e.ProjectID != "" {
		entry.ProjectID = &e.ProjectID
	}
	table.Put(tx, entry)
	tx.Announce("log", entry)
	return entry
}

// Report adds an entry that goes with no other change. If the disk fails, it goes to stderr.
func (e Entry) Report(db *store.DB, format string, args ...any) {
	err := db.Update(func(tx *store.Tx) error {
		e.Write(tx, format, args...)
		return nil
	})
	if err != nil {
		slog.Error("could not write to the field log", "entry", fmt.Sprintf(format, args...), "error", err)
	}
}

// AddNote checks and adds a note.
func (e Entry) AddNote(tx *store.Tx, text string) (api.LogEntry, error) {
	if err := api.CheckText("text", text, 1, 4000); err != nil {
		return api.LogEntry{}, err
	}
	e.Kind = Note
	return e.Write(tx, "%s", text), nil
}

// List returns entries, oldest first. A limit other than 0 keeps the newest.
func List(r store.Reader, projectID string, since time.Time, limit int) ([]api.LogEntry, error) {
	entries, err := table.List(r, store.Filter{Owner: projectID, Since: since, NewestFirst: true, Limit: limit})
	slices.Reverse(entries)
	return entries, err
}
