package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/devicemcp/devicemcp/shared/audit"
	"github.com/devicemcp/devicemcp/shared/config"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

// Check is one finding of `doctor`.
type Check struct {
	Name   string
	Detail string // what was found
	Fix    string // what to do about it; "" means that all is well
}

func doctor[S any](ctx context.Context, inv *Invocation[S]) error {
	if _, err := inv.Parse(0, 0); err != nil {
		return err
	}
	return inv.Doctor(ctx)
}

// Doctor prints the common report, for a `doctor` that has flags of its own.
func (inv *Invocation[S]) Doctor(ctx context.Context) error {
	s, err := inv.Settings()
	var checks []Check
	if err != nil {
		// A faulty setting falls back to its default, which may name another device.
		fix := "correct these variables; `" + inv.app.Name + " settings` describes each"
		checks = []Check{{"settings", err.Error(), fix}}
	} else {
		checks = append(inv.app.Checks(ctx, s), checkAudit(inv.app.AuditPath(s)))
	}
	var faults, sound []Check
	for _, c := range checks {
		if c.Fix == "" {
			sound = append(sound, c)
		} else {
			faults = append(faults, c)
		}
	}
	fmt.Fprintf(inv.Stdout, "%s %s: %s\n\n", inv.app.Name, mcpserver.Version(), verdict(len(faults), inv.simulator(s)))
	for _, c := range faults {
		fmt.Fprintf(inv.Stdout, "FAIL  %s: %s\n      Fix: %s\n", c.Name, c.indented(), c.Fix)
	}
	for _, c := range sound {
		fmt.Fprintf(inv.Stdout, "ok    %s: %s\n", c.Name, c.indented())
	}
	if err == nil {
		inv.listChanged(s)
	}
	if len(faults) > 0 {
		return ErrReported
	}
	return nil
}

func verdict(faults int, simulator string) string {
	switch {
	case faults == 1:
		return "not ready, with 1 thing to fix"
	case faults > 1:
		return fmt.Sprintf("not ready, with %d things to fix", faults)
	case simulator != "":
		return "ready on the simulator; unset " + simulator + " to check the real device"
	}
	return "ready"
}

func (c Check) indented() string { return strings.ReplaceAll(printable(c.Detail), "\n", "\n      ") }

func (inv *Invocation[S]) listChanged(s *S) {
	heading := "\nChanged from the defaults:\n"
	for _, setting := range config.Given(s, os.Environ()) {
		if setting.Written != setting.Default {
			fmt.Fprintf(inv.Stdout, "%s  %s=%s\n", heading, setting.Name, setting.Value)
			heading = ""
		}
	}
}

func checkAudit(path string) Check {
	report, err := audit.Verify(path, audit.HeadPath(path))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Check{"audit log", path + " begins with the first call", ""}
	case err != nil:
		return Check{
			"audit log",
			fmt.Sprintf("%s: %v", path, err),
			"keep the log and its head file as evidence, and move both away to begin a new chain",
		}
	}
	return Check{"audit log", fmt.Sprintf("%s holds %d lines, and its chain is whole", path, report.Lines), ""}
}
