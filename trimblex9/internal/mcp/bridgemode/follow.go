package bridgemode

import (
	"fmt"

	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
)

// Follow lets the call command see a job or a station to its end, and a run to its end or its next question.
func Follow(made cli.Step, result mcpclient.Result) (*cli.Step, error) {
	var r struct {
		jobArg
		runArg
		Done     *bool    `json:"done"`
		TimedOut bool     `json:"timed_out"`
		Job      *api.Job `json:"job"`
		Run      *api.Run `json:"run"`
	}
	_ = result.Decode(&r) // most results have none of these
	switch {
	case r.TimedOut, r.Done != nil && !*r.Done && r.Job == nil && r.Run == nil:
		return &made, nil
	case made.Tool == "scanner_start_scan",
		made.Tool == "scanner_export",
		made.Tool == "scanner_measure",
		made.Tool == "scanner_register" && r.JobID != "":
		return &cli.Step{Tool: "scanner_wait_for_job", Args: r.jobArg}, nil
	case made.Tool == "scanner_start_run", made.Tool == "scanner_advance_run":
		return &cli.Step{Tool: "scanner_wait_for_run", Args: r.runArg}, nil
	case r.Job != nil && r.Job.State.Final() && r.Job.State != api.Succeeded:
		return nil, fmt.Errorf("the job ended as %s", r.Job.State)
	case r.Run != nil && r.Run.State.Final() && r.Run.State != api.Succeeded:
		return nil, fmt.Errorf("the run ended as %s", r.Run.State)
	}
	return nil, nil
}
