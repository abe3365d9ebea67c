//go:build !race

package plumb

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// facade is a wall along the x axis, scanned from the south.
type facade struct {
	t        *testing.T
	site     world.Site
	question Question
	stations []station.Placed
	sources  map[string]station.Source
	walls    []report.Wall
}

func newFacade(t *testing.T, lean float64) *facade {
	w := world.Wall{
		To:      geom.XY{8, 0},
		Top:     4,
		Lean:    lean,
		Windows: []world.Window{{X: 2, Z: 1, Width: 1.2, Height: 1.3, Trim: true}},
	}
	f := &facade{t: t, question: Question{Face: w.Face()}, sources: map[string]station.Source{}}
	f.site.Build(w)
	f.site.Block(geom.XY{6, -0.04}, 0, geom.XY{0.08, 0.08}, 0, 4) // a downpipe
	return f
}

// scan adds a station whose registered pose is off by some millimetres.
func (f *facade) scan(at geom.XY, seed uint64, off float64) Result {
	sc := sitetest.Tripod(f.site, at, 0.006, seed)
	s := sitetest.Placed(f.t, f.site, len(f.stations)+1, sc)
	s.Pose.Shift.Y += off
	f.stations, f.sources[s.ScanID] = append(f.stations, s), sitetest.Dome(f.site, sc)
	return f.ask()
}

func (f *facade) ask() Result {
	result, err := Ask(
		f.t.Context(),
		f.question,
		f.stations,
		f.walls,
		func(id string) station.Source { return f.sources[id] },
	)
	require.NoError(f.t, err)
	f.question.Previous = result.Memory
	return result
}

func TestLeanAndItsUncertainty(t *testing.T) {
	trials, covered, worst := sitetest.Seeds(5), 0, 0.0
	for seed := range trials {
		between := sitetest.Between(seed)
		lean := between(-0.01, 0.01)
		f := newFacade(t, lean)
		f.scan(geom.XY{between(1, 4), -between(3, 8)}, 2*seed, 0)
		a := f.scan(geom.XY{between(4, 7), -between(3, 8)}, 2*seed+1, between(-0.002, 0.002)).Report.Answer
		require.NotNil(t, a, "seed %d", seed)
		off := math.Abs(a.LeanMMPerM - 1000*lean)
		worst = max(worst, off)
		if off <= a.LeanUncertaintyMMPerM {
			covered++
		}
		assert.InDelta(t, 3.8, a.OverM, 0.25)
		assert.Less(t, a.FlatRMSMM, 1.5, "trim and pipes are no part of the wall (seed %d)", seed)
	}
	t.Logf("of %d: %d within their uncertainty; worst %.3f mm/m", trials, covered, worst)
	assert.LessOrEqual(t, worst, 0.2)
	assert.GreaterOrEqual(t, float64(covered), 0.95*float64(trials))
}

func TestFiguresComeOnlyOnceSettled(t *testing.T) {
	f := newFacade(t, 0.004)
	f.question.Tolerance = &report.Tolerance{Words: "3 mm/m", MMPerM: new(3.0)}
	f.walls = []report.Wall{{From: geom.XY{-3, 0}, To: geom.XY{8, 0}, Kind: report.Building}}
	waiting := func(r Result, reason string) {
		t.Helper()
		assert.Equal(t, report.NotYet, r.Report.Verdict)
		assert.Equal(t, reason, r.Report.Reason)
		assert.Nil(t, r.Report.Answer)
		assert.Nil(t, r.Evidence)
	}
	behind := f.scan(geom.XY{4, 4}, 1, 0)
	waiting(behind, "0% of the face is seen; 80% needed")
	assert.Len(t, behind.Report.Unseen, 1)
	waiting(f.scan(geom.XY{3, -5}, 2, 0), "settling")
	waiting(f.ask(), "settling")

	answer := f.scan(geom.XY{6, -4}, 3, 0)
	require.Equal(t, report.Answer, answer.Report.Verdict)
	a := answer.Report.Answer
	assert.Equal(t, "toward the side it was scanned from", a.Leans)
	assert.Equal(t, []int{2, 3}, a.Stations)
	assert.InDelta(t, 4*a.OverM, a.OutOfPlumbMM, 0.5)
	assert.Equal(t, new(false), a.Within)
	assert.Equal(t, &report.RunsOn{PastFromM: 3}, answer.Report.Face.RunsOn)
	assert.NotNil(t, answer.Evidence)
	assert.Equal(t, answer.Report, f.ask().Report, "an answer stands")

	f.site = newFacade(t, -0.002).site // as a station out of level would see it
	waiting(f.scan(geom.XY{4, -3}, 4, 0), "settling")
}

func TestAQuestionAskedAfterTwoStationsIsAnswered(t *testing.T) {
	f := newFacade(t, 0.004)
	f.scan(geom.XY{3, -5}, 1, 0)
	f.scan(geom.XY{6, -4}, 2, 0)
	f.question.Previous = Memory{}
	late := f.ask().Report
	require.Equal(t, report.Answer, late.Verdict, late.Reason)
	assert.InDelta(t, 4, late.Answer.LeanMMPerM, 0.2)

	f.stations[0].LevelUnknown, f.stations[1].LevelUnknown = true, true
	refused := f.ask().Report
	assert.Nil(t, refused.Answer)
	assert.Contains(t, refused.Reason, "stations that are not known to be level do not count: 1, 2")
}

func TestFacesThatAreNotOnePlane(t *testing.T) {
	f := newFacade(t, 0)
	f.question.Face.To = geom.XY{3.5, 0}
	short := f.scan(geom.XY{3, -5}, 1, 0)
	assert.Equal(t, report.DoesNotFit, short.Report.Verdict)
	assert.Contains(t, short.Report.Reason, "3.50 m")

	f = newFacade(t, 0)
	f.site = world.Site{}
	f.site.Build(world.Wall{From: geom.XY{0, 0.06}, To: geom.XY{4, -0.06}, Top: 4})
	f.site.Build(world.Wall{From: geom.XY{4, -0.06}, To: geom.XY{8, 0.06}, Top: 4})
	f.scan(geom.XY{3, -5}, 1, 0)
	bent := f.scan(geom.XY{5, -4}, 2, 0)
	assert.Equal(t, report.DoesNotFit, bent.Report.Verdict)
	assert.Nil(t, bent.Report.Answer)
	assert.NotNil(t, bent.Evidence)
}

func TestABendShowsInTheFlatness(t *testing.T) {
	f := newFacade(t, 0)
	f.site = world.Site{}
	f.site.Build(world.Wall{From: geom.XY{0, 0.015}, To: geom.XY{4, -0.015}, Top: 4})
	f.site.Build(world.Wall{From: geom.XY{4, -0.015}, To: geom.XY{8, 0.015}, Top: 4})
	f.scan(geom.XY{3, -5}, 1, 0)
	a := f.scan(geom.XY{5, -4}, 2, 0).Report.Answer
	require.NotNil(t, a)
	assert.InDelta(t, 30/math.Sqrt(12), a.FlatRMSMM, 1)
	assert.Less(t, a.StraightedgeOKPct, 95.0)
	assert.Empty(t, a.Leans)
}

func TestInches(t *testing.T) {
	for mm, want := range map[float64]string{0.3: "0 in", 9.5: "3/8 in", -30.2: "1 3/16 in", 25.4: "1 in", 12.7: "1/2 in"} {
		assert.Equal(t, want, inches(mm))
	}
}
