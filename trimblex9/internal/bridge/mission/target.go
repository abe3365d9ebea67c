package mission

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/measure"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

const (
	maxTargets    = 200
	plumbQuestion = "plumb"
)

// apply makes a batch of changes to the ledger.
func (d *draft) apply(ctx context.Context, by api.Caller, changes []api.TargetChange) error {
	if len(changes) > maxTargets {
		return api.InvalidRequest.Errorf("%d targets are more than the %d that a ledger holds", len(changes), maxTargets)
	}
	scans, err := d.missions.Catalogue.Scans(ctx, d.ProjectID)
	if err != nil {
		return err
	}
	var lines []string
	for _, change := range changes {
		if err := api.CheckName("target_id", change.TargetID, "-_"); err != nil {
			return err
		}
		if d.target(change.TargetID) == nil {
			d.Targets = append(d.Targets, api.Target{TargetID: change.TargetID, Status: api.Open, Stations: []string{}})
		}
		t := d.target(change.TargetID)
		before := *t
		if err := d.write(ctx, t, change, scans); api.InvalidRequest.Is(err) {
			return api.InvalidRequest.Errorf("target %s: %s", t.TargetID, api.AsProblem(err).Detail).
				WithHint(api.AsProblem(err).Hint)
		} else if err != nil {
			return err
		}
		d.noteEdit(before, *t, by)
		lines = append(lines, fmt.Sprintf("%s (%s)", t.Name, t.Status))
	}
	if len(d.Targets) > maxTargets {
		return api.InvalidRequest.Errorf("the ledger would have %d targets; it holds %d", len(d.Targets), maxTargets)
	}
	if len(lines) > 0 {
		d.log(fieldlog.Note, by.Name, "Ledger: %s", strings.Join(lines, ", "))
	}
	return nil
}

func (d *draft) write(ctx context.Context, t *api.Target, change api.TargetChange, scans []api.Scan) error {
	before := *t
	if err := d.assign(t, change); err != nil {
		return err
	}
	if err := checkFields(*t); err != nil {
		return err
	}
	claimed := change.Status != nil && (t.Status == api.Covered || t.Status == api.Measured)
	if err := d.requestion(ctx, t, before); err != nil {
		return err
	}
	if err := d.judgeFace(ctx, t); err != nil {
		return err
	}
	if t.Question != nil && t.Status == api.Measured {
		t.Status = api.Open
	}
	if claimed && t.Status != *change.Status {
		return notEarned(*t, *change.Status)
	}
	if change.Stations != nil || change.Status != nil || change.MeasurementID != nil {
		return d.checkEvidence(*t, scans)
	}
	return checkReason(*t)
}

func notEarned(t api.Target, status api.TargetStatus) error {
	if t.Question != nil {
		return api.InvalidRequest.Errorf("a target with a question is covered by its answer, and cannot be marked %s", status)
	}
	return api.InvalidRequest.Errorf("%d%% of its face is seen, and covered needs 80%%", int(100*t.Geometry.SeenShare)).
		WithHint("Scan its unseen stretches, or decline it with the reason.")
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// assign copies the fields that a change gives.
func (d *draft) assign(t *api.Target, change api.TargetChange) (err error) {
	if t.Status == api.Declined && change.Status != nil && *change.Status != api.Declined {
		t.Note = "" // it was the reason for declining
	}
	set(&t.Name, change.Name)
	set(&t.Kind, change.Kind)
	set(&t.Status, change.Status)
	set(&t.Note, change.Note)
	set(&t.MeasurementID, change.MeasurementID)
	t.UpdatedAt = api.Now()
	if change.Stations != nil {
		t.Stations = change.Stations
	}
	if change.Face != nil || change.WallID != "" {
		request := *cmp.Or(change.Face, &api.FaceRequest{})
		request.WallID = cmp.Or(change.WallID, request.WallID)
		face, err := d.registration.Face(request)
		if err != nil {
			return err
		}
		t.Face = &face
	}
	switch {
	case change.Question == nil:
	case *change.Question == "":
		t.Question = nil
		t.Tolerance = nil
	case t.Question == nil || t.Question.Kind != *change.Question:
		t.Question = unjudged(*change.Question)
	}
	if change.Tolerance != nil {
		t.Tolerance, err = parseTolerance(change.Tolerance)
	}
	return err
}

func unjudged(kind string) *api.Question {
	return &api.Question{Kind: kind, Reason: "not judged yet", Stations: []int{}}
}

func parseTolerance(text json.RawMessage) (tolerance *report.Tolerance, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&tolerance)
	if err != nil {
		return nil, api.InvalidRequest.Errorf("tolerance: %s", api.Explain(err))
	}
	if tolerance != nil {
		if err := tolerance.Validate(); err != nil {
			return nil, api.InvalidRequest.Errorf("%v", err)
		}
	}
	return tolerance, nil
}

