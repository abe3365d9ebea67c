package run

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/export"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/grant"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/store"
	"github.com/devicemcp/devicemcp/trimblex9/internal/recipe"
)

// action is one go at an action step. After a restart it is done again from the top, and finds the jobs it had made.
type action struct {
	*Runs
	run  record
	made int // jobs so far
}

// convert passes a value through JSON.
func convert[T any](value any) (converted T, err error) {
	data, err := json.Marshal(value)
	if err == nil {
		err = json.Unmarshal(data, &converted)
	}
	return converted, err
}

// arguments returns the current step's arguments, filled in.
func arguments[T any](r record) (args T, err error) {
	_, definition := r.current()
	filled, err := recipe.Fill(definition.Arguments, r.Run)
	if err != nil {
		return args, err
	}
	args, err = convert[T](filled)
	if err != nil {
		return args, api.InvalidRequest.Errorf("step %s: %s", definition.StepID, api.Explain(err))
	}
	return args, nil
}

func scanRequest(r record) (api.ScanRequest, error) {
	request, err := arguments[api.ScanRequest](r)
	request.ProjectID = r.ProjectID
	return request, err
}

func (a *action) perform(ctx context.Context) (output any, err error) {
	switch _, definition := a.run.current(); definition.OperationID {
	case recipe.StartScan:
		request, err := scanRequest(a.run)
		if err != nil {
			return nil, err
		}
		j, err := a.scan(ctx, request)
		if err != nil {
			return nil, err
		}
		return api.Object{"job_id": j.JobID, "scan_id": j.Result.ScanID}, nil
	case recipe.AimFromPreview:
		return a.aim(ctx)
	case recipe.ExportPoints:
		return a.export(ctx)
	}
	return a.measureOpening(ctx)
}

func (a *action) scan(ctx context.Context, request api.ScanRequest) (api.Job, error) {
	return a.job(ctx, func(origin job.Origin) (api.Job, error) { return a.Queue.Request(ctx, origin, request) })
}

func (a *action) aim(ctx context.Context) (api.Aim, error) {
	request, err := arguments[api.AimRequest](a.run)
	if err != nil {
		return api.Aim{}, err
	}
	return a.Catalogue.Aim(ctx, request)
}

func (a *action) export(ctx context.Context) (api.Export, error) {
	args, err := arguments[struct {
		ScanID string `json:"scan_id"`
		api.ExportRequest
	}](a.run)
	if err != nil {
		return api.Export{}, err
	}
	j, err := a.job(ctx, func(origin job.Origin) (api.Job, error) {
		return a.Exports.Start(ctx, origin, args.ScanID, args.ExportRequest)
	})
	if err != nil {
		return api.Export{}, err
	}
	return export.Get(a.DB, j.Result.ExportID)
}

// job returns the step's next job once it has succeeded, starting it only if an earlier go did not.
func (a *action) job(ctx context.Context, start func(job.Origin) (api.Job, error)) (api.Job, error) {
	if a.made == len(a.run.Jobs) {
		started, err := start(job.Origin{Caller: a.run.Starter, RunID: a.run.RunID, Hold: a.run.Hold, Attach: a.attach})
		if err != nil {
			return api.Job{}, err
		}
		a.run.Jobs = append(a.run.Jobs, started.JobID)
		a.run.Hold = a.run.Hold && started.Kind != api.ScanJob
	}
	id := a.run.Jobs[a.made]
	a.made++
	var j job.Record
	err := a.DB.Await(ctx, func() (bool, error) {
		before := j.State
		var err error
		j, err = job.Get(a.DB, id)
		if err == nil && j.State != before {
			err = a.edit(ctx, a.run.RunID, func(tx *store.Tx, r *record) error { return r.follow(tx, j.Job) })
		}
		return j.State.Final(), err
	})
	switch {
	case err != nil:
		return api.Job{}, err
	case j.State == api.Failed:
		return api.Job{}, api.Conflict.Errorf("its %s job failed: %v", j.Kind, j.Problem)
	case j.State == api.Cancelled && j.CancelledBy != "" && j.CancelledBy != a.run.StartedBy:
		return api.Job{}, calledOff{j.Job}
	case j.State == api.Cancelled:
		return api.Job{}, api.Conflict.Errorf("its %s job was cancelled: %s", j.Kind, j.CancelReason)
	}
	return j.Job, nil
}

// calledOff is a job that a person denied or stopped. That is their decision about its run, and no failure.
type calledOff struct{ job api.Job }

func (c calledOff) Error() string { return c.job.CancelReason }

func (a *action) attach(tx *store.Tx, jobID string) error {
	return editIn(tx, a.run.RunID, func(tx *store.Tx, r *record) error {
		step, _ := r.current()
		step.JobID = &jobID
		r.Jobs = append(r.Jobs, jobID)
		j, err := job.Get(tx, jobID)
		r.Hold = r.Hold && j.Kind != api.ScanJob
		return errors.Join(err, r.follow(tx, j.Job))
	})
}

// follow shows a job's state in the run, and notes who allowed it. It may see the same state twice.
func (r *record) follow(tx *store.Tx, j api.Job) error {
	r.goOn()
	if j.State == api.AwaitingApproval {
		r.waitFor(api.ForApproval)
	}
	if j.ApprovedBy != "" && !slices.Contains(r.Approved, j.JobID) {
		r.Approved = append(r.Approved, j.JobID)
		r.Interventions.Approvals++
		r.Interventions.Total++
	}
	if j.GrantID == "" ||
		slices.ContainsFunc(r.AuthorizedBy, func(a api.Authorization) bool { return a.GrantID == j.GrantID }) {
		return nil
	}
	g, _, err := grant.Get(tx, j.GrantID)
	r.AuthorizedBy = append(r.AuthorizedBy, api.Authorization{GrantID: g.GrantID, GrantedBy: g.GrantedBy, Note: g.Note})
	return err
}
