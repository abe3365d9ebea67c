// Package bridgemode is the MCP server in bridge mode: a thin client of the bridge, which applies the rules.
package bridgemode

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/devicemcp/devicemcp/shared/audit"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/lifetime"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/route"
	"github.com/devicemcp/devicemcp/trimblex9/internal/httplink"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/consent"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/longcall"
)

// Config is what the server is made from.
type Config struct {
	URL        string // the API's base, ending in /v1
	AgentToken string
	// PersonToken is used only after the person agreed, and may be empty.
	PersonToken string
	VisitHours  float64
	Relay       bool   // whether person_said may count
	StateDir    string // where refusals are remembered
	Simulated   bool
	Downloads   filedir.Dir
	Audit       *audit.Log
	// Absent is as in mcpserver.Config.
	Absent map[string]string
	// Close, if set, frees the simulated bridge.
	Close func() error
}

//go:embed text/instructions.txt
var instructions string

// tools holds what the tools share.
type tools struct {
	Config
	agent, slow, person bridgeclient.Client
	asker               *consent.Asker
	workers             *lifetime.Group // all that outlasts a call
	views               longcall.Calls[mcpserver.Content]
	downloads           longcall.Calls[saved]
	handovers           longcall.Calls[handedOver]
	unfinished          unfinishedStations
	changes             atomic.Int64 // how often this server has asked the bridge to change a project
	placesShown         sync.Map     // scan id to the revision of the registration whose places were shown for it
	scales              sync.Map     // scan id to scale
}

// New builds the server. It does not call the bridge.
func New(c Config) *mcpserver.Server {
	t := &tools{
		Config:  c,
		workers: lifetime.New(),
		agent:   bridgeclient.New(c.URL, c.AgentToken),
		person:  bridgeclient.New(c.URL, c.PersonToken),
		asker:   &consent.Asker{AllowRelay: c.Relay, Dir: c.StateDir},
	}
	t.slow = t.agent.Within(bridgeclient.Slow)
	text := strings.TrimSpace(instructions)
	if c.Simulated {
		text += "\nThe scanner is simulated. Its tripod moves by itself to the spot last proposed."
	}
	served := mcpserver.New(mcpserver.Config{
		Name:         "trimblex9-bridge",
		Instructions: text,
		Audit:        c.Audit,
		Halt:         t.halt,
		Tools:        t.all(),
		Absent:       c.Absent,
		ErrorText:    explain,
	})
	t.addPrompts(served.MCP())
	return served
}

func (t *tools) all() []mcpserver.Tool {
	return slices.Concat(
		[]mcpserver.Tool{t.takeTool()},
		t.scanTools(),
		t.waitTools(),
		t.fileTools(),
		t.stationTools(),
		t.missionTools(),
		t.siteTools(),
		t.runTools(),
		t.recordTools(),
	)
}

// ToolNames returns the name of every tool of bridge mode.
func ToolNames() (names []string) {
	for _, tool := range new(tools).all() {
		names = append(names, tool.Name)
	}
	return names
}

// ConnectAdvice is what to do when no bridge answers.
const ConnectAdvice = "start `trimblex9-mcp bridge`, or correct SCANNER_BRIDGE_URL, which ends in /v1"

func explain(err error) string {
	if failure, ok := errors.AsType[*httplink.Unreachable](err); ok && failure.NeverSent() {
		return fmt.Sprintf("%v. To fix it, %s. `trimblex9-mcp doctor` checks the link.", err, ConnectAdvice)
	}
	return err.Error()
}

func (t *tools) halt(ctx context.Context) error {
	t.workers.Stop()
	t.workers.Wait(ctx)
	if t.Close == nil {
		return nil
	}
	return t.Close()
}

func reads(name, title, description string) mcpserver.Decl {
	return mcpserver.Decl{
		Name:        name,
		Title:       title,
		Description: description,
		Hints:       mcpserver.Hints{ReadOnly: true, Idempotent: true, OpenWorld: true},
	}
}

