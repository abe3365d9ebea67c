package tools

import (
	"context"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/control"
	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
)

type clamping struct {
	Clamp bool `json:"clamp" default:"false" desc:"Pull a point that is off screen onto the nearest display instead of refusing it."`
}

type pointed struct {
	Cursor desktop.Point `json:"cursor"`
	dirtied
}

type moveArgs struct {
	X float64 `json:"x" desc:"In points."`
	Y float64 `json:"y" desc:"In points."`
	space
	Duration settings.Millis `json:"duration_ms" default:"0" min:"0" max:"5000" desc:"Milliseconds to glide there in a straight line."`
	clamping
	freshness
}

func (k *kit) mouseMove() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name: "mouse_move", Title: "Move the mouse", Class: policy.Act, Retries: true, Idempotent: true,
		Description: "Moves the cursor, for example to hover. mouse_click and mouse_scroll move by themselves.",
	}, func(in moveArgs) (job, error) {
		const interval = 16 * time.Millisecond
		var to desktop.Point
		return job{
			Aim:   k.aimAtSpot(spot{&in.X, &in.Y, in.space}, in.Clamp, &to),
			Fresh: k.needsFresh(in.freshness), Takes: in.Duration.Duration(),
			Run: func(ctx context.Context, c *call) (result, error) {
				from, err := k.Driver.Cursor(ctx)
				if err != nil {
					return result{}, err
				}
				takes := in.Duration.Duration()
				route := between(from, to, max(1, int(takes/interval)))
				return result{Fields: pointed{to, dirty}}, c.Input().Move(ctx, takes, route...)
			},
		}, nil
	})
}

// between returns n points, evenly spaced, that lead from a to exactly b.
func between(a, b desktop.Point, n int) (points []desktop.Point) {
	for i := 1; i < n; i++ {
		t := float64(i) / float64(n)
		points = append(points, desktop.Point{X: a.X + t*(b.X-a.X), Y: a.Y + t*(b.Y-a.Y)})
	}
	return append(points, b)
}

type buttonChoice struct {
	Button desktop.Button `json:"button" default:"left" enum:"left,right,middle" desc:"The mouse button."`
}

type held struct {
	Modifiers []string `json:"modifiers" default:"[]" max:"16" desc:"Keys held meanwhile: cmd, shift, alt, ctrl, super."`
}

type clickArgs struct {
	spot
	Ref string `json:"ref,omitempty" min:"1" max:"500" desc:"An element's ref, in place of x and y. It is scrolled into view."`
	buttonChoice
	Count int `json:"count" default:"1" min:"1" max:"3" desc:"2 is a double click."`
	held
	clamping
	freshness
}

func (k *kit) mouseClick() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name: "mouse_click", Title: "Click", Class: policy.Act, Retries: true, Destructive: true,
		Description: "Clicks at x and y, on the element ref, or else where the cursor is. " +
			"It is refused on a denied app's window, and for a ref whose element has gone, is disabled or is covered.",
	}, func(in clickArgs) (job, error) {
		modifiers, err := desktop.ParseModifiers(in.Modifiers)
		if err != nil {
			return job{}, err
		}
		press := desktop.ButtonEvent{Button: in.Button, Count: in.Count, Modifiers: modifiers}
		aim := k.aimAtSpot(in.spot, in.Clamp, &press.At)
		if in.Ref != "" {
			if in.X != nil {
				return job{}, fault.Invalid("give ref, or x and y, not both")
			}
			aim = k.aimAtRefOrWindow(in.Ref, "")
		}
		return job{
			Aim:      aim,
			Fresh:    k.needsFresh(in.freshness),
			NoSecure: in.Button.Pastes(),
			Run: func(ctx context.Context, c *call) (result, error) {
				if in.Ref != "" {
					at, err := k.pointOf(ctx, c, in.Ref)
					if err != nil {
						return result{}, err
					}
					press.At = at
				}
				return result{Fields: pointed{press.At, dirty}}, c.Input().Click(ctx, press)
			},
		}, in.check()
	})
}

func (k *kit) pointOf(ctx context.Context, c *call, ref string) (desktop.Point, error) {
	e, err := control.Locate(ctx, k.Driver, ref)
	if err != nil {
		return desktop.Point{}, err
	}
	return k.worker(c).PointOf(ctx, &e)
}

type scrollArgs struct {
	spot
	DX     int  `json:"dx" default:"0" min:"-100" max:"100" desc:"Positive scrolls left."`
	DY     int  `json:"dy" default:"0" min:"-100" max:"100" desc:"Positive scrolls UP; negative scrolls down the page."`
	Pixels bool `json:"pixels" default:"false" desc:"The unit is pixels instead of wheel lines."`
	held
}

func (k *kit) mouseScroll() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name: "mouse_scroll", Title: "Scroll", Class: policy.Act, Retries: true,
		Description: "Scrolls what is at x and y, or else under the cursor. Use a negative dy to scroll down.",
	}, func(in scrollArgs) (job, error) {
		modifiers, err := desktop.ParseModifiers(in.Modifiers)
		if err != nil {
			return job{}, err
		}
		var at desktop.Point
		return job{Aim: k.aimAtSpot(in.spot, false, &at), Run: func(ctx context.Context, c *call) (result, error) {
			by := desktop.Scroll{DX: in.DX, DY: in.DY, Pixels: in.Pixels, Modifiers: modifiers}
			return result{Fields: dirty}, c.Input().Scroll(ctx, at, by)
		}}, in.check()
	})
}
