package tools

import (
	"cmp"
	"context"

	"github.com/devicemcp/devicemcp/hands/internal/bitmap"
	"github.com/devicemcp/devicemcp/hands/internal/condition"
	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/dispatch"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/hands/internal/policy"
	"github.com/devicemcp/devicemcp/shared/canvas"
)

type screenshotArgs struct {
	Region    *condition.Region `json:"region,omitempty" desc:"A rectangle in points. A small one is enlarged, for fine print."`
	WindowRef string            `json:"window_ref,omitempty" min:"1" max:"64" desc:"Show where this window is, with whatever covers it."`
	DisplayID *int              `json:"display_id,omitempty" desc:"Show this display; get_state lists them."`
	Format    bitmap.Format     `json:"format" default:"png" enum:"png,jpeg" desc:"A PNG that would be over 700 KB comes as a JPEG; fmt says which it is."`
	MaxDim    int               `json:"max_dim,omitempty" min:"64" max:"4096" desc:"The longer side in pixels, at most 2000. If absent, the most that clients do not shrink."`
	Marks     bool              `json:"marks" default:"false" desc:"Number the window's controls, and list the ref of each."`
	Fresh     bool              `json:"fresh" default:"false" desc:"Take a new picture even if one was taken a moment ago and nothing has acted since."`
}

func (k *kit) screenshot() dispatch.Tool {
	return dispatch.Define(dispatch.Tool{
		Name:       "screenshot",
		Title:      "Take a screenshot",
		Sees:       dispatch.SeesFocus,
		Class:      policy.Read,
		Retries:    true,
		Idempotent: true,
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
	request := perceive.ShotRequest{
		Region:  region,
		Format:  in.Format,
		MaxDim:  cmp.Or(in.MaxDim, k.Settings.Screenshot.MaxDim),
		Enlarge: in.Region != nil,
		Marks:   in.Marks,
		Marked:  in.WindowRef,
	}
	if in.MaxDim == 0 && request.MaxDim <= perceive.UnshrunkSide {
		request.MaxPixels = perceive.UnshrunkPixels
	}
	return k.Observer.Screenshot(ctx, request, !in.Fresh && in.Region == nil && in.WindowRef == "")
}

func (k *kit) view(ctx context.Context, in screenshotArgs) (desktop.Region, error) {
	switch {
	case in.Region != nil:
		return *in.Region.Points(), nil
	case in.WindowRef != "":
		w, err := k.Observer.Window(ctx, in.WindowRef)
		if w.Minimized {
			err = fault.New(fault.TargetNotFound, "that window is not on screen").Fix("Bring it up with window_focus.")
		}
		return w.Bounds, err
	}
	display, err := k.Observer.Display(ctx, in.DisplayID)
	return display.Bounds, err
}
