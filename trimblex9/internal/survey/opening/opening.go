// Package opening measures the hole that a window or a door makes in a wall. Trim and sills count as wall,
// and frames that are set back do not.
package opening

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// ErrNotFound reports a scan that shows no wall, or no hole in one.
var ErrNotFound = errors.New("no opening found")

// The uncertainty, in millimetres, is never stated lower than a beam's own width allows, and a size
// that is less certain than the limit is not given.
const (
	leastUncertainty = 5
	mostUncertainty  = 20
)

// Measure finds the largest opening in the largest wall that has one, and draws the evidence.
// A result whose checks fail has no sizes.
func Measure(ctx context.Context, source station.Source) (report.Opening, image.Image, error) {
	o, err := read(ctx, source)
	if err != nil {
		return report.Opening{}, nil, err
	}
	walls := uprights(o.sample)
	if len(walls) == 0 {
		return report.Opening{}, nil, fmt.Errorf("%w: the scan shows no flat upright wall", ErrNotFound)
	}
	var best *finding
	for _, wall := range walls {
		f, err := newFace(ctx, o, wall)
		if err != nil {
			return report.Opening{}, nil, err
		}
		h, ok := f.largestHole()
		if !ok || f.recessed(h, o.sample) {
			continue
		}
		if found := f.measure(h); best == nil || found.improves(best) {
			best = found
		}
		if best.measured() {
			break
		}
	}
	if best == nil {
		return report.Opening{}, nil, fmt.Errorf(
			"%w: no wall in the scan has a hole of 20 cm or more; include some wall all round it, and the floor before a door",
			ErrNotFound,
		)
	}
	return best.result, best.face.evidence(best.hole, best.result), nil
}

// finding is the opening in one plane.
type finding struct {
	face   *face
	hole   hole
	result report.Opening
}

func (f *finding) measured() bool { return f.result.WidthMM != nil }

func (f *finding) centre() geom.Vec { return f.face.global(f.hole.centre().At(0)) }

// improves reports whether f is a better hole, or the same one measured where the other, taking the
// trim for the wall, failed.
func (f *finding) improves(other *finding) bool {
	return f.hole.outranks(other.hole) || f.measured() && f.centre().Sub(other.centre()).Len() < 0.1
}

// outranks prefers the hole with more sides, unless it is much the smaller: a pane must not stand in for
// a window that was cut off.
func (h hole) outranks(other hole) bool {
	if h.walled() < other.walled() {
		return false
	}
	return h.walled() > other.walled() && (other.walled() < 3 || 4*h.area() > other.area())
}

func (f *face) largestHole() (best hole, ok bool) {
	for _, gap := range f.gaps() {
		h := f.trace(gap)
		size := h.box.Size() // ragged rows and columns may leave nothing of a gap
		if min(size[0], size[1]) >= f.Cell && h.walled() >= 2 && (!ok || h.outranks(best)) {
			best, ok = h, true
		}
	}
	return best, ok
}

