package bridgemode

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
)

func steerStub(t *testing.T) *stub {
	return newStub(t, map[string]any{
		"GET /projects/p/registration": `{"updated_at": "2030-01-02T03:04:05Z", "stations": [
			{"station": 4, "scan_id": "s4", "verdict": "ambiguous", "places": [{"place": "A"}, {"place": "B"}]}]}`,
		"GET /projects/p/registration/choices":       `[{"choice_id": "c1", "kind": "forbid", "station": 2, "other": 3}]`,
		"POST /projects/p/registration/choices":      `{"job": {"job_id": "j"}}`,
		"DELETE /projects/p/registration/choices/c1": `{"job_id": "j"}`,
	})
}

func choice(c args) args { return args{"project_id": "p", "choice": c} }

func TestChoicesGoToTheBridge(t *testing.T) {
	s := steerStub(t)
	assert.Contains(
		t,
		s.OK("scanner_register", choice(args{"kind": "near", "station": 4, "other": 3})).Text(),
		`"job_id":"j"`,
	)
	assert.Equal(t, []string{`POST /projects/p/registration/choices {"kind":"near","station":4,"other":3}`}, s.sent())
	assert.Contains(t, s.Fails("scanner_register", choice(args{"kind": "forbid", "station": 4})), "needs another station")
	undo := choice(args{"kind": "forbid", "station": 2, "other": 3})
	undo["undo"] = true
	s.OK("scanner_register", undo)
	assert.Contains(t, s.sent(), "DELETE /projects/p/registration/choices/c1")
	assert.Empty(t, s.asked())
}

func TestAcceptingNeedsThePersonAndThePicture(t *testing.T) {
	s := steerStub(t)
	accept := choice(args{"kind": "accept", "station": 4, "place": "b"})
	assert.Contains(t, s.Fails("scanner_register", accept), "first show the person")
	s.OK("scanner_registration", args{"project_id": "p", "station": 4})
	assert.Contains(t, s.Fails("scanner_register", choice(args{"kind": "accept", "station": 4})), "no such place")
	assert.Empty(t, s.asked())

	s.person(submitAsIs)
	assert.Contains(t, s.Fails("scanner_register", accept), "did not accept")
	assert.NotContains(t, strings.Join(s.sent(), "\n"), "POST")

	s.person(mcpclient.Agree)
	s.OK("scanner_register", accept)
	assert.Contains(t, s.asked()[1].Message, "station 4 stand at place B")
	assert.Contains(t, s.sent(), `person: POST /projects/p/registration/choices {"kind":"accept","station":4,"place":"B",`+
		`"confirmed_via":"asked in the chat","seen":"2030-01-02T03:04:05Z"}`)
}
