// Package server puts the driver, the pipeline, the tools and the plugins
// together, and offers them over MCP.
package server

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/fake"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/system"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/plugin"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
	"github.com/devicemcp/devicemcp/hands/internal/tools"
	"github.com/devicemcp/devicemcp/shared/suggest"
)

// Server is a dispatcher with all its tools.
type Server struct {
	*dispatch.Dispatcher
	Plugins []*plugin.Plugin
	Parts   desktop.Driver // unguarded, for the person's own commands
}

// PersonsSession is the login that this process was started in.
func PersonsSession() desktop.Session { return desktop.Session{Env: os.Environ()} }

// Driver returns the driver that the settings name, without touching the desktop.
func Driver(s *settings.Settings) (desktop.Driver, error) {
	if s.Driver == "fake" {
		return fake.New().Parts(), nil
	}
	if s.Private() {
		return system.OpenPrivate(string(s.Dir), PersonsSession()), nil
	}
	return system.Open(s.Driver, PersonsSession(), Safeguards(s))
}

// Safeguards is what a desktop must know of the settings.
func Safeguards(s *settings.Settings) desktop.Safeguards {
	return desktop.Safeguards{KillSwitch: string(s.Security.KillSwitchPath), Denied: s.Security.Policy().Hides}
}

// Open is New on the driver that the settings name.
func Open(ctx context.Context, s *settings.Settings, confirm dispatch.Confirmer) (*Server, error) {
	driver, err := Driver(s)
	if err != nil {
		return nil, err
	}
	return New(ctx, s, driver, confirm)
}

// New builds a server and starts its plugins. With a nil confirm, the person is
// asked as the settings say.
func New(
	ctx context.Context,
	s *settings.Settings,
	driver desktop.Driver,
	confirm dispatch.Confirmer,
) (*Server, error) {
	if confirm == nil {
		confirm = confirmer(ConfirmationMode(s), driver.Name, PersonsSession())
	}
	d := dispatch.New(s, driver, confirm)
	if err := d.Register(tools.All(d)...); err != nil {
		return nil, err
	}
	return &Server{Dispatcher: d, Plugins: plugin.Load(ctx, d), Parts: driver}, nil
}

// CheckRules refuses a rule for a tool that does not exist: a misspelt deny is
// an open door. While a plugin is absent, the rule may be meant for that.
func (s *Server) CheckRules() error {
	if slices.ContainsFunc(s.Plugins, func(p *plugin.Plugin) bool { return p.Skipped || p.Err != nil }) {
		return nil
	}
	var faults []error
	for _, glob := range s.Policy.Unmatched(s.Names()) {
		faults = append(
			faults,
			fmt.Errorf("HANDS_SECURITY__RULES: %q matches no tool%s", glob, suggest.Hint(string(glob), s.Names())),
		)
	}
	return errors.Join(faults...)
}

// Close stops all calls, releases all keys and buttons, and ends the plugins.
func (s *Server) Close() error {
	defer plugin.Close(s.Plugins)
	return s.Dispatcher.Close()
}
