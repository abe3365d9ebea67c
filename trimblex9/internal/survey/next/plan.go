// Package next chooses where the tripod should stand next: where a scan sees most of what no station
// has seen, above all round buildings, and still shares enough with one of them to register.
package next

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Plan ranks up to three spots. The other stations are placed in the frame of here.
func Plan(here *station.Station, others []station.Placed, view station.View, subject Subject) (report.Plan, error) {
	plan := report.Plan{
		PreviewSize:  [2]int{view.Width, view.Height},
		SubjectPx:    subject.Columns,
		StationsUsed: 1 + len(others),
		Candidates:   []report.Candidate{},
	}
	if err := subject.check(view); err != nil {
		return plan, err
	}
	reach := reaches(here)
	plan.CellM = geom.Round(min(0.5, max(0.1, geom.Quantile(reach, 0.9)/50)), 3)
	plan.RadiusM = geom.Round(plan.CellM*gridSide/2, 2)
	plan.MinStepM = geom.Round(max(2, geom.Median(reach)/4), 2)
	if !view.Dome() || here.Swept() < 0.9 {
		plan.Reason = "this scan is not a full dome; plan from one that is"
		return plan, nil
	}
	if subject.OtherStorey {
		plan.Reason = "that wall is on another storey; plan from a station there"
		return plan, nil
	}
	floor, ok := tripodFloor(here)
	if !ok {
		plan.Reason = "the scan shows no floor round the tripod"
		return plan, nil
	}
	others = slices.SortedStableFunc(
		slices.Values(others),
		func(a, b station.Placed) int { return cmp.Compare(a.Pose.Shift.Len(), b.Pose.Shift.Len()) },
	)
	t := newTerrain(append([]station.Placed{{Station: here}}, others...), plan.CellM, floor)
	plan.HiddenM2 = t.hiddenArea()
	t.focus(view, subject)
	if subject.Columns != nil {
		plan.SubjectHiddenM2 = new(t.hiddenArea())
	}
	tried := t.spots(plan.MinStepM, subject)
	foresee := func(i int) (spot, error) { return t.foresee(tried[i]), nil }
	spots, err := parallel.Map(context.Background(), len(tried), foresee)
	if err != nil {
		return plan, err
	}
	plan.SpotsTried = len(spots)
	for len(plan.Candidates) < 3 && t.pick(&plan, spots, view) {
	}
	plan.StillHiddenM2 = t.hiddenArea()
	if len(plan.Candidates) == 0 {
		plan.Reason = t.whyNone(spots, subject, plan.MinStepM)
	}
	return plan, nil
}

func (t *terrain) whyNone(spots []spot, subject Subject, minStep float64) string {
	useful := slices.ContainsFunc(spots, func(s spot) bool {
		area, _ := t.gain(s)
		return area >= t.leastGain
	})
	switch {
	case useful:
		return "no spot that sees what is wanted shares enough wall with the stations so far to register"
	case subject.Faces != nil:
		return "no ground that has been seen within reach of here looks onto that wall; take a station towards it first"
	case len(spots) == 0:
		return fmt.Sprintf("there is no open ground %.1f m or more from here that can be reached on foot", minStep)
	}
	return "nothing hidden can be seen from the ground within reach"
}

// pick adds the best remaining spot to the plan, and counts what it reveals as seen.
func (t *terrain) pick(plan *report.Plan, spots []spot, view station.View) bool {
	var best spot
	var bestArea, bestWorth float64
	for _, s := range spots {
		crowded := slices.ContainsFunc(
			plan.Candidates,
			func(c report.Candidate) bool { return c.XY.Dist(t.Centre(s.cell)) < plan.MinStepM },
		)
		if area, worth := t.gain(s); area >= t.leastGain && worth > bestWorth && !crowded {
			best, bestArea, bestWorth = s, area, worth
		}
	}
	if bestWorth == 0 {
		return false
	}
	for _, i := range best.reveals {
		t.Cells[i].hidden = false
	}
	at := t.Centre(best.cell)
	c := report.Candidate{
		Rank:           len(plan.Candidates) + 1,
		XY:             at.Round(),
		DistanceM:      geom.Round(at.Len(), 2),
		WalkM:          geom.Round(max(best.walk, at.Len()), 1),
		SeesHiddenM2:   geom.Round(bestArea, 1),
		SharedSurfaceM: geom.Round(best.shared, 1),
		Landmark:       t.landmark(at, view),
	}
	if t.Cells[best.cell].inView {
		c.PreviewPx = pixel(view, at.At(t.Cells[best.cell].level))
	}
	plan.Candidates = append(plan.Candidates, c)
	return true
}
