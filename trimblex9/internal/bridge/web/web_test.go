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
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

func (p *phone) requestDome(note string) api.Job {
	return ask[api.Job](
		p,
		"POST /scans",
		api.ScanRequest{ProjectID: p.project, Kind: api.FullDome, Mode: "STD_L0", Note: note},
	)
}

func TestAVisitFromThePhone(t *testing.T) {
	p := newPhone(t, scannersim.Options{World: world.House()}, "Mill Lane")
	p.look("sign-in")
	p.signIn("not the token at all")
	p.see("does not know that token")
	p.signIn(p.PersonToken + " ")
	p.see("Scanner ready")

	denied := p.requestDome("")
	p.tap("Deny")
	assert.Equal(t, api.Cancelled, p.awaitJob(denied).State)
	p.until("!document.querySelector('.ask')")
	job := p.requestDome("First station, by the front door")
	p.see("by the front door")
	p.look("approve")
	p.tap("Approve")
	job = p.awaitJob(job)
	require.Equal(t, api.Succeeded, job.State)
	assert.Equal(t, "person", job.ApprovedBy)

	project, scan := "/projects/"+p.project, "/scans/"+job.Result.ScanID
	walls := await(
		p,
		"GET "+project+"/registration",
		func(r report.Registration) bool { return len(r.Walls) > 0 && r.RegisteringJobID == nil },
	).Walls
	front := walls[slices.IndexFunc(walls, func(w report.Wall) bool {
		return ask[report.FaceCoverage](p, "POST "+project+"/registration/face", api.FaceRequest{WallID: w.WallID}).Covered
	})]
	ask[api.Mission](
		p,
		"PUT "+project+"/mission",
		api.MissionRequest{
			Goal:     "Scan the outside of the house",
			Kind:     "exterior",
			DoneWhen: "every facade is covered",
			Targets: []api.TargetChange{
				{TargetID: "front", Name: new("Front"), WallID: front.WallID},
				{TargetID: "roof", Name: new("Roof")},
			},
		},
	)
	spot := ask[report.Plan](p, "GET "+scan+"/next-station/plan", nil).Candidates[0].PreviewPx
	ask[api.NextStation](p, "PUT "+scan+"/next-station", report.Proposal{
		Marker: report.Marker{X: spot[0], Y: spot[1]}, Note: "Set up on the lawn, past the corner.",
		Labels: []report.Label{{X: spot[0], Y: spot[1] - 40, Text: "corner"}},
	})
	p.see("past the corner")
	p.see("Roof")
	p.look("now")

	ask[api.Mission](p, "POST "+project+"/mission/targets", api.TargetsRequest{Targets: []api.TargetChange{
		{TargetID: "roof", Status: new(api.Declined), Note: new("It cannot be seen from the ground.")}}})
	ask[api.Mission](p, "POST "+project+"/mission/ready", api.ReadyRequest{Summary: "The front is covered."})
	p.see("1 target will not be scanned")
	p.look("sign-off")
	p.tap("Sign the job off")
	p.see("Signed off by person")
	assert.Equal(t, "on the web page", ask[api.Mission](p, "GET "+project+"/mission", nil).ConfirmedVia)

	p.tap("Scans")
	p.see("Station 1")
	p.look("scans")

	p.tap("Permission")
	p.fill("[name=scans]", "3")
	p.tap("Allow")
	p.see("0 of 3 scans used; no colour")
	p.look("permission")
	p.tap("Revoke")
	p.see("No permission is in force")
	assert.Empty(t, ask[[]api.Grant](p, "GET /grants", nil))

	p.tap("Log")
	p.fill("[name=text]", "Gate code is with the neighbour")
	p.tap("Save the note")
	p.see("Gate code")
	p.look("log")

	p.away.Store(true)
	p.tap("Now")
	p.see("this page is out of date")
	p.away.Store(false)
	p.do(chromedp.Reload())
	p.tap("Permission")
	p.tap("Sign out")
	p.see("Stay signed in")
	assert.Zero(t, evaluate[int](p, "sessionStorage.length + localStorage.length + document.cookie.length"))
}

