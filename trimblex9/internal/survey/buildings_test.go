//go:build !race

package survey_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/building"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// outing is how a building is scanned.
type outing struct {
	seed     uint64
	step     float64 // radians; coarse if 0
	levelled bool    // the scans say so
	tilt     float64 // the most that a scan stands off level
	flaws    sitetest.Flaws
	shuffled bool
}

// tour scans a building's stops, and registers nothing yet.
func tour(t testing.TB, b *building.Building, o outing) *visit {
	stops := b.Stops
	random := rand.New(rand.NewPCG(o.seed, 9))
	if o.shuffled {
		stops = append([]building.Stop(nil), stops...)
		random.Shuffle(len(stops), func(i, j int) { stops[i], stops[j] = stops[j], stops[i] })
	}
	v := &visit{t: t}
	for i, stop := range stops {
		sc := sitetest.Scanner{Pose: stop.Pose, Step: max(o.step, coarse), Seed: 100*o.seed + uint64(i)}
		sc.Pose.Tilt = geom.Polar(7 * random.Float64()).Scale(o.tilt * random.Float64())
		prepared, err := station.Prepare(t.Context(), o.flaws.Of(sitetest.Dome(b.At(stop), sc)))
		require.NoError(t, err)
		v.scanners = append(v.scanners, sc)
		v.inputs = append(v.inputs, survey.Input{
			Number: i + 1, ScanID: strconv.Itoa(i + 1), Station: prepared, Levelled: o.levelled,
		})
	}
	return v
}

func TestExampleBuildings(t *testing.T) {
	for _, name := range []string{"hotel", "hotel-bare", "flat", "storeys"} {
		for seed := range sitetest.Seeds(1) {
			t.Run(fmt.Sprint(name, "/", seed), func(t *testing.T) {
				v := tour(t, sitetest.Example(t, name), outing{seed: seed, levelled: seed%2 == 1, shuffled: seed > 1})
				r := v.register()
				t.Log(r.Summary, v.worst())
				assert.Equal(t, len(v.inputs), v.trusted(), v.untrusted())
				assert.True(t, v.worst().within(0.003, 0.05), v.worst())
			})
		}
	}
}

// outingOf varies the instrument with the seed: in turn levelled, level without saying so, and tilted;
// every other one out of calibration; and half of them with the scans shuffled.
func outingOf(seed uint64) outing {
	between := sitetest.Between(seed)
	o := outing{seed: seed, levelled: seed%3 == 0, shuffled: seed%4 >= 2}
	if seed%3 == 2 {
		o.tilt = between(0.3, 5) * geom.Degree
	}
	if seed%2 == 1 {
		o.flaws = sitetest.Flaws{
			Elevation: between(-0.015, 0.015) * geom.Degree, Offset: between(-0.001, 0.001), Noise: between(0, 0.002),
		}
	}
	return o
}

// tally counts what became of the stations of some buildings.
type tally struct {
	stations, trusted, wrong int
	bounded, covered         int // those with an uncertainty, and those whose error it covers
	errors, bounds           []float64
}

func (c *tally) add(v *visit) {
	const wrongM, wrongDeg = 0.02, 0.2
	for i, s := range v.state.Registration.Stations {
		c.stations++
		if !s.Verdict.Trusted() {
			continue
		}
		c.trusted++
		off := v.errorOf(i)
		if !off.within(wrongM, wrongDeg) {
			c.wrong++
		}
		if s.UncertaintyMM == nil || *s.UncertaintyMM == 0 {
			continue
		}
		c.bounded++
		c.errors = append(c.errors, 1000*off.metres)
		c.bounds = append(c.bounds, *s.UncertaintyMM)
		if off.within(*s.UncertaintyMM/1000, *s.UncertaintyDeg) {
			c.covered++
		}
	}
}

func (c *tally) String() string {
	return fmt.Sprintf(
		"%d of %d stations trusted (%.1f%%), %d wrong; errors %.2f mm at the median, %.2f at the 95th percentile "+
			"and %.1f at worst; uncertainty %.1f mm at the median, covering %.1f%%",
		c.trusted, c.stations, 100*geom.Share(c.trusted, c.stations), c.wrong, geom.Median(c.errors),
		geom.Quantile(c.errors, 0.95), geom.Quantile(c.errors, 1), geom.Median(c.bounds),
		100*geom.Share(c.covered, c.bounded))
}

// SURVEY_SWEEP=100 makes this the report over 200 buildings, and SURVEY_FIRST names the first seed.
func TestGeneratedBuildings(t *testing.T) {
	first, _ := strconv.ParseUint(os.Getenv("SURVEY_FIRST"), 10, 32)
	var all tally
	for seed := first; seed < first+sitetest.Seeds(2); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			b := building.Generate(seed)
			v := tour(t, b, outingOf(seed))
			r := v.register()
			wrong := all.wrong
			all.add(v)
			t.Log(b.Kind, len(b.FloorsM), r.Summary, v.worst(), v.untrusted())
			assert.Equal(t, wrong, all.wrong, "a wrong pose is trusted")
		})
	}
	t.Log(&all)
	assert.GreaterOrEqual(t, geom.Share(all.trusted, all.stations), 0.95)
	assert.GreaterOrEqual(t, geom.Share(all.covered, all.bounded), 0.95)
}

// untrusted lists those stations with their verdicts.
func (v *visit) untrusted() (list []string) {
	for _, s := range v.state.Registration.Stations {
		if !s.Verdict.Trusted() {
			list = append(list, fmt.Sprint(s.Station, " ", s.Verdict))
		}
	}
	return list
}

func TestExactCopiesAreNotTakenForEachOther(t *testing.T) {
	var all tally
	for seed := range sitetest.Seeds(1) {
		v := tour(t, building.Copies(1000+seed), outingOf(1000+seed))
		v.register()
		all.add(v)
	}
	t.Log(&all)
	assert.Zero(t, all.wrong)
}

// With nothing scanned between them, only their walls and furniture tell the rooms apart.
func TestLookAlikeRoomsAloneAreNotTied(t *testing.T) {
	for _, name := range []string{"hotel", "hotel-bare"} {
		b := sitetest.Example(t, name)
		b.Stops = []building.Stop{b.Stops[2], b.Stops[5]}
		v := tour(t, b, outing{})
		assert.False(t, v.register().Stations[1].Verdict.Trusted(), name)
	}
}

func TestTiltIsSolvedUnlessAScanSaysThatItIsLevel(t *testing.T) {
	flat := sitetest.Example(t, "flat")
	flat.Stops = flat.Stops[:2]
	v := tour(t, flat, outing{tilt: station.MaxTilt})
	for i, s := range v.register().Stations {
		assert.Equal(t, report.LevelSolved, s.Level)
		assert.InDelta(t, v.scanners[i].Pose.Tilt.Len()/geom.Degree, s.TiltDeg, 0.1, "the walls stand the frame upright")
	}
	assert.True(t, v.trusted() == 2 && v.worst().within(0.001, 0.02), v.worst())

	v = tour(t, flat, outing{tilt: 0.6 * geom.Degree, levelled: true})
	second := v.register().Stations[1]
	assert.False(t, second.Verdict.Trusted())
	assert.Contains(t, fmt.Sprint(second.Reasons), "though both say that they were levelled")
}
