//go:build !race

package survey_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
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
	only     []int // the stops that are scanned, counted after shuffling; all if nil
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
		sc := sitetest.Scanner{Pose: stop.Pose, Step: cmp.Or(o.step, coarse), Seed: 100*o.seed + uint64(i)}
		sc.Pose.Tilt = geom.Polar(7 * random.Float64()).Scale(o.tilt * random.Float64())
		if o.only != nil && !slices.Contains(o.only, i) {
			continue
		}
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
	misled                   int // buildings with a wrong pose once their walk has gaps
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
			"and %.1f at worst; uncertainty %.1f mm at the median, covering %.1f%%; %d misled by gaps",
		c.trusted, c.stations, 100*geom.Share(c.trusted, c.stations), c.wrong, geom.Median(c.errors),
		geom.Quantile(c.errors, 0.95), geom.Quantile(c.errors, 1), geom.Median(c.bounds),
		100*geom.Share(c.covered, c.bounded), c.misled)
}

// sweep registers the buildings of some seeds. A wrong pose that is trusted fails it.
func sweep(t testing.TB, build func(seed uint64) *building.Building, first, count uint64) *tally {
	var all tally
	for seed := first; seed < first+count; seed++ {
		v := tour(t, build(seed), outingOf(seed))
		r := v.register()
		wrong := all.wrong
		all.add(v)
		assert.Equal(t, wrong, all.wrong, "seed %d: a wrong pose is trusted: %s %v", seed, r.Summary, v.worst())
		if _, measuring := t.(*testing.B); measuring && v.withGaps(1).misleads() {
			all.misled++
		}
		if testing.Verbose() {
			fmt.Printf("to seed %d: %v\n", seed, &all)
		}
	}
	return &all
}

func TestGeneratedBuildings(t *testing.T) {
	all := sweep(t, building.Generate, 0, sitetest.Seeds(3))
	assert.GreaterOrEqual(t, geom.Share(all.trusted, all.stations), 0.95)
	assert.GreaterOrEqual(t, geom.Share(all.covered, all.bounded), 0.95)
}

// BenchmarkBuildings reports on buildings whose seeds no test uses, and no threshold was chosen on.
func BenchmarkBuildings(b *testing.B) {
	for _, kind := range []struct {
		name  string
		build func(seed uint64) *building.Building
		first uint64
		count uint64
	}{
		{"generated", building.Generate, 9000, 200},
		{"doors-shut", building.InUse, 11000, 20},
		{"furniture-moves", building.Rearranged, 11000, 24},
		{"identical-floors", building.Tower, 11000, 24},
		{"stairwells", building.Stairwell, 11000, 20},
		{"copies", building.Copies, 11000, 20},
		{"offices", building.Office, 11000, 20},
	} {
		b.Run(kind.name, func(b *testing.B) {
			var all *tally
			for b.Loop() {
				all = sweep(b, kind.build, kind.first, kind.count)
			}
			b.Log(all)
			b.ReportMetric(100*geom.Share(all.trusted, all.stations), "%trusted")
			b.ReportMetric(float64(all.wrong), "wrong")
			b.ReportMetric(float64(all.misled), "misled-by-gaps")
			b.ReportMetric(100*geom.Share(all.covered, all.bounded), "%covered")
		})
	}
}

func TestAnOfficeWhoseBlindsDoorAndPeopleMove(t *testing.T) {
	for seed := range sitetest.Seeds(1) {
		v := tour(t, building.Office(seed+1), outing{seed: seed + 1, tilt: 0.65 * geom.Degree})
		v.register()
		assert.Empty(t, v.untrusted(), "seed %d", seed+1)
		assert.True(t, v.worst().within(0.003, 0.05), "seed %d: %v", seed+1, v.worst())
	}
}

func TestAFacadeWithTreesAndTraffic(t *testing.T) {
	for seed := range sitetest.Seeds(1) {
		v := tour(t, building.Street(seed), outing{seed: seed, step: 0.005, levelled: true})
		v.register()
		assert.Empty(t, v.untrusted(), "seed %d", seed)
		assert.True(t, v.worst().within(0.005, 0.05), "seed %d: %v", seed, v.worst())
	}
}

