// Package atspi reads and works the accessibility trees of Linux apps over
// D-Bus (AT-SPI 2, the interfaces under org.a11y.atspi).
//
// Toolkits follow the protocol loosely. The remarks on them in this package were
// seen with GTK 3.24 and 4.8, Qt 6.4, LibreOffice 7.4, Chromium and Firefox.
package atspi

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/godbus/dbus/v5"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/axtree"
)

// Client implements desktop.Accessibility and desktop.Controls. It connects on first use.
type Client struct {
	Session desktop.Session
	// Panes lists what a process has on screen.
	Panes func(ctx context.Context, pid int) ([]Pane, error)

	mu   sync.Mutex
	conn *dbus.Conn

	peers   sync.Map // from a bus name to its *peer
	refs    axtree.Refs[key, known]
	focus   focusLog
	secrets secrets
}

// PublishEnv returns the variables that make Chromium, Firefox and Qt join the
// accessibility bus. GTK always does.
func PublishEnv() []string {
	return []string{"ACCESSIBILITY_ENABLED=1", "GNOME_ACCESSIBILITY=1", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1"}
}

func (c *Client) connect(ctx context.Context) (*dbus.Conn, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn != nil && c.conn.Connected() {
		return c.conn, nil
	}
	conn, err := c.dial(ctx)
	if ctx.Err() == nil && err != nil {
		return nil, desktop.Errorf(desktop.ErrUnavailable, "there is no accessibility bus to read elements from: %v", err).
			WithFix("Install at-spi2-core, and pass this server DBUS_SESSION_BUS_ADDRESS.")
	}
	c.conn = conn
	c.peers.Clear()
	return conn, err
}

var (
	launcher  = object{"org.a11y.Bus", "/org/a11y/bus"}
	busDaemon = object{"org.freedesktop.DBus", "/org/freedesktop/DBus"}
	registry  = object{"org.a11y.atspi.Registry", "/org/a11y/atspi/registry"}
	allApps   = object{"org.a11y.atspi.Registry", rootPath}
)

func (c *Client) dial(ctx context.Context) (*dbus.Conn, error) {
	address, err := c.address(ctx)
	if err != nil {
		return nil, err
	}
	conn, err := dbus.Connect(address, dbus.WithSignalHandler(&c.focus))
	if err != nil {
		return nil, err
	}
	if err := listenForFocus(ctx, conn); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// address finds the accessibility bus, and says on the session bus that it is in
// use. Browsers and Qt apps that start afterwards then publish their trees.
func (c *Client) address(ctx context.Context) (address string, err error) {
	userBus := fmt.Sprintf("unix:path=/run/user/%d/bus", os.Getuid())
	session, err := dbus.Connect(cmp.Or(c.Session.Getenv("DBUS_SESSION_BUS_ADDRESS"), userBus))
	if err == nil {
		defer session.Close()
		err = call(ctx, session, launcher, "org.a11y.Bus.GetAddress", nil, &address)
	}
	if err == nil {
		// A launcher that refuses leaves those apps unchecked, which Focus reports.
		_ = call(ctx, session, launcher, setProperty, []any{"org.a11y.Status", "IsEnabled", dbus.MakeVariant(true)})
	}
	if given := c.Session.Getenv("AT_SPI_BUS_ADDRESS"); given != "" {
		return given, nil
	}
	return address, err
}

// Check connects, and reports why there is no accessibility bus, or nil.
func (c *Client) Check(ctx context.Context) error {
	_, err := c.connect(ctx)
	return err
}

// Close ends the connection.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn != nil {
		_ = c.conn.Close()
	}
}
