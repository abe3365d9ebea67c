//go:build unix

package seat

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/wayland/wire"
)

// Output is a monitor.
type Output struct {
	wayland.Monitor
	Object uint32 // the wl_output
	// Transform is how its pixels lie: flipped from left to right if 4 or more, and
	// then turned by that many quarters against the clock.
	Transform int

	longerSidePx int
}

type outputs struct {
	binding sync.Mutex
	manager uint32

	mu     sync.Mutex
	byName map[uint32]*Output
}

// Outputs lists the monitors from left to right. The first counts as the primary one.
func (s *Seat) Outputs(ctx context.Context) (list []Output, err error) {
	const scaleSteps = 120 // compositors keep to these
	globals, err := s.outputs.bind(ctx, s.Conn)
	s.outputs.mu.Lock()
	defer s.outputs.mu.Unlock()
	for _, g := range globals {
		if o := *s.outputs.byName[g.Name]; !o.Bounds.Empty() {
			o.Scale = math.Round(float64(o.longerSidePx)/max(o.Bounds.Width, o.Bounds.Height)*scaleSteps) / scaleSteps
			list = append(list, o)
		}
	}
	slices.SortFunc(list, func(a, b Output) int {
		return cmp.Or(cmp.Compare(a.Bounds.X, b.Bounds.X), cmp.Compare(a.Bounds.Y, b.Bounds.Y))
	})
	if len(list) > 0 {
		list[0].Primary = true
	}
	return list, err
}

// Survey begins a scene with the monitors and the person's activity.
func (s *Seat) Survey(ctx context.Context) (scene wayland.Scene, err error) {
	scene.Activity, err = s.Activity(ctx)
	if err != nil {
		return scene, err
	}
	if err := s.Conn.Sync(ctx); err != nil {
		return scene, err
	}
	all, err := s.Outputs(ctx)
	for _, o := range all {
		scene.Monitors = append(scene.Monitors, o.Monitor)
	}
	return scene, err
}

// bind follows the monitors that are new, and returns all.
func (o *outputs) bind(ctx context.Context, conn *wire.Conn) ([]wire.Global, error) {
	const protocol, getLogical = "zxdg_output_manager_v1", 1
	o.binding.Lock()
	defer o.binding.Unlock()
	if o.manager == 0 {
		o.manager = conn.Bind(protocol, 1, nil)
		o.byName = map[uint32]*Output{}
	}
	if o.manager == 0 {
		return nil, Lacks(protocol)
	}
	globals := conn.Globals("wl_output")
	added := false
	for _, g := range globals {
		if o.byName[g.Name] != nil {
			continue
		}
		added = true
		one := new(Output)
		object := conn.BindGlobal(g, 2, o.locked(one.onPhysical))
		conn.Create(wire.To(o.manager, getLogical, wire.NewID{}, object), o.locked(one.onLogical))
		o.mu.Lock()
		one.Object = object
		o.byName[g.Name] = one
		o.mu.Unlock()
	}
	if !added {
		return globals, nil
	}
	return globals, conn.Sync(ctx)
}

func (o *outputs) locked(handle wire.Handler) wire.Handler {
	return func(e *wire.Event) {
		o.mu.Lock()
		defer o.mu.Unlock()
		handle(e)
	}
}

func (o *Output) onPhysical(e *wire.Event) {
	const geometry, mode, current = 0, 1, 1
	switch {
	case e.Opcode == geometry:
		for range 5 { // its place, size in millimetres and order of subpixels
			e.Int()
		}
		e.Text() // make
		e.Text() // model
		o.Transform = e.Int()
	case e.Opcode == mode && e.Uint()&current != 0:
		o.longerSidePx = max(e.Int(), e.Int())
	}
}

func (o *Output) onLogical(e *wire.Event) {
	const position, size = 0, 1
	switch e.Opcode {
	case position:
		o.Bounds.X, o.Bounds.Y = float64(e.Int()), float64(e.Int())
	case size:
		o.Bounds.Width, o.Bounds.Height = float64(e.Int()), float64(e.Int())
	}
}
