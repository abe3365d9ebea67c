package tools

import (
	"context"
	"slices"
	"time"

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
			Run: func(ctx context.Context, c *call) (result, error) {
				o := &opening{kit: k, input: c.Input(), Launched: desktop.Launched{App: app}, running: running}
				fields, err := o.open(ctx, in)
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

// opening is an app on its way to the front.
type opening struct {
	*kit
	desktop.Launched
	input   dispatch.Input
	running bool              // it was already
	old     []perceive.Window // all that there were before it started
}

func (o *opening) open(ctx context.Context, in appOpenArgs) (out opened, err error) {
	if !o.running {
		o.old, _ = o.Observer.Windows(ctx) // Launch meets the same failure
	}
	err = o.input.On(ctx, o.App, func(d desktop.Driver) (err error) {
		if o.running {
			return d.Activate(ctx, o.App)
		}
		o.Launched, err = d.Launch(ctx, o.App)
		return err
	})
	if err != nil {
		return out, err
	}
	app := o.App
	if in.WaitForWindow {
		out.Window, err = o.awaitWindow(ctx, in.Timeout)
		if err != nil {
			return out, err
		}
		app = out.Window.App
	}
	front, err := o.Observer.Frontmost(ctx)
	out.App = perceive.Describe(app, front)
	return out, err
}

// awaitWindow waits for a window that lasts. A starting app may first show a bare
// frame or a banner, and gives that a new title or replaces it.
func (o *opening) awaitWindow(ctx context.Context, timeout settings.Millis) (*perceive.Window, error) {
	const startTime = 10 * time.Second // for which an app may go on changing its window
	var w, last *perceive.Window
	var first time.Time
	_, err := o.checker.Poll(ctx, timeout.Duration(), func() (_ bool, err error) {
		w, err = o.window(ctx)
		switch {
		case w == nil && len(o.Failure) > 0:
			return false, <-o.Failure
		case w == nil || err != nil || o.running:
			return w != nil, err
		case first.IsZero():
			first = time.Now()
		case time.Since(first) > startTime, w.Ref == last.Ref && w.Title == last.Title:
			return true, nil
		}
		last = w
		o.focus(ctx, w)
		o.AwaitReaction(ctx)
		return false, nil
	})
	if err == nil && w == nil {
		late := fault.New(fault.Timeout, "the app showed no window in %d ms", timeout).
			Fix("It may still be starting: use wait with window_present.")
		late.Details.App = o.App.Name
		return nil, late
	}
	return w, err
}

// focus gives a new window the focus, which a window manager may withhold. It does
// not take the focus from a person who has begun to work meanwhile.
func (o *opening) focus(ctx context.Context, w *perceive.Window) {
	if !w.Focused {
		// The result's focused says whether this worked.
		_ = o.input.On(ctx, w.App, func(d desktop.Driver) error {
			return d.Manage(ctx, w.Ref, desktop.FocusWindow, desktop.Region{})
		})
	}
}

// window returns the app's foremost window on screen, or nil. A launcher may have
// handed over to another process, whose new window is then known by name. An old
// one may be a sibling's, as Writer's is to Calc.
func (o *opening) window(ctx context.Context) (byName *perceive.Window, err error) {
	windows, err := o.Observer.Windows(ctx)
	for _, w := range windows {
		isOld := slices.ContainsFunc(o.old, func(other perceive.Window) bool {
			return other.Ref == w.Ref && other.Title == w.Title && (other.Focused || !w.Focused)
		})
		switch {
		case w.Minimized, isOld && !w.App.Is(o.App.Name):
		case w.PID != 0 && (w.PID == o.App.PID || o.Started != nil && o.Started(w.PID)):
			return &w, nil
		case byName == nil && slices.ContainsFunc(o.App.Names(), w.App.Is):
			byName = &w
		}
	}
	return byName, err
}
