package bridgemode

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
)

type started struct {
	api.Job
	Permission string
}

func (c *chat) scanSaying(words string) args {
	return c.in(args{"mode": "STD_L0", "person_said": words})
}

func (c *chat) grants() []api.Grant { return get[[]api.Grant](c, "scanner_permissions", c.in(args{})) }

func (c *chat) assertNothingStarted() {
	c.t.Helper()
	assert.Empty(c.t, c.grants())
	assert.Empty(c.t, get[[]api.Job](c, "scanner_jobs", nil))
	assert.Zero(c.t, c.mock.Scanner.Launches())
}

func TestPermissionIsAskedOnceAndAgainForColour(t *testing.T) {
	t.Parallel()
	mcptest.Eras(t, func(t *testing.T, options mcpclient.Options) {
		c := newChat(t, world.Room(), 0.03, options)
		assert.Equal(
			t,
			"given in the chat",
			get[started](c, "scanner_start_scan", c.scanSaying("yes")).Permission,
			"a form that works is shown",
		)
		assert.Equal(t, "already given", get[started](c, "scanner_start_scan", c.scanSaying("")).Permission)
		require.Len(t, c.asked(), 1)
		assert.True(
			t,
			strings.HasPrefix(c.asked()[0].Message, `Let the agent scan in "Mill Lane" for the next 8 hours (up to 20 scans)?`),
		)
		g := c.grants()[0]
		assert.Equal(
			t,
			[]any{"person", "asked in the chat", 20, false},
			[]any{g.GrantedBy, g.Note, *g.MaxScans, g.AllowColor},
		)
		assert.WithinDuration(t, time.Now().Add(8*time.Hour), g.ExpiresAt, 5*time.Minute)

		c.finish(get[api.Job](c, "scanner_start_scan", c.in(args{"mode": "STD_L0", "color": true})))
		require.Len(t, c.asked(), 2)
		assert.Contains(t, c.asked()[1].Message, "colour")

		log, err := os.ReadFile(c.config.StateDir + "/audit.jsonl")
		require.NoError(t, err)
		for _, secret := range []string{c.mock.AgentToken, c.mock.PersonToken, scannersim.Passphrase} {
			assert.NotContains(
				t,
				string(
					log,
				)+c.OK("scanner_log", nil).
					Text()+
					c.OK("scanner_status", nil).
						Text()+
					c.OK("scanner_processing", nil).
						Text(),
				secret,
			)
		}
	})
}

func TestNobodyIsAskedAboutABadRequest(t *testing.T) {
	c := quickChat(t)
	assert.Contains(t, c.Fails("scanner_start_scan", c.in(args{"mode": "L9"})), `unknown mode "L9"`)
	assert.Contains(t, c.Fails("scanner_start_scan", args{"project_id": "abc", "mode": "STD_L0"}), "No such project")
	assert.Contains(
		t,
		c.Fails("scanner_start_scan", c.in(args{"mode": "STD_L0", "start_ha": 0})),
		"give all four window angles",
	)
	assert.Contains(
		t,
		c.Fails(
			"scanner_start_scan",
			c.in(args{"mode": "STD_L0", "start_ha": 0, "delta_ha": 90, "start_va": 1, "delta_va": 1}),
		),
		"delta_ha",
	)
	assert.Contains(t, c.Fails("scanner_start_run", c.in(args{"recipe_id": "door"})), "No such recipe")
	assert.Contains(
		t,
		c.Fails("scanner_start_run", c.in(args{"recipe_id": "window-measurement"})),
		"missing input: purpose (hint: ",
	)
	c.mock.Scanner.Set(func(c *scannersim.Conditions) { c.Battery = 9 })
	assert.Equal(
		t,
		"battery_low: Battery too low to scan — battery 9% is below 15% (hint: Change the battery or connect mains power.)",
		c.Fails("scanner_start_scan", c.scanSaying("")),
	)
	assert.Contains(
		t,
		c.Fails("scanner_start_run", c.in(args{"recipe_id": "window-measurement", "inputs": args{"purpose": "blinds"}})),
		"battery_low",
	)
	assert.Empty(t, c.asked())
	c.assertNothingStarted()
}

func TestRefusalInAFormEndsRelaying(t *testing.T) {
	t.Parallel()
	for name, refuse := range map[string]func(mcpclient.Form) mcpclient.Reply{
		"submitted as it came": submitAsIs,
		"declined after reading": func(mcpclient.Form) mcpclient.Reply {
			time.Sleep(1100 * time.Millisecond)
			return mcpclient.Reply{Action: "decline"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := quickChat(t)
			c.person(refuse)
			assert.Equal(
				t,
				"The person did not allow scanning here; nothing was started.",
				c.Fails("scanner_start_scan", c.scanSaying("yes")),
			)
			c.person(always("cancel"))
			for range 2 {
				assert.Contains(t, c.Fails("scanner_start_scan", c.scanSaying("yes")), "said no in this project's last form")
			}
			c.connect(mcpclient.Options{})
			assert.Contains(t, c.Fails("scanner_start_scan", c.scanSaying("yes")), "said no in this project's last form")
			c.assertNothingStarted()

			c.connect(mcpclient.Options{Answer: mcpclient.Agree})
			c.OK("scanner_start_scan", c.scanSaying(""))
			c.connect(mcpclient.Options{})
			assert.Equal(
				t,
				"relayed from the chat",
				get[started](c, "scanner_start_scan", c.in(args{"mode": "STD_L0", "color": true, "person_said": "yes"})).Permission,
			)
		})
	}
}

