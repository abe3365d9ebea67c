package run

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/job"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/measure"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

const (
	maxRescans = 10
	widenByM   = 0.15
)

type openingArguments struct {
	ScanID  string      `json:"scan_id"`
	Window  *api.Window `json:"window"`
	Rescans int         `json:"rescans"`
	Mode    string      `json:"mode"`
}

type openingOutput struct {
	api.Measurement
	SiteCheck siteCheck `json:"site_check"`
}

type siteCheck struct {
	Rescans  int       `json:"rescans"`
	OK       bool      `json:"ok"`
	Attempts []attempt `json:"attempts"`
}

type attempt struct {
	ScanID        string   `json:"scan_id"`
	MeasurementID string   `json:"measurement_id"`
	ShortSides    []string `json:"short_sides"`
	WidthMM       *int     `json:"opening_width_mm"`
	HeightMM      *int     `json:"opening_height_mm"`
}

// measureOpening measures, and while a side is short of wall and rescans are left, scans wider and measures again.
func (a *action) measureOpening(ctx context.Context) (out openingOutput, err error) {
	args, err := arguments[openingArguments](a.run)
	if err != nil {
		return out, err
	}
	if args.Rescans < 0 || args.Rescans > maxRescans {
		return out, api.InvalidRequest.Errorf("rescans is %d; it must be 0 to %d", args.Rescans, maxRescans)
	}
	var triedWider bool
	for check := &out.SiteCheck; ; check.Rescans++ {
		out.Measurement, err = a.measure(ctx, args.ScanID)
		if err != nil {
			return out, err
		}
		short := shortSides(out.Details.Sides)
		// The band that must be clear is wider than the margin that a side needs, so the frame's own edge can
		// look like an obstruction. One wider scan tells the two apart.
		cramped := len(short) == 0 && !triedWider &&
			slices.ContainsFunc(out.Checks, func(c report.Check) bool { return c.Name == "unoccluded" && !c.OK })
		check.OK = len(short) == 0
		triedWider = triedWider || cramped
		check.Attempts = append(check.Attempts, attempt{args.ScanID, out.MeasurementID, short, out.WidthMM, out.HeightMM})
		if check.OK && !cramped || args.Window == nil || check.Rescans == args.Rescans {
			return out, nil
		}
		args.Window = new(widen(*args.Window, out.Details, cramped))
		j, err := a.scan(ctx, api.ScanRequest{
			ProjectID: a.run.ProjectID, Kind: api.Area, Mode: cmp.Or(args.Mode, "STD_L2"), Window: args.Window,
			Note: "A wider close-up, to see wall on every side of the opening",
		})
		if err != nil {
			return out, err
		}
		args.ScanID = j.Result.ScanID
	}
}

func (a *action) measure(ctx context.Context, scanID string) (api.Measurement, error) {
	j, err := a.job(ctx, func(origin job.Origin) (api.Job, error) {
		return a.Measurements.Start(ctx, origin, scanID, api.MeasureRequest{})
	})
	if err != nil {
		return api.Measurement{}, err
	}
	return measure.Get(a.DB, j.Result.MeasurementID)
}

func shortSides(s report.Sides) []string {
	short := []string{}
	note := func(name string, side report.Margin) {
		if !side.OK {
			short = append(short, name)
		}
	}
	note("left", s.Left)
	note("right", s.Right)
	note("bottom", s.Bottom)
	note("top", s.Top)
	return short
}

// widen grows both ends of each axis that has a short side, or of both axes.
func widen(w api.Window, seen report.OpeningDetails, both bool) api.Window {
	by := math.Atan2(widenByM, seen.DistanceM)
	if both || !seen.Sides.Left.OK || !seen.Sides.Right.OK {
		w.StartHA, w.DeltaHA = tzf.Wrap(w.StartHA-by), min(w.DeltaHA+2*by, 2*math.Pi)
	}
	if both || !seen.Sides.Bottom.OK || !seen.Sides.Top.OK {
		lower := min(w.StartVA+w.DeltaVA+by, math.Pi)
		w.StartVA = max(w.StartVA-by, 0)
		w.DeltaVA = lower - w.StartVA
	}
	return w
}
