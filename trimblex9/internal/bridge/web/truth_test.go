//go:build !race

package web_test

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
)

func TestTheStatusLineSaysWhatIsSo(t *testing.T) {
	s := newSite(t, scannersim.Options{}, "Mill Lane")
	p := s.signedIn(s.PersonToken)
	job := s.requestDome("")
	s.Scanner.Set(func(c *scannersim.Conditions) {
		c.Battery = 9
		c.PluggedIn = false
	})
	p.see("Cannot scan: battery low")
	p.tap("Approve")
	assert.Equal(t, api.Failed, s.awaitJob(job).State)
	p.see("Battery too low to scan")
	s.Scanner.Set(func(c *scannersim.Conditions) { c.NoCard = true })
	p.see("Cannot scan: battery low, no card")
	p.look("cannot-scan")
	s.Scanner.Set(func(c *scannersim.Conditions) {
		c.NoCard = false
		c.PluggedIn = true
	})
	p.see("Scanner ready")
	p.lose("Battery too low to scan")
	s.Scanner.Set(func(c *scannersim.Conditions) { c.CannotLevel = true })
	p.lose("Scanner ready")
	assert.NotContains(t, p.text(), "Cannot scan", "the bridge would start one")
	s.Scanner.Set(func(c *scannersim.Conditions) { c.CannotLevel = false })

	s.breaks("/v1/jobs", func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		http.Error(w, "", http.StatusInternalServerError)
	})
	p.see("The bridge answered 500")
	s.mend()
	p.lose("The bridge answered 500")

	// No request times out from here on, so only the reading's age can tell.
	evaluate[bool](p, "AbortSignal.timeout = () => undefined, true")
	s.breaks("/v1/", s.hang)
	p.see("No answer from the bridge")
	s.mend()
	p.see("Scanner ready")
}

func TestAStoppedScanStaysInSightAndInReach(t *testing.T) {
	s := newSite(t, scannersim.Options{}, "Mill Lane")
	s.holdAt(scannersim.Sweeping)
	p := s.signedIn(s.PersonToken)
	job := askAs[api.Job](s, s.PersonToken, "POST /scans", s.dome(""))
	s.requestDome("One that waits")
	require.Eventually(t, func() bool { return s.Scanner.Phase() == scannersim.Sweeping }, patience, time.Millisecond)
	p.see("Scanning: keep clear")
	p.look("scanning")

	evaluate[string](p, "document.documentElement.style.fontSize = '225%%'")
	p.look("large-text")
	p.tap("Log")
	p.see("Add a note")
	hidden := evaluate[[]string](p, `scrollTo(0, 1e6), [...document.querySelectorAll('nav a, #stop button, .headline')]
		.filter(node => {
			const box = node.getBoundingClientRect();
			return box.left < 0 || box.top < 0 || box.right > %d || box.bottom > %d + 1;
		}).map(node => node.innerText)`, screenWidth, screenHeight)
	assert.Empty(t, hidden)
	assert.Positive(t, evaluate[float64](p, "scrollY"))

	s.breaks("POST ", drop)
	p.tap("Stop")
	p.see("still trying")
	s.mend()
	assert.Equal(t, api.Cancelled, s.awaitJob(job).State)
	p.lose("still trying")
	evaluate[string](p, "document.documentElement.style.fontSize = ''")
	p.tap("Now")
	p.see("A scan was stopped at")
	p.tap("Scans")
	p.see("Stopped early")
	p.see("Part of a dome")
	assert.NotContains(t, p.text(), "Full dome")
	assert.NotContains(t, p.text(), "million")
	p.look("partial")
}

func TestStopReachesAScanThatThePageHasNotHeardOf(t *testing.T) {
	s := newSite(t, scannersim.Options{}, "Mill Lane")
	s.holdAt(scannersim.Levelling)
	allowed := api.GrantRequest{ProjectID: s.project, ExpiresAt: time.Now().Add(time.Hour)}
	askAs[api.Grant](s, s.PersonToken, "POST /grants", allowed)
	p := s.signedIn(s.PersonToken)
	running := s.requestDome("")
	p.find("Stop")
	s.breaks("GET /v1/missions", s.hang)
	queued := s.requestDome("")
	p.tap("Stop")
	s.awaitJob(running)
	require.Equal(t, api.Cancelled, ask[api.Job](s, "GET /jobs/"+queued.JobID, nil).State)
	s.mend()
	p.tap("Permission")
	p.see("Paused since person stopped a scan")
}

func TestADenialIsThePersonsAndTheLogIsLocal(t *testing.T) {
	s := newSite(t, scannersim.Options{}, "Mill Lane")
	ask[api.LogEntry](s, "POST /log", api.NoteRequest{ProjectID: s.newProject("Quarry Road"), Text: "Mind the dog"})
	run := s.startRun(`[[steps]]
		id = 'dome'
		kind = 'action'
		operation = 'startScan'
		arguments = {kind = 'full_dome', mode = 'STD_L0'}`)
	p := s.signedIn(s.PersonToken)
	p.tap("Deny")
	assert.Equal(t, api.Cancelled, s.awaitRun(run).State)
	p.see("Walk round: called off")
	p.see("person denied it")
	p.see("In Mill Lane")
	assert.NotRegexp(t, "failed|job_", p.text())

	end := time.Now().UTC().Truncate(24 * time.Hour).Add(48*time.Hour + 37*time.Minute)
	askAs[api.Grant](s, s.PersonToken, "POST /grants", api.GrantRequest{ProjectID: s.project, ExpiresAt: end})
	p.tap("Log")
	p.see("Allowed scanning until")
	assert.Regexp(t, `person\s+Cancelled the run`, p.text())
	assert.Regexp(t, `until .*09:37`, p.text())
	assert.NotRegexp(t, "failed|job_|00:37:00|Mind the dog", p.text())
	p.tap("Also other projects")
	p.see("Mind the dog")
}

func TestAFailedToleranceIsOnTheSignOff(t *testing.T) {
	s := newSite(t, scannersim.Options{}, "Mill Lane")
	const finding = "Gable: out of plumb by 19 mm, outside the 14 mm allowed"
	roof := api.Target{TargetID: "roof", Name: "Roof", Status: api.Covered}
	s.breaks("GET /v1/missions", func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		assert.NoError(t, json.NewEncoder(w).Encode([]api.Mission{{
			ProjectID:    s.project,
			Goal:         "Check the gable",
			DoneWhen:     "all four walls are seen",
			State:        api.Ready,
			Targets:      []api.Target{{TargetID: "gable", Name: "Gable", Status: api.Measured}, roof},
			Results:      []api.Result{{TargetID: "gable", Text: finding, Failed: true}},
			ReadySummary: "All is well.",
		}}))
	})
	p := s.signedIn(s.PersonToken)
	p.see("Ready to leave?")
	assert.Regexp(t, `(?s)`+finding+`.*The agent says:\s+All is well.*failed`, p.text())
	assert.Contains(t, p.text(), "Done when: all four walls are seen")
	assert.Regexp(t, `Roof\s+On the agent’s word`, p.text())
	p.look("sign-off")
}
