package bridgemode

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
	"github.com/devicemcp/devicemcp/trimblex9/internal/httplink"
)

func (t *tools) scanTools() []mcpserver.Tool {
	return []mcpserver.Tool{
		t.listed(
			reads(
				"scanner_status",
				"Status",
				"Whether the scanner is connected or busy, its battery, storage and levelling, whether it was moved, and the "+
					"length of the queue.",
			),
			route.Status,
		),
		t.listed(
			reads(
				"scanner_scan_modes",
				"Scan modes",
				"The scan modes, with their range, angular step and duration. STD_L0 suits an overview and STD_L2 a close-up.",
			),
			route.Modes,
		),
		t.listed(reads("scanner_projects", "Projects", "The projects on the scanner."), route.Projects),
		mcpserver.NewTool(
			writes(
				"scanner_create_project",
				"Create a project",
				"Creates a project on the scanner, and returns its project_id. Nothing moves.",
			),
			func(ctx context.Context, in struct {
				Name string `json:"name" desc:"1 to 64 bytes, usable as a folder's name, and not in use."`
			}) (json.RawMessage, error) {
				return t.agent.JSON(ctx, to(route.CreateProject), in)
			},
		),
		mcpserver.NewTool(
			reads(
				"scanner_scans",
				"Scans",
				"The scans, newest first. A full dome is a station; an area scan is a close-up from one.",
			),
			func(ctx context.Context, in anyProjectArg) (mcpserver.Content, error) {
				return t.list(ctx, to(route.Scans).Query("project_id", in.ProjectID), math.MaxInt, head, nil)
			},
		),
		passed(t, reads("scanner_scan", "One scan", "One scan: its kind, station, mode, size and timings."),
			func(in scanArg) bridgeclient.Route { return to(route.Scan, in.ScanID) }),
		mcpserver.NewTool(writes(
			"scanner_start_scan",
			"Start a scan",
			"Turns the scanner's head and fires its laser. Unless the person has already allowed scanning in this "+
				"project, it asks them first, once for the visit. "+
				"For a station, prefer scanner_take_station. With no angles it takes a full dome; "+
				"with all four, from scanner_aim, an area scan. "+
				"Returns a job at once: follow it with scanner_wait_for_job. Scan only once the person says that the tripod "+
				"is in place.",
		), t.startScan),
		passed(t, reads("scanner_job", "One job", "A job's state, phase and progress, and its result or problem."),
			func(in jobArg) bridgeclient.Route { return to(route.Job, in.JobID) }),
		passed(
			t,
			stops(
				"scanner_cancel_job",
				"Cancel a job",
				"Stops one of your jobs. A scan that has begun to sweep may leave a partial scan, named later in partial_scan_id.",
			),
			func(in jobArg) bridgeclient.Route { return to(route.CancelJob, in.JobID) },
		),
		patient(
			t,
			reads(
				"scanner_preview",
				"Preview",
				"Shows a scan as a grey picture. A dome's is a panorama whose two sides meet at the seam. "+
					"Every tool that takes or gives pixels uses this picture's.",
			),
			t.preview,
		),
		patient(t, reads(
			"scanner_aim",
			"Aim a close-up",
			"Turns a box on a preview into the four angles for scanner_start_scan. Nothing moves. "+
				"The preview must be from the present station, with the tripod not moved since.",
		), t.aim),
	}
}

type startScanArgs struct {
	projectArg
	Mode    string   `json:"mode" desc:"A mode from scanner_scan_modes."`
	Color   bool     `json:"color" default:"false" desc:"Also take colour photos, which adds minutes and needs the person's leave."`
	StartHA *float64 `json:"start_ha,omitempty" desc:"Area scan: the first horizontal angle, radians."`
	DeltaHA *float64 `json:"delta_ha,omitempty" desc:"Area scan: the horizontal extent, radians, up to 2π."`
	StartVA *float64 `json:"start_va,omitempty" desc:"Area scan: the top edge, radians down from straight up."`
	DeltaVA *float64 `json:"delta_va,omitempty" desc:"Area scan: the vertical extent, radians."`
	Note    string   `json:"note,omitempty" desc:"What the scan is for. Whoever approves it sees this."`
	saidArg
}