func TestARunIsApprovedOnceAndCorrected(t *testing.T) {
	room := world.Room()
	p := newPhone(t, scannersim.Options{World: room}, "Study")
	p.signIn(p.PersonToken)
	run := "/runs/" + ask[api.Run](
		p,
		"POST /runs",
		api.RunRequest{RecipeID: "window-measurement", ProjectID: p.project, Inputs: api.Object{"purpose": "blinds"}},
	).RunID
	p.tap("Approve this and the rest")
	marking := await(p, "GET "+run, func(r api.Run) bool { return r.WaitingFor != nil && *r.WaitingFor == api.ForInput })
	p.see("Mark the window")
	p.until("!document.querySelector('#asks .ask')") // marking is the agent's step, unless the person takes it
	p.tap("Answer for the agent")
	p.look("run")
	p.tap("Confirm")
	p.tap("Tap two opposite corners in the picture first")
	box := p.windowBox(room, fmt.Sprint(marking.Steps[0].Output["scan_id"]))
	for _, corner := range [][2]int{{box.X1, box.Y0}, {box.X0, box.Y1}} {
		spot := evaluate[[2]float64](p, fmt.Sprintf(`(() => {
			const img = document.querySelector('details img');
			img.scrollIntoView({block: 'center'});
			const {x, y, width} = img.getBoundingClientRect(), scale = width / img.naturalWidth;
			return [x + %d * scale, y + %d * scale];
		})()`, corner[0], corner[1]))
		p.do(chromedp.MouseClickXY(spot[0], spot[1]))
	}
	p.look("marked")
	p.tap("Confirm")
	p.fill("[name=opening_width_mm]", "1234")
	ask[api.LogEntry](p, "POST /log", api.NoteRequest{Text: "News must not wipe what is being typed."})
	p.look("confirm")
	p.tap("Confirm")
	done := await(p, "GET "+run, func(r api.Run) bool { return r.State.Final() })
	require.Equal(t, api.Succeeded, done.State)
	require.Len(t, done.Interventions.Corrections, 1)
	assert.Equal(t, 1234.0, done.Interventions.Corrections[0].Given)
	assert.Equal(t, 1, done.Interventions.Approvals)
}

func TestWordsStayTextAndOtherSitesCanDoNothing(t *testing.T) {
	markup := `<img src=x onerror="document.title='run'"><b>`
	p := newPhone(t, scannersim.Options{}, "Smith &amp; Sons")
	job := p.requestDome(markup + strings.Repeat("W", 300))
	p.signIn(p.AgentToken)
	p.see("Start a scan?")
	assert.NotContains(t, evaluate[string](p, "document.body.innerText"), "Approve", "only a person is offered it")
	p.tap("Permission")
	p.tap("Sign out")
	p.see("Stay signed in")
	p.do(chromedp.Click(chromedp.CSS("#remember")))
	p.signIn(p.PersonToken)
	p.tap("Now")
	p.see("In Smith &amp; Sons")
	p.see(markup)
	p.look("markup")
	p.tap("Log")
	p.see("The bridge started")
	assert.Equal(t, "(1) X9 bridge", evaluate[string](p, "document.title"))
	assert.False(t, evaluate[bool](p, "Boolean(document.querySelector('img[src=x]'))"))

	approve := p.origin + "/v1/jobs/" + job.JobID + "/approve"
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(
			w,
			`<html><iframe src="`+p.origin+`/ui/"></iframe><form method=post action="`+approve+`"><button>Win</button></form>`,
		)
	}))
	defer other.Close()
	p.do(chromedp.Navigate(other.URL))
	evaluate[string](
		p,
		fmt.Sprintf("fetch(%q, {method: 'POST', mode: 'no-cors', credentials: 'include'}).then(r => r.type)", approve),
	)
	p.tap("Win")
	p.see("unauthorized")
	assert.Equal(t, api.AwaitingApproval, ask[api.Job](p, "GET /jobs/"+job.JobID, nil).State)

	page, err := http.Get(p.origin + "/ui/")
	require.NoError(t, err)
	defer page.Body.Close()
	assert.Contains(t, page.Header.Get("Content-Security-Policy"), "frame-ancestors 'none'")
}

// windowBox returns the room's first window in a dome's preview.
func (p *phone) windowBox(room *world.World, scanID string) api.Box {
	aim := ask[api.Aim](
		p,
		"POST /aim",
		api.AimRequest{ReferenceScanID: scanID, Box: api.Box{X1: 1, Y1: 1}, MarginRad: new(0.0)},
	)
	tripod, _ := p.Scanner.TripodOf(scanID)
	width, height := aim.PreviewSize[0], aim.PreviewSize[1]
	view := station.View{
		Width: width, Height: height, StartHA: aim.Window.StartHA, Axes: tripod.Axes(),
		SpanHA: aim.Window.DeltaHA * float64(width), SpanVA: aim.Window.DeltaVA * float64(height),
	}
	wall := room.Walls[slices.IndexFunc(room.Walls, func(w world.Wall) bool { return len(w.Windows) > 0 })]
	w, back := wall.Windows[0], tripod.Pose.Inverse().Motion()
	x0, y0, _ := view.Pixel(back.Point(wall.Face().At(w.X - 0.3).At(w.Z + w.Height + 0.4)))
	x1, y1, _ := view.Pixel(back.Point(wall.Face().At(w.X + w.Width + 0.3).At(w.Z - 0.4)))
	return api.Box{X0: int(x0), Y0: int(y0), X1: int(x1), Y1: int(y1)}
}
