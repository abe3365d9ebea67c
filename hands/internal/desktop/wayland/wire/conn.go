//go:build unix

package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// Handler gets an object's events, one at a time, and must not wait for the compositor.
type Handler func(*Event)

// Global is something that the compositor offers.
type Global struct {
	Name      uint32
	Interface string
	Version   int
}

// Conn is a connection. A request that fails ends it, and Sync then says why.
type Conn struct {
	socket   *net.UnixConn
	registry uint32
	gone     chan struct{}
	why      error // set before gone is closed

	sending sync.Mutex // new ids must reach the compositor in order
	lastID  uint32

	mu       sync.Mutex
	handlers map[uint32]Handler
	freeIDs  []uint32
	globals  []Global
}

const display = 1

// ErrRefused is why a connection has ended at a request that broke a protocol.
var ErrRefused = errors.New("the compositor refused a request")

// Dial connects to the session's compositor, and learns what it offers.
func Dial(ctx context.Context, session desktop.Session) (*Conn, error) {
	path := cmp.Or(session.Getenv("WAYLAND_DISPLAY"), "wayland-0")
	if !filepath.IsAbs(path) {
		path = filepath.Join(session.RuntimeDir(), path)
	}
	socket, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if err != nil {
		return nil, desktop.Errorf(desktop.ErrUnavailable, "no Wayland compositor answers at %s", path).
			WithFix("Pass this server WAYLAND_DISPLAY and XDG_RUNTIME_DIR as a terminal on the desktop shows them.")
	}
	const getRegistry = 1
	c := &Conn{socket: socket.(*net.UnixConn), gone: make(chan struct{}), lastID: display}
	c.handlers = map[uint32]Handler{display: c.onDisplay}
	c.registry = c.Create(To(display, getRegistry, NewID{}), c.onRegistry)
	rescue.Go(c.listen)
	if err := c.Sync(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Conn) onDisplay(e *Event) {
	const failure, deleteID = 0, 1
	c.mu.Lock()
	defer c.mu.Unlock()
	switch id := e.Uint(); e.Opcode {
	case failure:
		code := e.Uint()
		c.why = fmt.Errorf("%w with error %d: %s", ErrRefused, code, e.Text())
	case deleteID:
		delete(c.handlers, id)
		c.freeIDs = append(c.freeIDs, id)
	}
}

func (c *Conn) onRegistry(e *Event) {
	const added = 0
	c.mu.Lock()
	defer c.mu.Unlock()
	name := e.Uint()
	c.globals = slices.DeleteFunc(c.globals, func(g Global) bool { return g.Name == name })
	if e.Opcode == added {
		c.globals = append(c.globals, Global{name, e.Text(), e.Int()})
	}
}

var errGone = desktop.Errorf(desktop.ErrUnavailable, "the Wayland compositor has gone away")

func (c *Conn) listen() {
	const mostDescriptors = 28 // that libwayland sends at once
	defer func() {
		c.why = cmp.Or(c.why, error(errGone))
		c.Close()
		close(c.gone)
	}()
	var pending []byte
	var files []*os.File
	chunk, control := make([]byte, 1<<14), make([]byte, syscall.CmsgSpace(4*mostDescriptors))
	for c.why == nil {
		n, controlled, _, _, err := c.socket.ReadMsgUnix(chunk, control)
		if err != nil || n == 0 {
			return
		}
		files = append(files, filesIn(control[:controlled])...)
		pending = c.dispatch(append(pending, chunk[:n]...), &files)
	}
}

func filesIn(control []byte) (files []*os.File) {
	messages, _ := syscall.ParseSocketControlMessage(control)
	for _, m := range messages {
		descriptors, _ := syscall.ParseUnixRights(&m)
		for _, fd := range descriptors {
			files = append(files, os.NewFile(uintptr(fd), "wayland"))
		}
	}
	return files
}

// dispatch handles the whole events in data, and returns the rest.
func (c *Conn) dispatch(data []byte, files *[]*os.File) []byte {
	for {
		e, rest, err := cut(data)
		if e == nil {
			c.why = cmp.Or(c.why, err)
			return rest
		}
		data = rest
		e.files = files
		c.mu.Lock()
		handle := c.handlers[e.Object]
		c.mu.Unlock()
		if handle != nil {
			handle(e)
		}
	}
}

// Handle sets the handler of an object that the compositor has created.
func (c *Conn) Handle(object uint32, handle Handler) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.handlers[object] = handle
}

