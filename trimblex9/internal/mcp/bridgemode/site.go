package bridgemode

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func (t *tools) siteTools() []mcpserver.Tool {
	return []mcpserver.Tool{
		patient(t, reads(
			"scanner_registration",
			"The registration",
			"Where the stations stand, how far each can be trusted, and the walls with their ids, with a plan from above. "+
				"A station counts only if counts_for_coverage is true; place any other with a station between it and one "+
				"that does, or with a choice in scanner_register. "+
				"While registering_job_id is set, it is not up to date.",
		), t.registration),
		t.registerTool(),
		t.measureSiteTool(),
		patient(t, reads(
			"scanner_minimap",
			"Minimap",
			"A line map for the person: walls, numbered stations, and wall targets in green (covered), red (open) or grey "+
				"(declined). Show it after each station and say what changed.",
		), t.minimap),
		patient(t, reads(
			"scanner_wall_face",
			"How much of a wall is seen",
			"The share of a wall's face that trusted stations saw, and the stretches that they did not. 80% counts as covered.",
		), t.wallFace),
		mcpserver.NewTool(reads(
			"scanner_processing",
			"Where registration runs",
			"Which computer registers the stations, and how to start a worker on a laptop, which is faster than a "+
				"Raspberry Pi. Ask a laptop's owner about this only once.",
		), t.processing),
	}
}

type registrationArgs struct {
	projectArg
	Station int `json:"station,omitempty" min:"1" desc:"Only this station, with a picture of its rival places if it is not trusted."`
}

func (t *tools) registration(ctx context.Context, in registrationArgs) (mcpserver.Content, error) {
	if in.Station != 0 {
		return t.showStation(ctx, in.ProjectID, in.Station)
	}
	r, err := bridgeclient.Call[report.Registration](ctx, t.agent, to(route.Registration, in.ProjectID), nil)
	reply := trimmed(r.Raw, "rejected_pairs", "pairs", "stations.checks", "stations.pose", "stations.places")
	if err != nil || !slices.ContainsFunc(r.Value.Stations, func(s report.Station) bool { return s.Placed }) {
		return alone(reply, err)
	}
	return t.illustrated(ctx, reply, to(route.SitePlan, in.ProjectID))
}

func (t *tools) minimap(ctx context.Context, in struct {
	projectArg
	Storey int `json:"storey,omitempty" min:"1" desc:"From 1, the lowest. Left out, that of the latest station."`
}) (mcpserver.Content, error) {
	r, err := bridgeclient.Call[report.Registration](ctx, t.agent, to(route.Registration, in.ProjectID), nil)
	if err != nil {
		return nil, err
	}
	text := r.Value.Summary
	for _, s := range r.Value.Stations {
		if s.Verdict == report.Confirmed || s.Verdict == report.Frame {
			continue
		}
		text += fmt.Sprintf("\nStation %d: %s", s.Station, cmp.Or(s.Verdict, "not placed"))
		if len(s.Reasons) > 0 {
			text += " (" + s.Reasons[0] + ")"
		} else if s.Verdict == report.Single {
			text += " (it counts, but rests on one pair; a station that sees both would confirm it)"
		}
	}
	if slices.ContainsFunc(r.Value.Stations, func(s report.Station) bool { return len(s.Places) > 0 }) {
		text += "\n" + placesAdvice
	}
	if fit := r.Value.Control; fit != nil {
		text += "\nControl: " + fit.Summary
	}
	if r.Value.RegisteringJobID != nil {
		text += "\nA registration is running, so this is not up to date: use scanner_wait_for_registration."
	}
	request := to(route.Minimap, in.ProjectID)
	if in.Storey > 0 {
		request = request.Query("storey", strconv.Itoa(in.Storey))
	}
	picture, err := t.picture(ctx, request)
	if refusal, ok := errors.AsType[*bridgeclient.Refusal](err); ok && in.Storey == 0 {
		return mcpserver.Content{mcpserver.Text(fmt.Sprintf("%s\n(no map: %d)", text, refusal.Status))}, nil
	}
	return mcpserver.Content{mcpserver.Text(text), mcpserver.Image(picture)}, err
}

func (t *tools) wallFace(ctx context.Context, in struct {
	projectArg
	WallID string    `json:"wall_id" default:"" desc:"A wall from scanner_registration."`
	From   []float64 `json:"from_xy,omitempty" min:"2" max:"2" desc:"In place of wall_id: one end, as [x, y] in metres."`
	To     []float64 `json:"to_xy,omitempty" min:"2" max:"2" desc:"The other end."`
	ZM     *float64  `json:"z_m,omitempty" desc:"A height on it, if it is not on the latest station's storey."`
}) (mcpserver.Content, error) {
	request := api.FaceRequest{WallID: in.WallID, ZM: in.ZM}
	if in.WallID == "" {
		request.From, request.To = in.From, in.To
	}
	return alone(t.slow.JSON(ctx, to(route.Face, in.ProjectID), request))
}

type processing struct {
	Workers     json.RawMessage `json:"workers"`
	RunsOn      string          `json:"runs_on"`
	StartWorker workerSetUp     `json:"start_worker"`
}

type workerSetUp struct {
	Binary  string `json:"binary"`
	Token   string `json:"token"`
	Note    string `json:"note"`
	Command string `json:"command"`
}

func (t *tools) processing(ctx context.Context, _ struct{}) (mcpserver.Content, error) {
	workers, err := bridgeclient.Call[[]api.WorkerStatus](ctx, t.agent, to(route.Workers), nil)
	var names []string
	for _, w := range workers.Value {
		names = append(names, w.Worker)
	}
	address, advice := seenFromLaptop(t.URL)
	return alone(processing{workers.Raw, cmp.Or(strings.Join(names, ", "), "the Pi"), workerSetUp{
		Binary: "Install trimblex9-mcp on the laptop, in the same version as the bridge.",
		Token: "~/.config/x9-worker/token on the laptop must hold a token of the role worker. Copy it without showing it: " +
			"scp BRIDGE_HOST:x9-bridge/worker.token ~/.config/x9-worker/token",
		Note:    "Run it in the background; it works until it is stopped." + advice,
		Command: "trimblex9-mcp worker --bridge " + address,
	}}, err)
}

// seenFromLaptop returns the bridge's address without /v1. A loopback one would name the laptop itself, so this
// computer's name replaces it.
func seenFromLaptop(base string) (address, advice string) {
	u, err := url.Parse(base)
	if err != nil {
		return "BRIDGE_URL", ""
	}
	u.User, u.RawQuery, u.Path = nil, "", strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/v1")
	if host := u.Hostname(); host == "localhost" || net.ParseIP(host).IsLoopback() {
		name, _ := os.Hostname()
		u.Host = strings.TrimSuffix(cmp.Or(name, "BRIDGE_HOST")+":"+u.Port(), ":")
		advice = " The bridge must listen on the network for that (BRIDGE_ADDR), or be reached through an ssh tunnel."
	}
	return u.String(), advice
}
