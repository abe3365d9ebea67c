package mission

import (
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
	var failed, others []api.Result
	control, err := registrar.ControlOf(r, m.ProjectID)
	switch {
	case err == nil && control.Verdict == report.ControlAgrees:
		others = append(others, api.Result{Text: "Control: " + control.Summary})
	case err == nil:
		failed = append(failed, api.Result{Text: "Control FAILS: " + control.Summary, Failed: true})
	case !api.NotFound.Is(err):
		return mission, err
	}
	for _, t := range m.Targets {
		result, err := resultOf(r, t)
		switch {
		case err != nil:
			return mission, err
		case result.Failed:
			failed = append(failed, result)
		case result.Text != "":
			others = append(others, result)
		}
	}
	measured, err := measure.OfSite(r, m.ProjectID)
	for _, site := range measured {
		switch {
		case site.Failed():
			text := site.Title + ". " + strings.Join(site.Lines()[len(site.Notes):], " ")
			failed = append(failed, api.Result{Text: text, Failed: true})
		case site.Cut == nil:
			others = append(others, api.Result{Text: site.Title + "."})
		}
	}
	mission.Results = append(failed, others...)
	return mission, err
}

// resultOf words all that was found of a target. It has no text if nothing was measured or amiss.
func resultOf(r store.Reader, t api.Target) (api.Result, error) {
	result := api.Result{TargetID: t.TargetID}
	var findings []string
	if t.Question != nil && t.Question.Answer != nil {
		answer := *t.Question.Answer
		findings = append(findings, plumbFinding(answer))
		result.Failed = answer.Within != nil && !*answer.Within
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
func ResultsChanged(tx *store.Tx, projectID string) error {
	m, err := current(tx, projectID)
	if err == nil && m.State == api.Ready {
		m.changed()
		m.save(tx)
	}
	return ignoreMissing(err)
}

// MeasurementCorrected makes an unsigned mission that rests on a measurement need declaring ready again,
// so that nobody signs a size that they have not seen.
func MeasurementCorrected(tx *store.Tx, projectID, measurementID string) error {
	m, err := current(tx, projectID)
	if err != nil || m.State == api.SignedOff {
		return ignoreMissing(err)
	}
	if slices.ContainsFunc(m.Targets, func(t api.Target) bool { return t.MeasurementID == measurementID }) {
		m.changed()
		m.save(tx)
	}
	return nil
}