func TestRelayWhereNoFormIsAnswered(t *testing.T) {
	c := quickChat(t)
	c.person(always("cancel"))
	refusal := c.Fails("scanner_start_scan", c.scanSaying(""))
	assert.Regexp(
		t,
		`^No answer from the chat's question \(action: cancel\).*Mill Lane.*8 hours.*20 scans.*person_said\.$`,
		refusal,
	)
	assert.Contains(t, c.Fails("scanner_start_scan", c.scanSaying("No, not now")), "does not read as a plain yes")
	c.assertNothingStarted()

	words := "Yes, go ahead " + strings.Repeat("é", 400)
	assert.Equal(t, "relayed from the chat", get[started](c, "scanner_start_scan", c.scanSaying("  "+words)).Permission)
	assert.Len(t, c.asked(), 1)
	note := c.grants()[0].Note
	assert.Regexp(t, "^relayed by the agent: “Yes, go ahead é+”$", note)
	assert.LessOrEqual(t, len([]rune(note)), 300)
}

func TestClientWithoutForms(t *testing.T) {
	c := quickChat(t)
	c.connect(mcpclient.Options{})
	assert.Regexp(
		t,
		`^This chat can't ask the person directly\. Nothing was started\..*person_said\.$`,
		c.Fails("scanner_start_scan", c.scanSaying(" ")),
	)
	c.config.Relay = false
	c.connect(mcpclient.Options{})
	assert.Contains(t, c.Fails("scanner_start_scan", c.scanSaying("yes")), "switched relayed answers off")
	c.assertNothingStarted()

	c.config.PersonToken, c.config.Relay = "", true
	c.connect(mcpclient.Options{Answer: mcpclient.Agree})
	held := get[started](c, "scanner_start_scan", c.scanSaying("yes"))
	assert.Regexp(t, "^none: no person token.*web UI", held.Permission)
	at := get[waited](c, "scanner_wait_for_job", args{"job_id": held.JobID})
	assert.Equal(t, []bool{false, false, true}, []bool{at.Done, at.TimedOut, *at.WaitingForApproval})
	at = get[waited](c, "scanner_wait_for_job", args{"job_id": held.JobID, "timeout_s": -5, "return_on_approval": false})
	assert.Equal(t, []bool{false, true, true}, []bool{at.Done, at.TimedOut, *at.WaitingForApproval})
	c.OK("scanner_cancel_job", args{"job_id": held.JobID})
	assert.True(t, get[waited](c, "scanner_wait_for_job", args{"job_id": held.JobID}).Done)
	assert.Zero(t, c.mock.Scanner.Launches())
}

func TestReadyToLeave(t *testing.T) {
	c := quickChat(t)
	scan := c.dome()
	c.OK(
		"scanner_set_mission",
		c.in(args{"goal": "Scan the room", "kind": "room", "done_when": "All is seen", "targets": []args{
			{
				"target_id": "loft",
				"name":      "Loft",
			},
			{"target_id": "floor", "name": "Floor", "status": "covered", "stations": []string{scan}},
		}}),
	)
	assert.Contains(t, c.Fails("scanner_ready_to_leave", c.in(args{"summary": "Done."})), "1 target is still open: Loft")
	c.OK(
		"scanner_update_targets",
		c.in(args{"targets": []args{{"target_id": "loft", "status": "declined", "note": "locked"}}}),
	)

	c.person(submitAsIs)
	refused := get[signing](c, "scanner_ready_to_leave", c.in(args{"summary": "Done."}))
	assert.Equal(
		t,
		signing{Asked: new(true), Ready: true, Message: "The person did not sign off. Ask them what is missing."},
		refused,
	)
	c.person(always("cancel"))
	assert.False(
		t,
		get[signing](c, "scanner_ready_to_leave", c.in(args{"summary": "Done.", "person_said": "yes"})).SignedOff,
	)

	c.person(mcpclient.Agree)
	m := get[struct{ Mission api.Mission }](
		c,
		"scanner_ready_to_leave",
		c.in(args{"summary": "The loft was locked."}),
	).Mission
	assert.Equal(
		t,
		"Ready to leave: Scan the room (1 covered, 1 declined). Done when: All is seen. "+
			"The agent says: The loft was locked. Sign the job off?",
		c.asked()[3].Message,
	)
	assert.Equal(
		t,
		[]any{api.SignedOff, "person", "asked in the chat", "The loft was locked."},
		[]any{m.State, m.SignedOffBy, m.ConfirmedVia, m.ReadySummary},
	)
}
