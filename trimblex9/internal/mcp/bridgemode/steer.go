package bridgemode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/crs"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/steer"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/control"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func (t *tools) registerTool() mcpserver.Tool {
	return mcpserver.NewTool(writes(
		"scanner_register",
		"Register the stations",
		"Starts a job that registers all the project's domes; follow it with scanner_wait_for_registration. Nothing moves. "+
			"Use it for domes taken on the scanner or its tablet, or to add a choice, which every later registration follows. "+
			"With control points it instead fits the registration to them, and returns each residual: report the summary.",
	), t.register)
}

type registerArgs struct {
	projectArg
	Choice      *steer.Choice `json:"choice,omitempty" desc:"Something that the person knows of the site."`
	Undo        bool          `json:"undo,omitempty" desc:"Withdraw that choice. With no choice, remove the control points."`
	ControlFile string        `json:"control_filename,omitempty" desc:"A CSV in the download directory: name, station, east, north, height."`
	ControlCSV  string        `json:"control_csv,omitempty" desc:"The same as text."`
	CRS         string        `json:"crs,omitempty" desc:"The control's system: a code such as EPSG:2056, WKT, or a .prj file."`
	saidArg
}

func (t *tools) register(ctx context.Context, in registerArgs) (mcpserver.Content, error) {
	t.changes.Add(1)
	hasControl := in.ControlFile != "" || in.ControlCSV != ""
	switch {
	case hasControl && (in.Choice != nil || in.Undo || in.ControlFile != "" && in.ControlCSV != ""):
		return nil, errors.New("give one of choice, control_filename and control_csv in a call")
	case hasControl:
		return t.setControl(ctx, in)
	case in.CRS != "":
		return nil, errors.New("crs goes with control_filename or control_csv")
	case in.Choice != nil && in.Undo:
		return t.unchoose(ctx, in)
	case in.Choice != nil:
		return t.choose(ctx, in)
	case in.Undo:
		_, err := t.agent.JSON(ctx, to(route.RemoveControl, in.ProjectID), nil)
		return mcpserver.Content{mcpserver.Text("The project has no control points now.")}, err
	}
	return alone(t.agent.JSON(ctx, to(route.Register, in.ProjectID), nil))
}

func (t *tools) setControl(ctx context.Context, in registerArgs) (mcpserver.Content, error) {
	var text io.Reader = strings.NewReader(in.ControlCSV)
	if in.ControlFile != "" {
		f, err := t.Downloads.Open(in.ControlFile)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		text = f
	}
	points, err := control.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cmp.Or(in.ControlFile, "control_csv"), err)
	}
	system, err := crs.Text(in.CRS, t.Downloads.Open)
	if err != nil {
		return nil, err
	}
	reply, err := t.agent.JSON(ctx, to(route.SetControl, in.ProjectID), api.ControlRequest{Points: points, CRS: system})
	return alone(trimmed(reply, "stations", "crs"), err)
}

// chosen is the job that follows a choice.
type chosen struct {
	api.Job
	Choice string `json:"choice"`
}

func (t *tools) choose(ctx context.Context, in registerArgs) (mcpserver.Content, error) {
	c, err := in.Choice.By("")
	if err != nil {
		return nil, err
	}
	request := api.ChoiceRequest{Kind: c.Kind, Station: c.Station, Other: c.Other, WithinM: c.WithinM, Place: c.Place}
	sender := t.agent
	if c.Kind == report.Accept {
		if err := t.vouch(ctx, in, &request); err != nil {
			return nil, err
		}
		sender = t.person
	}
	reply, err := bridgeclient.Call[api.Steered](ctx, sender, to(route.Choose, in.ProjectID), request)
	return alone(chosen{Job: reply.Value.Job, Choice: reply.Value.Choice.String()}, err)
}

// vouch has the person accept a place, as it was in the picture that was last shown of that station.
func (t *tools) vouch(ctx context.Context, in registerArgs, request *api.ChoiceRequest) error {
	const otherWay = "accept it in the " + webUI
	r, station, err := t.stationOf(ctx, in.ProjectID, request.Station)
	if err != nil {
		return err
	}
	shown, _ := t.placesShown.Load(station.ScanID)
	isMeant := func(p report.Place) bool {
		return p.Place == request.Place || request.Place == "" && len(station.Places) == 1
	}
	switch {
	case !slices.ContainsFunc(station.Places, isMeant):
		return fmt.Errorf(
			"station %d is %s, and has no such place; it has %v",
			station.Station,
			station.Verdict,
			station.Places,
		)
	case shown != revisionOf(r):
		return fmt.Errorf(
			"first show the person the places as they are now: scanner_registration with station %d",
			station.Station,
		)
	case t.PersonToken == "":
		return errors.New("accepting needs the person, and no person token is set; they can " + otherWay)
	}
	question := steer.Question("In this project, " + in.Choice.Claim())
	question.ProjectID = in.ProjectID
	question.Said = in.PersonSaid
	outcome := t.asker.Ask(ctx, question)
	if !outcome.Yes() {
		return steer.NotAccepted(outcome, question, otherWay)
	}
	request.ConfirmedVia = outcome.Via
	request.Seen = r.UpdatedAt
	return nil
}

func revisionOf(r report.Registration) string {
	return cmp.Or(r.UpdatedAt, &time.Time{}).Format(time.RFC3339Nano)
}

func (t *tools) unchoose(ctx context.Context, in registerArgs) (mcpserver.Content, error) {
	choices, err := bridgeclient.Call[[]api.Choice](ctx, t.agent, to(route.Choices, in.ProjectID), nil)
	if err != nil {
		return nil, err
	}
	for _, c := range choices.Value {
		same := c.Station == in.Choice.Station && (c.Other == in.Choice.Other || c.Kind == report.Accept)
		reversed := c.Kind != report.Accept && c.Station == in.Choice.Other && c.Other == in.Choice.Station
		if c.Kind == in.Choice.Kind && (same || reversed) {
			return alone(t.agent.JSON(ctx, to(route.Unchoose, in.ProjectID, c.ChoiceID), nil))
		}
	}
	return nil, errors.New("the project has no such choice; scanner_registration lists them")
}

func (t *tools) stationOf(
	ctx context.Context,
	projectID string,
	number int,
) (report.Registration, report.Station, error) {
	r, err := bridgeclient.Call[report.Registration](ctx, t.agent, to(route.Registration, projectID), nil)
	if err != nil {
		return r.Value, report.Station{}, err
	}
	i := slices.IndexFunc(r.Value.Stations, func(s report.Station) bool { return s.Station == number })
	if i < 0 {
		return r.Value, report.Station{}, fmt.Errorf("the registration has no station %d", number)
	}
	return r.Value, r.Value.Stations[i], nil
}

// showStation returns one station, with the picture of its places if it has any.
func (t *tools) showStation(ctx context.Context, projectID string, number int) (mcpserver.Content, error) {
	r, station, err := t.stationOf(ctx, projectID, number)
	if err != nil || len(station.Places) == 0 {
		return alone(station, err)
	}
	t.placesShown.Store(station.ScanID, revisionOf(r))
	return t.illustrated(ctx, station, to(route.Places, projectID, strconv.Itoa(number)))
}