func (f *face) measure(h hole) *finding {
	s := f.surround(h)
	var size, doubt geom.XY
	located, exact := s.noise > 0, h
	for _, sd := range sides {
		e, ok := s.locate(sd)
		if sd == bottom && f.isDoor(h) {
			e, ok = s.threshold()
		}
		corner := &exact.box.Max
		if sd.sign < 0 {
			corner = &exact.box.Min
		}
		corner[sd.axis] += sd.sign * (e.at - s.edge(sd))
		size[sd.axis], doubt[sd.axis], located = size[sd.axis]+e.at, doubt[sd.axis]+e.doubt, located && ok
	}
	uncertainty := func(axis int) int { return max(leastUncertainty, int(math.Ceil(1000*doubt[axis]+1))) }
	worst := max(uncertainty(0), uncertainty(1))

	ring, spacing := f.ringEmpty(h), f.spacing(h.centre(), f.step)
	margin := func(k int) report.Margin {
		return report.Margin{OK: h.margin[k] >= 0.8, WallPct: geom.Round(100*h.margin[k], 0)}
	}
	result := report.Opening{
		Values: []report.Value{},
		Checks: []report.Check{
			atMost("wall_fit", 1000*s.unevenness, 3, "mm", "RMS of the wall about its plane"),
			atLeast("opening_bounded", 100*min(h.bounded[0], h.bounded[1]), 60, "rows and columns with wall at both ends"),
			atLeast("margins", 100*slices.Min(h.margin[:]), 80, "lines with 50 mm of wall, on the worst side"),
			atMost("unoccluded", 100*ring, 25, "%", "unseen share of a 10 cm band round the opening"),
			atLeast("consistent", 100*min(h.clean[0], h.clean[1]), 30, "rows and columns that agree with the median"),
			f.depthCheck(h),
			atMost(
				"edges",
				float64(worst),
				mostUncertainty,
				"mm",
				"doubt left by the spacing of the points and by crooked edges",
			),
		},
		Details: report.OpeningDetails{
			DistanceM: geom.Round(
				f.global(h.centre().At(0)).Len(),
				2,
			),
			SpacingMM:    geom.Round(1000*max(spacing[0], spacing[1]), 1),
			RingEmptyPct: geom.Round(100*ring, 1),
			Points:       len(s.points),
			Centre:       f.global(h.centre().At(0)),
			Sides:        report.Sides{Left: margin(0), Right: margin(1), Bottom: margin(2), Top: margin(3)},
		},
	}
	if !located {
		result.Checks[len(result.Checks)-1] = report.Check{
			Name:   "edges",
			Detail: "too little of an edge was seen to locate it; an open leaf may be in the way",
		}
	}
	if apart := result.Details.SpacingMM; apart > coarsestM*1000 { // the other checks would fail for that alone
		result.Checks = []report.Check{atMost("spacing", apart, coarsestM*1000, "mm", "distance between the points")}
	}
	if slices.ContainsFunc(result.Checks, func(c report.Check) bool { return !c.OK }) {
		return &finding{f, h, result}
	}
	result.WidthMM, result.HeightMM, result.UncertaintyMM = new(
		int(math.Round(1000*size[0])),
	), new(
		int(math.Round(1000*size[1])),
	), &worst
	basis := "wall to wall at the face, or trim to trim, leaving out the corners"
	if f.isDoor(h) {
		basis += "; the height is from the floor before it"
	}
	for axis, name := range []string{"opening_width", "opening_height"} {
		result.Values = append(result.Values, report.Value{
			Name: name, ValueM: geom.Round(size[axis], 4), UncertaintyM: float64(uncertainty(axis)) / 1000,
			Basis: basis,
		})
	}
	return &finding{f, exact, result}
}

// depthCheck tells a hole from something flat that gives no return.
func (f *face) depthCheck(h hole) report.Check {
	const fewest = 12
	deeper, round := 0, h.box.Grown(f.Cell)
	for i, c := range f.Cells {
		if c.through > 0 && round.Holds(f.Centre(i)) {
			deeper += int(c.through)
		}
	}
	if deeper < fewest {
		return report.Check{Name: "depth", Detail: "nothing was seen behind the wall's face, so it may be a black panel"}
	}
	return report.Check{Name: "depth", OK: true}
}

func atMost(name string, value, limit float64, unit, what string) report.Check {
	return report.Check{
		Name:   name,
		OK:     value <= limit,
		Value:  new(geom.Round(value, 1)),
		Unit:   unit,
		Detail: fmt.Sprintf("%s; at most %g %s", what, limit, unit),
	}
}

func atLeast(name string, percent, limit float64, what string) report.Check {
	return report.Check{
		Name:   name,
		OK:     percent >= limit,
		Value:  new(geom.Round(percent, 1)),
		Unit:   "%",
		Detail: fmt.Sprintf("%s; at least %g %%", what, limit),
	}
}
