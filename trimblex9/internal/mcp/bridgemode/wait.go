package bridgemode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/shared/clock"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
	"github.com/devicemcp/devicemcp/trimblex9/internal/httplink"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func (t *tools) waitTools() []mcpserver.Tool {
	return []mcpserver.Tool{
		mcpserver.NewTool(reads(
			"scanner_wait_for_job",
			"Wait for a job",
			"Waits until a job has succeeded, failed or been cancelled; done is true for all three, so read job.state. "+
				"If timed_out, call again: the job goes on.",
		), t.waitForJob),
		mcpserver.NewTool(reads("scanner_wait_for_run", "Wait for a run",
			"Waits until a run has ended, or waits for an approval or an answer. If timed_out, call again."), t.waitForRun),
		mcpserver.NewTool(reads(
			"scanner_wait_for_registration",
			"Wait for the registration",
			"Waits until the latest dome has been placed among the others and the mission judged again, and gives each "+
				"station's verdict. If timed_out, call again.",
		), t.waitForRegistration),
	}
}

type timeoutArg struct {
	TimeoutS *int `json:"timeout_s,omitempty" desc:"Seconds to wait, 1 to 7200. Left out, it is 40, which every client allows."`
}

func (in timeoutArg) limit() time.Duration {
	if in.TimeoutS == nil {
		return mcpserver.MaxWait
	}
	return time.Duration(min(max(*in.TimeoutS, 1), 7200)) * time.Second
}

// waited is how a wait ended, and what it last saw.
type waited struct {
	Job                json.RawMessage `json:"job,omitempty"`
	Run                json.RawMessage `json:"run,omitempty"`
	Registration       document        `json:"registration,omitempty"`
	Done               bool            `json:"done"`
	TimedOut           bool            `json:"timed_out"`
	WaitingForApproval *bool           `json:"waiting_for_approval,omitempty"`
	ElapsedS           float64         `json:"elapsed_s"`
	Note               string          `json:"note,omitempty"`
}

func (w waited) content(err error) (mcpserver.Content, error) {
	text, _ := json.Marshal(w) // its parts came from JSON
	return alone(json.RawMessage(text), err)
}

// outage is how long a wait bears with a bridge that it has reached before, which may be restarting.
const outage = 15 * time.Second

// poll reads a route, quickly at first and then each second, until over says so or time runs out.
func poll[T any](
	ctx context.Context,
	t *tools,
	target bridgeclient.Route,
	limit time.Duration,
	over func(T) bool,
) (last bridgeclient.Reply[T], w waited, err error) {
	began := time.Now()
	var heard time.Time
	for {
		reply, err := bridgeclient.Call[T](ctx, t.agent.Within(min(outage, max(limit, time.Second))), target, nil)
		if _, away := errors.AsType[*httplink.Unreachable](err); err == nil {
			last, heard = reply, time.Now()
		} else if !away || time.Since(heard) > outage {
			return last, w, err
		}
		elapsed := time.Since(began)
		w.ElapsedS = elapsed.Round(100 * time.Millisecond).Seconds()
		if err == nil && over(last.Value) {
			return last, w, nil
		}
		if elapsed >= limit {
			w.TimedOut, w.Note = true, "Not over yet. Call again to go on waiting."
			return last, w, nil
		}
		if clock.Sleep(ctx, min(50*time.Millisecond+elapsed/10, time.Second, limit-elapsed)) != nil {
			return last, w, ctx.Err()
		}
	}
}

const approvalNote = "The scan waits for approval. " +
	"Ask the operator to approve it in the " + webUI + ", then wait again."

func (t *tools) waitForJob(ctx context.Context, in struct {
	jobArg
	timeoutArg
	ReturnOnApproval bool `json:"return_on_approval" default:"true" desc:"Return at once if the job waits for approval."`
}) (mcpserver.Content, error) {
	j, w, err := poll(ctx, t, to(route.Job, in.JobID), in.limit(), func(j api.Job) bool {
		if j.Progress != nil {
			mcpserver.Progress(ctx, 100**j.Progress, 100, j.Phase)
		}
		return j.State.Final() || in.ReturnOnApproval && j.State == api.AwaitingApproval
	})
	w.Job = j.Raw
	w.Done = j.Value.State.Final()
	w.WaitingForApproval = new(j.Value.State == api.AwaitingApproval)
	if w.Done && j.Value.Kind == api.ScanJob {
		t.unfinished.take(j.Value.ProjectID)
	}
	if *w.WaitingForApproval {
		w.Note = approvalNote
	}
	return w.content(err)
}

func (t *tools) waitForRun(ctx context.Context, in struct {
	runArg
	timeoutArg
}) (mcpserver.Content, error) {
	r, w, err := poll(ctx, t, to(route.Run, in.RunID), in.limit(), func(r api.Run) bool {
		for i, step := range r.Steps {
			if step.State == api.Running {
				mcpserver.Progress(ctx, float64(i), float64(len(r.Steps)), step.StepID)
			}
		}
		return r.State != api.Running
	})
	w.Run, w.Done = t.shownRun(ctx, r.Raw), r.Value.State.Final()
	if waiting := r.Value.WaitingFor; waiting != nil && *waiting == api.ForApproval {
		w.WaitingForApproval, w.Note = new(true), approvalNote
	} else if waiting != nil {
		w.Note = t.whatNext(ctx, in.RunID)
	}
	return w.content(err)
}

// whatNext says how to answer the step that a run waits at.
func (t *tools) whatNext(ctx context.Context, runID string) string {
	run, r, err := t.runAndRecipe(ctx, runID)
	if err != nil || run.CurrentStepID == nil {
		return "A step waits for an answer; scanner_recipe describes it."
	}
	step := definition(r, *run.CurrentStepID)
	return fmt.Sprintf("Step '%s' waits: %s. The recipe says: %s", step.StepID, handling(step, runID), step.Instructions)
}

func (t *tools) waitForRegistration(ctx context.Context, in struct {
	projectArg
	timeoutArg
}) (mcpserver.Content, error) {
	// A dome's registration begins only when its scan ends. A bridge that cannot list jobs is taken to have none.
	underWay := func(j api.Job) bool {
		return isDomeOf(in.ProjectID, j) && (j.State == api.Queued || j.State == api.Running)
	}
	began := time.Now()
	listing := to(route.Jobs).Query("project_id", in.ProjectID)
	_, scanning, _ := poll(ctx, t, listing, in.limit(), func(jobs []api.Job) bool {
		return !slices.ContainsFunc(jobs, underWay)
	})
	if scanning.TimedOut {
		return scanning.content(nil)
	}
	left := in.limit() - time.Since(began)
	r, w, err := poll(ctx, t, to(route.Registration, in.ProjectID), left, func(r report.Registration) bool {
		return r.RegisteringJobID == nil
	})
	w.ElapsedS = time.Since(began).Round(100 * time.Millisecond).Seconds()
	w.Registration = parse(r.Raw)
	w.Done = !w.TimedOut
	if w.Done && err == nil {
		t.unfinished.take(in.ProjectID)
	}
	for _, detail := range []string{"pairs", "rejected_pairs", "walls"} {
		delete(w.Registration, detail)
	}
	return w.content(err)
}
