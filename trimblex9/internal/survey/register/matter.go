package register

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// matter says how likely a surface is to be moved between two scans, going by its size and height.
type matter uint8

const (
	light matter = iota // a person, a chair, a door leaf, and whatever is on no surface
	heavy               // furniture, a car
	fixed               // the building
	hung                // a blind or a board, close before a wall: it counts as light, whatever it is taken for
)

// likelier returns what a surface is, of which two scans may each have seen only part.
func likelier(a, b matter) matter {
	if a == hung || b == hung {
		return light
	}
	return max(a, b)
}

// lightWeight is how much a light thing that is out of place counts, beside a heavy one.
const lightWeight = 0.2

const (
	overheadM    = 2.3  // above the floor: higher than doors, wardrobes and cars
	wallHeightM  = 2.15 // of a wall whose foot is not on the tripod's floor
	doorHeightM  = 1.8  // of as much of a door, a jamb or a post as shows
	headM        = 1.9  // above the floor: taller than a person
	postWidthM   = 0.3  // a trunk, a column or a jamb
	chairWidthM  = 0.6  // or a person
	doorWidthM   = 1.15 // the widest single leaf
	leafHeightM  = 1.3  // of as much of a door leaf as shows from close by
	jambDepthM   = 0.15 // that a leaf may be in line with
	seatAreaM2   = 0.45 // more than a chair's seat
	floorAreaM2  = 3.5  // larger than a table or a bed
	tripodHeight = 1.5  // m, where the scan shows no floor
	vanHeightM   = 3.0  // the tallest van; a house is higher or longer
	vanLengthM   = 7.5  // the longest van
	raisedM      = 1.0  // above the floor: a half landing
	hangsM       = 0.2  // off its wall, at most
	flushM       = 0.01 // and at least
	revealM      = 0.3  // the depth of a window's or a door's opening
	sameFacing   = 0.98 // cosine
)

// extent is where a surface lies, with the scan stood upright.
type extent struct {
	plan        geom.Bounds
	low, high   float64
	area        float64
	level       bool
	sum, normal geom.Vec // summed over its patches
}

func (e *extent) height() float64 { return e.high - e.low + station.PatchSize }

func (e *extent) add(at, normal geom.Vec) {
	if e.area == 0 {
		e.low, e.high = at.Z, at.Z
	}
	e.plan.Add(at.XY())
	e.low, e.high = min(e.low, at.Z), max(e.high, at.Z)
	e.area += patchArea
	e.sum = e.sum.Add(at)
	e.normal = e.normal.Add(normal)
}

func (e *extent) plane() geom.Plane {
	return geom.Plane{Centre: e.sum.Scale(patchArea / e.area), Normal: e.normal.Unit()}
}

// hangsOn reports whether a surface lies close before a wall that is larger and reaches past it.
func (e *extent) hangsOn(wall *extent) bool {
	own, its := e.plane(), wall.plane()
	if wall.area <= e.area || its.Normal.Dot(own.Normal) < sameFacing {
		return false
	}
	off := its.Distance(own.Centre)
	return off > flushM && off < hangsM && own.Centre.XY().Dist(its.Centre.XY()) < wall.plan.Size().Len()
}

// continues reports whether a surface lies in a wall's plane. Far along a corridor, a wall shows only in scraps.
func (e *extent) continues(wall *extent) bool {
	own, its := e.plane(), wall.plane()
	return its.Normal.Dot(own.Normal) >= sameFacing && math.Abs(its.Distance(own.Centre)) < flushM/2
}

// lines reports whether a surface is the side of an opening in a wall: narrow, square to it, and just behind its face.
func (e *extent) lines(wall *extent) bool {
	const square = 0.2 // cosine
	own, its := e.plane(), wall.plane()
	if e.plan.Size().Len() > revealM || math.Abs(its.Normal.Dot(own.Normal)) > square {
		return false
	}
	behind := -its.Distance(own.Centre)
	return behind > 0 && behind < revealM && wall.plan.Grown(revealM).Holds(own.Centre.XY())
}

func (e *extent) matter(floor float64, indoors bool) matter {
	width, height := e.plan.Size().Len(), e.height()
	van := !indoors && !e.level && width > doorWidthM && width < vanLengthM &&
		height < vanHeightM && e.low-floor < tripodHeight
	// A door may be as high as the lowest walls, and one on the floor above is overhead to a scanner on the stair.
	leaf := !e.level && width > chairWidthM && width < doorWidthM && height >= leafHeightM && height < overheadM &&
		(e.high-floor < overheadM || e.low-floor > raisedM)
	switch {
	case e.area == 0:
		return light
	case van:
		return heavy
	case e.level && e.area >= floorAreaM2:
		return fixed
	case leaf:
		return light
	case !e.level && (height >= wallHeightM || e.high-floor >= overheadM && height >= 2*station.PatchSize):
		return fixed
	case width < postWidthM && height >= doorHeightM && e.high-floor >= headM:
		return fixed
	case e.level && e.area < seatAreaM2:
		return light
	case width < chairWidthM || width < doorWidthM && height >= leafHeightM:
		return light
	case width < doorWidthM+jambDepthM && height >= doorHeightM: // a leaf that stands open in line with its jamb
		return light
	}
	return heavy
}

// findMatter judges each of a number of surfaces.
func (s *scan) findMatter(surfaces int) {
	extents := make([]extent, max(1, surfaces))
	for i := range s.Patches {
		if p := &s.Patches[i]; p.Surface() != 0 {
			extents[p.Surface()].add(s.upright.Direction(p.Position()), s.upright.Direction(p.Normal()))
			extents[p.Surface()].level = p.Level()
		}
	}
	floor := s.floor()
	var walls []*extent
	for i := range extents {
		if e := &extents[i]; !e.level && e.height() >= wallHeightM && e.matter(floor, s.indoors) == fixed {
			walls = append(walls, e)
		}
	}
	for i := range extents {
		e := &extents[i]
		m := e.matter(floor, s.indoors)
		switch {
		case e.level || e.area == 0:
		case m == fixed:
			if e.height() < wallHeightM && slices.ContainsFunc(walls, e.hangsOn) {
				m = hung
			}
		case slices.ContainsFunc(walls, e.continues) || slices.ContainsFunc(walls, e.lines):
			m = fixed
		}
		s.matter = append(s.matter, m)
	}
}

// floor returns the height of what the tripod stands on.
func (s *scan) floor() float64 {
	const aroundM, lowestTripodM, highestTripodM = 2.5, 0.9, 1.9
	var heights []float64
	for _, p := range s.middling {
		at := s.upright.Direction(p.Position())
		if p.Level() && at.Z < -lowestTripodM && at.Z > -highestTripodM && at.XY().Len() < aroundM {
			heights = append(heights, at.Z)
		}
	}
	if len(heights) == 0 {
		return -tripodHeight
	}
	return geom.Quantile(heights, 0.3) // below the beds and boxes
}
