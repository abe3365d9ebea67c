// Package atspi reads the accessibility trees of Linux apps over D-Bus
// (AT-SPI 2, the interfaces under org.a11y.atspi).
package atspi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/axtree"
)

// Client is a connection to the accessibility bus. The zero value is ready,
// and connects on first use.
type Client struct {
	mu    sync.Mutex
	conn  *dbus.Conn
	refs  axtree.Refs[known]
	awake sync.Map // of the apps that wake has dealt with
}

// object is an element's address.
type object struct {
	Bus  string
	Path dbus.ObjectPath
}

// bus makes calls, each within answerTime so that a hung app cannot hold them.
type bus struct{ *dbus.Conn }

const answerTime = 5 * time.Second

func (b bus) call(ctx context.Context, o object, method string, into any, args ...any) error {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	err := b.Object(o.Bus, o.Path).CallWithContext(ctx, method, 0, args...).Store(into)
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("the app does not answer questions about its elements")
	}
	return err
}

// refused reports whether the other side answered with an error, as it does for
// an element that has gone or lacks an interface.
func refused(err error) bool {
	_, ok := errors.AsType[dbus.Error](err)
	return ok
}

func (c *Client) connect(ctx context.Context) (_ bus, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn == nil || !c.conn.Connected() {
		if c.conn, err = dial(ctx); err != nil && ctx.Err() == nil {
			err = desktop.Errorf(desktop.ErrUnavailable, "there is no accessibility bus, so elements cannot be read and password fields go unnoticed: %v", err).
				WithFix("Install at-spi2-core, and pass this server DBUS_SESSION_BUS_ADDRESS.")
		}
	}
	return bus{c.conn}, err
}

func dial(ctx context.Context) (*dbus.Conn, error) {
	address := os.Getenv("AT_SPI_BUS_ADDRESS")
	if address == "" {
		session, err := dbus.Connect(
			cmp.Or(os.Getenv("DBUS_SESSION_BUS_ADDRESS"), fmt.Sprintf("unix:path=/run/user/%d/bus", os.Getuid())),
		)
		if err != nil {
			return nil, err
		}
		defer session.Close()
		if err := (bus{session}).call(
			ctx,
			object{"org.a11y.Bus", "/org/a11y/bus"},
			"org.a11y.Bus.GetAddress",
			&address,
		); err != nil {
			return nil, err
		}
	}
	return dbus.Connect(address)
}

// Check reports why there is no accessibility bus, or nil.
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

const accessible = "org.a11y.atspi.Accessible"

// root returns the top element of a process.
func (c *Client) root(ctx context.Context, pid int) (bus, object, error) {
	b, err := c.connect(ctx)
	var apps []object
	if err == nil {
		err = b.call(
			ctx,
			object{"org.a11y.atspi.Registry", "/org/a11y/atspi/accessible/root"},
			accessible+".GetChildren",
			&apps,
		)
	}
	if err != nil {
		return b, object{}, err
	}
	for _, app := range apps {
		var owner uint32
		err := b.call(
			ctx,
			object{"org.freedesktop.DBus", "/org/freedesktop/DBus"},
			"org.freedesktop.DBus.GetConnectionUnixProcessID",
			&owner,
			app.Bus,
		)
		if err != nil && !refused(err) {
			return b, app, err
		}
		if int(owner) == pid {
			return b, app, c.wake(ctx, b, app)
		}
	}
	return b, object{}, desktop.Errorf(desktop.ErrNotFound, "the app publishes no accessibility tree").
		WithFix("Use find_text. Browsers and Qt apps publish one only if asked at their start, which app_open does.")
}
