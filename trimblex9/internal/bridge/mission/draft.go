package mission

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/registrar"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// errOvertaken says that the mission or its registration changed while a draft was being made.
var errOvertaken = errors.New("the mission changed meanwhile")

// draft is a mission being changed. Geometry is slow, so it is judged outside the database's one writer.
type draft struct {
	record
	missions     *Missions
	registration registrar.Snapshot
	opened       *survey.Site
	effects      []func(*store.Tx) error
}

func (s *Missions) loader(projectID string) func() (record, error) {
	return func() (record, error) { return current(s.DB, projectID) }
}

// revise applies a change to a draft and saves it, starting again if something else got there first.
func (s *Missions) revise(
	ctx context.Context,
	load func() (record, error),
	change func(*draft) error,
) (api.Mission, error) {
	for ctx.Err() == nil {
		d, err := s.newDraft(load)
		if err == nil {
			err = change(d)
		}
		if err == nil {
			err = s.DB.Update(d.commit)
		}
		if err == nil {
			return d.view(s.DB)
		}
		if !errors.Is(err, errOvertaken) {
			return api.Mission{}, err
		}
	}
	return api.Mission{}, ctx.Err()
}

func (s *Missions) newDraft(load func() (record, error)) (*draft, error) {
	m, err := load()
	err = cmp.Or(err, m.checkUnsigned())
	if err != nil {
		return nil, err
	}
	if m.Readings == nil {
		m.Readings = map[string]reading{}
	}
	registration, err := registrar.Latest(s.DB, m.ProjectID)
	return &draft{record: m, missions: s, registration: registration}, err
}

func (d *draft) onCommit(effect func(*store.Tx) error) { d.effects = append(d.effects, effect) }

func (d *draft) log(kind api.LogKind, author, format string, args ...any) {
	d.onCommit(func(tx *store.Tx) error {
		d.entry(kind, author).Write(tx, format, args...)
		return nil
	})
}

func (d *draft) commit(tx *store.Tx) error {
	stored, err := table.Find(tx, d.MissionID)
	registration, siteErr := registrar.Latest(tx, d.ProjectID)
	if err := errors.Join(err, siteErr); err != nil {
		return err
	}
	if cmp.Or(stored, &record{}).Serial != d.Serial || registration.Revision != d.registration.Revision {
		return errOvertaken
	}
	for _, effect := range d.effects {
		if err := effect(tx); err != nil {
			return err
		}
	}
	d.save(tx)
	return nil
}

func (d *draft) site(ctx context.Context) (opened *survey.Site, err error) {
	if d.opened == nil {
		d.opened, err = d.missions.Registrar.Open(ctx, d.registration)
	}
	return d.opened, err
}

func (m *record) target(id string) *api.Target {
	if i := slices.IndexFunc(m.Targets, func(t api.Target) bool { return t.TargetID == id }); i >= 0 {
		return &m.Targets[i]
	}
	return nil
}

// judgeFace measures how much of a target's face is seen.
// Unless the target has a question, that decides whether it is covered.
func (d *draft) judgeFace(ctx context.Context, t *api.Target) error {
	if t.Face == nil || d.registration.State == nil {
		return nil
	}
	opened, err := d.site(ctx)
	if err != nil {
		return err
	}
	seen, err := opened.Cover(*t.Face)
	if err != nil {
		return api.InvalidRequest.Errorf("%v", err)
	}
	t.Geometry = &seen
	if t.Question == nil {
		applyVerdict(t, seen.Covered, api.Views(seen.Stations, func(s report.FaceStation) string { return s.ScanID }))
	}
	return nil
}

// applyVerdict covers or reopens a target by a verdict of geometry. One that was measured or declined stays so.
func applyVerdict(t *api.Target, covered bool, scanIDs []string) {
	switch {
	case covered && (t.Status == api.Open || t.Status == api.Covered):
		t.Status = api.Covered
		t.Stations = scanIDs
	case t.Status == api.Covered:
		t.Status = api.Open
		t.Stations = []string{}
	}
}

// noteStatus records that the bridge itself changed a target's status, if it did.
func (d *draft) noteStatus(t *api.Target, before api.TargetStatus) {
	if t.Status != before {
		t.UpdatedAt = api.Now()
		d.changed()
		d.log(fieldlog.Check, "", "Target %s is now %s", t.Name, t.Status)
	}
}
