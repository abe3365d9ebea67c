package gauge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/opening"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const (
	defaultOpeningRadiusM = 1.5
	// mostViews is how many stations are tried, the nearest first.
	mostViews = 5
)

// view is one station's reading of an opening.
type view struct {
	report.Opening
	station  report.Station
	evidence image.Image
}

// opening measures a window or a door from each of the nearest stations alone, since its edges are found from where
// that station's beams passed. It takes the surest, and checks it against the others.
func (s Survey) opening(ctx context.Context, r Request) (finding, error) {
	at := r.at(0)
	stations := s.near(at.XY(), at.XY(), 0)
	slices.SortStableFunc(stations, func(a, b report.Station) int {
		return cmp.Compare(a.Pose().Shift.Sub(at).Len(), b.Pose().Shift.Sub(at).Len())
	})
	var views []view
	for _, st := range stations[:min(len(stations), mostViews)] {
		v, err := s.viewOpening(ctx, st, at, cmp.Or(r.RadiusM, defaultOpeningRadiusM))
		if err == nil {
			views = append(views, v)
		} else if !errors.Is(err, opening.ErrNotFound) {
			return finding{}, err
		}
	}
	if len(views) == 0 {
		return finding{}, refuse("no station near there shows an opening with its middle at that point; " +
			"for a door it must also see the floor before it, which takes about 1.5 m, " +
			"and the radius must hold it with some wall round it")
	}
	best := slices.MinFunc(views, func(a, b view) int { return cmp.Compare(a.doubtMM(), b.doubtMM()) })
	centre := best.station.Pose().Shift.Add(best.Details.Centre)
	f := finding{panels: []image.Image{best.evidence}, marks: []geom.XY{centre.XY()}}
	f.Opening = &best.Opening
	f.Stations = []int{best.station.Station}
	f.Checks, best.Checks = withValues(best.Checks), []report.Check{}
	f.Title = "Opening not measured"
	const text = "Its middle is at (%.2f, %.2f, %.2f), %.1f m from station %d."
	f.Notes = []string{fmt.Sprintf(text, centre.X, centre.Y, centre.Z, best.Details.DistanceM, best.station.Station)}
	if best.WidthMM != nil {
		f.Title = fmt.Sprintf("Opening of %d by %d mm, ± %d mm", *best.WidthMM, *best.HeightMM, *best.UncertaintyMM)
		f.Checks = append(f.Checks, best.agreement(views))
	}
	return f, nil
}

// withValues puts each check's value into its words, which otherwise give only the limit.
func withValues(checks []report.Check) []report.Check {
	for i, c := range checks {
		if c.Value != nil {
			checks[i].Detail = fmt.Sprintf("%g %s (%s)", *c.Value, c.Unit, c.Detail)
		}
	}
	return checks
}

func (v view) doubtMM() int { return *cmp.Or(v.UncertaintyMM, new(math.MaxInt)) }

// agreement compares a view with the others that measured the same face of the wall.
func (v view) agreement(views []view) report.Check {
	const sameFaceM = 0.05
	centre := func(v view) geom.Vec { return v.station.Pose().Shift.Add(v.Details.Centre) }
	for _, other := range views {
		if other.WidthMM == nil || centre(other).Sub(centre(v)).Len() > sameFaceM {
			continue
		}
		apart := max(
			*other.WidthMM-*v.WidthMM,
			*v.WidthMM-*other.WidthMM,
			*other.HeightMM-*v.HeightMM,
			*v.HeightMM-*other.HeightMM,
		)
		if apart > v.doubtMM()+other.doubtMM() {
			detail := fmt.Sprintf("station %d reads %d by %d mm", other.station.Station, *other.WidthMM, *other.HeightMM)
			return report.Check{Name: "stations_agree", Detail: detail}
		}
	}
	return report.Check{Name: "stations_agree", OK: true}
}

// viewOpening measures among a station's beams that pass within a radius of a point. If that finds another
// opening than the one at the point, it looks again more narrowly.
func (s Survey) viewOpening(ctx context.Context, st report.Station, at geom.Vec, radius float64) (view, error) {
	const tries, narrower = 3, 0.7
	scanner := geom.Pose{Shift: st.Pose().Shift}
	target := at.Sub(scanner.Shift)
	way := target.Unit()
	misses := func(p geom.Vec) bool {
		along := p.Dot(way)
		return !(along > 0 && p.Cross(way).Len()*target.Len() <= radius*along)
	}
	var points []geom.Vec
	err := s.each(ctx, st, scanner, func(p geom.Vec) {
		if !misses(p) {
			points = append(points, p)
		}
	})
	if err != nil {
		return view{}, err
	}
	for range tries {
		found, evidence, err := opening.Measure(ctx, station.Points(points))
		if err == nil && found.Details.Centre.Sub(target).Len() <= surroundsM {
			return view{found, st, evidence}, nil
		}
		if err != nil && !errors.Is(err, opening.ErrNotFound) {
			return view{}, err
		}
		radius *= narrower
		points = slices.DeleteFunc(points, misses)
	}
	return view{}, opening.ErrNotFound
}
