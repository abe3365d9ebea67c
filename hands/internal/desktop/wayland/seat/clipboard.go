//go:build unix

package seat

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/helper"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/wire"
	"github.com/devicemcp/devicemcp/shared/rescue"
)

// Clipboard works through data-control, whose two versions have the same messages.
type Clipboard struct {
	conn            *wire.Conn
	manager, device uint32

	mu        sync.Mutex
	types     map[uint32][]string // by offer
	selection uint32              // the offer on the clipboard, or 0
	own       *source             // nil unless the clipboard is ours
}

type source struct {
	formats  map[string][]byte
	fetched  chan struct{}
	replaced chan struct{}
}

func newClipboard(conn *wire.Conn, seat uint32) *Clipboard {
	const getDevice = 1
	c := &Clipboard{conn: conn, types: map[uint32][]string{}}
	c.manager = conn.Bind("ext_data_control_manager_v1", 1, nil)
	if c.manager == 0 {
		c.manager = conn.Bind("zwlr_data_control_manager_v1", 2, nil)
	}
	if c.manager != 0 {
		c.device = conn.Create(wire.To(c.manager, getDevice, wire.NewID{}, seat), c.onDevice)
	}
	return c
}

func (c *Clipboard) onDevice(e *wire.Event) {
	const newOffer, selected, selectedPrimary, destroyOffer = 0, 1, 3, 1
	c.mu.Lock()
	defer c.mu.Unlock()
	offer := e.Uint()
	switch e.Opcode {
	case newOffer:
		c.conn.Handle(offer, c.onOffer)
		return
	case selected:
		offer, c.selection = c.selection, offer
	case selectedPrimary:
	default:
		return
	}
	if offer != 0 {
		delete(c.types, offer)
		c.conn.Send(wire.To(offer, destroyOffer))
	}
}

func (c *Clipboard) onOffer(e *wire.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.types[e.Object] = append(c.types[e.Object], e.Text())
}

func (c *Clipboard) sync(ctx context.Context) error {
	if c.manager == 0 {
		return Lacks("ext_data_control_manager_v1")
	}
	return c.conn.Sync(ctx)
}

// ClipboardTypes implements wayland.Compositor.
func (c *Clipboard) ClipboardTypes(ctx context.Context) ([]string, error) {
	err := c.sync(ctx)
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.types[c.selection]), err
}

// ClipboardData implements wayland.Compositor.
func (c *Clipboard) ClipboardData(ctx context.Context, mimeType string, most int) ([]byte, error) {
	const receive, ownerTime = 0, 5 * time.Second
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	c.mu.Lock()
	if c.selection != 0 {
		c.conn.Send(wire.To(c.selection, receive, mimeType, w))
	}
	c.mu.Unlock()
	_ = w.Close()
	_ = r.SetReadDeadline(time.Now().Add(ownerTime))
	defer context.AfterFunc(ctx, func() { _ = r.Close() })()
	data, err := io.ReadAll(io.LimitReader(r, int64(most)))
	if err != nil {
		return nil, cmp.Or(ctx.Err(), errors.New("the app that owns the clipboard does not hand it over"))
	}
	return data, nil
}

// Offer implements wayland.Compositor.
func (c *Clipboard) Offer(ctx context.Context, formats map[string][]byte) (<-chan struct{}, error) {
	s, err := c.offer(ctx, formats)
	return s.fetched, err
}

func (c *Clipboard) offer(ctx context.Context, formats map[string][]byte) (*source, error) {
	const setSelection = 0
	s := newSource(formats)
	if err := c.sync(ctx); err != nil {
		return s, err
	}
	c.mu.Lock()
	c.own = s
	c.mu.Unlock()
	c.conn.Send(wire.To(c.device, setSelection, c.announce(s)))
	return s, c.conn.Sync(ctx)
}

// Select implements wayland.Compositor.
func (c *Clipboard) Select(ctx context.Context, text string) (<-chan struct{}, error) {
	const setPrimarySelection = 2
	s := newSource(wayland.TextFormats(text))
	if err := c.sync(ctx); err != nil {
		return nil, err
	}
	var object uint32
	if text != "" {
		object = c.announce(s)
	}
	c.conn.Send(wire.To(c.device, setPrimarySelection, object))
	return s.fetched, c.conn.Sync(ctx)
}

func newSource(formats map[string][]byte) *source {
	return &source{formats, make(chan struct{}, 1), make(chan struct{})}
}

func (c *Clipboard) announce(s *source) (object uint32) {
	const createSource, addType = 0, 0
	object = c.conn.Create(wire.To(c.manager, createSource, wire.NewID{}), func(e *wire.Event) { c.onSource(s, e) })
	for _, name := range slices.Sorted(maps.Keys(s.formats)) {
		c.conn.Send(wire.To(object, addType, name))
	}
	return object
}

func (c *Clipboard) onSource(s *source, e *wire.Event) {
	const wanted, destroy = 0, 1
	if e.Opcode == wanted {
		name, pipe := e.Text(), e.File()
		rescue.Go(func() { s.send(name, pipe) })
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.own == s {
		c.own = nil
	}
	c.conn.Handle(e.Object, nil) // KWin 5 says this twice
	c.conn.Send(wire.To(e.Object, destroy))
	close(s.replaced)
}

func (s *source) send(name string, pipe *os.File) {
	_, _ = pipe.Write(s.formats[name])
	_ = pipe.Close()
	select {
	case s.fetched <- struct{}{}:
	default:
	}
}

// keeperName is the name under which this program does nothing but own the
// clipboard. Without such a process, the clipboard would be lost with the server.
const keeperName = "hands-wayland-clipboard"

func (c *Clipboard) bequeath(session desktop.Session) {
	c.mu.Lock()
	own := c.own
	c.mu.Unlock()
	if own != nil && helper.Available() && !c.conn.Lost() {
		formats, _ := json.Marshal(own.formats) // bytes always encode
		_ = helper.Start(keeperName, session, bytes.NewReader(formats))
	}
}

// keep owns the formats on stdin until something else is copied or the compositor ends.
func keep() int {
	const startTime = 5 * time.Second
	var formats map[string][]byte
	if json.NewDecoder(os.Stdin).Decode(&formats) != nil {
		return 1
	}
	starting, cancel := context.WithTimeout(context.Background(), startTime)
	defer cancel()
	conn, err := wire.Dial(starting, desktop.Session{Env: os.Environ()})
	if err != nil {
		return 1
	}
	s, err := newClipboard(conn, conn.Bind("wl_seat", 1, nil)).offer(starting, formats)
	if err != nil {
		return 1
	}
	helper.Ready()
	_ = conn.Await(context.Background(), s.replaced)
	return 0
}
