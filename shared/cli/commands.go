package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/devicemcp/devicemcp/shared/audit"
	"github.com/devicemcp/devicemcp/shared/config"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
)

func serve[S any](ctx context.Context, inv *Invocation[S]) error {
	if _, err := inv.Parse(0, 0); err != nil {
		return err
	}
	server, err := inv.server(ctx)
	if err != nil {
		return err
	}
	if IsTerminal(os.Stdin) {
		fmt.Fprintf(inv.Stderr, "%s is waiting for an MCP client on stdin; Ctrl-C ends it.\n"+
			"Try `%[1]s demo`, or `%[1]s config claude-code` to set up a client.\n", inv.app.Name)
	}
	return server.Serve(ctx, os.Stdin, inv.Stdout)
}

func version[S any](_ context.Context, inv *Invocation[S]) error {
	if _, err := inv.Parse(0, 0); err != nil {
		return err
	}
	_, err := fmt.Fprintln(inv.Stdout, inv.app.Name, mcpserver.Version())
	return err
}

func settings[S any](_ context.Context, inv *Invocation[S]) error {
	asJSON := inv.Flags.Bool("json", false, "print JSON")
	if _, err := inv.Parse(0, 0); err != nil {
		return err
	}
	list := config.Describe(new(S))
	if *asJSON {
		return json.NewEncoder(inv.Stdout).Encode(list)
	}
	for _, s := range list {
		fmt.Fprintf(inv.Stdout, "%s=%s\n    %s\n", s.Name, s.Default, s.Description)
	}
	return nil
}

func auditVerify[S any](_ context.Context, inv *Invocation[S]) error {
	path := inv.Flags.String("path", "", "the log, if not this server's own")
	head := inv.Flags.String("head", "", "a saved copy of the head file to check against")
	args, err := inv.Parse(1, 1)
	if err != nil {
		return err
	}
	if args[0] != "verify" {
		return Usagef("unknown audit command %q", args[0])
	}
	if *path == "" {
		s, err := inv.Settings()
		if err != nil {
			return err
		}
		*path = inv.app.AuditPath(s)
	}
	if _, err := os.Stat(*head); *head != "" && err != nil {
		return err
	}
	report, err := audit.Verify(*path, cmp.Or(*head, audit.HeadPath(*path)))
	if _, broken := errors.AsType[*audit.BrokenError](err); broken {
		fmt.Fprintln(inv.Stdout, err)
		return ErrReported
	}
	if errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintln(inv.Stdout, "audit log not found:", *path)
		return ErrReported
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(inv.Stdout, "audit chain OK (%d lines)\n", report.Lines)
	for _, remark := range report.Remarks {
		fmt.Fprintln(inv.Stdout, "note:", remark)
	}
	return nil
}
