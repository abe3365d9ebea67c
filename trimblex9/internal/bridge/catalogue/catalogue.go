// Package catalogue knows the scanner's projects and scans. It reads them live, remembers them for when the
// scanner is away, and keeps a copy of each file that it has fetched.
package catalogue

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/shared/lifetime"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/cache"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/instrument"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

// Catalogue is the listing of projects and scans, and their files.
type Catalogue struct {
	DB      *store.DB
	Workers *lifetime.Group
	Scanner *instrument.Instrument
	Files   *cache.Cache
	// Deleted removes what rests on a scan, as part of the change that records its deletion.
	Deleted func(tx *store.Tx, scan api.Scan) error

	syncing   sync.Mutex // so that an older listing never overwrites a newer
	awayUntil time.Time
	away      error
}

type projectRecord struct {
	api.Project
	Gone bool `json:"gone,omitempty"`
}

// scanRecord outlives its scan, which may only be on another card.
type scanRecord struct {
	api.Scan
	Position Position `json:"position"`
	Gone     bool     `json:"gone,omitempty"`
	Levelled *bool    `json:"levelled,omitempty"` // once its file has been read
}

var (
	projectTable = store.Table[projectRecord]{Name: "projects", Thing: "project", Key: func(p *projectRecord) store.Key {
		return store.Key{ID: p.ProjectID, Live: !p.Gone}
	}}
	scanTable = store.Table[scanRecord]{Name: "scans", Thing: "scan", Key: func(s *scanRecord) store.Key {
		return store.Key{ID: s.ScanID, Owner: s.ProjectID, Live: !s.Gone}
	}}
)

// Record adds what the bridge knows of a scan that it ran, entering the scan if need be.
func Record(tx *store.Tx, scan api.Scan) error {
	if err := enter(tx, new(scan)); err != nil {
		return err
	}
	return editScan(tx, scan.ScanID, func(r *scanRecord) {
		scan.Sweep = cmp.Or(scan.Sweep, r.Sweep)
		keepHistory(&r.Scan, scan)
	})
}

// Exists returns the problem not_found for a scan that has been deleted.
func Exists(r store.Reader, scanID string) error {
	_, err := scanTable.Get(r, scanID)
	return err
}

// Remembered returns a scan as the scanner last listed it.
func Remembered(r store.Reader, scanID string) (api.Scan, error) {
	found, err := scanTable.Get(r, scanID)
	return found.Scan, err
}

// RememberedIn returns a project's scans as they were last listed, oldest first.
func RememberedIn(r store.Reader, projectID string) ([]api.Scan, error) {
	found, err := scanTable.List(r, store.Filter{Owner: projectID, Live: true})
	return api.Views(found, func(s scanRecord) api.Scan { return s.Scan }), err
}

// Projects returns the projects.
func (l *Catalogue) Projects(ctx context.Context) ([]api.Project, error) {
	return find(ctx, l, func(c listing) ([]api.Project, error) { return c.projects, nil })
}

// Project returns one project.
func (l *Catalogue) Project(ctx context.Context, id string) (api.Project, error) {
	return find(ctx, l, func(c listing) (api.Project, error) { return c.project(id) })
}

// Known refuses a project that never existed. It asks the scanner only about one that it has not seen.
func (l *Catalogue) Known(ctx context.Context, projectID string) error {
	if found, _ := projectTable.Find(l.DB, projectID); found != nil {
		return nil
	}
	_, err := l.Project(ctx, projectID)
	return err
}

// Scans returns the scans of a project, or of all if projectID is "", newest first.
func (l *Catalogue) Scans(ctx context.Context, projectID string) ([]api.Scan, error) {
	return find(ctx, l, func(c listing) (scans []api.Scan, err error) {
		if projectID != "" {
			_, err = c.project(projectID)
		}
		scans = []api.Scan{}
		for _, s := range slices.Backward(c.scans) {
			if projectID == "" || s.ProjectID == projectID {
				scans = append(scans, s)
			}
		}
		return scans, err
	})
}

// Scan returns one scan. Its id is then safe in a file name.
func (l *Catalogue) Scan(ctx context.Context, id string) (api.Scan, error) {
	if !instrument.IsID(id) {
		return api.Scan{}, api.NoSuch("scan", id)
	}
	return find(ctx, l, func(c listing) (api.Scan, error) { return c.scan(id) })
}

// CreateProject makes a project with a name that is not in use.
func (l *Catalogue) CreateProject(ctx context.Context, by api.Caller, name string) (api.Project, error) {
	project, err := l.Scanner.CreateProject(ctx, strings.TrimSpace(name))
	if err != nil {
		return project, err
	}
	_, _, _ = l.Live(ctx, project.ProjectID) // only so as to remember it
	entry := fieldlog.Entry{Kind: fieldlog.Note, Author: by.Name, ProjectID: project.ProjectID}
	entry.Report(l.DB, "Created the project %s", project.Name)
	return project, nil
}

// Delete removes a scan from the scanner, and then everything that rests on it.
func (l *Catalogue) Delete(ctx context.Context, by api.Caller, id string) error {
	scan, err := l.Scan(ctx, id)
	if err != nil {
		return err
	}
	entry := fieldlog.Entry{Kind: fieldlog.Scan, Author: by.Name, ProjectID: scan.ProjectID, Refs: api.Refs{ScanID: id}}
	// The log says who asked before anything is destroyed.
	if err := l.DB.Update(func(tx *store.Tx) error {
		entry.Write(tx, "Asked to delete a %s scan of station %d", scan.Kind, scan.Station)
		return nil
	}); err != nil {
		return err
	}
	l.syncing.Lock()
	defer l.syncing.Unlock()
	if err := l.Scanner.Delete(context.WithoutCancel(ctx), id); err != nil {
		return err
	}
	l.Files.Drop(id + ".")
	return l.DB.Update(func(tx *store.Tx) error {
		scanTable.Delete(tx, id)
		entry.Write(tx, "Deleted the scan")
		return l.Deleted(tx, scan)
	})
}

// Domes returns a project's full domes, as the scanner last listed them.
func Domes(r store.Reader, projectID string) (domes []api.Scan, err error) {
	scans, err := scanTable.List(r, store.Filter{Owner: projectID, Live: true})
	for _, s := range scans {
		if s.Kind == api.FullDome {
			domes = append(domes, s.Scan)
		}
	}
	return domes, err
}
