package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/system"
	"github.com/devicemcp/devicemcp/hands/internal/server"
)

func setup(ctx context.Context, inv *invocation) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	programs := []string{self}
	remove := inv.Flags.Bool("remove", false, "undo the set-up")
	inv.Flags.Func("allow", "a `program` that embeds this server, to be served too; repeatable", func(name string) error {
		path, err := exec.LookPath(name)
		if err != nil {
			return err
		}
		path, err = filepath.Abs(path)
		programs = append(programs, path)
		return err
	})
	if _, err := inv.Parse(0, 0); err != nil {
		return err
	}
	if *remove {
		return system.Unset(ctx, server.PersonsSession(), inv.Stdout)
	}
	s, err := inv.Settings()
	if err != nil {
		return err
	}
	return system.Setup(ctx, server.PersonsSession(), programs, server.Safeguards(s), inv.Stdout)
}
