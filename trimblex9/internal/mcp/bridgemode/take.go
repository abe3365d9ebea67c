package bridgemode

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func (t *tools) takeTool() mcpserver.Tool {
	return mcpserver.NewTool(writes(
		"scanner_take_station",
		"Take a station",
		"Turns the scanner's head and fires its laser: call it only once the person says that the tripod is in place. "+
			"It asks their permission once for the visit. It takes a full dome, registers it, judges the mission, and "+
			"returns the verdict, the walls seen, the ledger, the minimap, and a picture of where to stand next. "+
			"Positions are metres in the project frame. If timed_out, call again: that goes on with the same station.",
	), t.takeStation)
}

type takeArgs struct {
	projectArg
	Mode     string `json:"mode" default:"STD_L0" desc:"A mode from scanner_scan_modes."`
	Color    bool   `json:"color" default:"false" desc:"Also take colour photos, which adds minutes."`
	TargetID string `json:"target_id,omitempty" desc:"The open target to plan the next station for. Left out, one is chosen."`
	JobID    string `json:"job_id,omitempty" desc:"Go on with this scan job, and start no scan."`
	timeoutArg
	saidArg
}

// taking is how far a station has come.
type taking struct {
	Done               bool    `json:"done"`
	TimedOut           bool    `json:"timed_out"`
	JobID              string  `json:"job_id"`
	Permission         string  `json:"permission,omitempty"`
	WaitingForApproval bool    `json:"waiting_for_approval,omitempty"`
	Phase              string  `json:"phase,omitempty"`
	ElapsedS           float64 `json:"elapsed_s"`
	*outlook
	Notes []string `json:"notes,omitempty"`

	began time.Time
	limit time.Duration
}

// The progress, in percent, at the end of the scan and of the registration.
const (
	scannedPercent    = 80
	registeredPercent = 95
)

// outlookTime is the least that a station's pictures and plan are given, however long the waits took.
const outlookTime = 15 * time.Second

func (s *taking) left() time.Duration { return s.limit - time.Since(s.began) }

func (s *taking) content(pictures ...mcpserver.Block) mcpserver.Content {
	s.ElapsedS = time.Since(s.began).Round(100 * time.Millisecond).Seconds()
	return append(mcpserver.Content{mcpserver.JSON(s)}, pictures...)
}

func (t *tools) takeStation(ctx context.Context, in takeArgs) (mcpserver.Content, error) {
	s := &taking{began: time.Now(), limit: in.limit()}
	if err := t.beginStation(ctx, in, s); err != nil {
		return nil, err
	}
	job, err := t.awaitDome(ctx, in, s)
	if err != nil {
		return nil, err
	}
	if job.State != api.Succeeded {
		return t.unfinishedStation(in, s), nil
	}
	s.Phase = "registering"
	registered, w, err := poll(ctx, t, to(route.Registration, in.ProjectID), s.left(), func(r report.Registration) bool {
		return r.RegisteringJobID == nil
	})
	if err != nil {
		return nil, s.interrupted(err)
	}
	if w.TimedOut {
		s.Phase += t.registeringPhase(ctx, registered.Value)
		return t.unfinishedStation(in, s), nil
	}
	mcpserver.Progress(ctx, registeredPercent, 100, "planning the next station")
	limited, cancel := context.WithTimeout(ctx, max(s.left(), outlookTime))
	defer cancel()
	s.Done = true
	s.Phase = ""
	if job.Result.Note != "" {
		s.Notes = append(s.Notes, job.Result.Note)
	}
	pictures := t.lookAround(limited, in, job.Result.ScanID, registered.Value, s)
	return s.content(pictures...), ctx.Err()
}

// beginStation finds the scan job to go on with, and starts one only if there is none.
func (t *tools) beginStation(ctx context.Context, in takeArgs, s *taking) error {
	if in.JobID != "" {
		t.unfinished.take(in.ProjectID)
		s.JobID = in.JobID
		return nil
	}
	scans, err := t.scanJobs(ctx, in.ProjectID)
	if err != nil {
		return err
	}
	remembered := t.unfinished.take(in.ProjectID)
	if len(scans) > 0 && scans[0].JobID == remembered {
		s.JobID = remembered
		return t.checkUnmoved(ctx, scans[0])
	}
	// Two domes in a row would be of one place, so a dome that is under way is the one meant.
	for _, j := range scans {
		if isDomeOf(in.ProjectID, j) && j.RunID == nil && !j.State.Final() {
			s.JobID = j.JobID
			s.Notes = append(s.Notes, "A dome was already under way in this project, so no other was started.")
			return nil
		}
	}
	if err := t.checkTarget(ctx, in); err != nil {
		return err
	}
	scan := startScanArgs{projectArg: in.projectArg, Mode: in.Mode, Color: in.Color, saidArg: in.saidArg}
	started, err := t.startScan(ctx, scan)
	s.JobID = started.text("job_id")
	s.Permission = started.text("permission")
	return err
}

