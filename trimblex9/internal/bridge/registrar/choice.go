package registrar

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/fieldlog"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/diagram"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// maxChoices bounds a project's choices, at several for each station.
const maxChoices = 4 * survey.MaxStations

var choiceTable = store.Table[api.Choice]{Name: "choices", Thing: "choice", Key: func(c *api.Choice) store.Key {
	return store.Key{ID: c.ChoiceID, Owner: c.ProjectID, At: c.At}
}}

// Choices returns a project's choices, oldest first.
func Choices(r store.Reader, projectID string) ([]api.Choice, error) {
	return choiceTable.List(r, store.Filter{Owner: projectID})
}

// Choose stores a choice, in place of any that it repeats, and registers the project again.
func (s *Registrar) Choose(by api.Caller, projectID string, request api.ChoiceRequest) (api.Steered, error) {
	if request.Kind == report.Accept && !by.IsPerson() {
		return api.Steered{}, api.Cannot("accept a station").
			WithHint("Show the person the picture of its places, and ask them to choose.")
	}
	return store.Change(s.DB, func(tx *store.Tx) (api.Steered, error) {
		pinned, err := pin(tx, by, projectID, request)
		if err != nil {
			return api.Steered{}, err
		}
		c := api.Choice{ChoiceID: api.NewID("choice"), ProjectID: projectID, Choice: pinned, At: api.Now()}
		text := c.String()
		if by.IsPerson() && request.ConfirmedVia != "" {
			c.ConfirmedVia = fmt.Sprintf("%.300s", request.ConfirmedVia)
			text += " (" + c.ConfirmedVia + ")"
		}
		if err := makeRoomFor(tx, by, c); err != nil {
			return api.Steered{}, err
		}
		choiceTable.Put(tx, c)
		logEntry(by.Name, projectID).Write(tx, "%s", text)
		j, err := s.Register(tx, by, projectID)
		return api.Steered{Choice: c, Job: j}, err
	})
}

func logEntry(author, projectID string) fieldlog.Entry {
	return fieldlog.Entry{Kind: fieldlog.Note, Author: author, ProjectID: projectID}
}

// pin checks a request against the latest registration.
func pin(r store.Reader, by api.Caller, projectID string, request api.ChoiceRequest) (report.Choice, error) {
	latest, err := registered(r, projectID)
	if err != nil {
		return report.Choice{}, err
	}
	if request.Seen != nil && !request.Seen.Equal(*latest.State.Registration.UpdatedAt) {
		return report.Choice{}, api.Conflict.Errorf("the registration has changed since it was shown").
			WithHint("Look at it again, then choose.")
	}
	pinned, err := latest.State.Pin(report.Choice{
		Kind:    request.Kind,
		Station: request.Station,
		Other:   request.Other,
		WithinM: request.WithinM,
		Place:   request.Place,
		By:      by.Name,
	})
	if err != nil {
		return pinned, api.InvalidRequest.Errorf("%v", err)
	}
	return pinned, nil
}

// makeRoomFor removes the choice that a new one repeats.
func makeRoomFor(tx *store.Tx, by api.Caller, c api.Choice) error {
	stored, err := Choices(tx, c.ProjectID)
	i := slices.IndexFunc(stored, func(old api.Choice) bool { return repeats(c.Choice, old.Choice) })
	switch {
	case i >= 0 && !by.Steers(stored[i].By):
		return api.Conflict.Errorf("%s already", stored[i].Choice)
	case i >= 0:
		choiceTable.Delete(tx, stored[i].ChoiceID)
	case len(stored) >= maxChoices:
		return api.Conflict.Errorf("the project has %d choices, which is the most", len(stored))
	}
	return err
}

func repeats(a, b report.Choice) bool {
	if a.Kind != b.Kind {
		return false
	}
	if a.Kind == report.Near || a.Kind == report.Forbid {
		return a.Station == b.Station && a.Other == b.Other || a.Station == b.Other && a.Other == b.Station
	}
	return a.Station == b.Station
}

// Unchoose takes back a choice, for its maker or a person, and registers the project again.
func (s *Registrar) Unchoose(by api.Caller, projectID, choiceID string) (api.Job, error) {
	return store.Change(s.DB, func(tx *store.Tx) (api.Job, error) {
		c, err := choiceTable.Get(tx, choiceID)
		switch {
		case err != nil:
			return api.Job{}, err
		case c.ProjectID != projectID:
			return api.Job{}, api.NoSuch("choice", choiceID)
		case !by.Steers(c.By):
			return api.Job{}, api.Cannot("take back another's choice")
		}
		choiceTable.Delete(tx, choiceID)
		logEntry(by.Name, projectID).Write(tx, "Took back a choice: %s", c.Choice)
		return s.Register(tx, by, projectID)
	})
}

// Forget removes the choices that rest on a deleted dome.
func Forget(tx *store.Tx, scan api.Scan) error {
	if scan.Kind != api.FullDome {
		return nil
	}
	stored, err := Choices(tx, scan.ProjectID)
	for _, c := range stored {
		if c.Station == scan.Station || c.Other == scan.Station {
			choiceTable.Delete(tx, c.ChoiceID)
			logEntry("", scan.ProjectID).Write(tx, "A choice went with station %d: %s", scan.Station, c.Choice)
		}
	}
	return err
}

// Places draws where a station that is not trusted may have stood.
func (s *Registrar) Places(ctx context.Context, projectID string, number int) (*diagram.Drawing, error) {
	latest, err := registered(s.DB, projectID)
	if err != nil {
		return nil, err
	}
	stations := latest.State.Registration.Stations
	i := slices.IndexFunc(stations, func(s report.Station) bool { return s.Station == number })
	if i < 0 {
		return nil, api.NoSuch("station", strconv.Itoa(number))
	}
	none := api.Conflict.Errorf("station %d is %s, and has no places to choose from", number, stations[i].Verdict)
	if len(stations[i].Places) == 0 {
		return nil, none
	}
	site, err := s.open(ctx, latest, func(s report.Station) bool { return s.Verdict.Trusted() || s.Station == number })
	if err != nil {
		return nil, err
	}
	drawing, drawn := site.Rivals(number)
	if !drawn {
		return nil, none
	}
	return drawing, nil
}