func checkFields(t api.Target) error {
	switch {
	case t.Question != nil && t.Question.Kind != plumbQuestion:
		return api.CheckChoice("question", t.Question.Kind, plumbQuestion)
	case t.Question != nil && t.Face == nil && t.Status != api.Declined:
		return api.InvalidRequest.Errorf("a question needs a face or a wall_id")
	case t.Tolerance != nil && t.Question == nil:
		return api.InvalidRequest.Errorf("a tolerance is allowed only with a question")
	}
	return cmp.Or(
		api.CheckText("name", t.Name, 1, 80),
		api.CheckText("kind", t.Kind, 0, 30),
		api.CheckText("note", t.Note, 0, 300),
		api.CheckChoice("status", t.Status, api.Open, api.Covered, api.Measured, api.Declined),
	)
}

// requestion keeps a question's verdict true to the target as it now is.
func (d *draft) requestion(ctx context.Context, t *api.Target, before api.Target) error {
	if before.Question != nil && (t.Question == nil || !reflect.DeepEqual(t.Face, before.Face)) {
		d.onCommit(d.restart(t))
	}
	if t.Question == nil {
		return nil
	}
	last, judged := d.Readings[t.TargetID]
	if judged && !reflect.DeepEqual(t.Tolerance, before.Tolerance) {
		last.Revision = 0
		d.Readings[t.TargetID] = last
		if t.Question.Verdict == report.Answer {
			j, err := d.judgeQuestion(ctx, *t)
			if err != nil {
				return err
			}
			d.accept(t, j)
		}
	}
	applyVerdict(t, t.Question.Verdict == report.Answer, d.Readings[t.TargetID].Memory.Scans)
	return nil
}

// restart forgets what was read of a target's question, and returns the removal of its picture.
func (m *record) restart(t *api.Target) func(*store.Tx) error {
	delete(m.Readings, t.TargetID)
	if t.Question != nil {
		t.Question = unjudged(t.Question.Kind)
	}
	picture := m.pictureID(t.TargetID)
	return func(tx *store.Tx) error {
		store.PutPicture(tx, picture, nil)
		return nil
	}
}

func checkReason(t api.Target) error {
	if t.Status == api.Declined && strings.TrimSpace(t.Note) == "" {
		return api.InvalidRequest.Errorf("a declined target needs a note that gives the reason")
	}
	return nil
}

// checkEvidence refuses a status that names no scan or measurement of this project.
func (d *draft) checkEvidence(t api.Target, scans []api.Scan) error {
	ours := func(id string) bool {
		return slices.ContainsFunc(scans, func(s api.Scan) bool { return s.ScanID == id })
	}
	if (t.Status == api.Covered || t.Status == api.Measured) && len(t.Stations) == 0 {
		return api.InvalidRequest.Errorf("a %s target names the stations (scan ids) that saw it", t.Status)
	}
	for _, id := range t.Stations {
		if !ours(id) {
			return api.InvalidRequest.Errorf(
				"a target names the stations by scan id, and %.64q is not a scan of this project",
				id,
			)
		}
	}
	if t.Status != api.Measured && t.MeasurementID == "" {
		return checkReason(t)
	}
	m, err := measure.Get(d.missions.DB, t.MeasurementID)
	switch {
	case ignoreMissing(err) != nil:
		return err
	case t.MeasurementID == "":
		return api.InvalidRequest.Errorf("a measured target needs a measurement_id")
	case !ours(m.ScanID):
		return api.InvalidRequest.Errorf("measurement_id %.64q is not a measurement of this project", t.MeasurementID)
	case t.Status == api.Measured && m.WidthMM == nil:
		return api.InvalidRequest.Errorf("the measurement %s failed its checks, so it gives no size", t.MeasurementID)
	}
	return checkReason(t)
}
