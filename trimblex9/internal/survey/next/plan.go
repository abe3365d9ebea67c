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

// Plan ranks up to three spots. The other stations are placed in the frame of here. A subject limits
// what counts as hidden to those columns of the preview and 15° either side.
func Plan(here *station.Station, others []station.Placed, view station.View, subject *[2]int) (report.Plan, error) {
	plan := report.Plan{
		PreviewSize:  [2]int{view.Width, view.Height},
		SubjectPx:    subject,
		StationsUsed: 1 + len(others),
		Candidates:   []report.Candidate{},
	}
	if subject != nil && (min(subject[0], subject[1]) < 0 || max(subject[0], subject[1]) > view.Width) {
		return plan, fmt.Errorf(
			"subject columns %d,%d must lie within the preview's 0 to %d",
			subject[0],
			subject[1],
			view.Width,
		)
	}
	reach := reaches(here)
	plan.CellM = geom.Round(min(0.5, max(0.1, geom.Quantile(reach, 0.9)/50)), 3)
	plan.RadiusM = geom.Round(plan.CellM*gridSide/2, 2)
	plan.MinStepM = geom.Round(max(2, geom.Median(reach)/4), 2)
	if !view.Dome() || here.Swept() < 0.9 {
		plan.Reason = "this scan is not a full dome; plan from one that is"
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
	if subject != nil {
		t.focus(view, *subject)
		plan.SubjectHiddenM2 = new(t.hiddenArea())
	}
	tried := t.spots(plan.MinStepM)
	spots, err := parallel.Map(
		context.Background(),
		len(tried),
		func(i int) (spot, error) { return t.foresee(tried[i]), nil },
	)
	if err != nil {
		return plan, err
	}
	plan.SpotsTried = len(spots)
	for len(plan.Candidates) < 3 && t.pick(&plan, spots, view) {
	}
	plan.StillHiddenM2 = t.hiddenArea()
	switch {
	case len(plan.Candidates) > 0:
	case len(spots) == 0:
		plan.Reason = fmt.Sprintf(
			"there is no open ground %.1f m or more from here that can be reached on foot",
			plan.MinStepM,
		)
	case slices.ContainsFunc(spots, func(s spot) bool { area, _ := t.gain(s); return area >= 1 }):
		plan.Reason = "no spot that sees hidden ground shares enough wall with the stations so far to register"
	default:
		plan.Reason = "nothing hidden can be seen from the ground within reach"
	}
	return plan, nil
}

// focus forgets the hidden cells away from a subject.
func (t *terrain) focus(view station.View, subject [2]int) {
	margin := float64(view.Width) * 15 / 360
	for i := range t.Cells {
		x, _, _ := view.Pixel(t.Centre(i).At(0))
		t.Cells[i].hidden = t.Cells[i].hidden &&
			view.Between(x, float64(subject[0])-margin, view.Span(subject[0], subject[1])+2*margin)
	}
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
		if area, worth := t.gain(s); area >= 1 && worth > bestWorth && !crowded {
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
		Rank: len(
			plan.Candidates,
		) + 1,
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
