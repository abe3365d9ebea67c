// Package observe says what an action did: it compares the desktop before with the
// desktop once the app has settled.
package observe

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/focus"
	"github.com/devicemcp/devicemcp/hands/internal/outline"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
)

// Report is what changed, and where the focus is now.
type Report struct {
	Opened  []Window `json:"opened,omitempty"`
	Closed  []Window `json:"closed,omitempty"`
	Focus   *Focus   `json:"focus"`
	Changed []string `json:"changed,omitempty"` // elements of the focused window
	Note    string   `json:"note,omitempty"`
}

// Window names a window.
type Window struct {
	Ref   string `json:"window_ref"`
	App   string `json:"app"`
	Title string `json:"title"`
}

// Focus is the focused window, and the element within it.
type Focus struct {
	Window
	Element string `json:"element,omitempty"`
}

// Witness observes one action.
type Witness struct {
	Observer *perceive.Observer
	Tracker  *focus.Tracker
	Elements desktop.Accessibility
	// MayRead reports whether the policy lets a tool read an app without asking.
	MayRead func(tool string, app *desktop.App) bool

	stillness perceive.Stillness
}

// Scene is the desktop at one moment.
type Scene struct {
	windows []perceive.Window // those on screen that may be listed
	focus   *Focus
	web     bool
	glimpse perceive.Glimpse
	still   bool // the picture is as at the look before
	late    bool // the app did not answer in time
}

// lookTime bounds one look, so that a hung app cannot hold an action up.
const lookTime = 2 * time.Second

// Look takes in the desktop. What cannot be read is left out.
func (w *Witness) Look(ctx context.Context) (s Scene) {
	ctx, cancel := context.WithTimeout(ctx, lookTime)
	defer cancel()
	defer func() { s.late = ctx.Err() != nil }()
	s.windows = w.windows(ctx)
	s.still, _ = w.Observer.Glance(ctx, &w.stillness)
	i := slices.IndexFunc(s.windows, func(w perceive.Window) bool { return w.Focused })
	if i < 0 {
		return s
	}
	front := s.windows[i]
	s.focus = &Focus{Window: name(front)}
	if front.Withheld || !w.MayRead("snapshot", &front.App) || !w.MayRead("get_ui_tree", &front.App) {
		return s
	}
	field, _ := w.Elements.Focus(ctx, front.App, 0)
	s.web = field.Lags
	if field.Ref != "" {
		s.focus.Element = field.Ref + " " + outline.Label(desktop.Element{Role: field.Role, Title: field.Title})
	}
	if glimpse, err := w.Observer.Glimpse(ctx); err == nil && glimpse.Window == front.Ref {
		s.glimpse = glimpse
	}
	return s
}

func (w *Witness) windows(ctx context.Context) []perceive.Window {
	all, _ := w.Observer.Windows(ctx)
	return slices.DeleteFunc(all, func(one perceive.Window) bool {
		return one.Minimized || !w.MayRead("window_list", &one.App)
	})
}

// The app has settled when it has been idle for a while and no window has come or
// gone meanwhile. That nothing changed is only said after a longer while.
const (
	toolkitIdle = 40 * time.Millisecond
	webIdle     = 100 * time.Millisecond
	secondIdle  = 150 * time.Millisecond
	settleLimit = 2 * time.Second
)

// Since waits for the app to settle, and reports what has changed.
func (w *Witness) Since(ctx context.Context, before Scene) *Report {
	idle := toolkitIdle
	if before.web {
		idle = webIdle
	}
	deadline := time.Now().Add(settleLimit)
	settled := w.settle(ctx, idle, deadline)
	after := w.Look(ctx)
	report, changed := compare(before, after)
	still := after.still
	if !changed && settled && (after.glimpse.Window != "" || still) {
		settled = w.settle(ctx, secondIdle, deadline)
		after = w.Look(ctx)
		report, changed = compare(before, after)
		still = still && after.still
	}
	switch {
	case before.late, after.late:
		report.Note = "the app was too slow to compare, so more may have changed"
	case !settled:
		report.Note = "the app is still busy, so more may change"
	case changed:
	case still:
		report.Note = "nothing changed"
	case after.glimpse.Window == "":
		report.Note = "this window has no elements to compare; take a screenshot to see what changed"
	default:
		report.Note = "no window or element changed, only pixels"
	}
	return report
}

func (w *Witness) settle(ctx context.Context, idle time.Duration, deadline time.Time) bool {
	for was := w.windows(ctx); ; {
		if !w.Tracker.AwaitIdle(ctx, idle, time.Until(deadline)) {
			return false
		}
		now := w.windows(ctx)
		if slices.EqualFunc(was, now, func(a, b perceive.Window) bool { return a.Ref == b.Ref && a.Focused == b.Focused }) {
			return true
		}
		was = now
	}
}

func compare(before, after Scene) (report *Report, changed bool) {
	report = &Report{
		Opened: absentFrom(before.windows, after.windows),
		Closed: absentFrom(after.windows, before.windows),
		Focus:  after.focus,
	}
	// A window that was merely raised has not changed, and one that cannot be read has not emptied.
	isNew := slices.ContainsFunc(report.Opened, func(w Window) bool { return w.Ref == after.glimpse.Window })
	if after.glimpse.Window != "" && (isNew || after.glimpse.Window == before.glimpse.Window) {
		report.Changed = perceive.Changes(before.glimpse, after.glimpse)
	}
	refocused := *cmp.Or(before.focus, &Focus{}) != *cmp.Or(after.focus, &Focus{})
	moved := !slices.EqualFunc(before.windows, after.windows, func(a, b perceive.Window) bool {
		return a.Ref == b.Ref && a.Bounds == b.Bounds
	})
	return report, refocused || moved || len(report.Changed) > 0
}

// absentFrom names the first few windows that a list lacks.
func absentFrom(list, windows []perceive.Window) (absent []Window) {
	const most = 5
	for _, w := range windows {
		if len(absent) < most && !slices.ContainsFunc(list, func(other perceive.Window) bool { return other.Ref == w.Ref }) {
			absent = append(absent, name(w))
		}
	}
	return absent
}

func name(w perceive.Window) Window {
	const maxTitle = 100
	title := []rune(w.Title)
	return Window{Ref: w.Ref, App: w.AppName, Title: string(title[:min(len(title), maxTitle)])}
}
