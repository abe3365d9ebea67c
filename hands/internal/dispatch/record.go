package dispatch

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/condition"
	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/hands/internal/redact"
	"github.com/devicemcp/devicemcp/shared/audit"
	"github.com/devicemcp/devicemcp/shared/schema"
)

// Entry is one call in the history.
type Entry struct {
	RequestID string          `json:"request_id"`
	Tool      string          `json:"tool"`
	Args      json.RawMessage `json:"args"`
	Outcome   string          `json:"outcome"`
	DurationS float64         `json:"duration_s"`
	Error     *fault.Error    `json:"error"`
	Stamp     float64         `json:"ts"`
}

// History returns the last n calls that have ended, oldest first.
func (d *Dispatcher) History(n int) []Entry {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.history[max(0, len(d.history)-n):])
}

// confirmed is the audit decision of a call that the person allowed.
const confirmed = "confirmed"

func (c *Call) event(args json.RawMessage) audit.Event {
	var labels []string
	for _, app := range c.targets {
		if name := label(app); name != "" && !slices.Contains(labels, name) {
			labels = append(labels, name)
		}
	}
	e := audit.Event{
		RequestID: c.id,
		Tool:      c.name,
		Args:      c.redact(args),
		Target:    strings.Join(labels, ", "),
		Decision:  audit.Allow,
	}
	if c.parent != nil {
		e.ParentID = c.parent.id
	}
	if len(c.consents) > 0 {
		e.Decision = confirmed
	}
	return e
}

// begin puts an action on disk before it acts.
func (c *Call) begin() error {
	if c.started {
		return nil
	}
	if err := c.d.Audit.Begin(c.event(c.args)); err != nil {
		return fault.New(fault.AuditFailed, "nothing was done: %v", err).
			Fix("Free some space or correct HANDS_SECURITY__AUDIT_PATH, then call again.")
	}
	c.started = true
	return nil
}

func (c *Call) record(start time.Time, failure *fault.Error) {
	args, outcome := c.args, audit.OK
	if failure != nil {
		args = c.sent
		outcome = string(failure.Code)
		failure = failure.Bare()
	}
	e := c.event(args)
	e.Outcome = outcome
	e.DurationS = time.Since(start).Round(time.Microsecond).Seconds()
	if !c.started || outcome == string(fault.PolicyDenied) {
		e.Decision = audit.Deny
	}
	c.d.remember(
		Entry{c.id, fmt.Sprintf("%.*s", maxName, c.name), e.Args, outcome, e.DurationS, failure, perceive.Stamp(start)},
	)
	if err := c.d.Audit.Record(e); err != nil {
		slog.Error("a call is missing from the audit log", "request_id", c.id, "cause", err)
	}
}

func (d *Dispatcher) remember(e Entry) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.history = append(d.history, e)
	d.history = d.history[max(0, len(d.history)-d.Settings.State.HistoryLen):]
}

func (c *Call) redact(args json.RawMessage) json.RawMessage {
	schemaOf := func(name string) *schema.Schema {
		t, _ := c.d.tool(name)
		return t.Schema
	}
	return redact.Redactor{Key: c.d.key, Schema: schemaOf, Plain: c.plain}.Args(c.name, args)
}

var windowRef, shotID = regexp.MustCompile(`^\d+:\d+$`), regexp.MustCompile(`^[0-9a-f]{12}$`)

// plain vouches for the strings that are this server's own words or ids.
func (c *Call) plain(name, value string) bool {
	switch name {
	case "tool":
		_, known := c.d.tool(value)
		return known
	case "type":
		return condition.IsType(value)
	case "modifiers":
		_, err := desktop.ParseModifiers([]string{value})
		return err == nil
	case "chord": // text can be typed key by key
		chord, err := desktop.ParseChord(value)
		return err == nil && (!chord.Key.Printable() || chord.Modifiers&(desktop.Cmd|desktop.Ctrl|desktop.Super) != 0)
	case "window_ref":
		return windowRef.MatchString(value)
	case "screenshot_id", "baseline_screenshot_id":
		return shotID.MatchString(value)
	case "app":
		return slices.ContainsFunc(c.targets, func(app *desktop.App) bool { return app != nil && app.Is(value) })
	}
	return false
}
