package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/devicemcp/devicemcp/shared/audit"
	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/token"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/bridgemode"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/direct"
	"github.com/devicemcp/devicemcp/trimblex9/internal/settings"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/bridgemock"
)

var bridgeCommands = []command{
	{
		Name:    "bridge",
		Usage:   "[init | pair [--name NAME] | phones | unpair NAME]",
		Summary: "Run the bridge service, make its token files, or pair phones with it.",
		Run:     runBridge,
	},
	{
		Name:    "worker",
		Usage:   "--bridge URL [--name NAME]",
		Summary: "Register stations on this computer for a bridge.",
		Run:     runWorker,
	},
}

func newBridgeServer(s *settings.Settings) (*mcpserver.Server, error) {
	c := bridgemode.Config{
		URL:         s.BridgeURL,
		AgentToken:  s.AgentToken,
		PersonToken: s.PersonToken,
		VisitHours:  s.VisitHours,
		Relay:       s.AllowRelay,
		StateDir:    filepath.Dir(string(s.AuditPath)),
		Absent:      absent(direct.ToolNames(), bridgemode.ToolNames(), needsDirectMode),
		Downloads:   filedir.New(string(s.DownloadDir)),
		Audit:       audit.New(string(s.AuditPath)),
	}
	if s.Mock == "bridge" {
		mock, err := bridgemock.Start(simOptions(s), mcpserver.Version())
		if err != nil {
			return nil, err
		}
		c.URL = mock.URL
		c.AgentToken, c.PersonToken = mock.AgentToken, mock.PersonToken
		c.Simulated = true
		c.Close = mock.Close
	}
	return bridgemode.New(c), nil
}

func runBridge(ctx context.Context, inv *invocation) error {
	admin := phoneAdmin{out: inv.Stdout}
	admin.declare(inv)
	args, err := inv.Parse(0, 2)
	if err != nil {
		return err
	}
	s, err := inv.Settings()
	if err != nil {
		return err
	}
	admin.settings = s
	switch action := strings.Join(args, " "); {
	case action == "" && inv.Flags.NFlag() > 0:
		return cli.Usagef("those flags are for pair, phones and unpair")
	case action == "":
		return serveBridge(ctx, inv, s)
	case action == "init":
		return initBridge(inv, s)
	case action == "pair":
		return admin.pair(ctx)
	case action == "phones":
		return admin.list(ctx)
	case args[0] == "unpair" && len(args) == 2:
		return admin.unpair(ctx, args[1])
	default:
		return cli.Usagef("%q is not init, pair, phones or unpair NAME", action)
	}
}

func serveBridge(ctx context.Context, inv *invocation, s *settings.Settings) error {
	tokens, err := token.Load(string(s.Tokens))
	if err != nil {
		return err
	}
	// The address is taken first: a bridge that nobody can reach must not start queued scans.
	listener, err := net.Listen("tcp", s.Addr)
	if err != nil {
		return fmt.Errorf("%w; stop what is using that address, or set BRIDGE_ADDR", err)
	}
	defer listener.Close()
	// Spare threads let the kernel run a request at once.
	// Go itself would make it wait out a registration's 10 ms slices.
	runtime.GOMAXPROCS(runtime.NumCPU() + 4)
	c := bridge.Config{Settings: s.Bridge, Tokens: tokens, Version: mcpserver.Version()}
	// A user who cannot have the lock has no direct server that acts, either.
	if lock, err := scannerLock(); err == nil && os.MkdirAll(filepath.Dir(lock), 0o700) == nil {
		c.LockPath = lock
	}
	b, err := bridge.Open(c)
	if err != nil {
		return err
	}
	scheme := "http"
	if s.TLSCert != "" {
		scheme = "https"
	} else if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		fmt.Fprintln(inv.Stderr, "Tokens will cross the network unencrypted. Set BRIDGE_TLS_CERT and BRIDGE_TLS_KEY,")
		fmt.Fprintln(inv.Stderr, "or use an ssh tunnel. A phone needs neither, nor BRIDGE_ADDR: run 'bridge pair'.")
	}
	const started = "The bridge is at %s://%s (API /v1, web page /ui/). Its data is in %s.\n"
	fmt.Fprintf(inv.Stdout, started, scheme, listener.Addr(), s.Data)
	return errors.Join(b.Serve(ctx, listener), b.Close())
}

func initBridge(inv *invocation, s *settings.Settings) error {
	paths, err := token.Init(string(s.Tokens))
	if err != nil {
		return err
	}
	for _, path := range paths {
		fmt.Fprintln(inv.Stdout, "Wrote", path)
	}
	fmt.Fprintln(inv.Stdout, "Start the bridge with 'trimblex9-mcp bridge'. Then 'bridge pair' signs a phone in.")
	return nil
}
