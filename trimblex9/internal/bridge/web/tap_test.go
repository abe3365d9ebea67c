//go:build !race

package web_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
)

// doubleTap taps a control, lets the page change, and taps the same point again: at once, by
// the finger's clock. It returns once whatever the second tap did has been answered.
func (p *phone) doubleTap(control string, between func()) {
	p.t.Helper()
	spot := p.find(control)
	for !p.touch(spot, time.Now()) {
		time.Sleep(750 * time.Millisecond)
		spot = p.find(control)
	}
	first := time.Now()
	between()
	p.touch(spot, first)
	p.until("!document.querySelector('.acts:disabled')")
}

func TestADoubleTapDoesOneThing(t *testing.T) {
	s := newSite(t, scannersim.Options{}, "Mill Lane")
	s.holdAt(scannersim.Sweeping)
	first := s.requestDome("one by the door")
	second := s.requestDome("one on the lawn")
	state := func(j api.Job) api.Job { return ask[api.Job](s, "GET /jobs/"+j.JobID, nil) }
	p := s.signedIn(s.PersonToken)
	p.doubleTap("Approve", func() {
		p.lose("one by the door")
		p.find("Approve")
	})
	assert.Equal(t, api.AwaitingApproval, state(second).State, "the card that took its place")
	p.doubleTap("Approve", func() { p.see("Stop all 2") })
	assert.Empty(t, state(first).CancelReason+state(second).CancelReason)

	p.tap("Permission")
	p.doubleTap("Allow", func() { p.see("0 of 20 scans used") })
	assert.Len(t, s.grants(), 1)

	p.tap("Stop all 2")
	assert.Equal(t, api.Cancelled, s.awaitJob(first).State)
	assert.Nil(t, s.awaitJob(second).StartedAt)
}

func TestATapOnAButtonThatHasJustComeIsRefusedAloud(t *testing.T) {
	s := newSite(t, scannersim.Options{}, "Mill Lane")
	p := s.signedIn(s.PersonToken)
	evaluate[bool](p, `new MutationObserver(() => document.querySelector('#asks .go')?.click())
		.observe(document.getElementById('asks'), {childList: true}), true`)
	job := s.requestDome("")
	p.see("nothing was done")
	assert.Equal(t, api.AwaitingApproval, ask[api.Job](s, "GET /jobs/"+job.JobID, nil).State)
}

func TestAGrantGoesOnceToTheProjectOnShow(t *testing.T) {
	s := newSite(t, scannersim.Options{}, "Mill Lane")
	p := s.signedIn(s.PersonToken)
	p.tap("Permission")
	p.fill("[name=scans]", "1")
	elsewhere := s.dome("")
	elsewhere.ProjectID = s.newProject("Quarry Road")
	ask[api.Job](s, "POST /scans", elsewhere)
	p.until("document.body.textContent.includes('The latest work is in Quarry Road')")

	s.breaks("POST /v1/grants", loseReply)
	p.tap("Allow")
	p.see("whether your last tap counted")
	s.mend()
	p.tap("Allow")
	p.see("Allowed")
	require.Len(t, s.grants(), 1)
	assert.Equal(t, s.project, s.grants()[0].ProjectID)

	s.requestDome("uses the grant up")
	p.see("No permission is in force")
	p.find("Allow")
}

func TestAnswersThatComeSecondSaySo(t *testing.T) {
	s := newSite(t, scannersim.Options{}, "Mill Lane")
	anna := s.another("Anna", api.Operator)
	p := s.signedIn(s.PersonToken)
	// behind keeps a card on the screen while Anna answers it.
	behind := func(answer string) api.Job {
		s.mend()
		p.lose("Start a scan?")
		job := s.requestDome("")
		p.find("Deny")
		s.breaks("GET /v1/missions", s.hang)
		return askAs[api.Job](s, anna, "POST /jobs/"+job.JobID+"/"+answer, nil)
	}
	s.awaitJob(behind("approve"))
	p.tap("Deny")
	p.see("Too late: Anna had approved that scan")

	behind("cancel")
	p.tap("Approve")
	p.see("Not approved: Anna denied it")

	s.holdAt(scannersim.Levelling)
	job := behind("approve")
	p.tap("Deny")
	p.see("Anna had already approved that scan. It is now being stopped.")
	assert.Equal(t, api.Cancelled, s.awaitJob(job).State)
}
