package bridgemode

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/consent"
)

type readyArgs struct {
	projectArg
	Summary string `json:"summary" desc:"Two or three lines for the person: what was covered, and what was declined and why."`
	saidArg
}

func (t *tools) readyToLeave(ctx context.Context, in readyArgs) (mcpserver.Content, error) {
	m, err := t.declareReady(ctx, in)
	if err != nil {
		return nil, err
	}
	if t.PersonToken == "" {
		return signing{
			Asked:   new(false),
			Ready:   true,
			Message: "The mission is ready. Ask the person to sign it off in the " + webUI + ".",
		}.content(
			nil,
		)
	}
	question := fmt.Sprintf(
		"Ready to leave: %s (%s). Done when: %s %sThe agent says: %s Sign the job off?",
		m.Goal,
		tally(m.Targets),
		sentence(m.DoneWhen),
		findings(m.Results),
		sentence(cmp.Or(m.ReadySummary, in.Summary)),
	)
	outcome := t.asker.Ask(ctx, consent.Question{
		ProjectID: in.ProjectID, Said: in.PersonSaid, Agrees: func(a mcpserver.Answer) bool { return a.Ticked("confirm") },
		Form: mcpserver.Form{Message: question, Fields: []mcpserver.Field{mcpserver.Checkbox("confirm", "Sign off")}},
	})
	if !outcome.Yes() {
		s := unsigned(outcome, question, "The person did not sign off. Ask them what is missing.")
		s.Ready = true
		return s.content(nil)
	}
	signed, err := t.person.JSON(
		ctx,
		to(route.SignOff, in.ProjectID),
		api.SignOff{ConfirmedVia: outcome.Via, Revision: m.Revision},
	)
	return signing{SignedOff: true, Relayed: outcome.Verdict == consent.Relayed, Mission: signed}.content(err)
}

// declareReady returns the ready mission as the bridge holds it, which is what the person must be shown.
func (t *tools) declareReady(ctx context.Context, in readyArgs) (api.Mission, error) {
	m, err := bridgeclient.Call[api.Mission](ctx, t.agent, to(route.Mission, in.ProjectID), nil)
	wasReady := m.Value.State == api.Ready
	if err != nil || wasReady && cmp.Or(m.Value.ReadySummary, in.Summary) == in.Summary {
		return m.Value, err
	}
	ready, err := bridgeclient.Call[api.Mission](
		ctx,
		t.agent,
		to(route.Ready, in.ProjectID),
		api.ReadyRequest{Summary: in.Summary},
	)
	if wasReady && api.Conflict.Is(err) { // a bridge that keeps the first summary
		return m.Value, nil
	}
	return ready.Value, err
}

// findings are the bridge's own words, which come before the agent's summary.
func findings(results []api.Result) string {
	return strings.Join(api.Views(results, func(r api.Result) string { return r.Text + " " }), "")
}

func tally(targets []api.Target) string {
	counts := map[api.TargetStatus]int{}
	for _, target := range targets {
		counts[target.Status]++
	}
	var parts []string
	for _, status := range []api.TargetStatus{api.Covered, api.Measured, api.Declined} {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	return strings.Join(parts, ", ")
}

// sentence ends text with a stop, if it ends in a word.
func sentence(text string) string {
	if last, _ := utf8.DecodeLastRuneInString(text); unicode.IsLetter(last) || unicode.IsDigit(last) {
		return text + "."
	}
	return text
}
