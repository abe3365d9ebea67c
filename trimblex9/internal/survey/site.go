package survey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/diagram"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/next"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/plumb"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/wall"
)

// Site answers questions from the trusted stations of a registration.
type Site struct {
	// Proposed, if set, is marked on the maps as where the tripod goes next.
	Proposed *geom.XY
	// Storey, from 1 to Storeys, is the one that the minimap and the plan show. With 0 it is that of the latest trusted station.
	Storey int

	state   *State
	inputs  []Input
	trusted []station.Placed
}

// NewSite joins a state, which is nil before the first registration, to its prepared stations.
// The minimap needs none of them.
func NewSite(state *State, inputs []Input) *Site {
	if state == nil {
		state = &State{Registration: report.Unregistered()}
	}
	site := &Site{state: state, inputs: inputs}
	for _, s := range state.Registration.Stations {
		i := slices.IndexFunc(inputs, func(in Input) bool { return in.ScanID == s.ScanID })
		if i < 0 || !s.Verdict.Trusted() {
			continue
		}
		site.trusted = append(site.trusted, station.Placed{
			Station:      inputs[i].Station,
			Number:       s.Station,
			ScanID:       s.ScanID,
			Pose:         s.Pose(),
			LevelUnknown: !s.ShowsTheVertical(inputs[i].Levelled),
			LevelError:   levelError(s),
		})
	}
	return site
}

// Cover says how much of a face was seen. It fails only for a face that cannot be one.
func (s *Site) Cover(face report.Face) (report.FaceCoverage, error) {
	return wall.Cover(face, s.trusted)
}

// Next plans the station after a scan, for whatever is hidden or for those columns of its preview.
// If the scan is trusted, what the other stations of its storey saw counts too.
func (s *Site) Next(scanID string, scan *station.Station, view station.View, columns *[2]int) (report.Plan, error) {
	return s.plan(scanID, scan, view, next.Subject{Columns: columns})
}

// NextFor plans the station after a trusted scan so that it sees a face of the project: what is still unseen of it
// or, if it is covered, all of it once more.
func (s *Site) NextFor(scanID string, view station.View, face report.Face) (report.Plan, error) {
	here, trusted := s.placed(scanID)
	if !trusted {
		return report.Plan{}, errors.New("the scan has no trusted place, so the wall cannot be found from it")
	}
	seen, err := s.Cover(face)
	if err != nil {
		return report.Plan{}, err
	}
	stretches := seen.Unseen
	if seen.Covered {
		stretches = []report.Stretch{{From: seen.Face.From, To: seen.Face.To}}
	}
	subject := next.Subject{OtherStorey: !wall.Heights(seen.Face, s.trusted).Holds(here.Pose.Shift.Z)}
	for _, stretch := range stretches {
		part := report.Face{From: here.Local(stretch.From).XY(), To: here.Local(stretch.To).XY(), Side: seen.Face.Side}
		subject.Faces = append(subject.Faces, part)
	}
	return s.plan(scanID, here.Station, view, subject)
}

func (s *Site) placed(scanID string) (station.Placed, bool) {
	i := slices.IndexFunc(s.trusted, func(p station.Placed) bool { return p.ScanID == scanID })
	if i < 0 {
		return station.Placed{}, false
	}
	return s.trusted[i], true
}

func (s *Site) plan(scanID string, scan *station.Station, view station.View, of next.Subject) (report.Plan, error) {
	here, trusted := s.placed(scanID)
	var others []station.Placed
	for _, other := range s.trusted {
		if trusted && other.ScanID != scanID && !other.Over(here) && !here.Over(other) {
			other.Pose = here.Pose.To(other.Pose)
			others = append(others, other)
		}
	}
	plan, err := next.Plan(scan, others, view, of)
	plan.ScanID = scanID
	plan.Frame = "xy_m is in this scan's own levelled frame, in metres from its scanner"
	if trusted {
		plan.Frame += "; project_xy_m is in the project frame"
		for i, c := range plan.Candidates {
			plan.Candidates[i].ProjectXY = new(here.Pose.Motion().XY(c.XY).Round())
		}
	}
	return plan, err
}

