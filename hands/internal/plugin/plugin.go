// Package plugin runs MCP servers as child processes and offers their tools as
// the dispatcher's own.
package plugin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// startTime bounds a plugin's start, which holds up the server's.
const startTime = 10 * time.Second

// Plugin is one manifest and what became of it.
type Plugin struct {
	Name    string
	Tools   []dispatch.Tool // those it added
	Skipped bool            // it is not on the allowlist
	Err     error           // why it added none

	path     string
	settings json.RawMessage
	manifest manifest

	mu      sync.Mutex
	session *session
}

// Load starts the allowed plugins side by side, and registers their tools in
// the order of their names. A plugin that fails adds none.
func Load(ctx context.Context, d *dispatch.Dispatcher) []*Plugin {
	plugins := discover(d.Settings)
	var starts sync.WaitGroup
	for _, p := range plugins {
		if !p.Skipped {
			starts.Go(func() { p.Err = rescue.Call(func() error { return p.load(ctx, d.Settings) }) })
		}
	}
	starts.Wait()
	for _, p := range plugins {
		if p.Err == nil {
			p.Err = d.Register(p.Tools...)
		}
		switch {
		case p.Skipped:
			slog.Info("plugin_skipped_not_allowlisted", "plugin", p.Name)
		case p.Err != nil:
			p.Tools = nil
			p.close()
			start, _ := errors.AsType[startError](p.Err)
			slog.Error("plugin_failed", "plugin", p.Name, "cause", p.Err, "stderr", start.stderr)
		default:
			slog.Info("plugin_loaded", "plugin", p.Name, "tools", len(p.Tools))
		}
	}
	return plugins
}

func discover(s *settings.Settings) (plugins []*Plugin) {
	dir, allowed := filepath.Join(string(s.Dir), "plugins"), s.Security.PluginAllowlist.Value
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		slog.Error("plugin_failed", "cause", err)
	}
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".json"); ok && !strings.HasPrefix(entry.Name(), ".") {
			plugins = append(plugins, &Plugin{
				Name: name, Skipped: allowed != nil && !slices.Contains(allowed, name),
				path: filepath.Join(dir, entry.Name()), settings: s.Plugins.Value[name],
			})
		}
	}
	return plugins
}

func (p *Plugin) load(ctx context.Context, s *settings.Settings) (err error) {
	p.manifest, err = readManifest(p.path)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	session, err := p.connected(ctx)
	if err != nil {
		return err
	}
	listed, err := session.listTools(ctx)
	if err != nil {
		return err
	}
	for _, definition := range listed {
		tool, err := p.tool(definition, s.Screenshot.JPEGQuality)
		if err != nil {
			return fmt.Errorf("the tool %.80q: %w", definition.Name, err)
		}
		p.Tools = append(p.Tools, tool)
	}
	for name := range p.manifest.Classes {
		if !slices.ContainsFunc(p.Tools, func(t dispatch.Tool) bool { return t.Name == name }) {
			return fmt.Errorf("%s gives a class to %q, which is none of its tools", p.path, name)
		}
	}
	return nil
}

// connected returns the plugin's session, and starts it again if it has died.
func (p *Plugin) connected(ctx context.Context) (_ *session, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if p.session == nil || p.session.life.Err() != nil {
		p.session, err = connect(ctx, p.command)
	}
	return p.session, err
}

// command gives the plugin none of the server's settings but its own.
func (p *Plugin) command() *exec.Cmd {
	cmd := exec.Command(p.manifest.Command, p.manifest.Args...)
	cmd.Dir = filepath.Dir(p.path)
	cmd.Env = slices.DeleteFunc(cmd.Environ(), settings.Scope.Owns)
	for name, value := range p.manifest.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	cmd.Env = append(cmd.Env, "HANDS_PLUGIN_SETTINGS="+cmp.Or(string(p.settings), "{}"))
	return cmd
}

func (p *Plugin) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.session != nil {
		p.session.close()
	}
}

// Close ends the plugins' processes, side by side because time is short.
func Close(plugins []*Plugin) {
	var stops sync.WaitGroup
	for _, p := range plugins {
		stops.Go(p.close)
	}
	stops.Wait()
}
