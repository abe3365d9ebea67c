// Package dispatch is the pipeline that every call passes through:
//
//	validate → kill switch → rate limit → lock → policy and confirmation →
//	audit → policy again → run → history and audit
//
// Reads skip the rate limit, the lock and the first audit record. A running job
// acts only through its call's Input, which judges each piece again.
package dispatch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/focus"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/hands/internal/redact"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
	"github.com/devicemcp/devicemcp/shared/audit"
	"github.com/devicemcp/devicemcp/shared/filelock"
	"github.com/devicemcp/devicemcp/shared/lifetime"
)

// Patience is how long a call may queue, wait for the person, or overrun the
// time it was asked to take. Clients give up at about a minute.
const Patience = 40 * time.Second

// Dispatcher runs calls on one desktop. It is safe for concurrent use.
type Dispatcher struct {
	Settings *settings.Settings
	Driver   View
	Observer *perceive.Observer
	Policy   *policy.Policy
	Audit    *audit.Log

	driver  desktop.Driver
	focus   *focus.Tracker
	confirm Confirmer
	limiter policy.Limiter
	gate    *filelock.Queue
	key     func() []byte

	calls *lifetime.Group // stopped by Close

	mu        sync.Mutex
	tools     []Tool
	history   []Entry
	trail     policy.Trail
	vouched   []desktop.App
	passwords map[int]passwords // by process

	lateCopy atomic.Pointer[copyWatch] // of the latest action
	moved    atomic.Pointer[time.Time] // of the latest move, unless a press has followed
}

// New returns a dispatcher with no tools. It touches neither the desktop nor a file.
func New(s *settings.Settings, driver desktop.Driver, confirm Confirmer) *Dispatcher {
	p := s.Security.Policy()
	return &Dispatcher{
		Settings:  s,
		Driver:    driver,
		Policy:    p,
		Observer:  perceive.New(driver, p.Hides, s),
		Audit:     audit.New(string(s.Security.AuditPath)),
		driver:    driver,
		focus:     focus.NewTracker(driver),
		confirm:   confirm,
		passwords: map[int]passwords{},
		limiter:   policy.Limiter{PerSecond: s.Security.MaxActionsPerS},
		gate:      filelock.NewQueue(filepath.Join(string(s.Dir), "input.lock")),
		key:       redact.Key(filepath.Join(string(s.Dir), "redaction.key")),
		calls:     lifetime.New(),
	}
}

var toolName = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// maxName keeps the server's name and a tool's together within what clients show.
const maxName = 54

// Register adds all of the tools or, with an error, none.
func (d *Dispatcher) Register(tools ...Tool) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	all := slices.Clone(d.tools)
	for _, t := range tools {
		if !toolName.MatchString(t.Name) || len(t.Name) > maxName {
			return fmt.Errorf("the tool name %.80q must be 1 to %d letters, digits, _ or -", t.Name, maxName)
		}
		if slices.ContainsFunc(all, func(other Tool) bool { return other.Name == t.Name }) {
			return fmt.Errorf("there is already a tool named %s", t.Name)
		}
		all = append(all, t)
	}
	d.tools = all
	return nil
}

// Tools lists the tools in the order they were registered.
func (d *Dispatcher) Tools() []Tool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clip(d.tools)
}

// Names lists the tools' names.
func (d *Dispatcher) Names() (names []string) {
	for _, t := range d.Tools() {
		names = append(names, t.Name)
	}
	return names
}

func (d *Dispatcher) tool(name string) (Tool, bool) {
	tools := d.Tools()
	if i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return tools[i], true
	}
	return Tool{}, false
}

// Dispatch runs one call. Under the context that a running job was given, the
// call is a step of that job.
func (d *Dispatcher) Dispatch(ctx context.Context, tool string, args json.RawMessage) Envelope {
	return d.Prepare(tool, args).Run(ctx)
}

var errClosed = fault.New(fault.Cancelled, "the server is shutting down")

// System names the driver, for the few shortcuts that differ between systems.
func (d *Dispatcher) System() string { return d.driver.Name }

// Close stops the calls in flight, releases all keys and buttons, and flushes
// the audit log. Only the first Close does anything.
func (d *Dispatcher) Close() error {
	if !d.calls.Stop() {
		return nil
	}
	d.calls.Drain(time.Second)
	return errors.Join(d.driver.Close(), d.Audit.Flush())
}