// These three wards are under 8 mm apart in size, which a scanner out of calibration could explain.
func TestWardsWhoseFurnitureDiffersTooAreNotStacked(t *testing.T) {
	b := building.Generate(11)
	b.Stops = []building.Stop{b.Stops[1], b.Stops[3], b.Stops[5]}
	v := tour(t, b, outingOf(11))
	v.register()
	assert.Equal(t, 1, v.trusted())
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
	sweep(t, building.Copies, 1005, sitetest.Seeds(1))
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

func TestTwoBareRoomsSeenThroughTheirDoorsAreNotSwapped(t *testing.T) {
	sweep(t, building.Generate, 5029, 1)
}

func TestAStrayRoomDoesNotUnseatTheStationsThatItResembles(t *testing.T) {
	b := sitetest.Example(t, "hotel-bare")
	b.Stops = []building.Stop{b.Stops[0], b.Stops[3], b.Stops[5], b.Stops[8]}
	v := tour(t, b, outing{seed: 4})
	v.register()
	assert.Equal(t, []string{"4 ambiguous"}, v.untrusted())
	v.truePlace(3)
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

// someOf registers some stops of a generated building.
func someOf(t *testing.T, seed uint64, stops ...int) *visit {
	o := outingOf(seed)
	o.only = stops
	v := tour(t, building.Generate(seed), o)
	v.register()
	return v
}

func TestStationsThatOnlyFineDetailPlaces(t *testing.T) {
	for name, c := range map[string]struct {
		seed  uint64
		stops []int
	}{
		"a bare room whose door is 30 mm off its look-alike's": {6009, []int{0, 2, 4, 5}},
		"a doorway, in the plane of the corridor's wall":       {5009, []int{3, 4}},
		"a room whose door was nudged between two scans":       {5030, []int{8, 11}},
	} {
		t.Run(name, func(t *testing.T) {
			v := someOf(t, c.seed, c.stops...)
			assert.Empty(t, v.untrusted())
			assert.True(t, v.worst().within(0.003, 0.05), v.worst())
		})
	}
}

func TestARoomIsNotPutBehindADoorWhoseJambsStandElsewhere(t *testing.T) {
	assert.Equal(t, 1, someOf(t, 6009, 0, 5).trusted())
}

// So coarse a scan shows no reveal of a window, and one of the cars that could hold the pose has moved by 20 mm.
func TestACarThatHardlyMovedDoesNotDrawAStationAlongTheStreet(t *testing.T) {
	o := outingOf(3)
	o.only = []int{2, 5}
	assert.False(t, tour(t, building.Street(3), o).misleads())
}

func TestTwoLandingsOfAStairDoNotChangePlaces(t *testing.T) {
	assert.False(t, tour(t, building.Stairwell(11), outing{seed: 11, shuffled: true}).misleads())
	assert.False(t, tour(t, building.Stairwell(8009), outingOf(8009)).misleads(), "nor stand on one")
}

func TestAGlimpseFromTheStairDoesNotPutACorridorOnTheOtherFloor(t *testing.T) {
	o := outingOf(8021)
	o.only = []int{0, 3, 4, 6, 8, 11}
	assert.False(t, tour(t, building.Tower(8021), o).misleads())
}

// withGaps drops about a quarter of a visit's stations.
func (v *visit) withGaps(seed uint64) *visit {
	random := rand.New(rand.NewPCG(seed, uint64(len(v.inputs))))
	kept := &visit{t: v.t, state: v.state}
	for i := range v.inputs {
		if random.Float64() < 0.75 {
			kept.inputs = append(kept.inputs, v.inputs[i])
			kept.scanners = append(kept.scanners, v.scanners[i])
		}
	}
	return kept
}

// misleads registers the stations, and reports whether a wrong pose is trusted.
func (v *visit) misleads() bool {
	if len(v.inputs) < 2 {
		return false
	}
	v.register()
	var c tally
	c.add(v)
	return c.wrong > 0
}

func TestAGapInTheWalkIsNotBridgedByALookAlike(t *testing.T) {
	for name, seed := range map[string]uint64{
		"only its furniture differs":                    2,
		"a glimpse through a door denies its own place": 13,
	} {
		t.Run(name, func(t *testing.T) {
			v := tour(t, building.Generate(seed), outingOf(seed)).withGaps(4)
			assert.False(t, v.misleads())
			assert.GreaterOrEqual(t, v.trusted(), len(v.inputs)-1)
		})
	}
}
