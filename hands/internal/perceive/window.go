package perceive

import (
	"context"
	"fmt"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/match"
)

// Window is a window as the agent may know it.
type Window struct {
	Ref       string         `json:"window_ref"`
	AppName   string         `json:"app_name"`
	BundleID  *string        `json:"bundle_id"`
	PID       int            `json:"pid"`
	Title     string         `json:"title"`
	Bounds    desktop.Region `json:"bounds"`
	Focused   bool           `json:"focused"`
	Minimized bool           `json:"minimized"`
	// Withheld says that the app is hidden, and Title therefore empty.
	Withheld bool        `json:"withheld,omitempty"`
	App      desktop.App `json:"-"`
	Dialog   bool        `json:"-"`
}

// title is what is remembered of a window that was listed.
type title struct {
	app  desktop.App
	text string
}

const (
	maxTitle  = 300 // characters
	maxTitles = 1000
	// likeEnough is the score from which two titles may be of one window.
	likeEnough = 0.7
)

// Windows lists all windows from front to back.
func (o *Observer) Windows(ctx context.Context) ([]Window, error) {
	all, err := o.driver.Windows(ctx)
	if err != nil {
		return nil, err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.titles) > maxTitles {
		clear(o.titles)
	}
	windows := make([]Window, len(all))
	for i, w := range all {
		windows[i] = Window{
			Ref: w.Ref, AppName: w.App.Name, BundleID: nullable(w.App.BundleID), PID: w.App.PID,
			Bounds: w.Bounds, Focused: w.Focused, Minimized: w.Minimized, Withheld: o.hide(w.App), App: w.App,
			Dialog: w.Dialog,
		}
		if !windows[i].Withheld {
			windows[i].Title = fmt.Sprintf("%.*s", maxTitle, w.Title)
		}
		o.titles[w.Ref] = title{w.App, windows[i].Title}
	}
	return windows, nil
}

// Window returns exactly the window ref.
func (o *Observer) Window(ctx context.Context, ref string) (Window, error) {
	return o.bestWindow(ctx, func(w Window) (float64, bool) { return 0, w.Ref == ref })
}

// WindowOrHeir returns the window ref or, if that has gone, the window of the
// same app whose title is most like the one it had.
func (o *Observer) WindowOrHeir(ctx context.Context, ref string) (Window, error) {
	o.mu.Lock()
	was := o.titles[ref]
	o.mu.Unlock()
	return o.bestWindow(ctx, func(w Window) (float64, bool) {
		if w.Ref == ref {
			return 2, true
		}
		score := match.Overlap(w.Title, was.text)
		return score, w.App.Same(was.app) && score >= likeEnough
	})
}

// FindWindow returns the window of an app whose title is most like the one
// given. Either may be empty.
func (o *Observer) FindWindow(ctx context.Context, app, title string) (Window, error) {
	return o.bestWindow(ctx, func(w Window) (float64, bool) {
		if title == "" {
			return 0, match.AppPart(w.App, app)
		}
		score := match.Similarity(w.Title, title)
		return score, match.AppPart(w.App, app) && (score >= likeEnough || match.Contains(w.Title, title))
	})
}

// bestWindow returns the foremost of the fitting windows that score highest.
func (o *Observer) bestWindow(ctx context.Context, rate func(Window) (score float64, fits bool)) (Window, error) {
	windows, err := o.Windows(ctx)
	if err != nil {
		return Window{}, err
	}
	var best *Window
	var most float64
	for _, w := range windows {
		if score, fits := rate(w); fits && (best == nil || score > most) {
			best, most = &w, score
		}
	}
	if best == nil {
		return Window{}, noWindow("no window fits", windows)
	}
	return *best, nil
}

func noWindow(why string, windows []Window) error {
	missing := fault.New(fault.TargetNotFound, "%s", why).Fix("Use the window_ref of one of details.candidates.")
	missing.Details.Candidates = []fault.Candidate{}
	for _, w := range windows {
		candidate := fault.Candidate{Ref: w.Ref, Title: w.Title, App: w.AppName}
		missing.Details.Candidates = append(missing.Details.Candidates, candidate)
	}
	return missing
}

func nullable(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
