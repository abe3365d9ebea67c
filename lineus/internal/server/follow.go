package server

import (
	"fmt"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/device/jobs"
	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

// Follow sees a job that `call` has started to its end, or to where it waits.
func Follow(made cli.Step, result mcpclient.Result) (*cli.Step, error) {
	_, waited := made.Args.(jobArgs)
	if !waited && !strings.HasPrefix(made.Tool, "draw_") && made.Tool != "resume_job" {
		return nil, nil
	}
	var job jobState
	switch err := result.Decode(&job); {
	case err != nil:
		return nil, err
	case job.JobID == "" || job.State == jobs.Done || job.State == jobs.Waiting:
		return nil, nil
	case waited && !job.State.Live():
		return nil, fmt.Errorf("job %s ended as %s", job.JobID, job.State)
	}
	return &cli.Step{Tool: "get_job", Args: jobArgs{jobID{job.JobID}, mcpserver.MaxWait.Seconds()}}, nil
}
