package tools

import (
	"context"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/match"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
)

type windowListArgs struct {
	App          string `json:"app,omitempty" max:"300" desc:"Part of an app's name or bundle id."`
	OnScreenOnly bool   `json:"on_screen_only" default:"true" desc:"Leave out windows that are minimized or on another workspace."`
}

func (k *kit) windowList() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:        "window_list",
		Title:       "List windows",
		Sees:        dispatch.SeesFocus,
		Class:       policy.Read,
		Retries:     true,
		Idempotent:  true,
		Description: "Lists windows from front to back, with the window_ref that other tools take and bounds in points. A denied app's titles are withheld.",
	}, func(in windowListArgs) (job, error) {
		return job{Run: func(ctx context.Context, _ *call) (result, error) {
			all, err := k.Observer.Windows(ctx)
			all = slices.DeleteFunc(all, func(w perceive.Window) bool {
				return w.Minimized && in.OnScreenOnly || !match.AppPart(w.App, in.App)
			})
			kept := perceive.Fitting(all, perceive.MaxText)
			return result{Fields: struct {
				Windows   []perceive.Window `json:"windows"`
				Truncated bool              `json:"truncated,omitempty"`
			}{kept, len(kept) < len(all)}}, err
		}}, nil
	})
}

type windowFocusArgs struct {
	WindowRef  string `json:"window_ref,omitempty" max:"64" desc:"From window_list. It overrides the other two."`
	App        string `json:"app,omitempty" max:"300" desc:"Part of an app's name or bundle id."`
	TitleMatch string `json:"title_match,omitempty" max:"300" desc:"Part of the title, or something close to it."`
}

func (k *kit) windowFocus() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name: "window_focus", Title: "Focus a window", Class: policy.Act, Retries: true, Idempotent: true,
		Description: "Raises a window and gives it the keyboard, even if it is minimized. Give at least one argument. " +
			"This also works while a denied app is in front.",
	}, func(in windowFocusArgs) (job, error) {
		if in == (windowFocusArgs{}) {
			return job{}, fault.Invalid("give at least one of window_ref, app and title_match")
		}
		return k.manage(desktop.FocusWindow, desktop.Region{}, func(ctx context.Context) (perceive.Window, error) {
			if in.WindowRef != "" {
				return k.Observer.WindowOrHeir(ctx, in.WindowRef)
			}
			return k.Observer.FindWindow(ctx, in.App, in.TitleMatch)
		}), nil
	})
}

type windowManageArgs struct {
	WindowRef string               `json:"window_ref" min:"1" max:"64" desc:"From window_list."`
	Action    desktop.WindowAction `json:"action" enum:"move,resize,minimize,unminimize,maximize,close" desc:"What to do."`
	Bounds    placement            `json:"bounds,omitzero" desc:"In points: x and y for move, width and height for resize."`
}

type placement struct {
	X      *float64 `json:"x,omitempty" min:"-1000000" max:"1000000"`
	Y      *float64 `json:"y,omitempty" min:"-1000000" max:"1000000"`
	Width  float64  `json:"width,omitempty" above:"0" max:"1000000"`
	Height float64  `json:"height,omitempty" above:"0" max:"1000000"`
}

// region returns the part of p that the action reads.
func (p placement) region(action desktop.WindowAction) (desktop.Region, error) {
	size := desktop.Region{Width: p.Width, Height: p.Height}
	switch {
	case action == desktop.MoveWindow && (p.X == nil || p.Y == nil):
		return size, fault.Invalid("move needs bounds with x and y")
	case action == desktop.MoveWindow:
		return desktop.Region{X: *p.X, Y: *p.Y}, nil
	case action == desktop.ResizeWindow && size.Empty():
		return size, fault.Invalid("resize needs bounds with width and height")
	}
	return size, nil
}

func (k *kit) windowManage() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:        "window_manage",
		Title:       "Move, resize or close a window",
		Class:       policy.Act,
		Retries:     true,
		Idempotent:  true,
		Destructive: true,
		Description: "Moves, resizes, minimizes, restores, maximizes or closes a window, and returns it as it then is. " +
			"Closing is sensitive, so the person may be asked first; closed is false if the app kept the window, for example to ask about saving.",
	}, func(in windowManageArgs) (job, error) {
		bounds, err := in.Bounds.region(in.Action)
		if err != nil {
			return job{}, err
		}
		return k.manage(in.Action, bounds, func(ctx context.Context) (perceive.Window, error) {
			if in.Action == desktop.CloseWindow { // never on a guess
				return k.Observer.Window(ctx, in.WindowRef)
			}
			return k.Observer.WindowOrHeir(ctx, in.WindowRef)
		}), nil
	})
}

type managed struct {
	Window perceive.Window `json:"window"`
	Closed *bool           `json:"closed,omitempty"`
}

func (k *kit) manage(
	action desktop.WindowAction,
	bounds desktop.Region,
	find func(context.Context) (perceive.Window, error),
) job {
	var w perceive.Window
	closes := action == desktop.CloseWindow
	return job{
		Named: true, Sensitive: closes,
		About: func() string { return fmt.Sprintf("The window is %.120q.", w.Title) },
		Aim: func(ctx context.Context) (_ []*desktop.App, err error) {
			w, err = find(ctx)
			return []*desktop.App{new(w.App)}, err
		},
		Run: func(ctx context.Context, c *call) (result, error) {
			manage := func(d desktop.Driver) error { return d.Manage(ctx, w.Ref, action, bounds) }
			if err := c.Input().On(ctx, w.App, manage); err != nil {
				return result{}, err
			}
			after, err := k.Observer.Window(ctx, w.Ref)
			if closes && (err == nil || notFound(err)) {
				return result{Fields: managed{w, new(err != nil)}}, nil
			}
			return result{Fields: managed{Window: after}}, err
		},
	}
}

func notFound(err error) bool { return err != nil && fault.From(err).Code == fault.TargetNotFound }
