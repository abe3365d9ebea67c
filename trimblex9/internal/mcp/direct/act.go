package direct

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
)

func (t *tools) actionTools() []mcpserver.Tool {
	const moves = "Turns the scanner's head and fires its laser: use it only when the person has asked for a scan. "
	const returns = " It returns at once; then call scanner_wait_for_scan. A low battery, a full card or a busy " +
		"scanner refuses it."
	return []mcpserver.Tool{
		mcpserver.NewTool(mcpserver.Decl{
			Name: "scanner_create_project", Title: "Create a project", Hints: writes,
			Description: "Makes a project on the scanner to hold scans. Nothing moves.",
		}, guarded(t, t.createProject)),
		// A launch is marked destructive so that clients ask before the laser fires.
		mcpserver.NewTool(mcpserver.Decl{
			Name: "scanner_launch_scan", Title: "Scan a full dome", Hints: destroys,
			Description: moves + "Starts a full dome, which becomes the project's next station." + returns,
		}, guarded(t, t.launchDome)),
		mcpserver.NewTool(mcpserver.Decl{
			Name: "scanner_launch_area_scan", Title: "Scan an area", Hints: destroys,
			Description: moves + "Scans a window from scanner_preview_to_angles, filed under the project's latest station. " +
				"The tripod must not have moved since the scan that was aimed from." + returns,
		}, guarded(t, t.launchArea)),
		mcpserver.NewTool(mcpserver.Decl{
			Name: "scanner_cancel_task", Title: "Cancel a task", Hints: destroys, Stops: true,
			Description: "Stops a scan. What was swept so far may be filed as a partial scan, which uses up a station number. " +
				"The task stays listed for about 13 s, and no scan can start until it has gone.",
		}, t.cancel),
		mcpserver.NewTool(mcpserver.Decl{
			Name:  "scanner_delete_scan",
			Title: "Delete a scan",
			Hints: destroys,
			Description: "Deletes a scan and its file from the scanner for good. Download it first. " +
				"Every numeric id may shift afterwards.",
		}, guarded(t, t.deleteScan)),
		mcpserver.NewTool(mcpserver.Decl{
			Name:  "scanner_delete_project",
			Title: "Delete a project",
			Hints: destroys,
			Description: "Deletes a project AND ALL ITS SCANS from the scanner for good. Download them first. " +
				"Every numeric id may shift afterwards.",
		}, guarded(t, t.deleteProject)),
	}
}

// guarded leaves the scanner to a running bridge, and explains a task that only lingers.
func guarded[In, Out any](t *tools, act func(context.Context, In) (Out, error)) func(context.Context, In) (Out, error) {
	return func(ctx context.Context, in In) (out Out, err error) {
		if t.BridgeRunning != nil && t.BridgeRunning(ctx) {
			return out, errors.New("the bridge is running, so direct mode is read-only; use bridge mode, or stop the bridge")
		}
		out, err = act(ctx, in)
		if busy, ok := errors.AsType[*scanner.BusyError](err); ok && slices.ContainsFunc(busy.Tasks, t.tracker.Lingering) {
			err = fmt.Errorf("%w. That task is already cancelled, and clears about 13 s later", err)
		}
		return out, err
	}
}

type projectArgs struct {
	Name string `json:"project_name" desc:"A new name, which becomes a folder on the scanner's card."`
	UUID string `json:"project_uuid,omitempty" desc:"A new UUID. Leave it out to have one made."`
}

type createdProject struct {
	scanner.Project
	origin
}

func (t *tools) createProject(ctx context.Context, args projectArgs) (createdProject, error) {
	project, err := t.scanner.CreateProject(ctx, args.Name, args.UUID)
	return createdProject{project, t.origin()}, err
}

type domeArgs struct {
	ProjectName string `json:"project_name" desc:"The project's name, exactly as scanner_projects gives it."`
	ProjectUUID string `json:"project_uuid" desc:"The same project's UUID."`
	Mode        string `json:"scan_mode" desc:"A scanMode from scanner_scan_modes. STD_L0 is the quickest."`
	Color       bool   `json:"color" default:"false" desc:"Also take colour photos, which adds about 150 s."`
}

type areaArgs struct {
	domeArgs
	StartHA float64 `json:"start_ha" desc:"The window's left edge in radians, clockwise. It is wrapped into [0, 2π)."`
	DeltaHA float64 `json:"delta_ha" desc:"Its width in radians, above 0 and at most 2π."`
	StartVA float64 `json:"start_va" desc:"Its top edge in radians, down from straight up."`
	DeltaVA float64 `json:"delta_va" desc:"Its height in radians, above 0; with start_va at most π."`
}

type launched struct {
	taskSummary
	origin
}

func (t *tools) launchDome(ctx context.Context, args domeArgs) (launched, error) {
	return t.launch(ctx, args, nil)
}

func (t *tools) launchArea(ctx context.Context, args areaArgs) (launched, error) {
	return t.launch(
		ctx,
		args.domeArgs,
		&scanner.Window{StartHA: tzf.Wrap(args.StartHA), DeltaHA: args.DeltaHA, StartVA: args.StartVA, DeltaVA: args.DeltaVA},
	)
}

func (t *tools) launch(ctx context.Context, args domeArgs, window *scanner.Window) (launched, error) {
	project := scanner.Project{Name: args.ProjectName, UUID: args.ProjectUUID}
	started, err := t.scanner.Launch(ctx, scanner.NewRequest(project, args.Mode, args.Color, window))
	if started == nil {
		return launched{}, err
	}
	t.workers.Go(t.tracker.Launched(started))
	return launched{summaryOf(started.Task), t.origin()}, err
}

type cancelArgs struct {
	UUID string `json:"task_uuid" desc:"The taskUUID from the launch or from scanner_tasks."`
}

type cancelled struct {
	UUID   string `json:"cancelled"`
	Status int    `json:"status" desc:"The HTTP status of the scanner's answer."`
	Note   string `json:"note"`
	origin
}

func (t *tools) cancel(ctx context.Context, args cancelArgs) (cancelled, error) {
	status, err := t.scanner.Cancel(ctx, args.UUID)
	if err == nil {
		t.tracker.Cancelled(args.UUID)
	}
	const note = "The task stays listed for about 13 s. scanner_wait_for_scan returns when it has gone, and says " +
		"whether a partial scan was filed."
	return cancelled{args.UUID, status, note, t.origin()}, err
}

type deleteScanArgs struct {
	UUID string `json:"scan_uuid" desc:"The scanUUID from scanner_scans."`
}

type deleteProjectArgs struct {
	UUID string `json:"project_uuid" desc:"The projectUUID from scanner_projects."`
}

type deleted struct {
	Kind        string `json:"deleted"`
	ScanUUID    string `json:"scanUUID,omitempty"`
	ProjectUUID string `json:"projectUUID,omitempty"`
	ID          int    `json:"id_at_delete"`
	origin
}

func (t *tools) deleteScan(ctx context.Context, args deleteScanArgs) (deleted, error) {
	id, err := t.scanner.DeleteScan(ctx, args.UUID)
	return deleted{Kind: "scan", ScanUUID: args.UUID, ID: id, origin: t.origin()}, err
}

func (t *tools) deleteProject(ctx context.Context, args deleteProjectArgs) (deleted, error) {
	id, err := t.scanner.DeleteProject(ctx, args.UUID)
	return deleted{Kind: "project", ProjectUUID: args.UUID, ID: id, origin: t.origin()}, err
}
