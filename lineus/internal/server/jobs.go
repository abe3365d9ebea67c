package server

import (
	"context"
	"fmt"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device/jobs"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/plot"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

func (t *tools) jobTools() []mcpserver.Tool {
	return []mcpserver.Tool{
		mcpserver.NewTool(mcpserver.Decl{
			Name:        "get_job",
			Title:       "Follow a job",
			Hints:       local,
			Description: "Returns a job's state and progress, also after a restart of the server.",
		}, t.getJob),
		mcpserver.NewTool(mcpserver.Decl{
			Name:  "resume_job",
			Title: "Resume a job",
			Hints: inking,
			Description: "Puts ink on paper: goes on with a waiting job once the person has changed the pen or paper, " +
				"or finishes a stopped one, whose paper must not have moved. Returns at once, with what is left.",
		}, t.resumeJob),
	}
}

type jobID struct {
	JobID string `json:"job_id" desc:"From a draw tool or get_status."`
}

type resumeArgs struct {
	jobID
	Sheet jobs.Paper `json:"sheet,omitempty" enum:"new,same" desc:"new: start its present sheet again on fresh paper. same: go on with whatever paper is there."`
	Ask   bool       `json:"ask" default:"true" desc:"Ask the person in a form, if the client has them. false if they have told you that all is ready."`
}

func (t *tools) resumeJob(ctx context.Context, in resumeArgs) (started, error) {
	if in.Ask && mcpserver.CanAsk(ctx) {
		if err := t.askToGoOn(ctx, in); err != nil {
			return started{}, err
		}
	}
	if err := ctx.Err(); err != nil {
		return started{}, err
	}
	job, rest, err := t.Jobs.Resume(ctx, in.JobID, in.Sheet)
	if err != nil {
		return started{}, err
	}
	return t.describe(job, rest, plot.Figures(t.Arm, rest, job.Order)), nil
}

// askToGoOn has the person confirm that they have done what a job waits for.
func (t *tools) askToGoOn(ctx context.Context, in resumeArgs) error {
	job, err := t.Jobs.Resumable(ctx, in.JobID, in.Sheet)
	if err != nil {
		return err
	}
	wait := job.Wait
	if in.Sheet == jobs.SamePaper {
		wait.Paper = false
	}
	startsAgain := in.Sheet == jobs.NewPaper && !wait.Paper // it will wait anew
	if job.State != jobs.Waiting || wait.Task() == "" || startsAgain {
		return nil
	}
	answer := mcpserver.Ask(ctx, mcpserver.Form{
		Message: "The Line-us is waiting. " + wait.Task(),
		Fields:  []mcpserver.Field{mcpserver.Checkbox("ready", "That is done; go on drawing")},
	})
	if !answer.Ticked("ready") {
		return fmt.Errorf("the person did not confirm, so job %s still waits. %s Call resume_job again when they are "+
			"ready, with ask false if they have told you so or saw no form", job.ID, wait.Task())
	}
	// Someone else may have resumed it while the form was up, and the answer was not about its next wait.
	now, err := t.Jobs.Get(job.ID)
	if err == nil && !now.Queued.Equal(job.Queued) {
		err = fmt.Errorf("job %s went on while the person was asked; follow it with get_job", job.ID)
	}
	return err
}

type jobArgs struct {
	jobID
	WaitS float64 `json:"wait_s" default:"0" min:"0" max:"3600" desc:"First wait up to this many seconds for it to end or need the person. Most clients allow 40."`
}

type jobState struct {
	JobID      string     `json:"job_id"`
	State      jobs.State `json:"state" desc:"queued, running, waiting, done, aborted, error or interrupted."`
	WaitingFor *waiting   `json:"waiting_for,omitempty"`
	Progress   string     `json:"progress" desc:"Points on paper, over all points."`
	ElapsedS   float64    `json:"elapsed_s"`
	EtaS       *float64   `json:"eta_s"`
	Error      *string    `json:"error"`
	Simulated  bool       `json:"simulated"`
	Hint       string     `json:"hint,omitempty"`
}

// waiting is what a job waits for. With none of these, it needs only to be resumed.
type waiting struct {
	Paper bool   `json:"paper,omitempty"`
	Pen   string `json:"pen,omitempty"`
	Sheet string `json:"sheet,omitempty"`
	Job   string `json:"job,omitempty"`
}

func (t *tools) stateOf(job jobs.Job) jobState {
	s := jobState{
		JobID:     job.ID,
		State:     job.State,
		Progress:  fmt.Sprintf("%d/%d", job.Drawn, job.Points),
		ElapsedS:  drawing.Round(job.ElapsedS, 1),
		Simulated: t.Link.Mock,
		Hint:      hint(job),
	}
	if job.ETA > 0 {
		s.EtaS = new(drawing.Round(job.ETA.Seconds(), 1))
	}
	if job.Error != "" {
		s.Error = &job.Error
	}
	if job.State == jobs.Waiting {
		s.WaitingFor = &waiting{job.Wait.Paper, job.Wait.Pen, job.Wait.Label, job.Behind}
	}
	return s
}

func hint(job jobs.Job) string {
	switch {
	case job.State == jobs.Done:
		return ""
	case job.State.Live():
		return "Call again with wait_s."
	case job.State != jobs.Waiting:
		return "resume_job draws the rest, if the paper has not moved."
	case job.Behind != "":
		return fmt.Sprintf("Job %s comes first. Finish that and then resume this one, or call abort.", job.Behind)
	case job.Wait.Task() == "":
		return "Its turn has come. Check that the pen and paper are the right ones, and call resume_job."
	}
	return "Tell the person: " + job.Wait.Task() + " Then call resume_job."
}

func (t *tools) getJob(ctx context.Context, in jobArgs) (jobState, error) {
	patience, cancel := context.WithTimeout(ctx, time.Duration(in.WaitS*float64(time.Second)))
	defer cancel()
	job, err := t.Jobs.Wait(patience, in.JobID, func(job jobs.Job) {
		mcpserver.Progress(ctx, float64(job.Drawn), float64(job.Points), string(job.State))
	})
	return t.stateOf(job), err
}
