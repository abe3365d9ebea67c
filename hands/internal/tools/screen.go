package tools

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/hands/internal/condition"
	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/hands/internal/picture"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

type screenshotArgs struct {
	Region    *condition.Region `json:"region,omitempty" desc:"A rectangle in points. Use it to read small text."`
	WindowRef string            `json:"window_ref,omitempty" min:"1" max:"64" desc:"Show where this window is, with whatever covers it."`
	DisplayID *int              `json:"display_id,omitempty" desc:"Show this display; get_state lists them."`
	Format    picture.Format    `json:"format" default:"png" enum:"png,jpeg" desc:"A PNG that would be over 700 KB comes as a JPEG; fmt says which it is."`
	MaxDim    int               `json:"max_dim,omitempty" min:"64" max:"4096" desc:"The longer side in pixels; 1568 unless configured. No picture is enlarged or exceeds 2000."`
	Fresh     bool              `json:"fresh" default:"false" desc:"Take a new picture even if one was taken a moment ago and nothing has acted since."`
}

func (k *kit) screenshot() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name: "screenshot", Title: "Take a screenshot", Class: policy.Read, Retries: true, Idempotent: true,
		Description: "Shows the main display, or one of region, window_ref and display_id. Denied apps appear as grey boxes. " +
			"To act on something in the picture, give a mouse tool its pixel as x and y together with this screenshot_id. " +
			"In points, a pixel is at bounds_pt's origin + pixel / px_per_pt.",
	}, func(in screenshotArgs) (job, error) {
		if count(in.Region != nil, in.WindowRef != "", in.DisplayID != nil) > 1 {
			return job{}, fault.Invalid("give at most one of region, window_ref and display_id")
		}
		return job{Run: func(ctx context.Context, _ *call) (result, error) {
			shot, err := k.shoot(ctx, in)
			return result{Fields: shot, Images: []canvas.Picture{shot.Picture}}, err
		}}, nil
	})
}

func (k *kit) shoot(ctx context.Context, in screenshotArgs) (perceive.Shot, error) {
	region, err := k.view(ctx, in)
	if err != nil {
		return perceive.Shot{}, err
	}
	request := perceive.ShotRequest{Region: region, Format: in.Format, MaxDim: cmp.Or(in.MaxDim, k.Settings.Screenshot.MaxDim)}
	return k.Eyes.Screenshot(ctx, request, !in.Fresh && in.Region == nil && in.WindowRef == "")
}

func (k *kit) view(ctx context.Context, in screenshotArgs) (desktop.Region, error) {
	switch {
	case in.Region != nil:
		return *in.Region.Points(), nil
	case in.WindowRef != "":
		w, err := k.Eyes.Window(ctx, in.WindowRef)
		if w.Minimized {
			err = fault.New(fault.TargetNotFound, "that window is not on screen").Fix("Bring it up with window_focus.")
		}
		return w.Bounds, err
	}
	display, err := k.Eyes.Display(ctx, in.DisplayID)
	return display.Bounds, err
}

func count(conditions ...bool) int {
	return len(slices.DeleteFunc(conditions, func(holds bool) bool { return !holds }))
}

type stateArgs struct {
	IncludeHistory int `json:"include_history" default:"0" min:"0" max:"50" desc:"How many of the latest calls to list. Their text is replaced by its length and a keyed digest."`
}

type state struct {
	Cursor      desktop.Point     `json:"cursor"`
	Displays    []desktop.Display `json:"displays"`
	Latest      *perceive.Shot    `json:"latest_screenshot"`
	ScreenDirty bool              `json:"screen_dirty"`
	KillSwitch  bool              `json:"kill_switch"`
	History     []dispatch.Entry  `json:"history"`
}

func (k *kit) getState() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name: "get_state", Title: "Get the desktop's state", Class: policy.Read, Retries: true, Idempotent: true,
		Description: "Gives the cursor, the displays, the latest screenshot's details, whether anything has acted since it " +
			"(screen_dirty), and optionally the latest calls.",
	}, func(in stateArgs) (job, error) {
		return job{Run: func(ctx context.Context, _ *call) (_ result, err error) {
			s := state{KillSwitch: k.Killed(), History: k.History(in.IncludeHistory)}
			slices.Reverse(s.History) // if not all fit, the newest stay
			s.History = perceive.Fitting(s.History, perceive.MaxText)
			slices.Reverse(s.History)
			s.Latest, s.ScreenDirty = k.Eyes.Latest()
			if s.Cursor, err = k.Driver.Cursor(ctx); err == nil {
				s.Displays, err = k.Driver.Displays(ctx)
			}
			return result{Fields: s}, err
		}}, nil
	})
}

type findTextArgs struct {
	Text   string            `json:"text" min:"1" max:"200" desc:"A word or phrase on one line."`
	Region *condition.Region `json:"region,omitempty" desc:"Where to look, in points; every display if absent. A small region is much faster."`
	Fuzzy  bool              `json:"fuzzy" default:"true" desc:"Ignore case and allow a misread letter or two. If false, the text must stand there exactly."`
}

func (k *kit) findText() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name: "find_text", Title: "Find text on screen", Class: policy.Read, Retries: true, Idempotent: true,
		Description: "Finds text by reading the screen's pixels, the most certain match first. A match's center is the middle of the " +
			"matching words in points, ready for mouse_click; line is the phrase they stand in. No match gives an empty list. " +
			"For a control with a name, find_element is faster and exact.",
	}, func(in findTextArgs) (job, error) {
		if strings.TrimSpace(in.Text) == "" {
			return job{}, fault.Invalid("text is blank")
		}
		mode := perceive.Exact
		if in.Fuzzy {
			mode = perceive.Fuzzy
		}
		return job{Text: &in.Text, Run: func(ctx context.Context, _ *call) (result, error) {
			lines, err := k.Eyes.Read(ctx, in.Region.Points())
			all := perceive.Find(lines, in.Text, mode)
			kept := perceive.Fitting(all, perceive.MaxText/2)
			return result{Fields: struct {
				Matches   []perceive.Match `json:"matches"`
				Truncated bool             `json:"truncated,omitempty"`
			}{kept, len(kept) < len(all)}}, err
		}}, nil
	})
}