// scanJobs returns a project's latest scan jobs, newest first.
func (t *tools) scanJobs(ctx context.Context, projectID string) ([]api.Job, error) {
	jobs, err := bridgeclient.Call[[]api.Job](ctx, t.agent, to(route.Jobs).Query("project_id", projectID), nil)
	return slices.DeleteFunc(jobs.Value, func(j api.Job) bool { return j.Kind != api.ScanJob }), err
}

// checkUnmoved refuses to go on with a finished dome once the tripod has moved. The call may then mean that station
// or a new one, and neither a stale answer nor an unasked scan is safe.
func (t *tools) checkUnmoved(ctx context.Context, dome api.Job) error {
	if dome.State != api.Succeeded {
		return nil
	}
	status, _ := bridgeclient.Call[api.Status](ctx, t.agent, to(route.Status), nil) // unanswered, it shows no move
	if readings := status.Value.Scanner.Readings; readings == nil || !readings.MovedSinceLastScan {
		return nil
	}
	const text = "nothing was scanned: the tripod has moved since the dome that an earlier call left unfinished. " +
		"To see that station, call with job_id %q. To take a new one, call again once the tripod is in place"
	return fmt.Errorf(text, dome.JobID)
}

// checkTarget refuses a target that the mission lacks, before a scan is spent on it.
func (t *tools) checkTarget(ctx context.Context, in takeArgs) error {
	if in.TargetID == "" {
		return nil
	}
	m, err := bridgeclient.Call[api.Mission](ctx, t.agent, to(route.Mission, in.ProjectID), nil)
	named := func(target api.Target) bool { return target.TargetID == in.TargetID }
	if err != nil || slices.ContainsFunc(m.Value.Targets, named) {
		return err
	}
	return api.NoSuch("target", in.TargetID).WithHint("scanner_mission lists them. Nothing was started.")
}

func isDomeOf(projectID string, j api.Job) bool {
	return j.Request != nil && j.Request.ProjectID == projectID && j.Request.Kind == api.FullDome
}

// awaitDome returns the job, which has succeeded or is not over yet.
func (t *tools) awaitDome(ctx context.Context, in takeArgs, s *taking) (api.Job, error) {
	justStarted := s.Permission != ""
	reply, _, err := poll(ctx, t, to(route.Job, s.JobID), s.left(), func(j api.Job) bool {
		if j.Progress != nil {
			mcpserver.Progress(ctx, scannedPercent**j.Progress, 100, j.Phase)
		}
		return j.State.Final() || justStarted && j.State == api.AwaitingApproval
	})
	job := reply.Value
	s.Phase = cmp.Or(job.Phase, string(job.State))
	s.WaitingForApproval = job.State == api.AwaitingApproval
	switch {
	case err != nil:
		return job, s.interrupted(err)
	case !isDomeOf(in.ProjectID, job):
		return job, fmt.Errorf("job %s is not a full dome in this project", s.JobID)
	case job.State == api.Succeeded && job.Result == nil:
		return job, fmt.Errorf("job %s succeeded, and names no scan", s.JobID)
	case job.State.Final() && job.State != api.Succeeded:
		return job, domeFailure(job)
	}
	return job, nil
}

// registeringPhase returns what a registration is at, such as ": waiting for the scanner", or "".
func (t *tools) registeringPhase(ctx context.Context, r report.Registration) string {
	if r.RegisteringJobID == nil {
		return ""
	}
	job, err := bridgeclient.Call[api.Job](ctx, t.agent, to(route.Job, *r.RegisteringJobID), nil)
	if err != nil || job.Value.Phase == "" {
		return ""
	}
	return ": " + job.Value.Phase
}

func domeFailure(job api.Job) error {
	why := job.CancelReason
	if job.Problem != nil {
		why = job.Problem.Error()
	}
	if job.PartialScanID != "" {
		why += "; it left the partial scan " + job.PartialScanID
	}
	const text = "no station was taken: the scan's job %s ended as %s (%s). Call again without job_id to scan anew%s"
	when := ""
	if job.State == api.Cancelled {
		when = ", but only once the person says so"
	}
	return fmt.Errorf(text, job.JobID, job.State, why, when)
}

func (s *taking) interrupted(err error) error {
	return fmt.Errorf("%w. The station may be going on: call again with job_id %q", err, s.JobID)
}

// unfinishedStation tells the caller to call again, and remembers the job for that call.
func (t *tools) unfinishedStation(in takeArgs, s *taking) mcpserver.Content {
	t.unfinished.keep(in.ProjectID, s.JobID)
	s.TimedOut = s.left() <= 0
	note := "Not over yet; the tripod must stay where it is. Call again with the same arguments."
	if s.WaitingForApproval {
		note = approvalNote
	}
	s.Notes = append(s.Notes, note)
	return s.content()
}
