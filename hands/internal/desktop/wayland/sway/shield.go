//go:build unix

package sway

import (
	"cmp"
	"context"
	"sync"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/seat"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/wire"
)

// shield is a clear sheet over each monitor, which takes the pointer but not the keyboard.
// Raising it for a moment is the only way to learn where the pointer is.
type shield struct {
	clear uint32 // a buffer of one pixel

	raising sync.Mutex
	sheets  []sheet

	mu      sync.Mutex
	corners map[uint32]desktop.Point // by surface
	entered *desktop.Point
}

type sheet struct{ surface, layer, viewport uint32 }

func (h *shield) onPointer(e *wire.Event) {
	const enter = 0
	if e.Opcode != enter {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	e.Uint() // its serial number
	corner := h.corners[e.Uint()]
	h.entered = &desktop.Point{X: corner.X + e.Fixed(), Y: corner.Y + e.Fixed()}
}

// sense returns where the pointer is, or nil.
func (s *sway) sense(ctx context.Context) (*desktop.Point, error) {
	const getPointer, release = 0, 1
	h := &s.shield
	h.raising.Lock()
	defer h.raising.Unlock()
	h.mu.Lock()
	h.corners = map[uint32]desktop.Point{}
	h.entered = nil
	h.mu.Unlock()
	// A wl_pointer falls silent for good if the seat is ever without a device.
	pointer := s.Conn.Create(wire.To(s.Object, getPointer, wire.NewID{}), h.onPointer)
	defer s.Conn.Send(wire.To(pointer, release))
	err := cmp.Or(s.raise(ctx), s.lower(ctx))
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.entered, err
}

func (s *sway) raise(ctx context.Context) error {
	outputs, err := s.Outputs(ctx)
	for _, o := range outputs {
		s.shield.sheets = append(s.shield.sheets, s.cover(o))
	}
	// The first brings sway's word on the size, and the second follows our answer.
	return cmp.Or(err, s.Conn.Sync(ctx), s.Conn.Sync(ctx))
}

func (s *sway) cover(o seat.Output) (made sheet) {
	const createSurface, attach, commit = 0, 1, 6
	const getViewport, setDestination = 1, 2
	const getLayer, setAnchor, setExclusiveZone, acknowledge, configure = 0, 1, 2, 6, 0
	const overlay, allEdges, overBars = 3, 15, -1
	surface := s.Conn.Create(wire.To(s.canvas.Surfaces, createSurface, wire.NewID{}), nil)
	s.shield.mu.Lock()
	s.shield.corners[surface] = desktop.Point{X: o.Bounds.X, Y: o.Bounds.Y}
	s.shield.mu.Unlock()
	viewport := s.Conn.Create(wire.To(s.viewports, getViewport, wire.NewID{}, surface), nil)
	var shown sync.Once
	show := func(e *wire.Event) {
		if e.Opcode != configure {
			return
		}
		shown.Do(func() {
			s.Conn.Send(
				wire.To(e.Object, acknowledge, e.Uint()),
				wire.To(viewport, setDestination, e.Uint(), e.Uint()),
				wire.To(surface, attach, s.shield.clear, 0, 0),
				wire.To(surface, commit))
		})
	}
	layer := s.Conn.Create(
		wire.To(s.canvas.Layers, getLayer, wire.NewID{}, surface, o.Object, overlay, "hands-mcp"),
		show,
	)
	s.Conn.Send(wire.To(layer, setAnchor, allEdges), wire.To(layer, setExclusiveZone, overBars), wire.To(surface, commit))
	return sheet{surface, layer, viewport}
}

// lower first waits for a raise that was cut short, whose answer must not come after it.
func (s *sway) lower(ctx context.Context) error {
	const destroy, destroyLayer = 0, 7
	h := &s.shield
	ctx = context.WithoutCancel(ctx) // or the person's clicks would go nowhere
	if err := s.Conn.Sync(ctx); err != nil {
		return err
	}
	for _, one := range h.sheets {
		s.Conn.Send(wire.To(one.layer, destroyLayer), wire.To(one.viewport, destroy), wire.To(one.surface, destroy))
	}
	h.sheets = nil
	return s.Conn.Sync(ctx)
}
