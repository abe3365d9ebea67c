package tools

import (
	"context"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
)

type dragArgs struct {
	Path []desktop.Point `json:"path" min:"2" max:"64" desc:"The points to pass through, from the press to the release."`
	space
	Duration *settings.Millis `json:"duration_ms,omitempty" min:"0" max:"10000" desc:"Milliseconds for the whole drag; 300 unless configured."`
	buttonChoice
	freshness
}

func (k *kit) mouseDrag() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name: "mouse_drag", Title: "Drag", Class: policy.Act, Retries: true, Destructive: true,
		Description: "Presses at the path's first point, moves through the others and releases at the last. " +
			"It is refused before any input if the path leaves the displays or crosses a denied app's window.",
	}, func(in dragArgs) (job, error) {
		takes := millisOr(in.Duration, k.Settings.Mouse.DragDuration)
		var route []desktop.Point
		return job{
			Fresh: k.needsFresh(in.freshness), NoSecure: in.pastes(), Takes: takes,
			Aim: func(ctx context.Context) ([]*desktop.App, error) {
				path, err := k.place(ctx, in.space, false, in.Path...)
				if err != nil {
					return nil, err
				}
				route = []desktop.Point{path[0]}
				for i, p := range path[1:] {
					route = append(route, between(path[i], p, max(1, k.Settings.Mouse.DragSteps/(len(path)-1)))...)
				}
				return k.owners(ctx, route...)
			},
			Run: func(ctx context.Context, c *call) (result, error) {
				return result{Fields: dirty}, k.drag(ctx, c, in.Button, route, takes)
			},
		}, nil
	})
}

// drag judges each point before it goes there, so that even a drag that is cut
// short drops nothing on a denied app.
func (k *kit) drag(
	ctx context.Context,
	c *call,
	button desktop.Button,
	route []desktop.Point,
	takes time.Duration,
) error {
	e := desktop.ButtonEvent{At: route[0], Button: button, Down: true, Count: 1}
	if err := k.Driver.Move(ctx, e.At); err != nil {
		return err
	}
	c.Touch()
	if err := k.Driver.Button(ctx, e); err != nil {
		return err
	}
	err := glide(ctx, route[1:], takes, func(p desktop.Point) (err error) {
		if err = k.permitAt(ctx, c, p); err == nil {
			err = k.Driver.Move(ctx, p)
		}
		if err == nil {
			e.At = p
		}
		return err
	})
	if e.Down = false; err == nil {
		err = k.Driver.Button(ctx, e)
	}
	if err == nil {
		return nil
	}
	cut := fault.From(err) // the pipeline releases the button
	cut.Details.ReleasedAt = &e.At
	return cut
}
