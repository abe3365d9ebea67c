package tools

import (
	"context"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
)

type dragArgs struct {
	Path []desktop.Point `json:"path" min:"2" max:"64" desc:"The points to pass through, from the press to the release."`
	space
	Duration *settings.Millis `json:"duration_ms,omitempty" min:"0" max:"10000" desc:"Milliseconds for the whole drag; 300 unless configured."`
	buttonChoice
	held
	freshness
}

func (k *kit) mouseDrag() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name: "mouse_drag", Title: "Drag", Class: policy.Act, Retries: true, Destructive: true,
		Description: "Presses at the path's first point, moves through the others and releases at the last. " +
			"It is refused before any input if the path leaves the displays or crosses a denied app's window.",
	}, func(in dragArgs) (job, error) {
		modifiers, err := desktop.ParseModifiers(in.Modifiers)
		if err != nil {
			return job{}, err
		}
		takes := millisOr(in.Duration, k.Settings.Mouse.DragDuration)
		var route []desktop.Point
		return job{
			Fresh: k.needsFresh(in.freshness), NoSecure: in.Button.Pastes(), Takes: takes,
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
				press := desktop.ButtonEvent{At: route[0], Button: in.Button, Modifiers: modifiers}
				return result{Fields: dirty}, c.Input().Drag(ctx, press, route[1:], takes)
			},
		}, nil
	})
}
