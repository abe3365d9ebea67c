package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/devicemcp/devicemcp/lineus/internal/device/driver"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

func (t *tools) armTools() []mcpserver.Tool {
	return []mcpserver.Tool{
		mcpserver.NewTool(mcpserver.Decl{
			Name:        "get_status",
			Title:       "Check the arm",
			Hints:       looking,
			Description: "Says within 3 s whether the arm answers, and gives the page, the reach and the recent jobs. Connecting to an idle arm may make it go home.",
		}, t.getStatus),
		mcpserver.NewTool(mcpserver.Decl{
			Name:  "abort",
			Title: "Stop drawing",
			Stops: true,
			Hints: mcpserver.Hints{Destructive: true, Idempotent: true, OpenWorld: true},
			Description: "Stops every queued and running job on this arm, lifts the pen and goes home. The move under way ends first. " +
				"resume_job carries on later, so this is also the way to pause.",
		}, t.abort),
		mcpserver.NewTool(mcpserver.Decl{
			Name:        "home",
			Title:       "Go home",
			Hints:       mcpserver.Hints{Idempotent: true, OpenWorld: true},
			Description: "Lifts the pen and moves the arm to its resting place. It is refused during a job, which goes home by itself.",
		}, t.home),
	}
}

type status struct {
	Connected   bool   `json:"connected"`
	Arm         string `json:"arm" desc:"ready, drawing, absent, hung, or busy with another server."`
	Host        string `json:"host"`
	Error       string `json:"error,omitempty"`
	Banner      string `json:"banner,omitempty"`
	Diagnostics string `json:"diagnostics,omitempty"`
	Simulated   bool   `json:"simulated"`
	Page        struct {
		Width  float64 `json:"width"`
		Height float64 `json:"height"`
	} `json:"page_mm"`
	Envelope     envelope   `json:"envelope_mm"`
	SpeedDefault int        `json:"speed_default"`
	FilesDir     string     `json:"files_dir"`
	LastJob      *jobState  `json:"last_job"`
	RecentJobs   []jobState `json:"recent_jobs" desc:"Newest first."`
}

type envelope struct {
	UMin float64 `json:"u_min"`
	VMin float64 `json:"v_min"`
	UMax float64 `json:"u_max"`
	VMax float64 `json:"v_max"`
	Note string  `json:"note"`
}

func (t *tools) getStatus(ctx context.Context, _ struct{}) (status, error) {
	const recent = 5
	said, err := t.Driver.Status(ctx)
	box := t.Arm.EnvelopeBounds()
	s := status{
		Connected:    err == nil,
		Arm:          "ready",
		Host:         t.Link.Host,
		Banner:       said.Banner,
		Diagnostics:  said.Diagnostics,
		Simulated:    t.Link.Mock,
		SpeedDefault: t.Arm.Speed(nil),
		FilesDir:     string(t.FilesDir),
		Envelope: envelope{
			drawing.Round(box.Min.X, 1),
			drawing.Round(box.Min.Y, 1),
			drawing.Round(box.Max.X, 1),
			drawing.Round(box.Max.Y, 1),
			"The box round the reach, which is a segment of a circle: its far corners are out of reach, and so is a strip by the body. Previews draw the true outline.",
		},
	}
	s.Page.Width, s.Page.Height = t.Arm.Page().Max.X, t.Arm.Page().Max.Y
	switch {
	case errors.Is(err, driver.ErrHung):
		s.Arm = "hung"
	case errors.Is(err, driver.ErrBusy):
		s.Arm = "busy"
	case err != nil:
		s.Arm = "absent"
	case said.Drawing:
		s.Arm = "drawing"
	}
	if err != nil {
		s.Error = err.Error()
	}
	all := t.Jobs.List()
	for _, job := range all[:min(recent, len(all))] {
		if fresh, err := t.Jobs.Get(job.ID); err == nil {
			job = fresh
		}
		s.RecentJobs = append(s.RecentJobs, t.stateOf(job))
	}
	if len(all) > 0 {
		s.LastJob = &s.RecentJobs[0]
	}
	return s, nil
}

type aborted struct {
	AbortedJobs int      `json:"aborted_jobs"`
	JobIDs      []string `json:"job_ids"`
	Note        string   `json:"note"`
	Simulated   bool     `json:"simulated"`
}

func (t *tools) abort(context.Context, struct{}) (aborted, error) {
	const patience = 2500 * time.Millisecond
	ids, err := t.Jobs.Abort()
	result := aborted{len(ids), ids, "The pen lifts when the move under way has ended. get_job confirms it.", t.Link.Mock}
	if len(ids) > 0 {
		return result, err
	}
	select {
	case homed := <-t.goHome():
		if result.Note = "There was no job. The pen is up and the arm is home."; homed.err != nil {
			result.Note = "There was no job, and the pen could not be lifted: " + homed.err.Error()
		}
	case <-time.After(patience):
		result.Note = "There was no job. The arm has not yet answered the order to lift and go home."
	}
	return result, nil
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
	if live := t.Jobs.Live(); len(live) > 0 {
		return homed{}, fmt.Errorf(
			"job %s is %s, and goes home when it ends; call abort to stop it and go home now",
			live[0].ID,
			live[0].State,
		)
	}
	select {
	case h := <-t.goHome():
		return h, h.err
	case <-ctx.Done():
		return homed{}, ctx.Err()
	}
}
