// Package mission keeps each project's goal and ledger, and lets geometry judge the targets that have a face.
package mission

import (
	"cmp"
	"context"

	"fmt"
	"strings"

	"github.com/devicemcp/devicemcp/shared/lifetime"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/registrar"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/coalesce"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/plumb"
)

// Missions keeps the missions.
type Missions struct {
	DB        *store.DB
	Workers   *lifetime.Group
	Catalogue *catalogue.Catalogue
	Registrar *registrar.Registrar

	judging coalesce.Group[bool]
}

// record is a mission with what no reply shows. A project's newest record is its mission.
type record struct {
	api.Mission
	Serial   int                `json:"serial"`             // rises with every write
	Readings map[string]reading `json:"readings,omitempty"` // by target id
	OffMap   bool               `json:"off_map,omitempty"`  // signed off, and its frame has since been lost
	// Withdrawn are the failed tolerances that an edit took out of the ledger, the latest of each target.
	Withdrawn []api.Result `json:"withdrawn,omitempty"`
}

// reading is the last judgement of a question.
type reading struct {
	Memory   plumb.Memory  `json:"memory"`
	Result   api.AskResult `json:"result"`
	Revision int           `json:"revision"` // of the registration that it rests on; 0 once it is out of date
}

var table = store.Table[record]{Name: "missions", Thing: "mission", Key: func(m *record) store.Key {
	return store.Key{ID: m.MissionID, Owner: m.ProjectID, At: m.CreatedAt}
}}

func current(r store.Reader, projectID string) (record, error) {
	found, err := table.List(r, store.Filter{Owner: projectID, NewestFirst: true, Limit: 1})
	if err != nil {
		return record{}, err
	}
	if len(found) == 0 {
		return record{}, api.NoSuch("mission", projectID).WithHint("Set the project's mission first.")
	}
	return found[0], nil
}

// Get returns a project's mission.
func Get(r store.Reader, projectID string) (api.Mission, error) {
	m, err := current(r, projectID)
	if err != nil {
		return api.Mission{}, err
	}
	return m.view(r)
}

// List returns each project's mission and all that were signed off, newest first.
func List(r store.Reader) ([]api.Mission, error) {
	records, err := table.List(r, store.Filter{NewestFirst: true})
	missions := make([]api.Mission, len(records))
	for i := 0; i < len(records) && err == nil; i++ {
		missions[i], err = records[i].view(r)
	}
	return missions, err
}

func (m *record) save(tx *store.Tx) {
	m.Serial++
	table.Put(tx, *m)
	shown, _ := m.view(tx) // at worst without its results
	tx.Announce("mission", shown)
}

func (m *record) entry(kind api.LogKind, author string) fieldlog.Entry {
	return fieldlog.Entry{Kind: kind, Author: author, ProjectID: m.ProjectID, Refs: api.Refs{MissionID: m.MissionID}}
}

// changed notes a change to the ledger, after which the mission must be declared ready again.
func (m *record) changed() {
	m.Revision++
	m.State = api.Active
	m.ReadySummary = ""
}

func (m *record) checkUnsigned() error {
	if m.State == api.SignedOff {
		return api.Conflict.Errorf("the mission is signed off").WithHint("Set a new mission for further work.")
	}
	return nil
}

// Set gives a project a new mission. One that was signed off stays on record; any other is replaced.
func (s *Missions) Set(
	ctx context.Context,
	by api.Caller,
	projectID string,
	request api.MissionRequest,
) (api.Mission, error) {
	if err := cmp.Or(
		api.CheckText("goal", request.Goal, 1, 300),
		api.CheckChoice("kind", request.Kind, "exterior", "windows", "room", "custom"),
		api.CheckText("done_when", request.DoneWhen, 1, 600),
	); err != nil {
		return api.Mission{}, err
	}
	fresh := func() (record, error) {
		return record{Mission: api.Mission{
			MissionID: api.NewID("msn"),
			ProjectID: projectID,
			Goal:      request.Goal,
			Kind:      request.Kind,
			DoneWhen:  request.DoneWhen,
			State:     api.Active,
			Revision:  1,
			CreatedBy: by.Name,
			CreatedAt: api.Now(),
			Targets:   []api.Target{},
		}}, nil
	}
	return s.revise(ctx, fresh, func(d *draft) error {
		d.onCommit(func(tx *store.Tx) error {
			d.entry(fieldlog.Note, by.Name).Write(tx, "Mission: %s", d.Goal)
			return d.supersede(tx, by)
		})
		return d.apply(ctx, by, request.Targets)
	})
}

