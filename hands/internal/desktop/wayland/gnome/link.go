//go:build unix

package gnome

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// link is a connection to the extension, whose service.js gives the format.
type link struct {
	conn    net.Conn
	in      *bufio.Reader
	pid     int // the shell's
	lastID  atomic.Int64
	waiting sync.Map // from an id to a chan reply
	gone    chan struct{}
}

type reply struct {
	ID     int64           `json:"id"`
	Result json.RawMessage `json:"result"`
	Error  string          `json:"error"`
	Kind   string          `json:"kind"`
	Size   int64           `json:"size"`
	data   []byte
}

func unavailable(message, fix string) error {
	return desktop.Errorf(desktop.ErrUnavailable, "%s", message).WithFix("%s", fix)
}

func dial(ctx context.Context, session desktop.Session) (*link, error) {
	const greetingTime = 20 * time.Second
	conn, err := new(net.Dialer).DialContext(ctx, "unix", filepath.Join(session.RuntimeDir(), "hands-mcp-shell"))
	if err != nil {
		return nil, whyAbsent(session)
	}
	l := &link{conn: conn, in: bufio.NewReader(conn), gone: make(chan struct{})}
	_ = conn.SetReadDeadline(time.Now().Add(greetingTime))
	stop := context.AfterFunc(ctx, l.close)
	err = l.readGreeting()
	if !stop() || err != nil {
		l.close()
		return nil, cmp.Or(ctx.Err(), err)
	}
	_ = conn.SetReadDeadline(time.Time{})
	rescue.Go(l.listen)
	return l, nil
}

func whyAbsent(session desktop.Session) error {
	if _, err := os.Stat(folder(session)); err != nil {
		return unavailable("GNOME on Wayland needs this server's shell extension, which is not installed",
			"Run `hands-mcp setup`, then log out and in. Or set HANDS_DESKTOP=private.")
	}
	return unavailable("the GNOME Shell extension is not running: the screen is locked, or it has not been loaded",
		"Unlock the screen. If that is not it, run `hands-mcp setup`, then log out and in.")
}

func (l *link) readGreeting() error {
	var greeting struct {
		Version string
		Granted bool
		PID     int
	}
	first, err := l.read()
	switch {
	case err != nil || json.Unmarshal(first.Result, &greeting) != nil:
		return unavailable("the GNOME Shell extension does not answer", "Run `hands-mcp setup`, then log out and in.")
	case greeting.Version != version():
		return unavailable("the running GNOME Shell extension is of another version of this server",
			"Run `hands-mcp setup`, then log out and in.")
	case !greeting.Granted:
		return unavailable("the GNOME Shell extension does not know this program, which may have been moved or replaced",
			"Run `hands-mcp setup` again, with --allow for a program that embeds it, and restart this server.")
	}
	l.pid = greeting.PID
	return nil
}

func (l *link) read() (r reply, err error) {
	line, err := l.in.ReadBytes('\n')
	if err != nil {
		return r, err
	}
	if err := json.Unmarshal(line, &r); err != nil {
		return r, err
	}
	r.data, err = io.ReadAll(io.LimitReader(l.in, r.Size))
	if err == nil && int64(len(r.data)) < r.Size {
		err = io.ErrUnexpectedEOF
	}
	return r, err
}

func (l *link) listen() {
	defer close(l.gone)
	defer l.close()
	for {
		r, err := l.read()
		if err != nil {
			return
		}
		if waiter, ok := l.waiting.LoadAndDelete(r.ID); ok {
			waiter.(chan reply) <- r
		}
	}
}

func (l *link) PID() int { return l.pid }

func (l *link) close() { _ = l.conn.Close() }

func (l *link) Lost() bool {
	select {
	case <-l.gone:
		return true
	default:
		return false
	}
}

var errLost = unavailable("the GNOME Shell extension has gone away, as it does when the screen is locked",
	"Leave a locked screen to the person.")

// call stores the result in into, unless that is nil, and returns the bytes that came with it.
func (l *link) call(ctx context.Context, into any, method string, args ...any) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	id, answered := l.lastID.Add(1), make(chan reply, 1)
	l.waiting.Store(id, answered)
	defer l.waiting.Delete(id)
	err := json.NewEncoder(l.conn).Encode(struct {
		ID     int64  `json:"id"`
		Method string `json:"method"`
		Args   []any  `json:"args"`
	}{id, method, append([]any{}, args...)})
	if err != nil {
		return nil, errLost
	}
	select {
	case r := <-answered:
		if r.Error != "" || into == nil {
			return r.data, r.failure()
		}
		return r.data, json.Unmarshal(r.Result, into)
	case <-l.gone:
		return nil, errLost
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (r reply) failure() error {
	switch {
	case r.Error == "":
		return nil
	case r.Kind == "astray":
		return wayland.ErrAstray
	case r.Kind == "gone":
		return wayland.ErrGone
	case r.Kind == "unsafe":
		return wayland.Exposed(r.Error)
	}
	return errors.New("GNOME Shell: " + r.Error)
}