func writes(name, title, description string) mcpserver.Decl {
	return mcpserver.Decl{Name: name, Title: title, Description: description, Hints: mcpserver.Hints{OpenWorld: true}}
}

func stops(name, title, description string) mcpserver.Decl {
	return mcpserver.Decl{
		Name:        name,
		Title:       title,
		Description: description,
		Stops:       true,
		Hints:       mcpserver.Hints{Destructive: true, Idempotent: true, OpenWorld: true},
	}
}

var to = bridgeclient.To

// passed declares a tool that makes one request with no body, and passes on the reply.
func passed[In any](t *tools, decl mcpserver.Decl, target func(In) bridgeclient.Route) mcpserver.Tool {
	return mcpserver.NewTool(
		decl,
		func(ctx context.Context, in In) (json.RawMessage, error) { return t.agent.JSON(ctx, target(in), nil) },
	)
}

// listed is passed for a tool with no arguments.
func (t *tools) listed(decl mcpserver.Decl, pattern route.Pattern) mcpserver.Tool {
	return passed(t, decl, func(struct{}) bridgeclient.Route { return to(pattern) })
}

// patient declares a tool that shows something which may take the bridge longer than a client waits. A repeated call
// joins the request that is still running, unless this server has changed something since.
func patient[In any](
	t *tools,
	decl mcpserver.Decl,
	show func(context.Context, In) (mcpserver.Content, error),
) mcpserver.Tool {
	return mcpserver.NewTool(decl, func(ctx context.Context, in In) (mcpserver.Content, error) {
		content, done, err := t.views.Do(ctx, t.workers, longcall.Work[mcpserver.Content]{
			Key:        longcall.Key(decl.Name, in),
			Inputs:     fmt.Sprint(t.changes.Load()),
			Perishable: true,
			Run:        func(ctx context.Context) (mcpserver.Content, error) { return show(ctx, in) },
		})
		if done || err != nil {
			return content, err
		}
		return callAgain(decl), nil
	})
}

// downloading declares a tool that saves a file, which goes on for a repeated call to collect.
// Its ids are never reused, so the same arguments mean the same file.
func downloading[In any](t *tools, decl mcpserver.Decl, save func(context.Context, In) (saved, error)) mcpserver.Tool {
	return mcpserver.NewTool(decl, func(ctx context.Context, in In) (mcpserver.Content, error) {
		file, done, err := t.downloads.Do(ctx, t.workers, longcall.Work[saved]{
			Key:     longcall.Key(decl.Name, in),
			Outputs: func(s saved) []string { return []string{s.Path} },
			Run:     func(ctx context.Context) (saved, error) { return save(ctx, in) },
		})
		if done || err != nil {
			return alone(file, err)
		}
		return callAgain(decl), nil
	})
}

func callAgain(decl mcpserver.Decl) mcpserver.Content {
	note := "Still working. Call " + decl.Name + " again with the same arguments."
	return mcpserver.Content{mcpserver.JSON(stillWorking{Note: note})}
}

type stillWorking struct {
	Done bool   `json:"done"`
	Note string `json:"note"`
}

// The arguments that several tools share.
type (
	projectArg struct {
		ProjectID string `json:"project_id" desc:"The project, from scanner_projects."`
	}
	anyProjectArg struct {
		ProjectID string `json:"project_id,omitempty" desc:"Only this project's."`
	}
	scanArg struct {
		ScanID string `json:"scan_id" desc:"The scan, from scanner_scans or a finished job's result."`
	}
	jobArg struct {
		JobID string `json:"job_id" desc:"The job."`
	}
	runArg struct {
		RunID string `json:"run_id" desc:"The run."`
	}
	saidArg struct {
		PersonSaid string `json:"person_said" default:"" max:"2000" desc:"The person's own words of agreement. Leave it empty unless a result asked for them, and never invent them."`
	}
)
