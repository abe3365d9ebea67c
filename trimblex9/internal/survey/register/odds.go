package register

import "math"

// How a fit is weighed against the chance that it joins two look-alikes.
//
// Any two planes that meet at a corner fit any other two. Each further plane that agrees is a coincidence, unless
// the fit is true, and counts for it. Each flaw counts against it by how rare such flaws are in the site's true fits:
// a desk that stands elsewhere says much in an empty hotel, and little in a busy office. Both are in nats, the
// natural logarithm of odds, so they add up.

// decisive is the lead, in nats, by which one account of the scans rules out another: twenty to one.
const decisive = 3.0

// flaw is a way in which two scans of a fit can disagree.
type flaw int

const (
	shiftedWall  flaw = iota // a facet of the building stands apart
	shiftedThing             // a loose one does
	piercedWall              // one scanner saw through what the other took for the building
	movedThing               // things are in one scan and not in the other
	flaws
)

// expected is what is assumed of each flaw until a site shows otherwise.
var expected = [flaws]struct {
	rate     float64 // in true fits: of facets, or of fits
	chances  float64 // that the rate counts for, beside the site's own
	mostNats float64 // since real sites hold surprises
}{
	shiftedWall:  {0.004, 90, 6},
	shiftedThing: {0.03, 15, 3},
	piercedWall:  {0.02, 9, 5},
	movedThing:   {0.03, 9, 3},
}

// showing is what a fit shows: the upright facets that agree, of the building and loose, and for each flaw how often
// it could show and did.
type showing struct {
	walls, things  float64
	chances, shown [flaws]float64
}

// ramp rises from 0 to 1 between two values.
func ramp(v, from, to float64) float64 { return min(1, max(0, (v-from)/(to-from))) }

func (m *norm) tally(f *Fit) (t showing) {
	const (
		leastM               = 0.0002
		noisier              = 1.5 // than the site: a look-alike's walls raise the noise of its own fit
		specksM2, jambM2     = 0.05, 0.4
		cartonM2, deskM2     = 0.1, 0.6
		passerM2, severalM2  = 0.3, 1.5
		noises, timesAsUsual = 2, 2
	)
	limit := leastM + noises*min(f.Noise, noisier*m.noise)
	for _, facet := range f.Facets {
		kind, agreeing := shiftedWall, &t.walls
		if facet.Loose {
			kind, agreeing = shiftedThing, &t.things
		}
		t.chances[kind]++
		t.shown[kind] += ramp(facet.shift(), limit, 2*limit)
		if facet.gap() < limit && !facet.Level {
			*agreeing++
		}
	}
	t.chances[piercedWall] = 1
	t.shown[piercedWall] = ramp(f.pierced()-clearly*m.through*f.Seen, specksM2, jambM2)
	t.chances[movedThing] = 1
	t.shown[movedThing] = max(
		ramp(f.Moved-timesAsUsual*m.moved, cartonM2, deskM2),
		ramp(f.Changed-timesAsUsual*m.changed, passerM2, severalM2),
	)
	return t
}

// learnCosts sets what each flaw counts, from fits that are taken to be true.
func (m *norm) learnCosts(fits []*Fit) {
	const lookAlikeRate = 0.5
	var site showing
	for _, f := range fits {
		t := m.tally(f)
		for kind := range flaws {
			site.chances[kind] += t.chances[kind]
			site.shown[kind] += t.shown[kind]
		}
	}
	for kind, e := range expected {
		rate := (site.shown[kind] + e.rate*e.chances) / (site.chances[kind] + e.chances)
		m.costs[kind] = min(e.mostNats, max(0, math.Log(lookAlikeRate/rate)))
	}
}

// against returns the nats that the building, and that loose things, hold against a fit. Out of doors cars come and
// go, and vans are taken for walls.
func (m *norm) against(f *Fit, t showing) (walls, things float64) {
	const rearrangedNats = 6 // one event may move everything in a room
	of := func(kind flaw) float64 { return m.costs[kind] * t.shown[kind] }
	shifted := of(shiftedWall)
	if !f.firm() { // it may have slid, and so set one jamb against another
		shifted /= 2
	}
	if f.Outdoors {
		return shifted, 0
	}
	return shifted + of(piercedWall), min(rearrangedNats, of(shiftedThing)+of(movedThing))
}

// flawed returns all the nats against a fit.
func (m *norm) flawed(f *Fit) float64 {
	walls, things := m.against(f, m.tally(f))
	return walls + things
}

// coincidence returns the nats for so many planes that agree. After the first few, many only follow from the others:
// a skirting board from its wall, an architrave from its jamb.
func coincidence(planes float64) float64 {
	const corner, few, later = 2, 4, 0.5
	beyond := max(0, planes-corner)
	return min(beyond, few+later*(beyond-few))
}

// odds returns the nats by which a fit is likelier to be true than to join two rooms built to one drawing.
func (m *norm) odds(f *Fit) float64 {
	t := m.tally(f)
	againstWalls, againstThings := m.against(f, t)
	walls := coincidence(t.walls)
	things := coincidence(t.walls+t.things) - walls
	odds := despiteCopies(walls-againstWalls, m.copiedWalls) + despiteCopies(things, m.copiedThings) - againstThings
	return despiteCopies(odds, m.copiedRooms)
}

// merit is the odds as they count between rival fits. A small or slight fit counts for less, since any station has
// many of those by chance.
func (m *norm) merit(f *Fit) float64 {
	const ampleM2, slightNats = 1.5 * roomM2, 1
	merit := m.odds(f) + min(0, math.Log(f.Walls/ampleM2))
	if f.Bare || !f.firm() {
		merit -= slightNats
	}
	return merit
}
