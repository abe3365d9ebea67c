// Command hands-mcp is an MCP server that lets an agent see and work a desktop.
package main

import (
	"context"
	"os"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/system"
	"github.com/devicemcp/devicemcp/hands/internal/server"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

type invocation = cli.Invocation[settings.Settings]

func main() {
	app := cli.App[settings.Settings]{
		Name:      "hands-mcp",
		Summary:   "hands-mcp lets an agent see and work a desktop, behind a policy, a kill switch and an audit log.",
		Scope:     settings.Scope,
		Server:    serve,
		AuditPath: func(s *settings.Settings) string { return string(s.Security.AuditPath) },
		Checks:    checks,
		Demo:      demo,
		DemoStage: demoStage,
		Simulator: simulatorSetting,
		PassEnv: []string{
			"DISPLAY",
			"XAUTHORITY",
			"DBUS_SESSION_BUS_ADDRESS",
			"WAYLAND_DISPLAY",
			"XDG_SESSION_TYPE",
			"XDG_DATA_DIRS",
			"XDG_CURRENT_DESKTOP",
			"XDG_RUNTIME_DIR",
		},
		Commands: []cli.Command[settings.Settings]{
			{Name: "doctor", Usage: "[--metrics | --self-test [--yes]]", Run: doctor,
				Summary: "Show the settings, check the desktop and say how to fix what is wrong."},
			{
				Name:    "setup",
				Usage:   "[--remove | --allow PROGRAM]",
				Run:     setup,
				Summary: "Install, for this user, what a Wayland desktop needs before it can be driven.",
			},
			{
				Name:    "watch",
				Usage:   "[--desktop N] [--port N] [--no-open]",
				Run:     watchDesktop,
				Summary: "Show a private desktop in the browser, to stop the agent or take over.",
			},
			{
				Name:    "permissions",
				Run:     permissions,
				Summary: "Say whether the system lets this program see the screen and send input.",
			},
		},
	}
	os.Exit(system.Main(app.Main))
}

func simulatorSetting(s *settings.Settings) string {
	if s.Driver == "fake" {
		return "HANDS_DRIVER"
	}
	return ""
}

func serve(ctx context.Context, s *settings.Settings) (*mcpserver.Server, error) {
	opened, err := server.Open(ctx, s, nil)
	if err != nil {
		return nil, err
	}
	return opened.MCP()
}
