package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/dialog"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/metrics"
	"github.com/devicemcp/devicemcp/hands/internal/selftest"
	"github.com/devicemcp/devicemcp/hands/internal/server"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
	"github.com/devicemcp/devicemcp/shared/cli"
)

func doctor(ctx context.Context, inv *invocation) error {
	wantMetrics := inv.Flags.Bool("metrics", false, "print, as JSON, the calls in the audit log and how long they took")
	selfTest := inv.Flags.Bool("self-test", false, "try the driver on this desktop, in a scratch window")
	yes := inv.Flags.Bool("yes", false, "start the self-test without asking")
	if _, err := inv.Parse(0, 0); err != nil {
		return err
	}
	switch {
	case *wantMetrics && *selfTest, *yes && !*selfTest:
		return cli.Usagef("these flags do not go together")
	case *wantMetrics:
		return printMetrics(inv)
	case *selfTest:
		return withDriver(inv, func(d desktop.Driver) error { return selftest.Run(ctx, d, os.Stdin, inv.Stdout, *yes) })
	}
	return inv.Doctor(ctx)
}

func permissions(ctx context.Context, inv *invocation) error {
	if _, err := inv.Parse(0, 0); err != nil {
		return err
	}
	return withDriver(inv, func(d desktop.Driver) error { return selftest.Permissions(ctx, d, inv.Stdout) })
}

func withDriver(inv *invocation, use func(desktop.Driver) error) error {
	s, err := inv.Settings()
	if err != nil {
		return err
	}
	driver, err := server.Driver(s)
	if err != nil {
		return err
	}
	defer driver.Close()
	return use(driver)
}

func printMetrics(inv *invocation) error {
	s, err := inv.Settings()
	if err != nil {
		return err
	}
	var log io.Reader = strings.NewReader("")
	if f, err := os.Open(string(s.Security.AuditPath)); err == nil {
		defer f.Close()
		log = f
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	snapshot, err := metrics.Read(log)
	if err != nil {
		return err
	}
	out := json.NewEncoder(inv.Stdout)
	out.SetIndent("", "  ")
	return out.Encode(snapshot)
}

func checks(ctx context.Context, s *settings.Settings) []cli.Check {
	ctx, cancel := context.WithTimeout(ctx, dispatch.Patience)
	defer cancel()
	opened, err := server.Open(ctx, s, nil)
	if err != nil {
		return []cli.Check{{Name: "driver", Detail: err.Error(), Fix: "unset HANDS_DRIVER"}}
	}
	defer opened.Close()
	list := driverChecks(ctx, opened.Parts)
	if server.ConfirmationMode(s) == "dialog" && s.Driver != "fake" {
		list = append(list, checkOf(dialog.Check(server.PersonsSession())))
	}
	return append(list, toolChecks(opened)...)
}

func checkOf(f desktop.Finding) cli.Check {
	check := cli.Check{Name: f.Name, Detail: f.Detail}
	if !f.OK {
		check.Fix = cmp.Or(f.Fix, "see the README's requirements")
	}
	return check
}

func driverChecks(ctx context.Context, driver desktop.Driver) []cli.Check {
	list := []cli.Check{{Name: "driver", Detail: driver.Name}}
	for _, f := range driver.Check(ctx) {
		list = append(list, checkOf(f))
	}
	displays, _ := driver.Displays(ctx) // the findings say why there are none
	for _, d := range displays {
		b := d.Bounds
		list = append(
			list,
			cli.Check{
				Name:   fmt.Sprint("display ", d.ID),
				Detail: fmt.Sprintf("%gx%g points at %g,%g, scale %g", b.Width, b.Height, b.X, b.Y, d.Scale),
			},
		)
	}
	return list
}

func toolChecks(s *server.Server) (list []cli.Check) {
	for _, p := range s.Plugins {
		check := cli.Check{Name: "plugin " + p.Name, Detail: fmt.Sprintf("%d tools", len(p.Tools))}
		if p.Skipped {
			check.Detail = "not started, as it is not on the allowlist"
		} else if p.Err != nil {
			check.Detail = p.Err.Error()
			check.Fix = "correct or remove its manifest"
		}
		list = append(list, check)
	}
	list = append(list, cli.Check{Name: "tools", Detail: strings.Join(slices.Sorted(slices.Values(s.Names())), ", ")})
	if err := s.CheckRules(); err != nil {
		list = append(list, cli.Check{Name: "rules", Detail: err.Error(), Fix: "correct the rule's match_tools"})
	}
	path := string(s.Settings.Security.KillSwitchPath)
	if s.Killed() != nil {
		return append(
			list,
			cli.Check{
				Name:   "kill switch",
				Detail: "on, so every call is refused",
				Fix:    "delete " + path + ", or make it reachable",
			},
		)
	}
	return append(list, cli.Check{Name: "kill switch", Detail: "off; create " + path + " to stop the agent"})
}