// Create sends a request with a NewID, and returns that object. handle may be nil.
func (c *Conn) Create(r Request, handle Handler) uint32 {
	c.sending.Lock()
	defer c.sending.Unlock()
	id := c.takeID()
	c.Handle(id, handle)
	c.write(r.encode(id))
	return id
}

// Maker returns the id for an object that a request is to create. handle may be nil.
type Maker func(handle Handler) uint32

// Compose is Send for requests that create objects, in the order in which build asks for their ids.
func (c *Conn) Compose(build func(Maker) []Request) {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.Send(build(func(handle Handler) uint32 {
		id := c.takeID()
		c.Handle(id, handle)
		return id
	})...)
}

// Callback is the request for an object whose one event comes when all before it is dealt with.
func Callback(id uint32) Request {
	const sync = 0
	return To(display, sync, id)
}

func (c *Conn) takeID() uint32 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.freeIDs) == 0 {
		c.lastID++
		return c.lastID
	}
	id := c.freeIDs[0]
	c.freeIDs = c.freeIDs[1:]
	return id
}

// Send sends requests in one piece, so that the compositor does nothing between them.
func (c *Conn) Send(requests ...Request) {
	var data []byte
	var descriptors []int
	for _, r := range requests {
		more, passed := r.encode(0)
		data = append(data, more...)
		descriptors = append(descriptors, passed...)
	}
	c.write(data, descriptors)
}

func (c *Conn) write(data []byte, descriptors []int) {
	var control []byte
	if len(descriptors) > 0 {
		control = syscall.UnixRights(descriptors...)
	}
	if n, _, err := c.socket.WriteMsgUnix(data, control, nil); err != nil || n < len(data) {
		_ = c.socket.CloseWrite() // the reason may still be there to read
	}
}

// Sync returns once the compositor has dealt with all requests, and its answers are handled.
func (c *Conn) Sync(ctx context.Context) error {
	_, err := c.Serial(ctx)
	return err
}

// Serial is Sync, and returns the number that the compositor last gave an event, for whichever client.
func (c *Conn) Serial(ctx context.Context) (uint32, error) {
	var serial uint32
	done := make(chan struct{})
	c.Compose(func(create Maker) []Request {
		return []Request{Callback(create(func(e *Event) {
			serial = e.Uint()
			close(done)
		}))}
	})
	if err := c.Await(ctx, done); err != nil {
		return 0, err
	}
	return serial, nil
}

// Await waits for something that a handler signals.
func (c *Conn) Await(ctx context.Context, signal <-chan struct{}) error {
	select {
	case <-signal:
		return nil
	case <-c.gone:
		return c.why
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Globals lists what is offered of an interface.
func (c *Conn) Globals(name string) []Global {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.globals), func(g Global) bool { return g.Interface != name })
}

// BindGlobal returns an object for g, of at most that version.
func (c *Conn) BindGlobal(g Global, version int, handle Handler) uint32 {
	const bind = 0
	return c.Create(To(c.registry, bind, g.Name, g.Interface, min(version, g.Version), NewID{}), handle)
}

// Bind is BindGlobal for the first of an interface. It is 0 if there is none.
func (c *Conn) Bind(name string, version int, handle Handler) uint32 {
	offered := c.Globals(name)
	if len(offered) == 0 {
		return 0
	}
	return c.BindGlobal(offered[0], version, handle)
}

// File returns a second descriptor of the connection. The one from net would make both
// blocking when it is handed to another process.
func (c *Conn) File() (*os.File, error) {
	raw, err := c.socket.SyscallConn()
	if err != nil {
		return nil, err
	}
	var second int
	var dupErr error
	err = raw.Control(func(fd uintptr) { second, dupErr = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	if err := cmp.Or(err, dupErr); err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(second), "wayland"), nil
}

// Lost reports whether the connection has ended.
func (c *Conn) Lost() bool {
	select {
	case <-c.gone:
		return true
	default:
		return false
	}
}

// Close ends the connection.
func (c *Conn) Close() { _ = c.socket.Close() }
