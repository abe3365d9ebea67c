package perceive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/outline"
)

// Snapshot is a window as a few lines of text.
type Snapshot struct {
	WindowRef string `json:"window_ref"`
	App       string `json:"app"`
	Title     string `json:"title"`
	Outline   string `json:"outline"`
	// Recognized says that Outline ends in text read from pixels, for want of elements.
	Recognized bool `json:"recognized,omitempty"`
	Truncated  bool `json:"truncated,omitempty"`
	Withheld   bool `json:"withheld,omitempty"`
}

// outlineRoom bounds an outline, in bytes.
const outlineRoom = 8000

var (
	snapshotLimits = desktop.TreeLimits{MaxDepth: 100, MaxNodes: 1000, Brief: true, MaxOffscreen: 80}
	glimpseLimits  = desktop.TreeLimits{MaxDepth: 100, MaxNodes: 600, Brief: true}
	contentLimits  = desktop.TreeLimits{MaxDepth: 100, MaxNodes: 600, Brief: true, NoCells: true}
	controlLimits  = desktop.TreeLimits{MaxDepth: 100, MaxNodes: 2000, Brief: true, NoCells: true, MaxOffscreen: 1000}
)

// limits narrows a walk to the window.
func (w Window) limits(l desktop.TreeLimits) desktop.TreeLimits {
	l.Window = &desktop.Window{Ref: w.Ref, App: w.App, Title: w.Title, Bounds: w.Bounds, Focused: w.Focused}
	return l
}

// WindowOrFocused returns the window on screen that has that ref, or else the one
// that a title or app names. For "" it is the focused window.
func (o *Observer) WindowOrFocused(ctx context.Context, name string) (Window, error) {
	windows, err := o.Windows(ctx)
	if err != nil {
		return Window{}, err
	}
	var titles, apps []string
	for _, w := range windows {
		if name == w.Ref && w.Minimized {
			return w, errNotOnScreen
		}
		if name == w.Ref || name == "" && w.Focused {
			return w, nil
		}
		titles = append(titles, w.Title)
		apps = append(apps, w.AppName)
	}
	fitting := outline.Named(titles, name)
	if len(fitting) == 0 {
		fitting = outline.Named(apps, name)
	}
	switch {
	case name == "":
		return Window{}, noWindow("no window has the focus", windows)
	case len(fitting) != 1:
		return Window{}, noWindow(fmt.Sprintf("%d windows fit that name", len(fitting)), windows)
	case windows[fitting[0]].Minimized:
		return Window{}, errNotOnScreen
	}
	return windows[fitting[0]], nil
}

var errNotOnScreen = fault.New(fault.TargetNotFound, "that window is not on screen").
	Fix("Bring it up with window_focus.")

// Elements returns all the elements of a window and its pop-ups, below its app's.
// It is desktop.ErrNotFound for a window that has none.
func (o *Observer) Elements(ctx context.Context, w Window) (desktop.Tree, error) {
	return o.elements(ctx, w, searchLimits)
}

// Controls is a quicker Elements, without cells and the buttons of long toolbars.
func (o *Observer) Controls(ctx context.Context, w Window) (desktop.Tree, error) {
	return o.elements(ctx, w, controlLimits)
}

func (o *Observer) elements(ctx context.Context, w Window, limits desktop.TreeLimits) (desktop.Tree, error) {
	if w.Withheld {
		return desktop.Tree{}, errWithheld
	}
	tree, err := o.captioned(ctx, w.App, w.limits(limits))
	if err == nil && (len(tree.Root.Children) == 0 || len(tree.Root.Children[0].Children) == 0) {
		err = desktop.Errorf(desktop.ErrNotFound, "the window publishes no elements").
			WithFix("Use find_text, and click where it says.")
	}
	return tree, err
}

var errWithheld = fault.New(fault.PolicyDenied, "the app is denied, so what it shows is withheld").
	Fix("Leave this to the person.")

// Treeless reports whether an error says that there are no elements to read.
func Treeless(err error) bool {
	return errors.Is(err, desktop.ErrNotFound) || errors.Is(err, desktop.ErrUnavailable)
}

