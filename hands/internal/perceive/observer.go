// Package perceive is all that an agent learns of the desktop: pictures, text,
// windows and elements. What belongs to a hidden app is taken out here, before
// anything can match on it.
package perceive

import (
	"context"
	"sync"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
)

// Observer looks at one desktop. It is safe for concurrent use.
type Observer struct {
	driver   desktop.Driver
	hide     desktop.Filter
	settings *settings.Settings
	frames   chan struct{} // bounds the full-size pictures in memory

	mu       sync.Mutex
	shots    []*Shot   // oldest first
	epoch    int       // rises at the start and the end of each action
	readings []reading // least recently used first
	titles   map[string]title
}

// New returns an observer that sees nothing of the apps that hide accepts.
func New(driver desktop.Driver, hide desktop.Filter, s *settings.Settings) *Observer {
	return &Observer{driver: driver, hide: hide, settings: s, frames: make(chan struct{}, 3), titles: map[string]title{}}
}

// Disturb says that an action begins or ends. No picture begun before counts as current.
func (o *Observer) Disturb() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.epoch++
}

// look passes use a new picture of region or, if that is nil, of the main display.
func (o *Observer) look(ctx context.Context, region *desktop.Region, use func(desktop.Frame) error) error {
	return o.lookThrough(ctx, o.driver.Capture, region, use)
}

// camera takes pictures as a desktop.Screen does.
type camera func(context.Context, desktop.Region, desktop.Filter) (desktop.Frame, error)

// cameraFor may leave out the pixels that a request has no room for.
func (o *Observer) cameraFor(request ShotRequest) camera {
	reducer, ok := o.driver.Screen.(desktop.Reducer)
	if !ok {
		return o.driver.Capture
	}
	return func(ctx context.Context, region desktop.Region, hide desktop.Filter) (desktop.Frame, error) {
		return reducer.CaptureReduced(ctx, region, hide, request.longest)
	}
}

func (o *Observer) lookThrough(
	ctx context.Context,
	take camera,
	region *desktop.Region,
	use func(desktop.Frame) error,
) error {
	if region == nil {
		main, err := o.Display(ctx, nil)
		if err != nil {
			return err
		}
		region = &main.Bounds
	}
	select {
	case o.frames <- struct{}{}:
		defer func() { <-o.frames }()
	case <-ctx.Done():
		return ctx.Err()
	}
	frame, err := o.capture(ctx, take, *region)
	if err != nil {
		return err
	}
	return use(frame)
}

// Display returns the display with that id or, for nil, the main one.
func (o *Observer) Display(ctx context.Context, id *int) (desktop.Display, error) {
	displays, err := o.driver.Displays(ctx)
	if err != nil {
		return desktop.Display{}, err
	}
	for _, d := range displays {
		if id == nil || d.ID == *id {
			return d, nil
		}
	}
	return desktop.Display{}, fault.New(fault.TargetNotFound, "there is no such display").
		Fix("get_state lists the displays.")
}

// areas returns region alone or, if that is nil, each display's bounds.
func (o *Observer) areas(ctx context.Context, region *desktop.Region) ([]desktop.Region, error) {
	if region != nil {
		return []desktop.Region{*region}, nil
	}
	displays, err := o.driver.Displays(ctx)
	var areas []desktop.Region
	seen := map[desktop.Region]bool{} // a mirror shows nothing new
	for _, d := range displays {
		if !seen[d.Bounds] {
			areas, seen[d.Bounds] = append(areas, d.Bounds), true
		}
	}
	return areas, err
}
