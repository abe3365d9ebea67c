package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/trimblex9/internal/httplink"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/bridgemode"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/direct"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
	"github.com/devicemcp/devicemcp/trimblex9/internal/settings"
)

func checks(ctx context.Context, s *settings.Settings) []cli.Check {
	if s.Mock == "1" || s.Mock == "bridge" {
		return []cli.Check{{Name: "scanner", Detail: "simulated, because SCANNER_MOCK is " + s.Mock}}
	}
	if _, err := s.ChooseMode(ctx, os.Args[0]); err != nil {
		return []cli.Check{
			{
				Name:   "mode",
				Detail: err.Error(),
				Fix:    "give the agent's token, or unset SCANNER_BRIDGE_URL and X9_MCP_MODE for direct mode",
			},
		}
	}
	if s.BridgeURL != "" {
		return checkBridge(ctx, s)
	}
	mode := cli.Check{Name: "mode", Detail: "direct, read-only"}
	if s.AllowActuation {
		mode.Detail = "direct, and the agent may scan and delete"
	}
	return []cli.Check{mode, checkScanner(ctx, s.ScannerBase)}
}

func checkScanner(ctx context.Context, base string) cli.Check {
	status, err := scanner.New(base, "").Status(ctx)
	if err != nil {
		return cli.Check{Name: "scanner", Detail: err.Error(), Fix: direct.ConnectAdvice}
	}
	if err := status.Ready(scanner.Mode{}, scanner.FullDome); err != nil {
		return cli.Check{Name: "scanner", Detail: "it answers, but cannot scan", Fix: err.Error()}
	}
	return cli.Check{Name: "scanner", Detail: "it answers, and is ready to scan"}
}

func checkBridge(ctx context.Context, s *settings.Settings) []cli.Check {
	link := httplink.New("bridge", s.BridgeURL)
	try := func(name, path, token, fix string) cli.Check {
		request := httplink.Request{Method: http.MethodGet, Path: path, Token: token, Silence: 15 * time.Second}
		if _, _, err := link.Fetch(ctx, request); err != nil {
			return cli.Check{Name: name, Detail: err.Error(), Fix: fix}
		}
		return cli.Check{Name: name, Detail: fmt.Sprintf("GET %s succeeds", path)}
	}
	found := []cli.Check{
		try("bridge", "/health", "", bridgemode.ConnectAdvice),
	}
	if found[0].Fix != "" {
		return found
	}
	found = append(
		found,
		try("agent's token", "/grants", s.AgentToken, "set SCANNER_BRIDGE_TOKEN to what agent.token holds"),
	)
	if s.PersonToken != "" {
		found = append(
			found,
			try("person's token", "/grants", s.PersonToken, "set SCANNER_PERSON_TOKEN to what operator.token holds"),
		)
	}
	return append(
		found,
		try(
			"scanner",
			"/scan-modes",
			s.AgentToken,
			"switch it on and connect it to the bridge's computer, or correct X9_BASE there",
		),
	)
}