// Snapshot outlines a window or, if it has no elements, the text that it shows.
func (o *Observer) Snapshot(ctx context.Context, w Window) (Snapshot, error) {
	s := Snapshot{WindowRef: w.Ref, App: w.AppName, Title: w.Title, Withheld: w.Withheld}
	if w.Withheld {
		return s, nil
	}
	tree, err := o.elements(ctx, w, snapshotLimits)
	if Treeless(err) {
		return o.recognized(ctx, w, s)
	}
	s.fill(outline.OfWindows(tree.Root.Children), tree.Truncated)
	if area, found := tree.Root.Find(w.drawsItself); found {
		if lines, err := o.ReadWindow(ctx, w); err == nil { // the elements are of use without
			s.addRecognized(slices.DeleteFunc(lines, func(l Line) bool { return !area.Region.Contains(l.match().Center) }))
		}
	}
	return s, err
}

// drawsItself knows a window's main area that publishes nothing of what it shows, as a
// file manager's icons. It would pass for empty.
func (w Window) drawsItself(e desktop.Element) bool {
	const leastShare = 0.2
	large := e.Region.Width*e.Region.Height > leastShare*w.Bounds.Width*w.Bounds.Height
	return e.Role == desktop.RoleGroup && e.Focused && len(e.Children) == 0 && e.Value == "" && large
}

// SnapshotOf outlines one element with all that it holds.
func (o *Observer) SnapshotOf(ctx context.Context, e desktop.Located) (Snapshot, error) {
	s := Snapshot{App: e.App.Name, Withheld: o.hide(e.App)}
	if s.Withheld {
		return s, nil
	}
	s.Title = e.Window.Title
	limits := snapshotLimits
	limits.Below, limits.MaxOffscreen = e.Ref, limits.MaxNodes
	tree, err := o.captioned(ctx, e.App, limits)
	if err != nil {
		return s, err
	}
	lines := outline.Of(tree.Root.Children, 1)
	tree.Root.Children = nil
	s.fill(append(outline.Outline{{Element: tree.Root}}, lines...), tree.Truncated)
	return s, nil
}

func (s *Snapshot) fill(lines outline.Outline, truncated bool) {
	kept, all := lines.Fit(outlineRoom)
	s.Outline = kept.String()
	s.Truncated = truncated || !all
}

func (o *Observer) recognized(ctx context.Context, w Window, s Snapshot) (Snapshot, error) {
	lines, err := o.ReadWindow(ctx, w)
	s.addRecognized(lines)
	return s, err
}

func (s *Snapshot) addRecognized(lines []Line) {
	var text []string
	for _, line := range lines {
		at := line.match().Center
		said := outline.Line{Element: desktop.Element{Role: desktop.RoleText, Value: line.String()}}
		text = append(text, fmt.Sprintf("%.0f,%.0f %s", at.X, at.Y, said))
	}
	kept := Fitting(text, outlineRoom-Room(len(s.Outline)))
	s.Outline = strings.Trim(s.Outline+"\n"+strings.Join(kept, "\n"), "\n")
	s.Recognized = true
	s.Truncated = s.Truncated || len(kept) < len(text)
}

// Glimpse is what the focused window shows, kept to be compared.
type Glimpse struct {
	// Window is its ref. It is empty if there is none, or it is withheld or has no elements.
	Window string
	Lines  outline.Outline
}

// Glimpse outlines what is in view of the focused window.
func (o *Observer) Glimpse(ctx context.Context) (Glimpse, error) {
	w, err := o.WindowOrFocused(ctx, "")
	if err != nil || w.Withheld {
		return Glimpse{}, ctx.Err()
	}
	tree, err := o.elements(ctx, w, glimpseLimits)
	if Treeless(err) {
		return Glimpse{}, nil
	}
	return Glimpse{w.Ref, outline.OfWindows(tree.Root.Children)}, err
}

// Page leaves out the browser around a page, whose tabs change by themselves.
func (g Glimpse) Page() Glimpse {
	if len(g.Lines) > 0 && g.Lines[0].Role == desktop.RolePage {
		end := slices.IndexFunc(g.Lines[1:], func(l outline.Line) bool { return l.Depth == 0 })
		if end >= 0 {
			g.Lines = g.Lines[:end+1]
		}
	}
	return g
}

// Changes lists, in a few short lines, how the elements in view have changed. For
// another window it lists that window's first ones.
func Changes(before, after Glimpse) []string {
	if before.Window != after.Window {
		before.Lines = nil
	}
	return outline.Changes(before.Lines, after.Lines)
}
