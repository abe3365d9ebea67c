// Package steer is what both modes need to take a choice about a registration from an agent, and to have the
// person vouch for one that accepts a place.
package steer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/consent"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// Choice is a choice as a tool takes it.
type Choice struct {
	Kind    report.ChoiceKind `json:"kind" enum:"near,forbid,leave_out,accept" desc:"near: station stood near other. forbid: they must not be tied. accept asks the person."`
	Station int               `json:"station" min:"1" desc:"The station's number."`
	Other   int               `json:"other,omitempty" min:"1" desc:"For near and forbid: the other station."`
	WithinM float64           `json:"within_m,omitempty" min:"0" desc:"For near: how far apart they stood at most, if known."`
	Place   string            `json:"place,omitempty" max:"1" desc:"For accept: the place's letter in the station's picture."`
}

// By returns the choice as the survey takes it, if it has the fields of its kind.
func (c Choice) By(who string) (report.Choice, error) {
	needsOther := c.Kind == report.Near || c.Kind == report.Forbid
	switch {
	case needsOther && (c.Other == 0 || c.Other == c.Station):
		return report.Choice{}, fmt.Errorf("a choice of the kind %s needs another station in other", c.Kind)
	case !needsOther && c.Other != 0, c.Kind != report.Near && c.WithinM != 0, c.Kind != report.Accept && c.Place != "":
		return report.Choice{}, errors.New("other is for near and forbid, within_m for near, and place for accept")
	}
	return report.Choice{
		Kind:    c.Kind,
		Station: c.Station,
		Other:   c.Other,
		WithinM: c.WithinM,
		Place:   strings.ToUpper(c.Place),
		By:      who,
	}, nil
}

// Claim words an acceptance as a question without its mark.
func (c Choice) Claim() string {
	if c.Place == "" {
		return fmt.Sprintf("did station %d stand where its picture shows", c.Station)
	}
	return fmt.Sprintf("did station %d stand at place %s of its picture", c.Station, strings.ToUpper(c.Place))
}

// Question puts claims to the person.
func Question(claims string) consent.Question {
	const field = "accept"
	return consent.Question{
		Agrees: func(a mcpserver.Answer) bool { return a.Ticked(field) },
		Form: mcpserver.Form{
			Message: claims + "? The scans do not prove it. If you accept, it counts for the map and the cloud on your word.",
			Fields:  []mcpserver.Field{mcpserver.Checkbox(field, "Accept")},
		},
	}
}

// NotAccepted explains an outcome that is not a yes. otherWay is what the person can do without the chat.
func NotAccepted(o consent.Outcome, q consent.Question, otherWay string) error {
	switch {
	case o.Verdict == consent.Refused:
		return errors.New("the person did not accept that place; nothing was changed")
	case o.Verdict == consent.SaidNo:
		return errors.New("person_said does not read as a plain yes, so it does not count; nothing was changed")
	case o.NoRelay != "":
		const text = "accepting needs the person, and person_said does not count, because %s; they can %s"
		return fmt.Errorf(text, o.NoRelay, otherWay)
	}
	const text = "accepting needs the person, and no form was answered; nothing was changed. " +
		"Show them the picture and ask: %s If they agree, call again with their words in person_said"
	return fmt.Errorf(text, q.Form.Message)
}
