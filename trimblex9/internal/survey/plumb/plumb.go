// Package plumb answers whether a wall is plumb and flat. It gives figures only once a further station
// has left them unchanged.
package plumb

import (
	"context"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/wall"
)

const (
	minLength   = 4.0   // m
	maxDistance = 35.0  // m from station to face
	maxRMS      = 0.015 // m
	maxFeatures = 0.6   // share of the face
	settledMM   = 2.0
	minWitness  = 0.2 // share of the face that a station must see to count
)

// Question asks about one face.
type Question struct {
	Face      report.Face
	Tolerance *report.Tolerance
	Previous  Memory
}

// Memory is the last reading of a face. It holds a figure that may still be settling, so store it
// but never show it. The zero value starts afresh.
type Memory struct {
	Scans   []string `json:"scans,omitempty"`
	Lean    float64  `json:"lean,omitempty"`
	Settled bool     `json:"settled,omitempty"`
}

// Result is the reply, what to remember, and a picture unless the verdict is "not yet".
type Result struct {
	Report   report.Plumb
	Memory   Memory
	Evidence image.Image
}

// Ask judges a question from the trusted stations, reading their scans at full resolution.
func Ask(
	ctx context.Context,
	q Question,
	stations []station.Placed,
	walls []report.Wall,
	open func(scanID string) station.Source,
) (Result, error) {
	level := slices.DeleteFunc(slices.Clone(stations), func(s station.Placed) bool { return s.LevelUnknown })
	seen, err := wall.Cover(q.Face, level)
	if err != nil {
		return Result{}, err
	}
	face := seen.Face
	result := Result{Memory: q.Previous, Report: report.Plumb{
		Verdict: report.NotYet, SeenPct: math.Floor(100*seen.SeenShare + 1e-9), Stations: []int{}, Tolerance: q.Tolerance,
		Face: report.PlumbFace{From: face.From, To: face.To, LengthM: seen.LengthM, RunsOn: runsOn(face, walls)},
	}}
	reply := &result.Report
	level = witnesses(seen, level)
	for _, s := range level {
		reply.Stations = append(reply.Stations, s.Number)
	}
	if !seen.Covered {
		reply.Unseen = seen.Unseen
		reply.Reason = fmt.Sprintf("%.0f%% of the face is seen; %.0f%% needed", reply.SeenPct, 100*wall.Enough)
		reply.Reason += refused(q.Face, stations)
		return result, nil
	}
	s, err := gather(ctx, face, level, open)
	if err != nil {
		return Result{}, err
	}
	r, enough := s.read()
	for _, st := range level {
		r.doubt = math.Hypot(r.doubt, 2*st.LevelError/float64(len(level)))
	}
	switch {
	case face.Length() < minLength:
		reply.Verdict = report.DoesNotFit
		length := math.Floor(100*face.Length()) / 100
		reply.Reason = fmt.Sprintf("the face is %.2f m long; plumb is judged over %g m or more", length, minLength)
	case !enough:
		reply.Reason = "too few points on the face to fit a plane; scan it from closer"
		return result, nil
	case r.rms > maxRMS || r.featureShare > maxFeatures:
		reply.Verdict = report.DoesNotFit
		reply.Reason = "the face is not one plane within 15 mm RMS; " +
			"choose a stretch without steps or bends, or scan it from closer"
	default:
		previous, err := q.Previous.orEarlier(ctx, face, level, open)
		if err != nil {
			return Result{}, err
		}
		result.Memory = previous.after(r, scanIDs(level))
		if !result.Memory.Settled {
			reply.Reason = "settling"
			return result, nil
		}
		reply.Verdict = report.Answer
		reply.Answer = r.answer(reply.Stations, q.Tolerance)
	}
	result.Evidence = s.evidence(face, *reply)
	return result, nil
}

// refused names the stations that saw a face and do not count for plumb, as a clause to end a reason with.
// A scan that was stood upright by its walls would find every wall plumb.
func refused(face report.Face, stations []station.Placed) string {
	unknown := slices.DeleteFunc(slices.Clone(stations), func(s station.Placed) bool { return !s.LevelUnknown })
	seen, err := wall.Cover(face, unknown)
	if err != nil {
		return ""
	}
	var numbers []string
	for _, s := range witnesses(seen, unknown) {
		numbers = append(numbers, strconv.Itoa(s.Number))
	}
	if numbers == nil {
		return ""
	}
	return "; stations that are not known to be level do not count: " + strings.Join(numbers, ", ")
}

