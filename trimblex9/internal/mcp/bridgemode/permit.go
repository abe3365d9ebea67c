package bridgemode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/consent"
)

const (
	visitScans = 20
	notAsked   = "not asked"
	webUI      = "bridge web UI"
)

// need is what a request needs permission for.
type need struct {
	projectID string
	modes     []string
	color     bool
	check     bridgeclient.Route // says whether the request is valid
	request   any
}

func (n need) coveredBy(g api.Grant) bool {
	allowsModes := len(g.AllowedModes) == 0 ||
		!slices.ContainsFunc(n.modes, func(m string) bool { return !slices.Contains(g.AllowedModes, m) })
	return g.ProjectID == n.projectID && g.RunID == nil && (g.MaxScans == nil || g.ScansUsed < *g.MaxScans) &&
		allowsModes &&
		(g.AllowColor || !n.color)
}

// permit obtains permission for the visit, and says how. After an error nothing may be started.
func (t *tools) permit(ctx context.Context, n need, said string) (permission string, err error) {
	if strings.TrimSpace(said) != "" && !consent.IsYes(said) {
		return "", errors.New(notPermitted(consent.Outcome{Verdict: consent.SaidNo}, ""))
	}
	grants, err := bridgeclient.Call[[]api.Grant](ctx, t.agent, to(route.Grants), nil)
	switch {
	case err != nil:
		return "", err
	case slices.ContainsFunc(grants.Value, n.coveredBy):
		return "already given", nil
	case t.PersonToken == "":
		return "none: no person token is set, so each scan waits for approval in the " + webUI, nil
	}
	name, err := t.validate(ctx, n)
	if err != nil {
		return "", err
	}
	question := fmt.Sprintf(
		"Let the agent scan in \"%s\" for the next %s hours (up to %d scans)?",
		name,
		strconv.FormatFloat(t.VisitHours, 'f', -1, 64),
		visitScans,
	)
	if n.color {
		question += " This includes colour photos."
	}
	outcome := t.asker.Ask(ctx, consent.Question{
		ProjectID: n.projectID,
		Said:      said,
		Agrees:    func(a mcpserver.Answer) bool { return a.Ticked("allow") },
		Form: mcpserver.Form{
			Message: question + " Each scan turns the scanner's head and fires its laser.",
			Fields:  []mcpserver.Field{mcpserver.Checkbox("allow", "Allow scanning")},
		},
	})
	if !outcome.Yes() {
		return "", errors.New(notPermitted(outcome, question))
	}
	_, err = t.person.JSON(ctx, to(route.Grant), visitGrant{
		ProjectID: n.projectID, MaxScans: visitScans, AllowColor: n.color, Note: outcome.Via,
		ExpiresAt: time.Now().Add(time.Duration(t.VisitHours * float64(time.Hour))).UTC().Truncate(time.Second),
	})
	if outcome.Verdict == consent.Relayed {
		return "relayed from the chat", err
	}
	return "given in the chat", err
}

// visitGrant is a grant request without the fields that a visit leaves open.
type visitGrant struct {
	ProjectID  string    `json:"project_id"`
	ExpiresAt  time.Time `json:"expires_at"`
	MaxScans   int       `json:"max_scans"`
	AllowColor bool      `json:"allow_color,omitempty"`
	Note       string    `json:"note"`
}

// validate refuses a request that the bridge would, so that nobody is asked in vain, and returns its project's name.
func (t *tools) validate(ctx context.Context, n need) (projectName string, err error) {
	if _, err := t.agent.JSON(ctx, n.check, n.request); err != nil && !bridgeclient.IsUnknownRoute(err) {
		return "", err
	}
	return t.projectName(ctx, n.projectID)
}

func (t *tools) projectName(ctx context.Context, id string) (string, error) {
	projects, err := bridgeclient.Call[[]api.Project](ctx, t.agent, to(route.Projects), nil)
	for _, p := range projects.Value {
		if p.ProjectID == id {
			return cmp.Or(p.Name, p.ProjectID), nil
		}
	}
	return "", cmp.Or[error](err, api.NoSuch("project", id).WithHint("scanner_projects lists them."))
}

const notAYes = "person_said does not read as a plain yes, so it does not count. " +
	"If the person does agree, ask them for a plain yes."

func notPermitted(o consent.Outcome, question string) string {
	switch o.Verdict {
	case consent.Refused:
		return "The person did not allow scanning here; nothing was started."
	case consent.SaidNo:
		return notAYes + " Nothing was started."
	case consent.Unanswered:
		return fmt.Sprintf(
			"No answer from the chat's question (action: %s). Nothing was started. %s",
			o.Answer.Action,
			advice(o, question),
		)
	}
	return "This chat can't ask the person directly. Nothing was started. " + advice(o, question)
}

// advice says how else the person can answer a question that no form put to them.
func advice(o consent.Outcome, question string) string {
	if o.NoRelay != "" {
		return fmt.Sprintf("person_said does not count, because %s. The person can answer in the %s.", o.NoRelay, webUI)
	}
	return fmt.Sprintf(
		"Put this to the person: %s If they agree, call this tool again with the same arguments and their words in "+
			"person_said.",
		question,
	)
}
