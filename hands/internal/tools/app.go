package tools

import (
	"context"
	"slices"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
)

type appOpenArgs struct {
	App           string          `json:"app" min:"1" max:"300" desc:"An installed app's whole name or bundle id; on Linux also its kind, such as text editor. It is never a command line."`
	WaitForWindow bool            `json:"wait_for_window" default:"true" desc:"Return only when the app has a window on screen."`
	Timeout       settings.Millis `json:"timeout_ms" default:"15000" min:"0" max:"120000" desc:"Milliseconds to wait for that window."`
}

type opened struct {
	App    perceive.App     `json:"app"`
	Window *perceive.Window `json:"window,omitempty"`
}

func (k *kit) appOpen() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name: "app_open", Title: "Open an app", Class: policy.Act, Retries: true, Idempotent: true,
		Description: "Brings a running app to the front, or starts an installed one. It is refused for a denied app, " +
			"and works while one is in front. For an unknown name, details.installed lists what there is.",
	}, func(in appOpenArgs) (job, error) {
		var app desktop.App
		var running bool
		return job{
			Named: true, Takes: in.Timeout.Duration(),
			Aim: func(ctx context.Context) (_ []*desktop.App, err error) {
				app, running, err = k.findApp(ctx, in.App)
				return []*desktop.App{new(app)}, err
			},
			Run: func(ctx context.Context, c *call) (_ result, err error) {
				launched := desktop.Launched{App: app}
				var old []perceive.Window
				if !running {
					old, _ = k.Observer.Windows(ctx) // Launch meets the same failure
				}
				err = c.Input().On(ctx, app, func(d desktop.Driver) (err error) {
					if running {
						return d.Activate(ctx, app)
					}
					launched, err = d.Launch(ctx, app)
					return err
				})
				if err != nil {
					return result{}, err
				}
				fields, err := k.awaitApp(ctx, launched, old, in)
				return result{Fields: fields}, err
			},
		}, nil
	})
}

// findApp prefers a running app, also one that runs under another of its names.
func (k *kit) findApp(ctx context.Context, name string) (_ desktop.App, running bool, _ error) {
	if app, err := k.Observer.Running(ctx, name); !notFound(err) {
		return app, true, err
	}
	installed, err := k.Driver.FindApp(ctx, name)
	if err != nil {
		return installed, false, err
	}
	for _, other := range []string{installed.BundleID, installed.Name} {
		if other == "" {
			continue
		}
		if app, err := k.Observer.Running(ctx, other); err == nil {
			return app, true, nil
		}
	}
	return installed, false, nil
}

func (k *kit) awaitApp(
	ctx context.Context,
	launched desktop.Launched,
	old []perceive.Window,
	in appOpenArgs,
) (out opened, err error) {
	app := launched.App
	if in.WaitForWindow {
		found, err := k.checker.Poll(ctx, in.Timeout.Duration(), func() (_ bool, err error) {
			out.Window, err = k.windowOf(ctx, launched, old)
			if out.Window == nil && len(launched.Failure) > 0 {
				err = <-launched.Failure
			}
			return out.Window != nil, err
		})
		if err != nil {
			return out, err
		}
		if !found {
			late := fault.New(fault.Timeout, "the app showed no window in %d ms", in.Timeout).
				Fix("It may still be starting: use wait with window_present.")
			late.Details.App = app.Name
			return out, late
		}
		app = out.Window.App
	}
	front, err := k.Observer.Frontmost(ctx)
	out.App = perceive.Describe(app, front)
	return out, err
}

// windowOf returns an app's foremost window on screen, or nil. A launcher may
// have handed over to another process, whose new window is then known by name. An
// old one may be a sibling's, as Writer's is to Calc.
func (k *kit) windowOf(
	ctx context.Context,
	launched desktop.Launched,
	old []perceive.Window,
) (byName *perceive.Window, err error) {
	app := launched.App
	windows, err := k.Observer.Windows(ctx)
	for _, w := range windows {
		isOld := slices.ContainsFunc(old, func(other perceive.Window) bool {
			return other.Ref == w.Ref && other.Title == w.Title && other.Focused == w.Focused
		})
		switch {
		case w.Minimized, isOld && !w.App.Is(app.Name):
		case w.PID != 0 && (w.PID == app.PID || launched.Started != nil && launched.Started(w.PID)):
			return &w, nil
		case byName == nil && slices.ContainsFunc(app.Names(), w.App.Is):
			byName = &w
		}
	}
	return byName, err
}

type appCloseArgs struct {
	App   string `json:"app" min:"1" max:"300" desc:"A running app's whole name or bundle id."`
	Force bool   `json:"force" default:"false" desc:"Kill it, losing unsaved work. This is sensitive, so the person may be asked first."`
}

func (k *kit) appClose() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:        "app_close",
		Title:       "Quit an app",
		Class:       policy.Act,
		Retries:     true,
		Idempotent:  true,
		Destructive: true,
		Description: "Asks an app to quit, and does not wait for it: the app may first ask about saving. Use wait with window_gone to be sure.",
	}, func(in appCloseArgs) (job, error) {
		var app desktop.App
		return job{
			Named:     true,
			Sensitive: in.Force,
			Aim:       k.aimAtRunning(in.App, &app),
			Run: func(ctx context.Context, c *call) (result, error) {
				quit := func(d desktop.Driver) error { return d.Quit(ctx, app, in.Force) }
				return result{}, c.Input().On(ctx, app, quit)
			},
		}, nil
	})
}

type appList struct {
	Apps      []perceive.App `json:"apps"`
	Frontmost *perceive.App  `json:"frontmost"`
}

func (k *kit) appList() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:        "app_list",
		Title:       "List running apps",
		Sees:        dispatch.SeesFocus,
		Class:       policy.Read,
		Retries:     true,
		Idempotent:  true,
		Description: "Lists the running apps and says which is in front. On Linux, bundle_id is the window class.",
	}, func(struct{}) (job, error) {
		return job{Run: func(ctx context.Context, _ *call) (result, error) {
			front, err := k.Observer.Frontmost(ctx)
			if err != nil {
				return result{}, err
			}
			var list appList
			if front != nil {
				list.Frontmost = new(perceive.Describe(*front, front))
			}
			apps, err := k.Driver.Apps(ctx)
			for _, app := range apps {
				list.Apps = append(list.Apps, perceive.Describe(app, front))
			}
			return result{Fields: list}, err
		}}, nil
	})
}
