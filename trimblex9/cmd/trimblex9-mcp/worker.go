package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api/bridgeclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/worker"
)

func runWorker(ctx context.Context, inv *invocation) error {
	host, _ := os.Hostname()
	address := inv.Flags.String("bridge", "", "the bridge's address, such as http://pi:8795")
	name := inv.Flags.String("name", cmp.Or(host, "worker"), "how the bridge lists this computer")
	if _, err := inv.Parse(0, 0); err != nil {
		return err
	}
	if u, err := url.Parse(*address); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return cli.Usagef("--bridge needs an address such as http://pi:8795")
	}
	s, err := inv.Settings()
	if err != nil {
		return err
	}
	if s.WorkerToken == "" {
		s.WorkerToken, err = readWorkerToken()
		if err != nil {
			return fmt.Errorf("%w; copy the bridge's worker.token there, or set X9_WORKER_TOKEN", err)
		}
	}
	base := strings.TrimSuffix(strings.TrimRight(*address, "/"), "/v1") + "/v1"
	w := worker.Worker{
		Bridge: bridgeclient.New(base, s.WorkerToken), Name: *name, Version: mcpserver.Version(),
		Poll: 500 * time.Millisecond, Log: slog.New(slog.NewTextHandler(inv.Stderr, nil)),
	}
	return w.Run(ctx)
}

func readWorkerToken() (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	text, err := os.ReadFile(filepath.Join(home, ".config", "x9-worker", "token"))
	return strings.TrimSpace(string(text)), err
}
