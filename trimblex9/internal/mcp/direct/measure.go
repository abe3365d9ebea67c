package direct

import (
	"context"
	"fmt"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/longcall"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/batch"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/gauge"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/handover"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func (t *tools) measureTool() mcpserver.Tool {
	return mcpserver.NewTool(mcpserver.Decl{
		Name:        "scanner_measure_site",
		Title:       "Measure the surveyed site",
		Description: gauge.Description,
	}, t.measure)
}

type measureArgs struct {
	Survey string `json:"survey" default:"survey" desc:"The name that scanner_survey was given."`
	gauge.Request
}

func (t *tools) measure(ctx context.Context, args measureArgs) (mcpserver.Content, error) {
	name := args.Survey + "-" + handover.RegistrationFile
	measured, done, err := t.measurements.Do(ctx, t.workers, longcall.Work[*batch.Measured]{
		Key:     longcall.Key(args),
		Inputs:  t.stamp(name),
		Outputs: func(m *batch.Measured) []string { return m.Paths },
		Run: func(ctx context.Context) (*batch.Measured, error) {
			registration, err := t.Downloads.Open(name)
			if err != nil {
				return nil, fmt.Errorf("%w; run scanner_survey first", err)
			}
			defer registration.Close()
			create := func(name string) (*filedir.File, error) { return t.Downloads.Create(args.Survey+"-"+name, true) }
			return batch.Measuring{Request: args.Request, Registration: registration, Open: t.open, Create: create}.Run(ctx)
		},
	})
	switch {
	case err != nil:
		return nil, err
	case !done:
		running := stillRunning{Pending: true, Note: "It is still being measured; repeat this call to collect it."}
		return mcpserver.Content{mcpserver.JSON(running)}, nil
	}
	reply := struct {
		report.Gauging
		Paths []string `json:"paths"`
	}{measured.Gauging, measured.Paths}
	return mcpserver.Content{mcpserver.JSON(reply), mcpserver.Image(measured.Evidence)}, nil
}
