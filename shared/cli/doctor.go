package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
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
	fmt.Fprintf(inv.Stdout, "%s %s\n\n", inv.app.Name, mcpserver.Version())
	for _, setting := range config.Describe(s) {
		fmt.Fprintf(inv.Stdout, "  %s=%s\n", setting.Name, setting.Value)
	}
	fmt.Fprintln(inv.Stdout)
	if err != nil {
		// A faulty setting falls back to its default, which may name another device.
		return inv.report(
			Check{"settings", err.Error(), "correct these variables; `" + inv.app.Name + " settings` describes each"},
		)
	}
	return inv.report(append(inv.app.Checks(ctx, s), checkAudit(inv.app.AuditPath(s)))...)
}

func (inv *Invocation[S]) report(checks ...Check) (err error) {
	for _, c := range checks {
		detail := strings.ReplaceAll(c.Detail, "\n", "\n      ")
		if c.Fix == "" {
			fmt.Fprintf(inv.Stdout, "ok    %s: %s\n", c.Name, detail)
			continue
		}
		fmt.Fprintf(inv.Stdout, "FAIL  %s: %s\n      Fix: %s\n", c.Name, detail, c.Fix)
		err = ErrReported
	}
	return err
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
