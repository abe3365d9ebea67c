package handover_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/handover"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func TestTheReportHidesNothingAndRunsNobodysText(t *testing.T) {
	const markup = `</script><img src=x onerror=alert(1)>`
	stations := []report.Station{
		{Station: 1, ScanID: markup, Verdict: report.Confirmed},
		{Station: 2, Verdict: report.Accepted},
		{Station: 3, Verdict: report.Doubtful, Reasons: []string{"it sees through a wall"}},
	}
	stations[0].UncertaintyMM = new(2.34)
	for i := range stations {
		stations[i].Place(geom.Pose{Shift: geom.Vec{X: 2683000.125 + float64(i)}})
	}
	blunder := report.Residual{Name: "CP4", Role: report.Blunder, MM: &[3]float64{50, -0.01, 1}, TotalMM: new(50.0)}
	registration := report.Registration{Stations: stations, Control: &report.Control{
		Verdict: report.ControlHasBlunder,
		Summary: "CP4 is 50 mm out.",
		Matrix:  report.MatrixOf(geom.Pose{}),
		Points:  []report.Residual{blunder, {Name: "CP5", Role: report.Unused}},
	}}
	scan := cloud.Scan{Points: cloud.Of([]cloud.Point{{X: 1}, {Y: 2}}), Records: 2}
	scan.About = cloud.About{Name: markup, Photos: []string{markup}}
	dir := t.TempDir()
	written, err := handover.Survey{
		Visit: handover.Visit{
			Title: markup,
			Findings: []handover.Finding{
				{Title: "Plumb of Gable", Failed: true},
				{Title: "Kitchen", Corrections: []string{"Anna corrected width from 737 to 745"}},
			},
			Mission: &handover.Mission{Goal: markup, SignedBy: "Anna", SignedAt: time.Unix(0, 0).UTC(), ChangedSince: true},
		},
		Registration: registration,
		Site:         survey.NewSite(&survey.State{Registration: registration}, nil),
		Scans:        map[int]cloud.Scan{1: scan, 2: scan},
		Progress:     func(string, float64) {},
		Put: func(name string, write func(*os.File) error) error {
			f, err := os.Create(filepath.Join(dir, name))
			require.NoError(t, err)
			defer f.Close()
			return write(f)
		},
	}.Write(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{
		"Station 2 is placed on a person's word, not by the scans.",
		"Station 3 is doubtful, and is in no cloud, plan or 3D view.",
		"Control: CP4 is 50 mm out.",
		"The stations were placed again after the sign-off.",
		"Plumb of Gable: a check failed. See Measurements.",
	}, written.Warnings)

	page, err := os.ReadFile(filepath.Join(dir, handover.ReportFile))
	require.NoError(t, err)
	assert.NotContains(t, string(page), "<img src=x")
	assert.NotRegexp(t, `(src|href)="[^d]`, string(page), "nothing is fetched")
	text := strings.Join(strings.Fields(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(string(page), " ")), " ")
	for _, want := range []string{
		"1 confirmed 2683000.125 0.000 0.000 2.3 – –",
		"3 doubtful – – – – – –",
		"it sees through a wall",
		"CP4 blunder 50.0 0.0 1.0 50.0",
		"CP5 unused – – – –",
		"Anna corrected width from 737 to 745",
		"Signed off by Anna on 1 January 1970, 00:00",
		`"points":4,`,
	} {
		assert.True(t, strings.Contains(text, want), want)
	}
}
