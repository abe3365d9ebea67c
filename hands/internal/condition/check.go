package condition

import (
	"cmp"
	"context"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/match"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/hands/internal/settings"
)

// Checker checks conditions on one desktop.
type Checker struct {
	Observer *perceive.Observer
	Settings *settings.Settings
	Cursor   func(context.Context) (desktop.Point, error)
	// Clipboard reads the clipboard, if that is allowed now.
	Clipboard func(context.Context) (desktop.Content, error)
}

// Verdict is the outcome of one check.
type Verdict struct {
	Passed     bool     `json:"passed"`
	Confidence float64  `json:"confidence"`
	Evidence   any      `json:"evidence"` // a struct of the type's own
	Failed     []string `json:"failed_clauses"`
}

// Verify checks c once. baseline is needed only by the region types.
func (k Checker) Verify(ctx context.Context, c Expected, baseline perceive.Shot) (Verdict, error) {
	defer k.Observer.Expire()
	state := &check{Checker: k, baseline: baseline, room: new(perceive.Room(perceive.MaxText / 2))}
	return state.verdict(ctx, c.Condition)
}

// What a condition means if it does not say.
const (
	defaultQuiet     settings.Millis = 500
	defaultTolerance float64         = 3 // points
)

// check is the state of one verification or one wait.
type check struct {
	Checker
	baseline   perceive.Shot
	difference *perceive.Difference
	room       *perceive.Room // for all the text that was seen; nil leaves it out

	stillness perceive.Stillness
}

func (k *check) verdict(ctx context.Context, c Condition) (v Verdict, err error) {
	switch c.Type {
	case "all_of", "any_of":
		return k.compound(ctx, c)
	case "text_present", "text_absent":
		v, err = k.text(ctx, c)
	case "window_present", "window_gone":
		v, err = k.windows(ctx, c)
	case "region_changed", "region_unchanged":
		v, err = k.region(ctx, c)
	case "app_frontmost":
		v, err = k.frontmost(ctx, c)
	case "screen_stable":
		v, err = k.stable(ctx, c)
	case "cursor_at":
		v, err = k.cursor(ctx, c)
	case "clipboard_contains":
		v, err = k.clipboard(ctx, c)
	}
	if c.Uses("text_absent", "window_gone", "region_unchanged") {
		v.Passed, v.Confidence = !v.Passed, 1-v.Confidence
	}
	if !v.Passed {
		v.Failed = []string{c.Type}
	}
	return v, err
}

func certain(passed bool, evidence any) Verdict {
	v := Verdict{Passed: passed, Evidence: evidence}
	if passed {
		v.Confidence = 1
	}
	return v
}

func (k *check) compound(ctx context.Context, c Condition) (Verdict, error) {
	var evidence struct {
		Children []any `json:"children"`
	}
	all := c.Type == "all_of"
	v := certain(all, &evidence)
	for _, child := range c.Children {
		one, err := k.verdict(ctx, child)
		if err != nil {
			return v, err
		}
		if all {
			v.Passed, v.Confidence = v.Passed && one.Passed, min(v.Confidence, one.Confidence)
		} else {
			v.Passed, v.Confidence = v.Passed || one.Passed, max(v.Confidence, one.Confidence)
		}
		if !one.Passed {
			v.Failed = append(v.Failed, child.Type)
		}
		evidence.Children = append(evidence.Children, one.Evidence)
	}
	return v, nil
}

// clauseRoom is for the matches of one clause, in bytes.
const clauseRoom = 4000

func (k *check) text(ctx context.Context, c Condition) (Verdict, error) {
	lines, err := k.Observer.Read(ctx, c.Region.Points())
	matches := perceive.Find(lines, c.Text, perceive.IgnoreCase)
	evidence := struct {
		Matches []perceive.Match `json:"matches"`
		Seen    []string         `json:"seen,omitzero"`
	}{Matches: perceive.Fitting(matches, clauseRoom)}
	if k.room != nil {
		evidence.Seen = []string{}
		for i := 0; i < len(lines) && k.room.Take(lines[i].String()); i++ {
			evidence.Seen = append(evidence.Seen, lines[i].String())
		}
	}
	v := Verdict{Passed: len(matches) > 0, Evidence: evidence}
	if v.Passed {
		v.Confidence = matches[0].Confidence
	}
	return v, err
}

func (k *check) windows(ctx context.Context, c Condition) (Verdict, error) {
	type sighting struct {
		Ref   string `json:"window_ref"`
		Title string `json:"title"`
		App   string `json:"app"`
	}
	windows, err := k.Observer.Windows(ctx)
	var seen []sighting
	for _, w := range windows {
		if !w.Minimized && match.AppPart(w.App, c.App) && match.Contains(w.Title, c.Title) {
			seen = append(seen, sighting{w.Ref, w.Title, w.AppName})
		}
	}
	return certain(len(seen) > 0, struct {
		Windows []sighting `json:"windows"`
	}{perceive.Fitting(seen, clauseRoom)}), err
}

func (k *check) region(ctx context.Context, c Condition) (v Verdict, err error) {
	if k.difference == nil {
		k.difference, err = k.Observer.Compare(ctx, k.baseline)
		if err != nil {
			return v, err
		}
	}
	fraction, err := k.difference.Changed(*c.Region.Points())
	v = certain(fraction > k.Settings.DiffThreshold, struct {
		Fraction float64 `json:"changed_fraction"`
	}{fraction})
	if !v.Passed && fraction > 0 {
		v.Confidence = fraction / k.Settings.DiffThreshold
	}
	return v, err
}

func (k *check) frontmost(ctx context.Context, c Condition) (Verdict, error) {
	var evidence struct {
		Frontmost *string `json:"frontmost"`
	}
	app, err := k.Observer.Frontmost(ctx)
	if app != nil {
		evidence.Frontmost = &app.Name
	}
	return certain(app != nil && app.Is(c.App), evidence), err
}

func (k *check) stable(ctx context.Context, c Condition) (Verdict, error) {
	var evidence struct {
		PHash    string `json:"phash"`
		StableMS *int64 `json:"stable_ms,omitempty"`
	}
	still, err := k.Observer.Glance(ctx, &k.stillness)
	evidence.PHash = k.stillness.PHash
	if !still {
		return certain(false, evidence), err
	}
	stable := time.Since(k.stillness.Since)
	evidence.StableMS = new(stable.Milliseconds())
	return certain(stable >= cmp.Or(c.Quiet, new(defaultQuiet)).Duration(), evidence), err
}

func (k *check) cursor(ctx context.Context, c Condition) (Verdict, error) {
	at, err := k.Cursor(ctx)
	off := max(math.Abs(at.X-*c.X), math.Abs(at.Y-*c.Y))
	return certain(off <= *cmp.Or(c.Tolerance, new(defaultTolerance)), struct {
		Cursor desktop.Point `json:"cursor"`
	}{at}), err
}

func (k *check) clipboard(ctx context.Context, c Condition) (Verdict, error) {
	content, err := k.Clipboard(ctx)
	matched := strings.Contains(content.Text, c.Text)
	return certain(matched, struct {
		Matched bool `json:"matched"`
		Len     int  `json:"clipboard_len"`
	}{matched, utf8.RuneCountInString(content.Text)}), err
}
