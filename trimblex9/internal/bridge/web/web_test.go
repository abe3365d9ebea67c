//go:build !race

package web_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func TestAVisitFromThePhone(t *testing.T) {
	s := newSite(t, scannersim.Options{World: world.House()}, "Mill Lane")
	p := s.newPhone(s.origin + "/ui/")
	p.see("Or paste a token")
	p.look("sign-in")
	p.signIn("“not the token — at all”")
	p.see("does not know that token")
	p.signIn("“" + s.PersonToken + "” ")
	p.see("Scanner ready")

	denied := s.requestDome("")
	p.tap("Deny")
	assert.Equal(t, api.Cancelled, s.awaitJob(denied).State)
	p.see("person denied it")
	job := s.requestDome("First station, by the front door")
	p.see("by the front door")
	p.look("approve")
	p.tap("Approve")
	job = s.awaitJob(job)
	require.Equal(t, api.Succeeded, job.State)
	assert.Equal(t, "person", job.ApprovedBy)

	project := "/projects/" + s.project
	s.setMission()
	assert.NotContains(t, s.mapText(), "Set up here")
	scan := "/scans/" + job.Result.ScanID
	spot := ask[report.Plan](s, "GET "+scan+"/next-station/plan", nil).Candidates[0].PreviewPx
	ask[api.NextStation](s, "PUT "+scan+"/next-station", report.Proposal{
		Marker: report.Marker{X: spot[0], Y: spot[1]},
		Note:   "Set up on the lawn, 3 m past the corner.",
		Labels: []report.Label{{X: spot[0], Y: spot[1] - 40, Text: "corner"}},
	})
	assert.Contains(t, s.mapText(), "Set up here")
	p.see("past the corner")
	assert.NotContains(t, p.text(), "m away", "a second, rougher distance")
	p.see("Roof")
	p.look("now")

	roof := api.TargetChange{TargetID: "roof", Status: new(api.Declined), Note: new("It is out of sight.")}
	ask[api.Mission](s, "POST "+project+"/mission/targets", api.TargetsRequest{Targets: []api.TargetChange{roof}})
	ask[api.Mission](s, "POST "+project+"/mission/ready", api.ReadyRequest{Summary: "The front is covered."})
	p.see("1 target will not be scanned")
	p.tap("Sign the job off")
	p.see("Signed off by person")
	assert.Equal(t, "on the web page", ask[api.Mission](s, "GET "+project+"/mission", nil).ConfirmedVia)
	control := api.ControlRequest{CSV: "name,station,east,north,height\nA,1,0,0,0\nB,2,9,0,0\n"}
	ask[api.Control](s, "PUT "+project+"/control", control)
	p.see("The control or a measurement has changed since.")

	p.tap("Scans")
	p.see("Full dome, STD_L0")
	p.look("scans")

	p.tap("Permission")
	p.fill("[name=scans]", "3")
	p.tap("Allow")
	p.see("0 of 3 scans used; no colour")
	p.look("permission")
	p.tap("Revoke")
	p.see("No permission is in force")
	assert.Empty(t, s.grants())

	p.tap("Log")
	p.fill("[name=text]", "Gate code is with the neighbour")
	p.tap("Save the note")
	p.see("Gate code")
	p.look("log")
}

// setMission asks for a wall that the first station covers, and for the roof.
func (s *site) setMission() {
	project := "/projects/" + s.project
	walls := s.awaitRegistration(1).Walls
	covered := func(w report.Wall) bool {
		face := api.FaceRequest{WallID: w.WallID}
		return ask[report.FaceCoverage](s, "POST "+project+"/registration/face", face).Covered
	}
	ask[api.Mission](s, "PUT "+project+"/mission", api.MissionRequest{
		Goal:     "Scan the outside of the house",
		Kind:     "exterior",
		DoneWhen: "every facade is covered",
		Targets: []api.TargetChange{
			{TargetID: "front", Name: new("Front"), WallID: walls[slices.IndexFunc(walls, covered)].WallID},
			{TargetID: "roof", Name: new("Roof")},
		},
	})
}