func scanIDs(stations []station.Placed) (ids []string) {
	for _, s := range stations {
		ids = append(ids, s.ScanID)
	}
	return ids
}

// orEarlier returns the memory if it is settled or of fewer stations. Otherwise it returns the reading of all but
// the last station, so that the answer does not depend on when the question was first asked.
func (m Memory) orEarlier(
	ctx context.Context,
	face report.Face,
	stations []station.Placed,
	open func(scanID string) station.Source,
) (Memory, error) {
	if len(m.Scans) > 0 && (m.Settled || len(m.Scans) < len(stations)) || len(stations) < 2 {
		return m, nil
	}
	earlier := stations[:len(stations)-1]
	s, err := gather(ctx, face, earlier, open)
	if err != nil {
		return m, err
	}
	r, enough := s.read()
	if !enough {
		return m, nil
	}
	return Memory{Scans: scanIDs(earlier), Lean: r.lean}, nil
}

// after returns the memory once the scans have given a reading. Readings are compared over one height,
// since a station that sees more of a leaning wall adds to its out-of-plumb without disagreeing.
func (m Memory) after(r reading, scans []string) Memory {
	further := slices.ContainsFunc(scans, func(id string) bool { return !slices.Contains(m.Scans, id) })
	if !further && len(scans) == len(m.Scans) {
		return m
	}
	steady := math.Abs(1000*(r.lean-m.Lean)*r.over) <= settledMM
	return Memory{
		Scans:   scans,
		Lean:    r.lean,
		Settled: steady && len(m.Scans) > 0 && len(scans) > 1 && (further || m.Settled),
	}
}

func witnesses(seen report.FaceCoverage, stations []station.Placed) []station.Placed {
	return slices.DeleteFunc(slices.Clone(stations), func(s station.Placed) bool {
		at, face := s.Pose.Shift.XY(), seen.Face
		nearest := face.At(min(max(at.Sub(face.From).Dot(face.To.Sub(face.From).Unit()), 0), face.Length()))
		return at.Dist(nearest) > maxDistance || !slices.ContainsFunc(seen.Stations, func(f report.FaceStation) bool {
			return f.ScanID == s.ScanID && f.SeenShare >= minWitness
		})
	})
}

// runsOn says how far a wall on the face's line continues, if that is over 1 m at either end.
func runsOn(face report.Face, walls []report.Wall) *report.RunsOn {
	var on report.RunsOn
	for _, w := range walls {
		if start, end, ok := wall.Project(w, face); ok && w.Kind != report.Vegetation && start < face.Length() && end > 0 {
			on.PastFromM = max(on.PastFromM, geom.Round(-start, 1))
			on.PastToM = max(on.PastToM, geom.Round(end-face.Length(), 1))
		}
	}
	if max(on.PastFromM, on.PastToM) <= 1 {
		return nil
	}
	return &on
}

func applyTolerance(a *report.PlumbAnswer, tolerance *report.Tolerance) {
	if tolerance == nil {
		return
	}
	allowed, ok := tolerance.Allowance(a.OverM)
	if !ok {
		a.ToleranceNote = fmt.Sprintf("the tolerance gives no allowance for a height of %g m", a.OverM)
		return
	}
	a.AllowedMM, a.AllowedIn, a.Within = &allowed, inches(allowed), new(math.Abs(a.OutOfPlumbMM) <= allowed)
	if math.Abs(math.Abs(a.OutOfPlumbMM)-allowed) < a.UncertaintyMM {
		a.ToleranceNote = "the reading is closer to the allowance than its own uncertainty"
	}
}

// inches writes a length without its sign, to the nearest sixteenth.
func inches(mm float64) string {
	sixteenths := int(math.Round(math.Abs(mm) / 25.4 * 16))
	whole, top, bottom := sixteenths/16, sixteenths%16, 16
	if top == 0 {
		return fmt.Sprintf("%d in", whole)
	}
	for top%2 == 0 {
		top, bottom = top/2, bottom/2
	}
	if whole == 0 {
		return fmt.Sprintf("%d/%d in", top, bottom)
	}
	return fmt.Sprintf("%d %d/%d in", whole, top, bottom)
}
