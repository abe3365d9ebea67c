package direct

import (
	"fmt"

	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
)

// Follow lets the `call` command see a scan, or long work, to its end.
func Follow(made cli.Step, result mcpclient.Result) (*cli.Step, error) {
	var state struct {
		Pending  bool            `json:"pending"`
		TimedOut bool            `json:"timed_out"`
		Outcome  scanner.Outcome `json:"outcome"`
	}
	_ = result.Decode(&state) // a result of another shape has nothing to follow
	wait := &cli.Step{Tool: "scanner_wait_for_scan"}
	switch {
	case state.Pending:
		return &made, nil
	case made.Tool == "scanner_launch_scan",
		made.Tool == "scanner_launch_area_scan",
		state.TimedOut && made.Tool == wait.Tool && made.Args == nil:
		return wait, nil
	case state.Outcome == scanner.Partial, state.Outcome == scanner.NothingFiled:
		return nil, fmt.Errorf("the scan did not finish: %s", state.Outcome)
	}
	return nil, nil
}
