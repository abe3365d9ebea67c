package main

import (
	"context"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/system"
	"github.com/devicemcp/devicemcp/hands/internal/server"
)

func watchDesktop(_ context.Context, inv *invocation) error {
	if _, err := inv.Parse(0, 0); err != nil {
		return err
	}
	return system.CheckPrivate(server.PersonsSession())
}
