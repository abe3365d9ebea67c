package server

import (
	"context"
	"errors"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device/driver"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

func (t *tools) armTools() []mcpserver.Tool {
	return []mcpserver.Tool{
		mcpserver.NewTool(mcpserver.Decl{
			Name:  "get_status",
			Title: "Check the arm",
			Hints: looking,
			Description: "Says within 3 s whether the arm answers, and gives the page, the reach and the recent jobs. " +
				"Connecting to an idle arm may make it go home.",
		}, t.getStatus),
		mcpserver.NewTool(mcpserver.Decl{
			Name:  "abort",
			Title: "Stop drawing",
			Stops: true,
			Hints: mcpserver.Hints{Destructive: true, Idempotent: true, OpenWorld: true},
			Description: "Stops every queued, running and waiting job, lifts the pen and goes home. " +
				"resume_job carries on later, so this is also the way to pause.",
		}, t.abort),
		mcpserver.NewTool(mcpserver.Decl{
			Name:        "home",
			Title:       "Go home",
			Hints:       moving,
			Description: "Lifts the pen and moves the arm to its resting place. It is refused during a job.",
		}, t.home),
		mcpserver.NewTool(mcpserver.Decl{
			Name:        "fit_pen",
			Title:       "Fit a pen",
			Hints:       moving,
			Description: "Parks the arm so that a pen can be fitted, and says what the person should do next.",
		}, t.fitPen),
	}
}

type aborted struct {
	AbortedJobs int      `json:"aborted_jobs"`
	JobIDs      []string `json:"job_ids"`
	Note        string   `json:"note"`
	Simulated   bool     `json:"simulated"`
}

func (t *tools) abort(context.Context, struct{}) (aborted, error) {
	ids, underWay, err := t.Jobs.Abort()
	result := aborted{AbortedJobs: len(ids), JobIDs: ids, Simulated: t.Link.Mock}
	if underWay {
		result.Note = "The pen lifts when the move under way has ended. get_job confirms it."
		return result, err
	}
	const patience = 2500 * time.Millisecond
	result.Note = "No job was drawing. "
	select {
	case homed := <-t.goHome():
		if homed.err != nil {
			result.Note += "The pen could not be lifted: " + homed.err.Error()
		} else {
			result.Note += "The pen is up and the arm is home."
		}
	case <-time.After(patience):
		result.Note += "The arm has not yet answered the order to lift and go home."
	}
	return result, err
}

type homed struct {
	Result    string `json:"result" desc:"The arm's reply."`
	Simulated bool   `json:"simulated"`
	err       error
}

// goHome outlives its caller, so that a cancelled call cannot leave the pen down.
func (t *tools) goHome() <-chan homed {
	done := make(chan homed, 1)
	started := t.homing.Go(func(context.Context) {
		ctx, cancel := context.WithTimeoutCause(context.Background(), mcpserver.MaxWait, driver.ErrHung)
		defer cancel()
		h := homed{Simulated: t.Link.Mock}
		h.err = rescue.Call(func() (err error) { h.Result, err = t.Driver.Home(ctx); return err })
		done <- h
	})
	if !started {
		done <- homed{err: errors.New("the server is shutting down")}
	}
	return done
}

func (t *tools) home(ctx context.Context, _ struct{}) (homed, error) {
	if err := t.Jobs.AtRest(ctx); err != nil {
		return homed{}, err
	}
	select {
	case h := <-t.goHome():
		return h, h.err
	case <-ctx.Done():
		return homed{}, ctx.Err()
	}
}

type fitArgs struct {
	Lower bool `json:"lower" default:"false" desc:"Hold it at drawing height, to set the nib against. A pen in the holder will leave a dot."`
}

type fitting struct {
	Hint      string `json:"hint"`
	Simulated bool   `json:"simulated"`
}

func (t *tools) fitPen(ctx context.Context, in fitArgs) (fitting, error) {
	if err := t.Jobs.AtRest(ctx); err != nil {
		return fitting{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, mcpserver.MaxWait, driver.ErrHung)
	defer cancel()
	hint := driver.FittingAdvice + " Then call fit_pen with lower true. If the new pen is in already, " +
		"its nib should now clear the paper."
	if in.Lower {
		hint = driver.LoweredAdvice + " Then call fit_pen again to lift it."
	}
	return fitting{hint, t.Link.Mock}, t.Driver.FitPen(ctx, in.Lower)
}
