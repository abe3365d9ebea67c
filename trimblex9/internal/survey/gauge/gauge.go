// Package gauge measures a registered site from its scans at full resolution: distances, sections, elevations,
// floors, openings and plumb. Each result has a picture of what was measured, above a plan of where.
package gauge

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Refusal says why a request cannot be answered, or what the scans do not show.
type Refusal struct{ reason string }

func (r Refusal) Error() string { return r.reason }

func refuse(format string, args ...any) error { return Refusal{fmt.Sprintf(format, args...)} }

// Survey is a registered site, and the way to its scans.
type Survey struct {
	Registration report.Registration
	Open         func(scanID string) station.Source
	// Prepared returns a scan's station. Only plumb asks for any.
	Prepared func(ctx context.Context, scanID string) (*station.Station, error)
}

// Result is a measurement and its files.
type Result struct {
	report.Gauging
	Evidence canvas.Picture
	DXF      []byte // of a section or an elevation
}

// finding is a measurement before its picture is put together.
type finding struct {
	report.Gauging
	panels []image.Image
	marks  []geom.XY // where it is: a place, or a line
	dxf    []byte
}

// Measure answers a request from the trusted stations. An error that is not the scans' own is a Refusal.
func (s Survey) Measure(ctx context.Context, r Request) (Result, error) {
	if err := r.Check(); err != nil {
		return Result{}, err
	}
	if len(s.trusted()) == 0 {
		return Result{}, refuse("the survey has no trusted station")
	}
	s, inControl := s.inFrameOf(r)
	measure := map[Kind]func(context.Context, Request) (finding, error){
		Distance:  s.distance,
		Section:   s.section,
		Elevation: s.elevation,
		Flatness:  s.flatness,
		Opening:   s.opening,
		Plumb:     s.plumb,
	}[r.Kind]
	f, err := measure(ctx, r)
	if err != nil {
		return Result{}, err
	}
	f.Kind = string(r.Kind)
	f.Notes = append([]string{}, f.Notes...)
	if inControl {
		f.Notes = append(f.Notes, inControlNote)
	}
	f.Checks = append(f.Checks, s.placementCheck(f.Stations))
	picture := stack(append(f.panels, s.locator(f)))
	return Result{Gauging: f.Gauging, Evidence: canvas.Fit(picture, canvas.MaxSide, canvas.PNG), DXF: f.dxf}, nil
}

func (s Survey) trusted() []report.Station {
	return slices.DeleteFunc(slices.Clone(s.Registration.Stations), func(st report.Station) bool {
		return !st.Verdict.Trusted()
	})
}

// placementCheck fails if a station that was used stands where it does on a person's word alone.
func (s Survey) placementCheck(used []int) report.Check {
	for _, st := range s.trusted() {
		if st.Verdict == report.Accepted && slices.Contains(used, st.Station) {
			detail := fmt.Sprintf("the place of station %d was accepted, and the scans do not prove it", st.Station)
			return report.Check{Name: "stations", Detail: detail}
		}
	}
	return report.Check{Name: "stations", OK: true}
}

// face returns the line that a request names. That of a wall has the side that was seen.
// Its height is the wall's, or the first point's if that has one.
func (s Survey) face(r Request) (report.Face, error) {
	if r.WallID != "" {
		for _, w := range s.Registration.Walls {
			if w.WallID == r.WallID {
				return w.Face(), nil
			}
		}
		return report.Face{}, refuse("there is no wall %.64q; the registration lists them", r.WallID)
	}
	face := report.Face{From: r.at(0).XY(), To: r.at(1).XY()}
	if len(r.Points[0]) == 3 {
		face.ZM = &r.Points[0][2]
	}
	if face.Length() < minLength || face.Length() > maxLength {
		return face, refuse("the line is %.2f m long; it must be %g to %d m", face.Length(), minLength, maxLength)
	}
	return face, nil
}

// rangeM is the furthest that a station may stand from what is measured. Beyond it, points are too sparse to add much.
const rangeM = 60

// near returns the trusted stations within range of some of a stretch of the plan, the nearest first.
func (s Survey) near(from, to geom.XY, margin float64) []report.Station {
	distance := func(st report.Station) float64 {
		at := st.Pose().Shift.XY().Sub(from)
		way := to.Sub(from)
		share := min(max(geom.Share(at.Dot(way), way.Dot(way)), 0), 1)
		return at.Dist(way.Scale(share))
	}
	stations := slices.DeleteFunc(s.trusted(), func(st report.Station) bool { return distance(st) > rangeM+margin })
	slices.SortStableFunc(stations, func(a, b report.Station) int { return cmp.Compare(distance(a), distance(b)) })
	return stations
}

// each visits a station's points in a frame near them, so that map coordinates cost no digits.
func (s Survey) each(ctx context.Context, st report.Station, frame geom.Pose, visit func(geom.Vec)) error {
	move := frame.Motion().To(st.Pose().Motion())
	return s.Open(st.ScanID)(ctx, func(points []geom.Vec) error {
		for _, p := range points {
			visit(move.Point(p))
		}
		return nil
	})
}

// thinned keeps an even share of what it is given, and at most a limit.
type thinned struct {
	points []geom.Vec
	skip   int // of every skip + 1, one is kept
	seen   int
}

func (t *thinned) add(p geom.Vec) {
	const limit = 40_000
	t.seen++
	if t.seen%(t.skip+1) != 0 {
		return
	}
	t.points = append(t.points, p)
	if len(t.points) == limit {
		t.points = geom.Thin(t.points, limit/2)
		t.skip = 2*t.skip + 1
	}
}

func mm(metres float64) float64 { return geom.Round(1000*metres, 1) }

func place(p geom.XY) string { return fmt.Sprintf("(%.2f, %.2f)", p[0], p[1]) }

func toleranceCheck(valueMM, allowedMM float64, what string) report.Check {
	return report.Check{
		Name:   "tolerance",
		OK:     valueMM <= allowedMM,
		Value:  &valueMM,
		Unit:   "mm",
		Detail: fmt.Sprintf("%s is %g mm, and %g mm are allowed", what, valueMM, allowedMM),
	}
}
