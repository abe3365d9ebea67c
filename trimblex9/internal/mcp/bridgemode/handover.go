package bridgemode

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/download"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/longcall"
)

// handoverPatience is longer than the largest survey takes on the smallest bridge.
const handoverPatience = 6 * time.Hour

type handoverArgs struct {
	projectArg
	Name      string `json:"name,omitempty" desc:"What the files' names start with. Left out, the project's name."`
	Imperial  bool   `json:"imperial,omitempty" desc:"Draw the plans in feet and inches."`
	Overwrite bool   `json:"overwrite" default:"false" desc:"Replace files of those names."`
}

type handedOver struct {
	Done     bool     `json:"done"`
	Paths    []string `json:"paths"`
	Warnings []string `json:"warnings,omitempty"`
}

func (t *tools) handoverTool() mcpserver.Tool {
	decl := writes(
		"scanner_hand_over",
		"Hand the survey over",
		"Makes the client's files and saves them in the download directory: a report with a 3D view, the plans and "+
			"the point clouds. Nothing moves. Call it after the sign-off, and pass on its warnings.",
	)
	return mcpserver.NewTool(decl, func(ctx context.Context, in handoverArgs) (mcpserver.Content, error) {
		result, done, err := t.handovers.Do(ctx, t.workers, longcall.Work[handedOver]{
			Key:     longcall.Key(decl.Name, in),
			Outputs: func(h handedOver) []string { return h.Paths },
			Run:     func(ctx context.Context) (handedOver, error) { return t.handOver(ctx, in) },
		})
		if done || err != nil {
			return alone(result, err)
		}
		return callAgain(decl), nil
	})
}

func (t *tools) handOver(ctx context.Context, in handoverArgs) (result handedOver, err error) {
	projectName, err := t.projectName(ctx, in.ProjectID)
	if err != nil {
		return result, err
	}
	made, err := t.currentHandover(ctx, in.ProjectID, api.HandoverRequest{Imperial: in.Imperial})
	if err != nil {
		return result, err
	}
	stem := cmp.Or(in.Name, download.Name(projectName))
	// A name that is taken shows before anything is saved, so that no set is half old and half new.
	for _, f := range made.Files {
		probe, err := t.Downloads.Create(stem+"-"+f.Name, in.Overwrite)
		if err != nil {
			return result, err
		}
		_ = probe.Close() // uncommitted, it leaves nothing
	}
	for i, f := range made.Files {
		mcpserver.Progress(ctx, 80+20*float64(i)/float64(len(made.Files)), 100, "saving "+f.Name)
		from := to(route.HandoverFile, in.ProjectID, made.HandoverID, f.Name)
		file, err := t.save(ctx, from, download.Target{Overwrite: in.Overwrite}, stem+"-"+f.Name, saved{})
		if err != nil {
			return result, fmt.Errorf("saved %d of %d files, and then: %w", i, len(made.Files), err)
		}
		result.Paths = append(result.Paths, file.Path)
	}
	result.Done = true
	result.Warnings = made.Warnings
	if !made.Current {
		result.Warnings = append(result.Warnings, "The project changed while these were made. Hand it over again.")
	}
	return result, nil
}

// currentHandover has the bridge make one, unless its last still shows the project as it is.
func (t *tools) currentHandover(ctx context.Context, projectID string, how api.HandoverRequest) (api.Handover, error) {
	last, err := bridgeclient.Call[api.Handover](ctx, t.agent, to(route.Handover, projectID), nil)
	if err == nil && last.Value.Current && last.Value.HandoverRequest == how {
		return last.Value, nil
	}
	started, err := bridgeclient.Call[api.Job](ctx, t.agent, to(route.StartHandover, projectID), how)
	if err != nil {
		return api.Handover{}, err
	}
	ended, _, err := poll(ctx, t, to(route.Job, started.Value.JobID), handoverPatience, func(j api.Job) bool {
		if j.Progress != nil {
			mcpserver.Progress(ctx, 80**j.Progress, 100, j.Phase)
		}
		return j.State.Final()
	})
	switch j := ended.Value; {
	case err != nil:
		return api.Handover{}, err
	case j.Problem != nil:
		return api.Handover{}, j.Problem
	case j.State != api.Succeeded:
		return api.Handover{}, fmt.Errorf("the handover's job is %s. %s", j.State, j.CancelReason)
	}
	last, err = bridgeclient.Call[api.Handover](ctx, t.agent, to(route.Handover, projectID), nil)
	return last.Value, err
}
