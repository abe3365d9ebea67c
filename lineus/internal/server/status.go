package server

import (
	"context"
	"errors"

	"github.com/devicemcp/devicemcp/lineus/internal/device/driver"
	"github.com/devicemcp/devicemcp/lineus/internal/device/jobs"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing"
	"github.com/devicemcp/devicemcp/shared/schema"
)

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
	Envelope     envelope    `json:"envelope_mm"`
	SpeedDefault int         `json:"speed_default"`
	FilesDir     string      `json:"files_dir"`
	LastJob      *listedJob  `json:"last_job"`
	RecentJobs   []listedJob `json:"recent_jobs" desc:"Newest first."`
}

// listedJob is a job in the status, whose schema would only repeat get_job's.
type listedJob jobState

func (listedJob) JSONSchema() *schema.Schema { return &schema.Schema{Description: "As from get_job."} }

type envelope struct {
	UMin float64 `json:"u_min"`
	VMin float64 `json:"v_min"`
	UMax float64 `json:"u_max"`
	VMax float64 `json:"v_max"`
	Note string  `json:"note"`
}

const envelopeNote = "The box round the reach, which is a segment of a circle: its far corners are out of reach, " +
	"and so is a strip by the body. Previews draw the true outline."

func (t *tools) getStatus(ctx context.Context, _ struct{}) (status, error) {
	said, err := t.Driver.Status(ctx)
	box := t.Arm.EnvelopeBounds()
	s := status{
		Connected:    err == nil,
		Arm:          condition(said, err),
		Host:         t.Link.Host,
		Banner:       said.Banner,
		Diagnostics:  said.Diagnostics,
		Simulated:    t.Link.Mock,
		SpeedDefault: t.Arm.Speed(nil),
		FilesDir:     string(t.FilesDir),
		Envelope: envelope{
			UMin: drawing.Round(box.Min.X, 1),
			VMin: drawing.Round(box.Min.Y, 1),
			UMax: drawing.Round(box.Max.X, 1),
			VMax: drawing.Round(box.Max.Y, 1),
			Note: envelopeNote,
		},
		RecentJobs: t.recentJobs(),
	}
	s.Page.Width = t.Arm.Page().Max.X
	s.Page.Height = t.Arm.Page().Max.Y
	if err != nil {
		s.Error = err.Error()
	}
	if len(s.RecentJobs) > 0 {
		s.LastJob = &s.RecentJobs[0]
	}
	return s, nil
}

func condition(said driver.Status, err error) string {
	switch {
	case errors.Is(err, driver.ErrHung):
		return "hung"
	case errors.Is(err, driver.ErrBusy):
		return "busy"
	case err != nil:
		return "absent"
	case said.Drawing:
		return "drawing"
	}
	return "ready"
}

// recentJobs returns the latest jobs, and any older one that is first in line.
func (t *tools) recentJobs() (listed []listedJob) {
	const recent = 5
	for i, job := range t.Jobs.List() {
		if i >= recent && job.State != jobs.Waiting {
			continue
		}
		if fresh, err := t.Jobs.Get(job.ID); err == nil {
			job = fresh
		}
		if i < recent || job.Behind == "" {
			listed = append(listed, listedJob(t.stateOf(job)))
		}
	}
	return listed
}