// Plumb judges a plumb question. Open gives the points of the stations that saw the face.
func (s *Site) Plumb(
	ctx context.Context,
	q plumb.Question,
	open func(scanID string) station.Source,
) (plumb.Result, error) {
	return plumb.Ask(ctx, q, s.trusted, s.state.Registration.Walls, open)
}

// Subjects gives each stretch its columns in the preview of the latest trusted station, the short way round.
func (s *Site) Subjects(unseen []report.Stretch, viewOf func(scanID string) (station.View, error)) error {
	if len(s.trusted) == 0 || len(unseen) == 0 {
		return nil
	}
	latest := s.trusted[len(s.trusted)-1]
	view, err := viewOf(latest.ScanID)
	if err != nil {
		return err
	}
	for i, stretch := range unseen {
		from, _, _ := view.Pixel(latest.Local(stretch.From))
		to, _, _ := view.Pixel(latest.Local(stretch.To))
		x0, x1 := min(int(from), view.Width), min(int(to), view.Width)
		if view.Span(x0, x1) > view.Span(x1, x0) {
			x0, x1 = x1, x0
		}
		unseen[i].Subject = &report.Subject{
			ScanID:  latest.ScanID,
			Station: latest.Number,
			X0:      x0,
			X1:      x1,
			Query:   fmt.Sprintf("%d,%d", x0, x1),
		}
	}
	return nil
}

// Minimap draws the site in lines.
func (s *Site) Minimap(targets []diagram.Target) *diagram.Drawing {
	m := s.mapOf(targets)
	m.Storey = s.shownStorey()
	m.Storeys = s.Storeys()
	m.Targets = targetsWithin(targets, s.heightsOf(m.Storey))
	return diagram.Minimap(m)
}

// Plan draws the site's points from above, with the walls' ids. Of several storeys it shows the minimap's.
func (s *Site) Plan(targets []diagram.Target) image.Image {
	m := s.mapOf(targets)
	if s.Storeys() > 1 && len(s.trusted) > 0 {
		m.Storey = cmp.Or(s.shownStorey(), s.groundStorey())
		m.Storeys = s.Storeys()
	}
	heights := s.heightsOf(m.Storey)
	m.Targets = targetsWithin(targets, heights)
	return diagram.Plan(m, heights, s.trusted)
}

func targetsWithin(targets []diagram.Target, heights report.Span) []diagram.Target {
	return slices.DeleteFunc(slices.Clone(targets), func(t diagram.Target) bool {
		return t.Face.ZM != nil && !heights.Holds(*t.Face.ZM)
	})
}

// Rivals draws the places of a station that is not trusted, for a person to choose from. The site must have been
// given that station's input. It reports false if the station has no places.
func (s *Site) Rivals(number int) (*diagram.Drawing, bool) {
	stations := s.state.Registration.Stations
	i := slices.IndexFunc(stations, func(st report.Station) bool { return st.Station == number })
	j := slices.IndexFunc(s.inputs, func(in Input) bool { return in.Number == number })
	if i < 0 || j < 0 || len(stations[i].Places) == 0 {
		return nil, false
	}
	return diagram.Rivals(s.mapOf(nil), stations[i], s.inputs[j].Station), true
}

func (s *Site) mapOf(targets []diagram.Target) diagram.Map {
	return diagram.Map{Registration: s.state.Registration, Layout: s.state.Layout, Targets: targets, Next: s.Proposed}
}

// levelError takes a station's whole uncertainty of rotation, two standard errors about two axes, for its tilt's.
// A tilt in its pose is as much again: either that or the scan's own vertical is out.
func levelError(s report.Station) float64 {
	if s.Level != report.LevelAgreed || s.UncertaintyDeg == nil {
		return s.Pose().Tilt.Len()
	}
	return *s.UncertaintyDeg*geom.Degree/(2*math.Sqrt2) + s.Pose().Tilt.Len()
}
