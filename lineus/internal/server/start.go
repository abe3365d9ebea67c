package server

import (
	"context"
	"fmt"

	"github.com/devicemcp/devicemcp/lineus/internal/device/jobs"
	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/plot"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/shared/schema"
)

// starting is what every draw tool takes.
type starting struct {
	onSheet
	DryRun bool `json:"dry_run,omitempty" desc:"Draw nothing: run round the outline with the pen up, to show where it lands."`
}

func (s starting) how() starting { return s }

type drawInput interface {
	input
	how() starting
}

func drawTool[In drawInput](t *tools, name, title, description string) mcpserver.Tool {
	decl := mcpserver.Decl{Name: name, Title: title, Description: description + draws, Hints: inking}
	return mcpserver.NewTool(decl, func(ctx context.Context, in In) (started, error) {
		p, err := inTurn(ctx, func() (*drawing.Plan, error) { return t.plan(ctx, in) })
		if err != nil {
			return started{}, err
		}
		return t.startPlan(ctx, p, in.how())
	})
}

// started is the result of every tool that starts the arm.
type started struct {
	JobID      string     `json:"job_id,omitempty"` // a dry run is no job
	State      jobs.State `json:"state,omitempty"`
	WaitingFor *waiting   `json:"waiting_for,omitempty"`
	Sheets     int        `json:"sheets,omitempty"` // if there are several
	drawing.Report
	PenDownZ    any    `json:"pen_down_z"` // a number, or a zRange where a pen plane makes it vary
	TravelSpeed int    `json:"travel_speed"`
	Simulated   bool   `json:"simulated"`
	Hint        string `json:"hint"`
}

// JSONSchema spares each draw tool a copy of the figures that plan_scene describes.
func (started) JSONSchema() *schema.Schema { return withFigures("job_id") }

// withFigures returns the schema of a result that has one field of its own beside the figures.
func withFigures(name string) *schema.Schema {
	return &schema.Schema{
		Type:       "object",
		Properties: schema.Properties{{Name: name, Schema: &schema.Schema{Type: "string"}}},
	}
}

func (t *tools) startPlan(ctx context.Context, p *drawing.Plan, how starting) (started, error) {
	if err := p.Refusal(t.Arm); err != nil {
		return started{}, err
	}
	t.inkUnder(p, how.onSheet)
	return t.start(ctx, plot.Work(p), p.Report(), how)
}

func (t *tools) start(ctx context.Context, work jobs.Work, report drawing.Report, how starting) (started, error) {
	if err := ctx.Err(); err != nil { // a caller that has given up must not start the arm
		return started{}, err
	}
	if how.DryRun {
		result := t.describe(jobs.Job{}, work, report)
		result.Hint = "The pen went round the outline without touching the paper. Send it again without dry_run to draw."
		return result, t.runOutline(ctx, work)
	}
	job, err := t.Jobs.Submit(ctx, work, string(report.Order), how.Sheet)
	return t.describe(job, work, report), err
}

func (t *tools) runOutline(ctx context.Context, work jobs.Work) error {
	if err := t.Jobs.AtRest(ctx); err != nil {
		return err
	}
	return t.Driver.Outline(ctx, t.Arm.Outline(plot.Strokes(t.Arm, work)))
}

func (t *tools) describe(job jobs.Job, work jobs.Work, report drawing.Report) started {
	state := t.stateOf(job)
	result := started{
		JobID:       job.ID,
		State:       job.State,
		WaitingFor:  state.WaitingFor,
		Report:      report,
		PenDownZ:    penDownZ(work),
		TravelSpeed: work[0].Program.Travel,
		Simulated:   t.Link.Mock,
		Hint:        state.Hint,
	}
	if sheets := work[len(work)-1].Sheet - work[0].Sheet + 1; sheets > 1 {
		result.Sheets = sheets
	}
	if job.State.Live() {
		result.Hint = "Call get_job with wait_s 40 until the job's state is no longer queued or running."
		if work[0].Pen != "" && job.Drawn < job.Until {
			result.Hint += fmt.Sprintf(" It starts with the pen that is fitted, which should be %q.", work[0].Pen)
		}
	}
	return result
}

type zRange struct {
	Min     int `json:"min"`
	Max     int `json:"max"`
	Clamped int `json:"clamped_at_max"` // points
}

func penDownZ(work jobs.Work) any {
	z := zRange{Min: motion.Up}
	for _, pass := range work {
		for _, stroke := range pass.Program.Strokes {
			for _, pos := range stroke {
				z.Min = min(z.Min, pos.Z)
				z.Max = max(z.Max, pos.Z)
				if pos.Z == motion.MaxDownZ {
					z.Clamped++
				}
			}
		}
	}
	if z.Min >= z.Max {
		return z.Min
	}
	return z
}
