// Command trimblex9-mcp is an MCP server for the Trimble X9 laser scanner, and
// the bridge, simulator, converter and survey tool that go with it.
package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/devicemcp/devicemcp/shared/audit"
	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/shared/config"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/bridgemode"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/direct"
	"github.com/devicemcp/devicemcp/trimblex9/internal/settings"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
)

type (
	command    = cli.Command[settings.Settings]
	invocation = cli.Invocation[settings.Settings]
)

func main() {
	os.Exit(cli.App[settings.Settings]{
		Name:      "trimblex9-mcp",
		Summary:   "Runs a Trimble X9 laser scanner for an AI agent, directly or through a bridge.",
		Scope:     settings.Scope,
		Server:    newServer,
		AuditPath: func(s *settings.Settings) string { return string(s.AuditPath) },
		Checks:    checks,
		Demo:      demo,
		Follow:    follow,
		Simulator: simulatorSetting,
		Commands:  append([]command{convertCommand, surveyCommand, measureCommand, simCommand}, bridgeCommands...),
	}.Main())
}

func simulatorSetting(s *settings.Settings) string {
	if s.Mock == "1" || s.Mock == "bridge" {
		return "SCANNER_MOCK"
	}
	return ""
}

func newServer(ctx context.Context, s *settings.Settings) (*mcpserver.Server, error) {
	go filedir.RemoveDeadParts(string(s.DownloadDir))
	if s.Mock == "bridge" {
		return newBridgeServer(s)
	}
	c := direct.Config{
		Base:      s.ScannerBase,
		Relay:     s.AllowRelay,
		StateDir:  filepath.Dir(string(s.AuditPath)),
		Downloads: filedir.New(string(s.DownloadDir)),
		Audit:     audit.New(string(s.AuditPath)),
	}
	if s.Mock == "1" {
		sim, err := scannersim.Start(simOptions(s))
		if err != nil {
			return nil, err
		}
		c.Base, c.Simulator = sim.URL, &direct.Simulator{Speed: s.SimSpeed, Close: sim.Close}
	} else {
		var err error
		c.LockPath, err = scannerLock()
		if err != nil {
			return nil, err
		}
		c.BridgeRunning, err = s.ChooseMode(ctx, os.Args[0])
		if err != nil {
			return nil, err
		}
		if s.BridgeURL != "" {
			return newBridgeServer(s)
		}
	}
	c.Absent = absent(bridgemode.ToolNames(), direct.ToolNames(), needsBridgeMode)
	c.Actuation = bool(s.AllowActuation)
	return direct.New(c), nil
}

const (
	needsBridgeMode = "it is a tool of bridge mode; set SCANNER_BRIDGE_URL and SCANNER_BRIDGE_TOKEN, or " +
		"SCANNER_MOCK=bridge to try it"
	needsDirectMode = "it is a tool of direct mode; unset SCANNER_BRIDGE_URL and X9_MCP_MODE, or set " +
		"SCANNER_MOCK=1 to try it"
)

// absent gives a reason for each tool that only the other mode has.
func absent(other, own []string, reason string) map[string]string {
	reasons := map[string]string{}
	for _, name := range other {
		if !slices.Contains(own, name) {
			reasons[name] = reason
		}
	}
	return reasons
}

// scannerLock returns the file by which this user's servers and bridge take
// turns: the scanner's ids shift with every delete.
func scannerLock() (string, error) {
	state, err := config.StateDir("trimblex9-mcp")
	return filepath.Join(state, "scanner.lock"), err
}

// follow serves both modes, whose jobs have tools of different names.
func follow(made cli.Step, result mcpclient.Result) (*cli.Step, error) {
	if next, err := bridgemode.Follow(made, result); next != nil || err != nil {
		return next, err
	}
	return direct.Follow(made, result)
}
