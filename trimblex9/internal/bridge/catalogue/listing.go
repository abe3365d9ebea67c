package catalogue

import (
	"cmp"
	"context"
	"log/slog"
	"reflect"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/instrument"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
)

// listing is what the scanner holds, or held when it was last heard from.
type listing struct {
	projects []api.Project
	scans    []api.Scan // oldest first
	away     error      // why it is from memory
}

// missing explains an id that is not in the listing. With the scanner away, it may only be new.
func (c listing) missing(thing, id string) error {
	if c.away != nil {
		return c.away
	}
	return api.NoSuch(thing, id).WithHint("Give the " + thing + "_id from the list, not its name or number.")
}

func (c listing) project(id string) (api.Project, error) {
	if i := slices.IndexFunc(c.projects, func(p api.Project) bool { return p.ProjectID == id }); i >= 0 {
		return c.projects[i], nil
	}
	return api.Project{}, c.missing("project", id)
}

func (c listing) scan(id string) (api.Scan, error) {
	if i := slices.IndexFunc(c.scans, func(s api.Scan) bool { return s.ScanID == id }); i >= 0 {
		return c.scans[i], nil
	}
	return api.Scan{}, c.missing("scan", id)
}

// find picks something from the live listing. If the scanner hangs, the remembered one serves, provided
// that it has the thing; the live one is then still read, for the next caller.
func find[T any](ctx context.Context, l *Catalogue, pick func(listing) (T, error)) (found T, err error) {
	type reading struct {
		listing
		err error
	}
	live := make(chan reading, 1)
	if !l.Workers.Go(func(life context.Context) {
		c, err := l.read(life)
		live <- reading{c, err}
	}) {
		return found, context.Canceled
	}
	hangs := time.After(instrument.Prompt)
	for {
		select {
		case <-ctx.Done():
			return found, ctx.Err()
		case r := <-live:
			if r.err != nil {
				return found, r.err
			}
			return pick(r.listing)
		case <-hangs:
			c, err := l.remembered(instrument.ErrHangs)
			if found, missing := pick(c); err == nil && missing == nil {
				return found, nil
			}
		}
	}
}

// read returns the live listing, or the remembered one while the scanner is away.
func (l *Catalogue) read(ctx context.Context) (listing, error) {
	l.syncing.Lock()
	defer l.syncing.Unlock()
	if time.Now().Before(l.awayUntil) {
		return l.remembered(l.away)
	}
	began := time.Now()
	c, err := l.sync(ctx)
	if !api.ScannerDisconnected.Is(err) || ctx.Err() != nil {
		return c, err
	}
	// A link that is down takes seconds to time out, which not every request should pay.
	if took := time.Since(began); took > time.Second {
		l.away = err
		l.awayUntil = time.Now().Add(2 * took)
	}
	return l.remembered(err)
}

// Live returns a project, and the scans of all projects, from the scanner itself and never from memory.
func (l *Catalogue) Live(ctx context.Context, projectID string) (api.Project, []api.Scan, error) {
	l.syncing.Lock()
	defer l.syncing.Unlock()
	c, err := l.sync(ctx)
	project, missing := c.project(projectID)
	return project, c.scans, cmp.Or(err, missing)
}

func (l *Catalogue) remembered(away error) (listing, error) {
	projects, err := projectTable.List(l.DB, store.Filter{Live: true})
	if err != nil || len(projects) == 0 {
		return listing{}, cmp.Or(err, away)
	}
	scans, err := scanTable.List(l.DB, store.Filter{Live: true})
	return listing{
		projects: api.Views(projects, func(p projectRecord) api.Project { return p.Project }),
		scans:    api.Views(scans, func(s scanRecord) api.Scan { return s.Scan }),
		away:     away,
	}, err
}

func (l *Catalogue) sync(ctx context.Context) (live listing, err error) {
	live.projects, live.scans, err = l.Scanner.Contents(ctx)
	if err != nil {
		return live, err
	}
	l.awayUntil = time.Time{}
	known, err := l.remembered(nil)
	if err != nil {
		return live, err
	}
	gone := make(map[string]api.Scan, len(known.scans))
	for _, s := range known.scans {
		gone[s.ScanID] = s
	}
	var changed []*api.Scan
	for i := range live.scans {
		s := &live.scans[i]
		old := gone[s.ScanID]
		delete(gone, s.ScanID)
		keepHistory(s, old)
		if !reflect.DeepEqual(*s, old) {
			changed = append(changed, s)
		}
	}
	if len(gone) > 0 && !l.Scanner.HasCard(ctx) {
		return l.remembered(nil)
	}
	if len(gone) > 0 || len(changed) > 0 || !sameProjects(live.projects, known.projects) {
		remember := func(tx *store.Tx) error { return l.remember(tx, live.projects, known.projects, changed, gone) }
		if err := l.DB.Update(remember); err != nil {
			slog.Error("could not remember the scanner's contents", "error", err)
		}
	}
	return live, nil
}

// keepHistory copies what only the bridge knows of a scan.
func keepHistory(s *api.Scan, old api.Scan) {
	s.CreatedAt = old.CreatedAt
	s.Window = old.Window
	s.Timings = old.Timings
	s.Sweep = old.Sweep
}

func sameProjects(a, b []api.Project) bool {
	return len(a) == len(b) && !slices.ContainsFunc(a, func(p api.Project) bool { return !slices.Contains(b, p) })
}

func (l *Catalogue) remember(
	tx *store.Tx,
	projects, known []api.Project,
	changed []*api.Scan,
	gone map[string]api.Scan,
) error {
	for _, p := range known {
		projectTable.Put(tx, projectRecord{Project: p, Gone: true})
	}
	for _, p := range projects {
		projectTable.Put(tx, projectRecord{Project: p})
	}
	for _, s := range changed {
		if err := enter(tx, s); err != nil {
			return err
		}
	}
	for id := range gone {
		if err := editScan(tx, id, func(r *scanRecord) { r.Gone = true }); err != nil {
			return err
		}
		tx.After(func() { l.Files.Drop(id + ".") })
	}
	return nil
}

func enter(tx *store.Tx, s *api.Scan) error {
	old, err := scanTable.Find(tx, s.ScanID)
	if err != nil {
		return err
	}
	if old != nil {
		keepHistory(s, old.Scan)
		scanTable.Put(tx, scanRecord{Scan: *s, Position: old.Position, Levelled: old.Levelled})
		return nil
	}
	at, err := arrive(tx, s.Kind == api.FullDome)
	scanTable.Put(tx, scanRecord{Scan: *s, Position: at})
	return err
}

func editScan(tx *store.Tx, id string, change func(*scanRecord)) error {
	r, err := scanTable.Get(tx, id)
	if err == nil {
		change(&r)
		scanTable.Put(tx, r)
	}
	return err
}
