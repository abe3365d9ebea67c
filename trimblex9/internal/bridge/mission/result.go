package mission

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/catalogue"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/measure"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/registrar"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// view returns the mission with its results. Those of a signed mission stay as they were signed.
func (m *record) view(r store.Reader) (api.Mission, error) {
	mission := m.Mission
	if m.State == api.SignedOff && m.Results != nil {
		return mission, nil
	}
	control, controlErr := controlResults(r, m.ProjectID)
	targets, targetsErr := m.targetResults(r)
	openings, openingsErr := m.unlistedOpenings(r)
	measured, measuredErr := siteResults(r, m.ProjectID)
	stations, stationsErr := stationResults(r, m.ProjectID)
	var failed, others []api.Result
	for _, result := range slices.Concat(control, targets, m.withdrawnResults(), openings, measured, stations) {
		if result.Failed {
			failed = append(failed, result)
		} else {
			others = append(others, result)
		}
	}
	mission.Results = append(failed, others...)
	return mission, errors.Join(controlErr, targetsErr, openingsErr, measuredErr, stationsErr)
}

func controlResults(r store.Reader, projectID string) ([]api.Result, error) {
	control, err := registrar.ControlOf(r, projectID)
	switch {
	case err != nil:
		return nil, ignoreMissing(err)
	case control.Verdict == report.ControlAgrees:
		return []api.Result{{Text: "Control: " + control.Summary}}, nil
	}
	return []api.Result{{Text: "Control FAILS: " + control.Summary, Failed: true}}, nil
}

func (m *record) targetResults(r store.Reader) (results []api.Result, err error) {
	for _, t := range m.Targets {
		result, err := resultOf(r, t)
		if err != nil {
			return nil, err
		}
		if result.Text != "" {
			results = append(results, result)
		}
	}
	return results, nil
}

// unlistedOpenings words the sizes that no target names, since the handover has them too.
func (m *record) unlistedOpenings(r store.Reader) (results []api.Result, err error) {
	scans, err := catalogue.RememberedIn(r, m.ProjectID)
	for _, scan := range scans {
		openings, err := measure.List(r, scan.ScanID)
		if err != nil {
			return nil, err
		}
		for _, opening := range openings {
			names := func(t api.Target) bool { return t.MeasurementID == opening.MeasurementID }
			if opening.WidthMM != nil && !slices.ContainsFunc(m.Targets, names) {
				text := fmt.Sprintf("An opening, from station %d: %s.", scan.Station, strings.Join(sizeFindings(opening), "; "))
				results = append(results, api.Result{Text: text})
			}
		}
	}
	return results, err
}

func siteResults(r store.Reader, projectID string) (results []api.Result, err error) {
	measured, err := measure.OfSite(r, projectID)
	for _, site := range measured {
		switch {
		case site.Failed():
			text := site.Title + ". " + strings.Join(site.Lines()[len(site.Notes):], " ")
			results = append(results, api.Result{Text: text, Failed: true})
		case site.Cut == nil:
			results = append(results, api.Result{Text: site.Title + "."})
		}
	}
	return results, err
}

// stationResults names the stations that the handover will lack, while they can still be taken again.
func stationResults(r store.Reader, projectID string) (results []api.Result, err error) {
	latest, err := registrar.Latest(r, projectID)
	if latest.State == nil {
		return nil, err
	}
	for _, st := range latest.State.Registration.Stations {
		if !st.Verdict.Trusted() {
			text := fmt.Sprintf("Station %d has no trusted place, so its points are left out.", st.Station)
			results = append(results, api.Result{Text: text, Failed: st.Verdict != report.LeftOut})
		}
	}
	return results, nil
}

// resultOf words all that was found of a target. It has no text if nothing was measured or amiss.
func resultOf(r store.Reader, t api.Target) (api.Result, error) {
	result := api.Result{TargetID: t.TargetID}
	var findings []string
	if t.Question != nil && t.Question.Answer != nil {
		findings = append(findings, plumbFinding(*t.Question.Answer))
		_, result.Failed = plumbVerdict(t)
	}
	if t.MeasurementID != "" {
		m, err := measure.Get(r, t.MeasurementID)
		if ignoreMissing(err) != nil {
			return result, err
		}
		findings = append(findings, sizeFindings(m)...)
	}
	if t.Face == nil { // else geometry has judged what the scans saw
		findings = append(findings, partialFindings(r, t.Stations)...)
	}
	if len(findings) > 0 {
		result.Text = t.Name + ": " + strings.Join(findings, "; ") + "."
	}
	return result, nil
}

func plumbFinding(a report.PlumbAnswer) string {
	text := fmt.Sprintf("%g ± %g mm out of plumb over %g m", math.Abs(a.OutOfPlumbMM), a.UncertaintyMM, a.OverM)
	switch {
	case a.Within == nil || a.AllowedMM == nil:
		return text
	case *a.Within:
		return fmt.Sprintf("%s, within the %g mm allowed", text, *a.AllowedMM)
	}
	return fmt.Sprintf("%s, which FAILS the %g mm allowed", text, *a.AllowedMM)
}

func sizeFindings(m api.Measurement) []string {
	if m.WidthMM == nil {
		return []string{"its measurement gives no size"}
	}
	size := fmt.Sprintf("measured %d by %d mm, ± %d mm", *m.WidthMM, *m.HeightMM, *m.UncertaintyMM)
	return append([]string{size}, api.Views(m.Corrections, api.Correction.String)...)
}

func partialFindings(r store.Reader, scanIDs []string) (findings []string) {
	for _, id := range scanIDs {
		if scan, err := catalogue.Remembered(r, id); err == nil && scan.Partial {
			findings = append(findings, fmt.Sprintf("it rests on a partial scan of station %d", scan.Station))
		}
	}
	return findings
}

// ResultsChanged makes a mission that is ready need declaring so again, so that nobody signs what they have not seen.
// It marks a signed one as outdated, so that nobody seems to have.
func ResultsChanged(tx *store.Tx, projectID string) error {
	m, err := current(tx, projectID)
	switch {
	case err != nil:
		return ignoreMissing(err)
	case m.State == api.Ready:
		m.changed()
		m.save(tx)
	case m.State == api.SignedOff:
		m.ResultsOutdated = true
		m.save(tx)
	}
	return nil
}
