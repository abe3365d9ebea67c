package mission

import (
	"context"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/measure"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/diagram"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// Carry moves the faces into a new frame. With no link to it, they are dropped, since they would name other walls.
func (s *Missions) Carry(tx *store.Tx, projectID string, pose *geom.Pose) error {
	m, err := current(tx, projectID)
	if err != nil {
		return ignoreMissing(err)
	}
	for i := range m.Targets {
		switch t := &m.Targets[i]; {
		case t.Face == nil || m.OffMap:
		case pose != nil:
			t.Face = new(t.Face.Moved(*pose))
		case m.State == api.SignedOff:
			m.OffMap = true
		default:
			const text = "Target %s needs its wall again: no station links the new frame to its face, %v to %v"
			m.entry(fieldlog.Check, "").Write(tx, text, t.Name, t.Face.From, t.Face.To)
			t.Face = nil
			t.Geometry = nil
			t.UpdatedAt = api.Now()
			applyVerdict(t, false, nil)
			m.changed()
			if err := m.restart(t)(tx); err != nil {
				return err
			}
		}
	}
	m.save(tx)
	return nil
}

// Rejudge judges every face and question against the latest registration.
func (s *Missions) Rejudge(ctx context.Context, projectID string) error {
	m, err := s.revise(ctx, s.loader(projectID), func(d *draft) error {
		for i := range d.Targets {
			t := &d.Targets[i]
			before := t.Status
			if err := d.judgeFace(ctx, t); err != nil {
				return err
			}
			d.noteStatus(t, before)
		}
		return nil
	})
	for _, t := range m.Targets {
		if t.Question != nil && t.Face != nil && moot(err) {
			err = s.judge(ctx, projectID, t.TargetID)
		}
	}
	if moot(err) {
		return nil
	}
	return err
}

// moot reports whether err at most says that there was nothing to judge:
// no mission, a signed one, or a target that changed.
func moot(err error) bool {
	return err == nil || api.NotFound.Is(err) || api.Conflict.Is(err) || api.InvalidRequest.Is(err)
}

// Forget reopens the targets that rested on a deleted scan or on its measurements, which are already gone.
func Forget(tx *store.Tx, scan api.Scan) error {
	m, err := current(tx, scan.ProjectID)
	if err != nil || m.State == api.SignedOff {
		return ignoreMissing(err)
	}
	for i := range m.Targets {
		t := &m.Targets[i]
		t.Stations = slices.DeleteFunc(t.Stations, func(id string) bool { return id == scan.ScanID })
		if _, err := measure.Get(tx, t.MeasurementID); api.NotFound.Is(err) {
			t.MeasurementID = ""
		}
		unseen := len(t.Stations) == 0
		if t.Status == api.Covered && unseen || t.Status == api.Measured && (unseen || t.MeasurementID == "") {
			t.Status = api.Open
			t.UpdatedAt = api.Now()
			m.changed()
			m.entry(fieldlog.Check, "").Write(tx, "Target %s is open again: its scan was deleted", t.Name)
		}
	}
	m.save(tx)
	return nil
}

// Faces returns the targets that a map of the project shows.
func Faces(r store.Reader, projectID string) ([]diagram.Target, error) {
	m, err := current(r, projectID)
	var targets []diagram.Target
	for _, t := range m.Targets {
		if t.Face != nil && !m.OffMap {
			targets = append(targets, diagram.Target{Name: t.Name, Face: *t.Face, Status: string(t.Status)})
		}
	}
	return targets, ignoreMissing(err)
}

// Face returns the face of one of a project's targets.
func Face(r store.Reader, projectID, targetID string) (report.Face, error) {
	m, err := current(r, projectID)
	if err != nil {
		return report.Face{}, err
	}
	switch t := m.target(targetID); {
	case t == nil:
		return report.Face{}, api.NoSuch("target", targetID)
	case t.Face == nil || m.OffMap:
		return report.Face{}, api.InvalidRequest.Errorf("target %s has no face", targetID).WithHint("Give it a wall_id.")
	default:
		return *t.Face, nil
	}
}
