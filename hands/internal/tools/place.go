package tools

import (
	"context"
	"math"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/fault"
)

// space says how a mouse tool's coordinates are read.
type space struct {
	ScreenshotID string `json:"screenshot_id,omitempty" min:"1" max:"64" desc:"Read x and y as pixels of this screenshot instead of points."`
}

type freshness struct {
	RequireFresh *bool `json:"require_fresh_screenshot,omitempty" desc:"Refuse if anything has acted since the latest screenshot, or it is more than a few seconds old."`
}

func (k *kit) needsFresh(in freshness) bool {
	if in.RequireFresh != nil {
		return *in.RequireFresh
	}
	return k.Settings.Observe.RequireFreshDefault
}

// place turns coordinates into points on the displays.
func (k *kit) place(ctx context.Context, in space, clamp bool, given ...desktop.Point) ([]desktop.Point, error) {
	displays, err := k.Driver.Displays(ctx)
	if err != nil {
		return nil, err
	}
	points := make([]desktop.Point, len(given))
	for i, p := range given {
		if in.ScreenshotID != "" {
			p, err = k.fromPixel(in.ScreenshotID, p, clamp)
			if err != nil {
				return nil, err
			}
		}
		points[i] = nearest(p, displays)
		if points[i] != p && !clamp {
			off := fault.Invalid("the point %g,%g lies on no display", p.X, p.Y)
			off.Details.MainBounds = &displays[0].Bounds
			return nil, off.Fix("get_state lists the displays. For a screenshot's pixels, give its screenshot_id.")
		}
	}
	return points, nil
}

func (k *kit) fromPixel(shotID string, px desktop.Point, clamp bool) (desktop.Point, error) {
	shot, err := k.Observer.Recall(shotID)
	if err != nil {
		return px, err
	}
	if clamp {
		px = pullInto(px, desktop.Region{Width: float64(shot.Width), Height: float64(shot.Height)})
	}
	return shot.Point(px.X, px.Y)
}

// nearest returns p if a display holds it, and otherwise the closest point on one.
func nearest(p desktop.Point, displays []desktop.Display) (best desktop.Point) {
	least := math.Inf(1)
	for i, d := range displays {
		if d.Bounds.Contains(p) {
			return p
		}
		q := pullInto(p, d.Bounds)
		if distance := math.Hypot(q.X-p.X, q.Y-p.Y); i == 0 || distance < least {
			best, least = q, distance
		}
	}
	return best
}

func pullInto(p desktop.Point, r desktop.Region) desktop.Point {
	return desktop.Point{X: max(r.X, min(p.X, r.X+r.Width-1)), Y: max(r.Y, min(p.Y, r.Y+r.Height-1))}
}

// owners returns the app under each point.
func (k *kit) owners(ctx context.Context, points ...desktop.Point) (apps []*desktop.App, err error) {
	apps = make([]*desktop.App, len(points))
	for i := 0; i < len(points) && err == nil; i++ {
		apps[i], err = k.Driver.OwnerAt(ctx, points[i])
	}
	return apps, err
}

// spot is a place that defaults to the cursor's.
type spot struct {
	X *float64 `json:"x,omitempty" desc:"In points. Give both x and y, or neither to stay at the cursor."`
	Y *float64 `json:"y,omitempty" desc:"In points."`
	space
}

func (s spot) check() error {
	if (s.X == nil) != (s.Y == nil) || s.X == nil && s.ScreenshotID != "" {
		return fault.Invalid("x and y go together, and screenshot_id needs both")
	}
	return nil
}

// aimAtSpot aims at the app under a spot, and stores the point in at.
func (k *kit) aimAtSpot(s spot, clamp bool, at *desktop.Point) func(context.Context) ([]*desktop.App, error) {
	return func(ctx context.Context) (_ []*desktop.App, err error) {
		points := make([]desktop.Point, 1)
		if s.X == nil {
			points[0], err = k.Driver.Cursor(ctx)
		} else {
			points, err = k.place(ctx, s.space, clamp, desktop.Point{X: *s.X, Y: *s.Y})
		}
		if err != nil {
			return nil, err
		}
		*at = points[0]
		return k.owners(ctx, *at)
	}
}
