package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device"
	"github.com/devicemcp/devicemcp/lineus/internal/device/jobs"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/lineus/internal/plot"
	"github.com/devicemcp/devicemcp/lineus/internal/settings"
	"github.com/devicemcp/devicemcp/shared/cli"
)

// liftTime is how long Ctrl-C waits for the arm to confirm that the pen is up.
const liftTime = 25 * time.Second

func plotFile(ctx context.Context, inv *invocation) error {
	flags := declareFileFlags(inv.Flags)
	rows := declareBatchFlags(inv.Flags)
	resume := inv.Flags.String("resume", "", "go on with this `JOB` instead of drawing a file")
	dryRun := inv.Flags.Bool("dry-run", false, "draw nothing: run round the outline with the pen up")
	var paper jobs.Paper
	inv.Flags.Func("sheet", "new waits for fresh paper; same draws on whatever is there", func(value string) error {
		paper = jobs.Paper(value)
		if paper != jobs.NewPaper && paper != jobs.SamePaper {
			return errors.New("must be new or same")
		}
		return nil
	})
	args, s, err := begin(inv, 0, 1)
	switch {
	case err != nil:
		return err
	case (len(args) == 1) == (*resume != ""):
		return cli.Usagef("give a file or --resume")
	case *resume != "" && *dryRun:
		return cli.Usagef("--dry-run is for a file")
	case *resume != "":
		return atArm(ctx, inv, s, func(d desk) error { return d.resume(ctx, *resume, paper) })
	}
	work, report, err := planWork(ctx, inv, s, flags, rows, args[0])
	if err != nil {
		return err
	}
	return atArm(ctx, inv, s, func(d desk) error {
		if !*dryRun {
			return d.draw(ctx, work, string(report.Order), paper)
		}
		if err := d.Jobs.AtRest(ctx); err != nil {
			return err
		}
		return d.Driver.Outline(ctx, s.Arm.Outline(plot.Strokes(s.Arm, work)))
	})
}

// planWork plans a file or a batch of it, and prints the figures.
func planWork(
	ctx context.Context, inv *invocation, s *settings.Settings, flags *fileFlags, rows *batchFlags, path string,
) (jobs.Work, drawing.Report, error) {
	if rows.given() {
		b, err := rows.plan(ctx, s, flags, path)
		if err != nil {
			return nil, drawing.Report{}, err
		}
		fmt.Fprintf(inv.Stdout, "%d sheets: %v\n", len(b), b.Report())
		return b.Work(), b.Report(), b.Refusal(s.Arm)
	}
	p, err := flags.plan(ctx, s, path)
	if err != nil {
		return nil, drawing.Report{}, err
	}
	fmt.Fprintln(inv.Stdout, p.Report())
	return plot.Work(p), p.Report(), p.Refusal(s.Arm)
}

// desk is the arm, and the person at the terminal beside it.
type desk struct {
	*device.Plotter
	*invocation
	keyboard *keyboard
	name     string
}

// atArm opens the arm for some work. However that ends, the pen is lifted.
func atArm(ctx context.Context, inv *invocation, s *settings.Settings, work func(desk) error) error {
	if ctx.Err() != nil {
		return errors.New("stopped before anything moved")
	}
	plotter, err := device.Open(s.Link, s.Arm)
	if err != nil {
		return err
	}
	d := desk{plotter, inv, &keyboard{out: inv.Stdout}, s.Link.Address()}
	if s.Link.Mock {
		d.name = "the simulator"
	}
	err = work(d)
	lifting, cancel := context.WithTimeout(context.WithoutCancel(ctx), liftTime)
	defer cancel()
	closing := plotter.Close(lifting)
	if left, ok := errors.AsType[unfinished](err); ok {
		err = d.explain(left.id)
	}
	return cmp.Or(closing, err)
}

// unfinished is a job that was left, and can be explained once the arm is at rest.
type unfinished struct{ id string }

func (u unfinished) Error() string { return "job " + u.id + " is unfinished" }

func (d desk) draw(ctx context.Context, work jobs.Work, order string, paper jobs.Paper) error {
	job, err := d.Jobs.Submit(ctx, work, order, paper)
	if err != nil {
		return err
	}
	return d.follow(ctx, job)
}

func (d desk) resume(ctx context.Context, id string, paper jobs.Paper) error {
	job, _, err := d.Jobs.Resume(ctx, id, paper)
	if err != nil {
		return err
	}
	return d.follow(ctx, job)
}

// follow shows a job's progress, and asks the person whenever it waits.
func (d desk) follow(ctx context.Context, job jobs.Job) error {
	fmt.Fprintf(d.Stdout, "Job %s is drawing on %s.\n", job.ID, d.name)
	for {
		bar := cli.NewBar(d.Stderr)
		job, err := d.Jobs.Wait(ctx, job.ID, func(job jobs.Job) {
			label := string(job.State)
			if job.ETA > 0 {
				label = job.ETA.Round(time.Second).String() + " left"
			}
			bar.Set(float64(job.Drawn), float64(job.Points), label)
		})
		bar.Clear()
		switch {
		case err != nil:
			return err
		case job.State == jobs.Done:
			fmt.Fprintf(d.Stdout, "Done in %.1f s.\n", job.ElapsedS)
			return nil
		case job.State != jobs.Waiting || job.Behind != "" || !d.askToGoOn(ctx, job.Wait):
			return unfinished{job.ID}
		}
		// Another process may have resumed or aborted it meanwhile.
		if now, err := d.Jobs.Get(job.ID); err != nil || now.State != jobs.Waiting || !now.Queued.Equal(job.Queued) {
			continue
		}
		if _, _, err := d.Jobs.Resume(ctx, job.ID, jobs.AnyPaper); err != nil {
			return err
		}
	}
}

func (d desk) askToGoOn(ctx context.Context, wait jobs.Wait) bool {
	question := cmp.Or(wait.Task(), "Check the pen and the paper.") + " Then press Enter."
	if wait.Pen != "" {
		question += " To set the pen's height first, type f and Enter."
	}
	for {
		answer, ok := d.keyboard.ask(ctx, question)
		if !ok || answer == "" {
			return ok
		}
		if answer == "f" {
			if err := d.fitPen(ctx); err != nil {
				fmt.Fprintln(d.Stderr, err)
			}
		}
	}
}

// explain says where a job stands and how to go on with it.
func (d desk) explain(id string) error {
	job, err := d.Jobs.Get(id)
	resume := "lineus-mcp plot --resume " + id
	switch {
	case err != nil || job.State == jobs.Done:
		return err
	case job.Behind != "":
		return fmt.Errorf("the job waits behind job %s. Finish that, and then: %s\nTo drop both: lineus-mcp call abort",
			job.Behind, resume)
	case job.State == jobs.Waiting:
		return fmt.Errorf("the job is waiting. %s\nWhen all is ready: %s", job.Wait.Task(), resume)
	}
	why := cmp.Or(job.Error, "it was "+string(job.State)+", and the pen is up")
	return fmt.Errorf("the job stopped at point %d of %d: %s\nTo finish it on the same paper: %s",
		job.Drawn, job.Points, why, resume)
}
