package atspi

import (
	"cmp"
	"context"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// PublishEnv returns the variables that make Chromium, Firefox and Qt join the
// accessibility bus. GTK always does.
func PublishEnv() []string {
	return []string{"ACCESSIBILITY_ENABLED=1", "GNOME_ACCESSIBILITY=1", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1"}
}

// wakeTime bounds the wait for a page that Chromium was just asked to publish.
const wakeTime = 3 * time.Second

// wake makes Chromium publish more than its bare windows, which it does once
// someone has asked for attributes. Until its page is there, a password field
// would go unnoticed.
func (c *Client) wake(ctx context.Context, b bus, app object) error {
	if _, done := c.awake.Load(app); done {
		return nil
	}
	r := &reader{ctx: ctx, bus: b, o: app}
	if property[string](r, "org.a11y.atspi.Application", "ToolkitName") == "Chromium" {
		ask[map[string]string](r, accessible+".GetAttributes")
		_, err := desktop.Poll(ctx, wakeTime, func() (bool, error) {
			tree, err := b.peek(ctx, app)
			_, ready := tree.Root.Find(func(e desktop.Element) bool { return e.Role == "AXWebArea" && len(e.Children) > 0 })
			return ready, err
		})
		r.err = cmp.Or(r.err, err)
	}
	if r.err == nil {
		c.awake.Store(app, true)
	}
	return r.err
}
