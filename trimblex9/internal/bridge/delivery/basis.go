package delivery

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/measure"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/mission"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/registrar"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/diagram"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/handover"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// basis is all that a handover shows, but for points and pictures, which follow from it.
type basis struct {
	Visit        handover.Visit
	Registration report.Registration
	Targets      []diagram.Target

	snapshot registrar.Snapshot
	evidence []func() ([]byte, error) // of each of the visit's findings
	drawings map[string]string        // the measurement of each DXF file
}

func (b basis) digest() string {
	text, _ := json.Marshal(b) // it came from JSON
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

func (b *basis) add(finding handover.Finding, evidence func() ([]byte, error)) {
	b.Visit.Findings = append(b.Visit.Findings, finding)
	b.evidence = append(b.evidence, evidence)
}

func (s *Deliveries) gather(ctx context.Context, projectID string) (b basis, err error) {
	project, err := s.Catalogue.Project(ctx, projectID)
	if err != nil {
		return b, err
	}
	b.Visit = handover.Visit{Title: project.Name, Version: s.About.Version, Simulated: s.About.Simulated}
	b.drawings = map[string]string{}
	var snapshotErr, registrationErr, targetsErr error
	b.snapshot, snapshotErr = registrar.Latest(s.DB, projectID)
	b.Registration, registrationErr = registrar.Describe(s.DB, projectID)
	b.Targets, targetsErr = mission.Faces(s.DB, projectID)
	if err := errors.Join(snapshotErr, registrationErr, targetsErr); err != nil {
		return b, err
	}
	m, err := mission.Get(s.DB, projectID)
	switch {
	case err == nil:
		b.Visit.Mission = describeMission(m, b.Registration)
	case !api.NotFound.Is(err):
		return b, err
	}
	for _, t := range m.Targets {
		if t.Question != nil {
			b.add(plumbFinding(t), func() ([]byte, error) { return s.Missions.Evidence(projectID, t.TargetID) })
		}
	}
	return b, errors.Join(s.addOpenings(ctx, &b, projectID, m.Targets), s.addSiteMeasurements(&b, projectID))
}

func (s *Deliveries) addSiteMeasurements(b *basis, projectID string) error {
	all, err := measure.OfSite(s.DB, projectID)
	if err != nil {
		return err
	}
	for i, m := range all {
		finding := handover.FindingOf(m.Gauging)
		if m.Cut != nil {
			finding.DXFName = fmt.Sprintf("%s-%d.dxf", m.Kind, i+1)
			b.drawings[finding.DXFName] = m.MeasurementID
		}
		b.add(finding, func() ([]byte, error) { return measure.SiteEvidence(s.DB, m.MeasurementID) })
	}
	return nil
}

func describeMission(m api.Mission, registration report.Registration) *handover.Mission {
	described := &handover.Mission{
		Goal:      m.Goal,
		DoneWhen:  m.DoneWhen,
		Summary:   m.ReadySummary,
		SignedBy:  m.SignedOffBy,
		SignedVia: m.ConfirmedVia,
	}
	if m.SignedOffAt != nil {
		described.SignedAt = m.SignedOffAt.Local()
		described.ResultsOutdated = m.ResultsOutdated
		described.ChangedSince = registration.UpdatedAt != nil && registration.UpdatedAt.After(*m.SignedOffAt)
	}
	for _, r := range m.Results {
		described.Results = append(described.Results, handover.Result{Text: r.Text, Failed: r.Failed})
	}
	for _, t := range m.Targets {
		target := handover.Target{Name: t.Name, Status: string(t.Status), Note: t.Note}
		if slices.ContainsFunc(m.Results, func(r api.Result) bool { return r.Failed && r.TargetID == t.TargetID }) {
			target.Status += ", out of tolerance"
		}
		described.Targets = append(described.Targets, target)
	}
	return described
}

func plumbFinding(t api.Target) handover.Finding {
	finding := handover.Finding{Title: "Plumb of " + t.Name}
	a := t.Question.Answer
	if a == nil {
		finding.Lines = []string{"No answer. " + t.Question.Reason}
		return finding
	}
	lean := fmt.Sprintf("%g ± %g mm out of plumb over %g m", math.Abs(a.OutOfPlumbMM), a.UncertaintyMM, a.OverM)
	if a.Leans != "" {
		lean += ", leaning " + a.Leans
	}
	finding.Lines = []string{lean + ".", fmt.Sprintf("Flat within %g mm over 95%% of the face.", a.FlatP95MM)}
	if a.Within != nil && a.AllowedMM != nil && t.Tolerance != nil {
		finding.Failed = !*a.Within
		finding.Lines = append(finding.Lines, fmt.Sprintf("Allowed: %g mm (%s).", *a.AllowedMM, t.Tolerance.Words))
	}
	return finding
}

// addOpenings leaves out measurements that gave no size, which a rescan usually follows.
func (s *Deliveries) addOpenings(ctx context.Context, b *basis, projectID string, targets []api.Target) error {
	scans, err := s.Catalogue.Scans(ctx, projectID)
	if err != nil {
		return err
	}
	for _, scan := range slices.Backward(scans) {
		measurements, err := measure.List(s.DB, scan.ScanID)
		if err != nil {
			return err
		}
		for _, m := range measurements {
			if m.WidthMM != nil {
				evidence := func() ([]byte, error) { return measure.Evidence(s.DB, m.MeasurementID) }
				b.add(openingFinding(m, scan, targets), evidence)
			}
		}
	}
	return nil
}

func openingFinding(m api.Measurement, scan api.Scan, targets []api.Target) handover.Finding {
	name := "An opening"
	for _, t := range targets {
		if t.MeasurementID == m.MeasurementID {
			name = t.Name
		}
	}
	const size = "The scanner measured %d mm wide by %d mm high, ± %d mm."
	return handover.Finding{
		Title:       fmt.Sprintf("%s, from station %d", name, scan.Station),
		Lines:       []string{fmt.Sprintf(size, *m.WidthMM, *m.HeightMM, *m.UncertaintyMM)},
		Corrections: api.Views(m.Corrections, api.Correction.String),
	}
}
