package main

import (
	"errors"

	"github.com/devicemcp/devicemcp/shared/cli"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcpserver"
	"github.com/devicemcp/devicemcp/trimblex9/internal/settings"
)

var bridgeCommands []command

var bridgeFollow cli.Follow = func(cli.Step, mcpclient.Result) (*cli.Step, error) { return nil, nil }

func newBridgeServer(*settings.Settings) (*mcpserver.Server, error) {
	return nil, errors.New("this build has no bridge mode")
}