func (m *record) supersede(tx *store.Tx, by api.Caller) error {
	old, err := current(tx, m.ProjectID)
	if err != nil {
		return ignoreMissing(err)
	}
	m.Revision = old.Revision + 1
	if old.State != api.SignedOff {
		table.Delete(tx, old.MissionID)
		m.Withdrawn = old.Withdrawn
		for _, t := range old.Targets {
			m.withdraw(t, by, "replaced the mission")
			store.PutPicture(tx, old.pictureID(t.TargetID), nil)
		}
	}
	return nil
}

func ignoreMissing(err error) error {
	if api.NotFound.Is(err) {
		return nil
	}
	return err
}

// Update adds and changes targets, all or none.
func (s *Missions) Update(
	ctx context.Context,
	by api.Caller,
	projectID string,
	changes []api.TargetChange,
) (api.Mission, error) {
	if len(changes) == 0 {
		return api.Mission{}, api.InvalidRequest.Errorf("targets is empty")
	}
	return s.revise(ctx, s.loader(projectID), func(d *draft) error {
		d.changed()
		return d.apply(ctx, by, changes)
	})
}

// Ready declares that nothing is left to do. Said again, it replaces the summary.
func (s *Missions) Ready(by api.Caller, projectID, summary string) (api.Mission, error) {
	if err := api.CheckText("summary", summary, 1, 1000); err != nil {
		return api.Mission{}, err
	}
	return s.transition(projectID, func(tx *store.Tx, m *record) error {
		if err := m.checkFinished(); err != nil {
			return err
		}
		m.State = api.Ready
		m.ReadySummary = summary
		m.entry(fieldlog.Note, by.Name).Write(tx, "Ready to leave: %s", summary)
		return nil
	})
}

func (m *record) checkFinished() error {
	var open []string
	for _, t := range m.Targets {
		if t.Status == api.Open {
			open = append(open, t.Name)
		}
	}
	switch {
	case len(m.Targets) == 0:
		return api.Conflict.Errorf("the ledger is empty").WithHint("Enter the targets first.")
	case len(open) == 1:
		return api.Conflict.Errorf("1 target is still open: %s", open[0])
	case len(open) > 1:
		return api.Conflict.Errorf("%d targets are still open: %s", len(open), strings.Join(open, ", "))
	}
	return nil
}

// SignOff closes a ready mission for good.
func (s *Missions) SignOff(by api.Caller, projectID string, request api.SignOff) (api.Mission, error) {
	return s.transition(projectID, func(tx *store.Tx, m *record) error {
		if m.State != api.Ready {
			return api.Conflict.Errorf("the mission is %s, not ready", m.State)
		}
		if request.Revision != 0 && request.Revision != m.Revision {
			return api.Conflict.Errorf("the mission has changed since it was shown").WithHint("Read it again, then sign.")
		}
		shown, err := m.view(tx)
		if err != nil {
			return err
		}
		m.Results = shown.Results
		m.State = api.SignedOff
		m.SignedOffBy, m.SignedOffAt = by.Name, new(api.Now())
		m.ConfirmedVia = fmt.Sprintf("%.300s", request.ConfirmedVia)
		m.entry(fieldlog.Approval, by.Name).
			Write(tx, "Signed off: %s%s", m.Goal, strings.TrimSuffix(" ("+m.ConfirmedVia+")", " ()"))
		for _, result := range m.Results {
			m.entry(fieldlog.Approval, by.Name).Write(tx, "Signed for %s", result.Text)
		}
		return nil
	})
}

func (s *Missions) transition(projectID string, change func(*store.Tx, *record) error) (api.Mission, error) {
	return store.Change(s.DB, func(tx *store.Tx) (api.Mission, error) {
		m, err := current(tx, projectID)
		err = cmp.Or(err, m.checkUnsigned())
		if err != nil {
			return api.Mission{}, err
		}
		if err := change(tx, &m); err != nil {
			return api.Mission{}, err
		}
		m.Revision++
		m.save(tx)
		return m.view(tx)
	})
}
