package register

import (
	"cmp"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const (
	matchedM = 0.05 // between patches that count as shared
	// nearRangeM is the range at which a scanner's errors of angle have doubled its error.
	nearRangeM = 10.0
	// calibrationM is the most noise that a fit is granted beyond the roughness of its scans.
	calibrationM = 0.002
	// unopposedM2 of wall are taken to have been seen whole besides, so that a glimpse says little.
	unopposedM2 = 4
	// movedM is the least gap that shows a thing to have been moved.
	movedM = 0.01
)

// fit weighs the pose that the alignment has reached.
//
// Overlap says little where a site repeats: the pose with most is the one that puts the tripods together.
// What tells two like rooms apart is that a wall stands some millimetres off, that a beam went through where a
// wall should be, or that the furniture differs. The first two are measured on the building alone, and may rule
// a pose out. The last is counted apart, since furniture also moves between scans of one room.
func (al *alignment) fit() Fit {
	f := Fit{Pose: al.pose.Pose(), Rough: max(al.a.thickness, al.b.thickness)}
	contacts := al.contacts()
	f.Noise = min(al.noise(contacts), calibrationM+f.Rough)
	var squares float64
	for i := range al.links {
		l := &al.links[i]
		if math.Abs(l.gap) >= matchedM {
			continue
		}
		f.Shared += l.area
		squares += l.area * l.gap * l.gap
		if !l.a.Level() {
			f.Walls += l.area
		}
	}
	f.RMS = math.Sqrt(geom.Share(squares, f.Shared))
	sights := look(al.a, al.b, al.pose)
	f.Seen, f.Through, f.Changed = sights.seen, sights.share(), sights.loose
	f.Moved = sights.heavy
	f.Outdoors = al.outdoors()
	f.Misfit = misfit(contacts, al.a.main)
	var agreeing, apart []contact
	for _, c := range contacts {
		limit := misfitLimit(f.Noise)
		if c.matter != fixed {
			limit = max(limit, movedM)
		}
		switch agrees := math.Abs(c.gap) <= limit; {
		case agrees:
			agreeing = append(agreeing, c)
			if c.matter != fixed && !c.level() {
				f.Same += c.area
			}
		case c.matter == fixed:
			f.Offset += c.area
			apart = append(apart, c)
		case c.matter == heavy:
			f.Changed += c.area
			f.Moved += c.area
		default:
			f.Changed += lightWeight * c.area
		}
	}
	holding := slices.DeleteFunc(slices.Clone(agreeing), func(c contact) bool {
		return math.Abs(c.gap) > misfitLimit(f.Noise) // a loose thing, which may not have moved and yet holds nothing
	})
	f.Constraint = constraint(holding, apart, f.Outdoors)
	f.Planes = planes(agreeing)
	f.Bare = byChance(f) || bare(agreeing, f)
	f.Facets = al.facets(contacts, f.Noise)
	return f
}

// nearGap returns a link's gap as it would be close to the scanners.
func (l *link) nearGap() float64 {
	return l.gap / (1 + (l.at.Len()+l.b.Position().Len())/(2*nearRangeM))
}

// noise estimates the standard deviation of the gaps, so that it stays low when whole walls are out: from the
// smallest third of them, and from how they scatter within each surface.
func (al *alignment) noise(contacts []contact) float64 {
	const (
		share, sigmas = 0.35, 0.45 // of a normal distribution
		sampled       = 300
		calibration   = 3 // times the scatter that a true fit's gaps may be, since a scanner bends whole walls
	)
	every := 1 + len(al.links)/sampled
	var gaps, scatter []float64
	for _, c := range contacts {
		for i := every / 2; i < len(c.links); i += every {
			gap := c.links[i].nearGap()
			gaps = append(gaps, math.Abs(gap))
			scatter = append(scatter, math.Abs(gap-c.gap))
		}
	}
	return min(geom.Quantile(gaps, share), calibration*geom.Quantile(scatter, share)) / sigmas
}

// contact is the links of one surface of one station.
type contact struct {
	links  []*link
	area   float64
	normal geom.Vec
	gap    float64 // their median, as close to the scanners
	matter matter
}

func (c contact) level() bool { return math.Abs(c.normal.Z) > 0.9 }

// contacts gathers the links by surface. It leaves out those across an edge, whose planes are not true.
func (al *alignment) contacts() (contacts []contact) {
	index := make([]int, len(al.a.matter)+len(al.b.matter)) // by surface, plus one
	for i := range al.links {
		l := &al.links[i]
		if !al.a.crisp(l.a) || !al.b.crisp(l.b) {
			continue
		}
		surface := l.a.Surface()
		if l.fromB {
			surface = len(al.a.matter) + l.b.Surface()
		}
		if surface == 0 || surface == len(al.a.matter) {
			continue
		}
		if index[surface] == 0 {
			contacts = append(contacts, contact{})
			index[surface] = len(contacts)
		}
		c := &contacts[index[surface]-1]
		c.links = append(c.links, l)
		c.area += l.area
		c.normal = c.normal.Add(l.normal)
	}
	var gaps []float64
	for i := range contacts {
		c := &contacts[i]
		gaps = gaps[:0]
		var votes [fixed + 1]int
		for _, l := range geom.Thin(c.links, 41) {
			gaps = append(gaps, l.nearGap())
			votes[al.matterOf(l.a, l.b)]++
		}
		c.normal = c.normal.Unit()
		c.gap = geom.Median(gaps)
		c.matter = matter(slices.Index(votes[:], slices.Max(votes[:])))
	}
	return contacts
}

// misfit returns how far the building's surfaces stand apart, in the worst of three directions.
// The worst seventh of each is passed over: a blind or a van may be taken for a wall.
func misfit(contacts []contact, main geom.XY) (worst float64) {
	const excused, leastM2, leastShare = 0.15, 0.4, 0.003
	built := 0.0
	for _, c := range contacts {
		if c.matter == fixed {
			built += c.area
		}
	}
	for _, way := range []geom.Vec{main.At(0), main.Left().At(0), {Z: 1}} {
		var facing []contact
		area := 0.0
		for _, c := range contacts {
			if c.matter == fixed && math.Abs(c.normal.Dot(way)) > math.Sqrt2/2 {
				facing = append(facing, c)
				area += c.area
			}
		}
		slices.SortFunc(facing, func(c, d contact) int { return cmp.Compare(math.Abs(d.gap), math.Abs(c.gap)) })
		allowance := max(leastM2, leastShare*built, excused*area)
		for _, c := range facing {
			allowance -= c.area
			if allowance < 0 {
				worst = max(worst, math.Abs(c.gap))
				break
			}
		}
	}
	return worst
}

// sightings is what two stations could see of each other's surfaces, in square metres.
type sightings struct {
	seen    float64 // of the building's walls
	through float64 // of the building, where the other's beam went on
	loose   float64 // of other things, where it did
	heavy   float64 // the furniture and cars among those
}

func (s sightings) share() float64 { return s.through / (s.seen + unopposedM2) }

// edgeOn reports whether a scanner at the origin stands so nearly in the plane of a surface that its beams may have
// passed alongside, as they do from a doorway or far down a corridor.
func edgeOn(at, normal geom.Vec) bool {
	const nearM, grazing = 0.1, 0.05
	return math.Abs(normal.Dot(at)) < nearM+grazing*at.Len()
}

func look(a, b *scan, pose geom.Motion) sightings { return lookAt(a, b, pose, math.MaxInt, 0) }

// lookAt tries at most so many probes of each station, at a pose that may be off by some metres of slack.
func lookAt(a, b *scan, pose geom.Motion, most int, slack float64) (s sightings) {
	count := func(from, of *scan, move geom.Motion) {
		probes := of.probes[:min(most, len(of.probes))]
		scale := geom.Share(len(of.probes), len(probes))
		var sights [station.Batch]station.Sight
		for i := range probes {
			if i%station.Batch == 0 {
				from.SeesEach(&sights, of.probePlaces[i:min(i+station.Batch, len(probes))], &move, slack)
			}
			switch p, sight := &probes[i], sights[i%station.Batch]; {
			case sight == station.Through && edgeOn(move.Point(p.at), move.Direction(p.normal)):
			case sight == station.Through && p.matter == light:
				s.loose += lightWeight * scale * p.area
			case sight == station.Through && p.matter == heavy:
				s.loose += scale * p.area
				s.heavy += scale * p.area
			case sight == station.Through:
				s.through += scale * p.area
				s.seen += scale * p.area
			case sight == station.Reached && p.matter == fixed && !p.level:
				s.seen += scale * p.area
			}
		}
	}
	count(a, b, pose)
	count(b, a, pose.Inverse())
	return s
}
