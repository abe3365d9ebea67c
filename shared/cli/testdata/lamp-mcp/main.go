// Command lamp-mcp is the smallest whole server: it switches a lamp, which is a
// file that holds "on" or "off". The tests of the command line run it, and a
// new device can start from a copy.
package main

import (
	"context"
	"errors"
	"image/color"
	"os"
	"time"

	"github.com/devicemcp/devicemcp/shared/audit"
	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/shared/config"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

type settings struct {
	File      config.Path `env:"LAMP_FILE" envDefault:"~/lamp" desc:"The lamp."`
	Watts     int         `env:"LAMP_WATTS" envDefault:"40" min:"1" max:"100" desc:"The bulb's power."`
	Locked    bool        `env:"LAMP_LOCKED" desc:"Whether the lamp can only be looked at."`
	Mock      bool        `env:"LAMP_MOCK" desc:"Whether LAMP_FILE only stands for a lamp."`
	Token     string      `env:"LAMP_TOKEN" secret:"true" desc:"The lamp's password."`
	AuditPath config.Path `env:"LAMP_AUDIT_PATH" envDefault:"~/audit.jsonl" desc:"The audit log."`
}

func main() {
	os.Exit(cli.App[settings]{
		Name:      "lamp-mcp",
		Summary:   "Switches a lamp.",
		Scope:     config.Scope{Prefixes: []string{"LAMP_"}},
		Server:    newServer,
		AuditPath: func(s *settings) string { return string(s.AuditPath) },
		Checks:    checks,
		Demo:      demo,
		Follow:    follow,
		Simulator: simulator,
	}.Main())
}

func newServer(_ context.Context, s *settings) (*mcpserver.Server, error) {
	l := lamp{string(s.File)}
	c := mcpserver.Config{
		Name:         "lamp",
		Instructions: "The lamp goes off when this server ends.",
		Audit:        audit.New(string(s.AuditPath)),
		Halt:         func(context.Context) error { return l.set("off") },
		Tools: []mcpserver.Tool{
			mcpserver.NewTool(mcpserver.Decl{
				Name: "switch_on", Title: "Switch on", Description: "Lights the lamp.",
				Hints: mcpserver.Hints{Idempotent: true, OpenWorld: true},
			}, l.switchOn),
			mcpserver.NewTool(mcpserver.Decl{
				Name: "look", Title: "Look", Description: "Shows the lamp.",
				Hints: mcpserver.Hints{ReadOnly: true, Idempotent: true, OpenWorld: true},
			}, l.look),
		},
	}
	if s.Locked {
		c.Tools = c.Tools[1:]
		c.Absent = map[string]string{"switch_on": "unset LAMP_LOCKED"}
	}
	return mcpserver.New(c), nil
}

func simulator(s *settings) string {
	if s.Mock {
		return "LAMP_MOCK"
	}
	return ""
}

type lamp struct{ file string }

func (l lamp) set(state string) error { return os.WriteFile(l.file, []byte(state), 0o600) }

type switchArgs struct {
	Ask     bool    `json:"ask" default:"false" desc:"Ask the person first."`
	WarmUpS float64 `json:"warm_up_s" default:"0" min:"0" max:"600" desc:"Seconds to wait; nothing cuts this short."`
}

type state struct {
	On bool `json:"on"`
}

func (l lamp) switchOn(ctx context.Context, args switchArgs) (state, error) {
	form := mcpserver.Form{Message: "Light the lamp?", Fields: []mcpserver.Field{mcpserver.Checkbox("allow", "Light it")}}
	if args.Ask && !mcpserver.Ask(ctx, form).Ticked("allow") {
		return state{}, errors.New("the person did not allow it")
	}
	if err := l.set("on"); err != nil {
		return state{}, err
	}
	time.Sleep(time.Duration(args.WarmUpS * float64(time.Second)))
	mcpserver.Progress(ctx, 1, 1, "warm")
	return state{On: true}, nil
}

func (l lamp) look(context.Context, struct{}) (mcpserver.Content, error) {
	text, err := os.ReadFile(l.file)
	if err != nil {
		return nil, err
	}
	on := string(text) == "on"
	picture := canvas.PNG(canvas.New(8, 8, map[bool]color.Color{true: color.White, false: color.Black}[on]))
	return mcpserver.Content{mcpserver.Image(picture), mcpserver.JSON(state{on})}, nil
}

func follow(made cli.Step, _ mcpclient.Result) (*cli.Step, error) {
	if made.Tool == "switch_on" {
		return &cli.Step{Tool: "look"}, nil
	}
	return nil, nil
}

func checks(_ context.Context, s *settings) []cli.Check {
	if _, err := os.Stat(string(s.File)); err != nil {
		return []cli.Check{{Name: "lamp", Detail: err.Error(), Fix: "set LAMP_FILE"}}
	}
	return []cli.Check{{Name: "lamp", Detail: "it is there"}}
}

func demo(_ context.Context, t *cli.Tour) error {
	t.Start("LAMP_WATTS=60")
	var s state
	t.Call("switch_on", switchArgs{Ask: true}, &s)
	t.Say("Switched on: %v.", s.On)
	t.Save(t.Call("look", nil, nil), "lamp.png")
	return nil
}
