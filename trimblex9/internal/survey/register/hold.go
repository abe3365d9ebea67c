package register

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// The least surface, summed over both stations, that holds a slide.
const (
	leastFixedHoldM2 = 0.25 // of the building: a door's jamb
	leastLooseHoldM2 = 1.5  // of two things or more: they may have moved, but hardly by the same amount
	leastLoneHoldM2  = 12.0 // of one: more than the end of a van
)

// constraint returns the share of the agreeing contacts that holds the weakest slide or turn. Those are counted
// among the walls alone, so that open ground does not drown them. It is 0 if the slide is held only by what may have
// moved, or if more of the building stands apart that way than agrees.
func constraint(agreeing, apart []contact, outdoors bool) float64 {
	var all holding
	for _, c := range agreeing {
		for _, l := range c.links {
			all.add(l)
		}
	}
	slide := all.normals.Axis().Left()
	holders, held, built := across(agreeing, slide)
	_, _, against := across(apart, slide)
	things := 2
	if outdoors {
		things = 4 // planes: a car shows two each way
	}
	loosely := held >= leastLoneHoldM2 || held >= leastLooseHoldM2 && planes(holders) >= things
	if built < leastFixedHoldM2 && !loosely || outdoors && against > built {
		return 0
	}
	return all.weakest()
}

// across returns the contacts that resist a slide, their area as it counts for that, and the building's part of it.
func across(contacts []contact, slide geom.XY) (holders []contact, held, built float64) {
	const least = 0.3 // sine of the angle to the slide; noise in normals is less
	for _, c := range contacts {
		facing := c.normal.XY().Dot(slide)
		if math.Abs(facing) <= least || c.level() {
			continue
		}
		holders = append(holders, c)
		held += c.area * facing * facing
		if c.matter == fixed {
			built += c.area * facing * facing
		}
	}
	return holders, held, built
}

// holding sums how links resist a shift or a turn.
type holding struct {
	all, upright, vertical float64
	normals                geom.Scatter
	centre, coupling       geom.XY
	spread, turn           float64
}

func (h *holding) add(l *link) {
	h.all += l.area
	h.vertical += l.area * l.normal.Z * l.normal.Z
	if l.a.Level() {
		return
	}
	p, n := l.at.XY(), l.normal.XY()
	h.upright += l.area
	h.normals.Add(n, l.area)
	h.centre = h.centre.Add(p.Scale(l.area))
	h.spread += l.area * p.Dot(p)
	h.coupling = h.coupling.Add(n.Scale(l.area * p.Cross(n)))
	h.turn += l.area * p.Cross(n) * p.Cross(n)
}

// weakest counts a turn on an arm of the size of the shared part, and about the point where it is held least.
func (h *holding) weakest() float64 {
	const longestArmM = 10
	n, c := h.normals, h.coupling
	turn := h.turn - (c[0]*c[0]*n.YY-2*c[0]*c[1]*n.XY+c[1]*c[1]*n.XX)/(n.XX*n.YY-n.XY*n.XY)
	centre := h.centre.Scale(1 / h.upright)
	armSquared := min(longestArmM*longestArmM, h.spread/h.upright-centre.Dot(centre))
	return max(0, min(n.Least()/h.upright, geom.Share(turn, armSquared)/h.upright, h.vertical/h.all))
}

// bare reports whether the contacts are the sides of one box and too little else, beside what
// the scans of a fit disagree on. Out of doors any corner of a building looks like another that may be out of sight, so something
// more must match, or the ground slope. Indoors two rooms may be of one size, so their contents must not differ.
func bare(contacts []contact, f Fit) bool {
	const (
		cornerM2    = 1.0   // that must match besides, out of doors
		levelGround = 0.015 // slope
	)
	var ground geom.Vec
	var walls []contact
	for _, c := range contacts {
		switch {
		case !c.level():
			walls = append(walls, c)
		case c.normal.Z > 0:
			for _, l := range c.links {
				ground = ground.Add(l.normal.Scale(l.area))
			}
		}
	}
	if !f.Outdoors {
		refurnished := f.Planes <= chancePlanes && f.Moved > f.Same+2*furnitureM2
		return refurnished || offBox(walls)+passersByM2 < f.Changed+f.disputed()
	}
	disputed := max(0, f.Changed-f.traffic()-f.Same) + f.disputed()
	return ground.XY().Len() <= levelGround*ground.Z && offBox(walls) < cornerM2+disputed
}

// offBox returns the area of wall that is not on the largest plane facing each of four square directions.
func offBox(walls []contact) (area float64) {
	const onPlaneM = 0.06 // takes in trim
	var largest contact
	for _, w := range walls {
		area += w.area
		if w.area > largest.area {
			largest = w
		}
	}
	way := largest.normal.XY()
	for range 4 {
		way = way.Left()
		var side contact
		for _, w := range walls {
			if w.normal.XY().Dot(way) > 0.9 && w.area > side.area {
				side = w
			}
		}
		if side.area == 0 {
			continue
		}
		plane := side.plane()
		for _, w := range walls {
			if w.normal.Dot(plane.Normal) > 0.9 && math.Abs(plane.Distance(w.links[0].at)) < onPlaneM {
				area -= w.area
			}
		}
	}
	return area
}

func (c contact) plane() geom.Plane {
	p := geom.Plane{Normal: c.normal}
	for _, l := range c.links {
		p.Centre = p.Centre.Add(l.at.Scale(l.area / c.area))
	}
	return p
}

// planes counts the different planes among the contacts that are not level.
func planes(contacts []contact) (count int) {
	const apartM, leastM2 = 0.03, 0.15
	var found []geom.Plane
	var areas []float64
	for _, c := range contacts {
		if c.level() {
			continue
		}
		own := c.plane()
		i := slices.IndexFunc(found, func(p geom.Plane) bool {
			return p.Normal.Dot(own.Normal) > 0.98 && math.Abs(p.Distance(own.Centre)) < apartM
		})
		if i < 0 {
			i = len(found)
			found = append(found, own)
			areas = append(areas, 0)
		}
		if areas[i] < leastM2 && areas[i]+c.area >= leastM2 {
			count++
		}
		areas[i] += c.area
	}
	return count
}

// byChance reports whether a fit is no more than a corner, or a glimpse of a corridor's end, which fit almost anywhere.
func byChance(f Fit) bool {
	const glimpseM2 = 30
	return f.Planes <= 2 || f.Planes == 3 && f.Walls < glimpseM2
}