func (in startScanArgs) request() (api.ScanRequest, error) {
	r := api.ScanRequest{ProjectID: in.ProjectID, Kind: api.FullDome, Mode: in.Mode, Color: in.Color, Note: in.Note}
	switch angles := []*float64{in.StartHA, in.DeltaHA, in.StartVA, in.DeltaVA}; {
	case !slices.Contains(angles, nil):
		r.Kind, r.Window = api.Area, &api.Window{
			StartHA: tzf.Wrap(*in.StartHA),
			DeltaHA: *in.DeltaHA,
			StartVA: *in.StartVA,
			DeltaVA: *in.DeltaVA,
		}
	case cmp.Or(angles...) != nil:
		return r, errors.New("give all four window angles for an area scan, or none for a full dome")
	}
	return r, r.Check()
}

func (t *tools) startScan(ctx context.Context, in startScanArgs) (document, error) {
	request, err := in.request()
	if err != nil {
		return nil, err
	}
	t.unfinished.take(in.ProjectID)
	modes, err := bridgeclient.Call[[]api.Mode](ctx, t.agent, to(route.Modes), nil)
	if err != nil {
		return nil, err
	}
	permission := notAsked // and the bridge gives the refusal
	if slices.ContainsFunc(modes.Value, func(m api.Mode) bool { return m.Mode == in.Mode }) {
		wanted := need{
			projectID: in.ProjectID,
			modes:     []string{in.Mode},
			color:     in.Color,
			check:     to(route.CheckScan),
			request:   request,
		}
		permission, err = t.permit(ctx, wanted, in.PersonSaid)
		if err != nil {
			return nil, err
		}
	}
	return t.start(ctx, to(route.StartScan), request, permission)
}

func (t *tools) start(
	ctx context.Context,
	target bridgeclient.Route,
	request any,
	permission string,
) (document, error) {
	t.changes.Add(1)
	reply, err := t.agent.JSON(ctx, target, request)
	if failure, ok := errors.AsType[*httplink.Unreachable](err); ok && !failure.NeverSent() {
		err = fmt.Errorf("%w. It may have started all the same: look at scanner_jobs before you try again", err)
	}
	started := parse(reply)
	started["permission"] = permission
	return started, err
}

type boxArg struct {
	X0 int `json:"x0" desc:"The box's left edge, in the pixels of scanner_preview."`
	Y0 int `json:"y0" desc:"Its top edge."`
	X1 int `json:"x1" desc:"Its right edge; less than x0 if it crosses a dome's seam."`
	Y1 int `json:"y1" desc:"Its bottom edge."`
}

func (b boxArg) inFile(s scale) api.Box {
	s = s.back()
	return api.Box{X0: s.x(b.X0), Y0: s.y(b.Y0), X1: s.x(b.X1), Y1: s.y(b.Y1)}
}

type aimArgs struct {
	ReferenceScanID string `json:"reference_scan_id" desc:"The scan whose preview the box is on."`
	boxArg
	MarginDeg float64 `json:"margin_deg" default:"0.5" desc:"Degrees added on every side."`
}

func (t *tools) aim(ctx context.Context, in aimArgs) (mcpserver.Content, error) {
	s, err := t.scale(ctx, in.ReferenceScanID)
	if err != nil {
		return nil, err
	}
	reply, err := t.slow.JSON(ctx, to(route.Aim), api.AimRequest{
		ReferenceScanID: in.ReferenceScanID, Box: in.inFile(s), MarginRad: new(max(in.MarginDeg, 0) * math.Pi / 180),
	})
	return alone(s.convert(parse(reply), ""), s.explain(err))
}

// isPartial reports whether the bridge has found that a scan's sweep was stopped early.
func (t *tools) isPartial(ctx context.Context, scanID string) bool {
	scan, err := bridgeclient.Call[api.Scan](ctx, t.agent, to(route.Scan, scanID), nil)
	return err == nil && scan.Value.Partial
}
