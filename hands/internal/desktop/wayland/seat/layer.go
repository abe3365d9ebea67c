//go:build unix

package seat

import (
	"os"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/wire"
)

// The requests of a layer surface and of its wl_surface that are used in several places.
const (
	acknowledge  = 6
	destroyLayer = 7
	attach       = 1
	commit       = 6
)

// Canvas is a connection's globals for surfaces of our own.
type Canvas struct {
	Surfaces, Layers uint32

	conn    *wire.Conn
	session desktop.Session
	shm     uint32
}

// NewCanvas binds them.
func (s *Seat) NewCanvas(conn *wire.Conn) (Canvas, error) {
	c := Canvas{conn: conn, session: s.session}
	return c, BindAll(conn, map[string]*uint32{
		"wl_compositor":       &c.Surfaces,
		"zwlr_layer_shell_v1": &c.Layers,
		"wl_shm":              &c.shm,
	})
}

// BindAll binds the first version of each protocol.
func BindAll(conn *wire.Conn, objects map[string]*uint32) error {
	for protocol, object := range objects {
		*object = conn.Bind(protocol, 1, nil)
		if *object == 0 {
			return Lacks(protocol)
		}
	}
	return nil
}

// SharedFile returns a file of zeros without a name, in memory.
func (c Canvas) SharedFile(size int) (*os.File, error) {
	file, err := os.CreateTemp(c.session.RuntimeDir(), "hands-mcp")
	if err != nil {
		return nil, err
	}
	_ = os.Remove(file.Name())
	if err := file.Truncate(int64(size)); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

// NewBuffer returns a wl_buffer, and the file that holds its pixels.
func (c Canvas) NewBuffer(p Pixels, format uint32) (uint32, *os.File, error) {
	const createPool, createBuffer, destroyPool = 0, 0, 1
	file, err := c.SharedFile(p.Stride * p.Height)
	if err != nil {
		return 0, nil, err
	}
	pool := c.conn.Create(wire.To(c.shm, createPool, wire.NewID{}, file, p.Stride*p.Height), nil)
	object := c.conn.Create(wire.To(pool, createBuffer, wire.NewID{}, 0, p.Width, p.Height, p.Stride, format), nil)
	c.conn.Send(wire.To(pool, destroyPool))
	return object, file, nil
}

// ClearPixel returns a wl_buffer of one.
func (c Canvas) ClearPixel() (uint32, error) {
	const argb = 0
	object, file, err := c.NewBuffer(Pixels{Width: 1, Height: 1, Stride: 4}, argb)
	if err != nil {
		return 0, err
	}
	return object, file.Close()
}

// Speck is a layer surface of one pixel in a corner, which takes no input.
type Speck struct{ Surface, Layer uint32 }

// NewSpeck returns the requests that make one. configured gets the number of each configure event.
func (c Canvas) NewSpeck(create wire.Maker, configured func(uint32)) (Speck, []wire.Request) {
	const createSurface, createRegion, setInputRegion, destroyRegion = 0, 1, 5, 0
	const getLayer, setSize, setAnchor, configure = 0, 0, 1, 0
	const anyMonitor, background, topLeft = 0, 0, 5
	const kind = "utility" // which KWin does not animate
	surface, nowhere := create(nil), create(nil)
	layer := create(func(e *wire.Event) {
		if e.Opcode == configure {
			configured(e.Uint())
		}
	})
	return Speck{surface, layer}, []wire.Request{
		wire.To(c.Surfaces, createSurface, surface),
		wire.To(c.Surfaces, createRegion, nowhere),
		wire.To(surface, setInputRegion, nowhere),
		wire.To(nowhere, destroyRegion),
		wire.To(c.Layers, getLayer, layer, surface, anyMonitor, background, kind),
		wire.To(layer, setSize, 1, 1),
		wire.To(layer, setAnchor, topLeft),
		wire.To(surface, commit),
	}
}

// Draw returns the requests that show a buffer in it.
func (s Speck) Draw(buffer uint32) []wire.Request {
	const damage = 2
	return []wire.Request{
		wire.To(s.Surface, attach, buffer, 0, 0),
		wire.To(s.Surface, damage, 0, 0, 1, 1),
		wire.To(s.Surface, commit),
	}
}

// Accept returns the request that answers a configure event.
func (s Speck) Accept(number uint32) wire.Request { return wire.To(s.Layer, acknowledge, number) }

// Destroy returns the requests that end it.
func (s Speck) Destroy() []wire.Request {
	const destroySurface = 0
	return []wire.Request{wire.To(s.Layer, destroyLayer), wire.To(s.Surface, destroySurface)}
}