func (s *site) awaitRegistration(stations int) report.Registration {
	return await(s, "GET /projects/"+s.project+"/registration", func(r report.Registration) bool {
		return len(r.Stations) == stations && r.RegisteringJobID == nil
	})
}

func (s *site) mapText() string {
	request, err := http.NewRequest(http.MethodGet, s.URL+"/projects/"+s.project+"/minimap?format=svg", nil)
	require.NoError(s.t, err)
	request.Header.Set("Authorization", "Bearer "+s.AgentToken)
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	svg, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return string(svg)
}

func TestRolesAndSigningOut(t *testing.T) {
	s := newSite(t, scannersim.Options{}, "Mill Lane")
	viewer := s.another("client", api.Viewer)
	s.holdAt(scannersim.Sweeping)
	p := s.signedIn(viewer)
	askAs[api.Job](s, s.PersonToken, "POST /scans", s.dome(""))
	grant := api.GrantRequest{ProjectID: s.project, ExpiresAt: api.Now().AddDate(0, 0, 1)}
	s.requestDome("")
	askAs[api.Grant](s, s.PersonToken, "POST /grants", grant)
	run := s.startRun(sizeStep)
	s.proposeWidth(run, 737, "")
	for tab, text := range map[string]string{"Now": "Width (mm): 737", "Permission": "Given by", "Log": "Allowed"} {
		p.tap(tab)
		p.see(text)
		controls := evaluate[[]string](p, `[...document.querySelectorAll('input, textarea, button')]
			.filter(control => control.checkVisibility()).map(control => control.name || control.innerText)`)
		assert.Subset(t, []string{"Sign out", "everything"}, controls, tab)
	}

	other := p.newTab(s.origin + "/ui/#allow")
	other.signIn(s.PersonToken)
	other.tap("Sign out")
	other.see("Or paste a token")
	p.see("Or paste a token")
	assert.Zero(t, evaluate[int](other, "sessionStorage.length + localStorage.length + document.cookie.length"))
}

func TestWordsStayTextAndOtherSitesCanDoNothing(t *testing.T) {
	markup := `<img src=x onerror="document.title='run'"><b>`
	s := newSite(t, scannersim.Options{}, "Smith &amp; Sons")
	job := s.requestDome(markup + strings.Repeat("W", 300))
	p := s.signedIn(s.AgentToken)
	p.see("Start a scan?")
	assert.NotContains(t, p.text(), "Approve", "only a person is offered it")
	p.tap("Permission")
	p.tap("Sign out")
	p.tap("Stay signed in")
	p.signIn(s.PersonToken)
	p.tap("Now")
	p.see("In Smith &amp; Sons")
	p.see(markup)
	p.look("markup")
	assert.Equal(t, "(1) X9 bridge", evaluate[string](p, "document.title"))
	assert.False(t, evaluate[bool](p, "Boolean(document.querySelector('img[src=x]'))"))

	approve := s.origin + "/v1/jobs/" + job.JobID + "/approve"
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		const page = `<html><iframe src="%s/ui/"></iframe><form method=post action=%q><button>Win</button></form>`
		fmt.Fprintf(w, page, s.origin, approve)
	}))
	defer other.Close()
	p.do(chromedp.Navigate(other.URL))
	evaluate[string](p, "fetch(%q, {method: 'POST', mode: 'no-cors', credentials: 'include'}).then(r => r.type)", approve)
	p.do(chromedp.Click(chromedp.CSS("button")))
	p.see("unauthorized")
	assert.Equal(t, api.AwaitingApproval, ask[api.Job](s, "GET /jobs/"+job.JobID, nil).State)

	page, err := http.Get(s.origin + "/ui/")
	require.NoError(t, err)
	defer page.Body.Close()
	assert.Contains(t, page.Header.Get("Content-Security-Policy"), "frame-ancestors 'none'")
}
