package server

import (
	"context"
	"fmt"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device/jobs"
	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/plan"
	"github.com/devicemcp/devicemcp/lineus/internal/layer"
	"github.com/devicemcp/devicemcp/lineus/internal/scene"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

func (t *tools) jobTools() []mcpserver.Tool {
	return []mcpserver.Tool{
		mcpserver.NewTool(mcpserver.Decl{
			Name:        "get_job",
			Title:       "Follow a job",
			Hints:       local,
			Description: "Returns a job's state and progress, also for one from an earlier run of the server. With wait_s it first waits for the job to end.",
		}, t.getJob),
		mcpserver.NewTool(mcpserver.Decl{
			Name:  "resume_job",
			Title: "Resume a job",
			Hints: inking,
			Description: "Puts ink on paper: finishes an aborted, failed or interrupted job from the last point known to be drawn. " +
				"The paper must not have moved. It returns at once, with the figures of what is left.",
		}, t.resumeJob),
		mcpserver.NewTool(mcpserver.Decl{
			Name:        "get_sheet",
			Title:       "See the sheet",
			Hints:       local,
			Description: "Shows what jobs have drawn since new_sheet, so that you can find room for more. It comes from the saved jobs; the arm has no camera.",
		}, t.getSheet),
		mcpserver.NewTool(mcpserver.Decl{
			Name:        "new_sheet",
			Title:       "Start a new sheet",
			Hints:       mcpserver.Hints{Idempotent: true},
			Description: "Notes that the person has changed the paper, so that get_sheet starts blank. Nothing moves and no job is deleted.",
		}, func(context.Context, struct{}) (sheet, error) { return sheet{}, t.Jobs.NewSheet() }),
	}
}

// started is the result of every tool that starts the arm.
type started struct {
	JobID string `json:"job_id"`
	drawing.Report
	PenDownZ    any    `json:"pen_down_z" desc:"A number, or {min, max, clamped_at_max} where a pen plane makes it vary."`
	TravelSpeed int    `json:"travel_speed"`
	Simulated   bool   `json:"simulated"`
	Hint        string `json:"hint"`
}

type zRange struct {
	Min     int `json:"min"`
	Max     int `json:"max"`
	Clamped int `json:"clamped_at_max"` // points
}

func penDownZ(p motion.Program) any {
	z := zRange{Min: motion.Up}
	for _, s := range p.Strokes {
		for _, pos := range s {
			if z.Min, z.Max = min(z.Min, pos.Z), max(z.Max, pos.Z); pos.Z == motion.MaxDownZ {
				z.Clamped++
			}
		}
	}
	if z.Min >= z.Max {
		return z.Min
	}
	return z
}

func (t *tools) start(p *drawing.Plan, err error) (started, error) {
	if err != nil {
		return started{}, err
	}
	if err := p.Refusal(t.Arm); err != nil {
		return started{}, err
	}
	job, err := t.Jobs.Submit(p.Program, string(p.Order))
	return t.describe(job, p), err
}

func (t *tools) describe(job jobs.Job, p *drawing.Plan) started {
	return started{
		job.ID, p.Report(), penDownZ(p.Program), p.Program.Travel, t.Link.Mock,
		"The job runs in the background. Call get_job with wait_s 40 until its state is no longer queued or running.",
	}
}

type jobID struct {
	JobID string `json:"job_id" desc:"From a draw tool or get_status."`
}

func (t *tools) resumeJob(_ context.Context, in jobID) (started, error) {
	job, rest, err := t.Jobs.Resume(in.JobID)
	if err != nil {
		return started{}, err
	}
	strokes := t.Arm.OnPage(rest)
	return t.describe(job, &drawing.Plan{
		Source:   scene.Drawing{Stack: layer.Of(strokes)},
		Passes:   []drawing.Pass{{Strokes: strokes, Program: rest}},
		Order:    plan.Order(job.Order),
		Program:  rest,
		Estimate: t.Arm.Estimate(rest),
	}), nil
}

type jobArgs struct {
	jobID
	WaitS float64 `json:"wait_s" default:"0" min:"0" max:"3600" desc:"Wait up to this many seconds for the job to end. Most clients allow 40."`
}

type jobState struct {
	JobID     string     `json:"job_id"`
	State     jobs.State `json:"state" desc:"queued, running, done, aborted, error, or interrupted when its server ended first."`
	Progress  string     `json:"progress" desc:"Points known to be on paper, over all points."`
	ElapsedS  float64    `json:"elapsed_s"`
	EtaS      *float64   `json:"eta_s"`
	Error     *string    `json:"error"`
	Simulated bool       `json:"simulated"`
	Hint      string     `json:"hint,omitempty"`
}

func (t *tools) stateOf(job jobs.Job) jobState {
	s := jobState{
		JobID: job.ID, State: job.State, Progress: fmt.Sprintf("%d/%d", job.Drawn, job.Points),
		ElapsedS: drawing.Round(job.ElapsedS, 1), Simulated: t.Link.Mock,
	}
	if job.ETA > 0 {
		s.EtaS = new(drawing.Round(job.ETA.Seconds(), 1))
	}
	if job.Error != "" {
		s.Error = &job.Error
	}
	if job.State.Live() {
		s.Hint = "Call again with wait_s."
	} else if job.State != jobs.Done {
		s.Hint = "resume_job draws the rest, if the paper has not moved."
	}
	return s
}

func (t *tools) getJob(ctx context.Context, in jobArgs) (jobState, error) {
	waiting, cancel := context.WithTimeout(ctx, time.Duration(in.WaitS*float64(time.Second)))
	defer cancel()
	job, err := t.Jobs.Wait(waiting, in.JobID, func(job jobs.Job) {
		mcpserver.Progress(ctx, float64(job.Drawn), float64(job.Points), string(job.State))
	})
	return t.stateOf(job), err
}
