package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device"
	"github.com/devicemcp/devicemcp/lineus/internal/device/jobs"
	"github.com/devicemcp/devicemcp/lineus/internal/settings"
	"github.com/devicemcp/devicemcp/shared/cli"
)

// liftTime is how long Ctrl-C waits for the arm to confirm that the pen is up.
const liftTime = 25 * time.Second

func plot(ctx context.Context, inv *invocation) error {
	flags := declareFileFlags(inv.Flags)
	resume := inv.Flags.String("resume", "", "finish this `JOB` instead of drawing a file")
	args, s, err := begin(inv, 0, 1)
	if err != nil {
		return err
	} else if (len(args) == 1) == (*resume != "") {
		return cli.Usagef("give a file or --resume")
	}
	if *resume != "" {
		return runJob(ctx, inv, s, func(q *jobs.Queue) (jobs.Job, error) {
			job, _, err := q.Resume(*resume)
			return job, err
		})
	}
	p, err := flags.plan(ctx, s, args[0])
	if err != nil {
		return err
	}
	fmt.Fprintln(inv.Stdout, p.Report())
	if err := p.Refusal(s.Arm); err != nil {
		return err
	}
	return runJob(ctx, inv, s, func(q *jobs.Queue) (jobs.Job, error) { return q.Submit(p.Program, string(p.Order)) })
}

// runJob starts a job and shows its progress. When ctx ends it lifts the pen.
func runJob(
	ctx context.Context,
	inv *invocation,
	s *settings.Settings,
	start func(*jobs.Queue) (jobs.Job, error),
) error {
	if ctx.Err() != nil {
		return errors.New("stopped before anything moved")
	}
	st, err := device.Open(s.Link, s.Arm)
	if err != nil {
		return err
	}
	job, err := start(st.Jobs)
	if err == nil {
		where := s.Link.Address()
		if s.Link.Mock {
			where = "the simulator"
		}
		fmt.Fprintf(inv.Stdout, "Job %s is drawing on %s.\n", job.ID, where)
		bar := cli.NewBar(inv.Stderr)
		_, err = st.Jobs.Wait(ctx, job.ID, func(job jobs.Job) {
			label := string(job.State)
			if job.ETA > 0 {
				label = job.ETA.Round(time.Second).String() + " left"
			}
			bar.Set(float64(job.Drawn), float64(job.Points), label)
		})
		bar.Clear()
	}
	lifting, cancel := context.WithTimeout(context.WithoutCancel(ctx), liftTime)
	defer cancel()
	if err := errors.Join(err, st.Close(lifting)); err != nil {
		return err
	}

	if job, err = st.Jobs.Get(job.ID); err != nil {
		return err
	} else if job.State == jobs.Done {
		fmt.Fprintf(inv.Stdout, "Done in %.1f s.\n", job.ElapsedS)
		return nil
	}
	return fmt.Errorf("the job stopped at point %d of %d: %s\nTo finish it on the same paper: lineus-mcp plot --resume %s",
		job.Drawn, job.Points, cmp.Or(job.Error, "it was "+string(job.State)+", and the pen is up"), job.ID)
}
