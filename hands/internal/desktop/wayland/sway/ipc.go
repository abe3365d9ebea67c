//go:build unix

package sway

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"sync"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
)

// The kinds of message, from sway-ipc(7). Each is "i3-ipc", the length, the kind and a payload.
const (
	runCommand      = 0
	getTree         = 4
	getBindingState = 12
	getSeats        = 101
)

const magic = "i3-ipc"

// ipc asks sway. After a failure it connects anew, since a reply may be left over.
type ipc struct {
	path string

	mu   sync.Mutex
	conn net.Conn
}

// Sockets lists the IPC sockets that may be the session's.
func Sockets(session desktop.Session) []string {
	found, _ := filepath.Glob(filepath.Join(session.RuntimeDir(), "sway-ipc.*.sock"))
	if named := session.Getenv("SWAYSOCK"); named != "" {
		return append(found, named)
	}
	return found
}

// findIPC returns the socket of the process that serves the Wayland connection.
// SWAYSOCK changes with each login, and so is soon stale in a client's settings.
func findIPC(session desktop.Session, compositor int) (*ipc, error) {
	for _, path := range Sockets(session) {
		if ours, _ := filepath.Match(fmt.Sprintf("sway-ipc.*.%d.sock", compositor), filepath.Base(path)); ours {
			return &ipc{path: path}, nil
		}
	}
	if named := session.Getenv("SWAYSOCK"); named != "" {
		return &ipc{path: named}, nil
	}
	return nil, desktop.Errorf(desktop.ErrUnavailable, "sway's IPC socket cannot be found").
		WithFix("Pass this server SWAYSOCK.")
}

func (c *ipc) ask(ctx context.Context, kind uint32, payload string, into any) (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn == nil {
		c.conn, err = new(net.Dialer).DialContext(ctx, "unix", c.path)
		if err != nil {
			return fmt.Errorf("sway does not answer: %w", err)
		}
	}
	conn := c.conn
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	reply, err := exchange(conn, kind, payload)
	if !stop() || err != nil {
		_ = conn.Close()
		c.conn = nil
		return errors.Join(ctx.Err(), err)
	}
	return json.Unmarshal(reply, into)
}

func exchange(conn io.ReadWriter, kind uint32, payload string) ([]byte, error) {
	header := binary.NativeEndian.AppendUint32([]byte(magic), uint32(len(payload)))
	header = binary.NativeEndian.AppendUint32(header, kind)
	if _, err := conn.Write(append(header, payload...)); err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(conn, header); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(conn, int64(binary.NativeEndian.Uint32(header[len(magic):]))))
}

func (c *ipc) run(ctx context.Context, command string) error {
	var outcomes []struct {
		Success bool
		Error   string
	}
	err := c.ask(ctx, runCommand, command, &outcomes)
	for _, o := range outcomes {
		if !o.Success {
			return errors.New("sway: " + o.Error)
		}
	}
	return err
}

func (c *ipc) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.conn != nil {
		_ = c.conn.Close()
	}
}
