package mission

import (
	"context"
	"reflect"
	"time"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/registrar"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/plumb"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// registrationWait is how long a question waits for a registration that may change its answer.
const registrationWait = time.Minute

// judgement is a reading with its picture, which is nil without a verdict to show.
type judgement struct {
	reading
	png []byte
}

func (m *record) pictureID(targetID string) string { return m.MissionID + "/" + targetID }

// Ask judges a target's question, or repeats the last judgement if no registration has come since.
func (s *Missions) Ask(ctx context.Context, projectID, targetID string) (api.AskResult, error) {
	d, err := s.newDraft(s.loader(projectID))
	if err != nil {
		return api.AskResult{}, err
	}
	if _, err := d.questioned(targetID); err != nil {
		return api.AskResult{}, err
	}
	s.Registrar.Await(ctx, projectID, registrationWait)
	if err := s.judge(ctx, projectID, targetID); err != nil {
		return api.AskResult{}, err
	}
	var result api.AskResult
	_, err = s.revise(ctx, s.loader(projectID), func(d *draft) error {
		last, judged := d.Readings[targetID]
		if !judged {
			return changedMeanwhile()
		}
		result, d.target(targetID).Question.Asked = last.Result, true
		return nil
	})
	return result, err
}

func changedMeanwhile() error {
	return api.Conflict.Errorf("the target's face or question changed while it was being judged").WithHint("Ask again.")
}

func (m *record) questioned(targetID string) (*api.Target, error) {
	t := m.target(targetID)
	switch {
	case t == nil:
		return nil, api.NoSuch("target", targetID)
	case t.Question == nil:
		return nil, api.InvalidRequest.Errorf("target %s has no question", targetID).
			WithHint(`Give it question "plumb" and a wall_id.`)
	case t.Face == nil:
		return nil, api.InvalidRequest.Errorf("target %s has no face", targetID).WithHint("Give it a wall_id.")
	}
	return t, nil
}

// judge brings a target's reading up to the latest registration. One target is judged once at a time.
func (s *Missions) judge(ctx context.Context, projectID, targetID string) error {
	for {
		done, err := s.judging.Do(ctx, s.Workers, projectID+"/"+targetID, func(ctx context.Context) (bool, error) {
			return s.judgeOnce(ctx, projectID, targetID)
		})
		if done || err != nil {
			return err
		}
	}
}

// judgeOnce reports true if the reading was already up to date.
func (s *Missions) judgeOnce(ctx context.Context, projectID, targetID string) (bool, error) {
	start, err := s.newDraft(s.loader(projectID))
	if err != nil {
		return false, err
	}
	asked, err := start.questioned(targetID)
	switch {
	case err != nil:
		return false, err
	case start.registration.State == nil:
		return false, registrar.Unregistered()
	case start.Readings[targetID].Revision == start.registration.Revision:
		return true, nil
	}
	j, err := start.judgeQuestion(ctx, *asked)
	if err != nil {
		return false, err
	}
	_, err = s.revise(ctx, s.loader(projectID), func(d *draft) error {
		t := d.target(targetID)
		switch {
		case d.registration.Revision != j.Revision: // judged again by the next round
			return nil
		case d.MissionID != start.MissionID || t.Question == nil || !reflect.DeepEqual(t.Face, asked.Face):
			return changedMeanwhile()
		case reflect.DeepEqual(t.Tolerance, asked.Tolerance):
			before := t.Status
			d.accept(t, j)
			d.noteStatus(t, before)
		}
		return nil
	})
	return false, err
}

func (d *draft) judgeQuestion(ctx context.Context, t api.Target) (judgement, error) {
	began := time.Now()
	scans := d.missions.Catalogue
	opened, err := d.site(ctx)
	if err != nil {
		return judgement{}, err
	}
	result, err := opened.Plumb(
		ctx,
		plumb.Question{Face: *t.Face, Tolerance: t.Tolerance, Previous: d.Readings[t.TargetID].Memory},
		scans.Source,
	)
	if err != nil {
		return judgement{}, err
	}
	viewOf := func(id string) (station.View, error) { return scans.View(ctx, id) }
	if err := opened.Subjects(result.Report.Unseen, viewOf); err != nil {
		return judgement{}, err
	}
	j := judgement{reading: reading{Memory: result.Memory, Revision: d.registration.Revision, Result: api.AskResult{
		TargetID: t.TargetID,
		Kind:     t.Question.Kind,
		Plumb:    result.Report,
		Seconds:  time.Since(began).Round(time.Millisecond).Seconds(),
	}}}
	if result.Evidence != nil {
		picture := canvas.Fit(result.Evidence, canvas.MaxSide, canvas.PNG)
		j.png = picture.Data
		j.Result.EvidenceURL = "/v1/projects/" + d.ProjectID + "/mission/targets/" + t.TargetID + "/ask/image"
	}
	return j, nil
}

// accept enters a judgement in the ledger.
func (d *draft) accept(t *api.Target, j judgement) {
	old := t.Question
	r := j.Result
	d.Readings[t.TargetID] = j.reading
	t.Question = &api.Question{
		Kind: old.Kind, Asked: old.Asked, Verdict: r.Verdict, Reason: r.Reason, SeenShare: new(r.SeenPct / 100),
		Stations: r.Stations, Answer: r.Answer, CheckedAt: new(api.Now()),
	}
	applyVerdict(t, r.Verdict == report.Answer, j.Memory.Scans)
	picture := d.pictureID(t.TargetID)
	d.onCommit(func(tx *store.Tx) error {
		store.PutPicture(tx, picture, j.png)
		return nil
	})
	switch {
	case r.Answer != nil && !reflect.DeepEqual(r.Answer, old.Answer):
		d.changed()
		d.log(fieldlog.Check, "", "%s is %s", t.Name, plumbFinding(*r.Answer))
	case r.Answer == nil && r.Reason != old.Reason:
		d.log(fieldlog.Check, "", "Is %s plumb? No answer: %s", t.Name, r.Reason)
	}
}

// Evidence returns the picture of a target's last judgement.
func (s *Missions) Evidence(projectID, targetID string) ([]byte, error) {
	m, err := current(s.DB, projectID)
	if err != nil {
		return nil, err
	}
	return s.DB.Picture(m.pictureID(targetID))
}
