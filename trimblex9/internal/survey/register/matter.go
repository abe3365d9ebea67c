package register

import (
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
	hangsM       = 0.2  // off its wall, at most
)

// extent is where a surface lies, with the scan stood upright.
type extent struct {
	plan        geom.Bounds
	low, high   float64
	area        float64
	level       bool
	sum, normal geom.XY // summed over its patches
}

func (e *extent) height() float64 { return e.high - e.low + station.PatchSize }

func (e *extent) add(at, normal geom.Vec) {
	if e.area == 0 {
		e.low, e.high = at.Z, at.Z
	}
	e.plan.Add(at.XY())
	e.low, e.high = min(e.low, at.Z), max(e.high, at.Z)
	e.area += patchArea
	e.sum = e.sum.Add(at.XY())
	e.normal = e.normal.Add(normal.XY())
}

// hangsOn reports whether a surface lies close before a wall that is larger and reaches past it.
func (e *extent) hangsOn(wall *extent) bool {
	const sameFacing, flushM = 0.98, 0.01
	normal := wall.normal.Unit()
	if wall.area <= e.area || normal.Dot(e.normal.Unit()) < sameFacing {
		return false
	}
	off := e.centre().Sub(wall.centre())
	return off.Dot(normal) > flushM && off.Dot(normal) < hangsM && off.Len() < wall.plan.Size().Len()
}

func (e *extent) centre() geom.XY { return e.sum.Scale(patchArea / e.area) }

func (e *extent) matter(floor float64, indoors bool) matter {
	width, height := e.plan.Size().Len(), e.height()
	van := !indoors && !e.level && width > doorWidthM && width < vanLengthM &&
		height < vanHeightM && e.low-floor < tripodHeight
	switch {
	case e.area == 0:
		return light
	case van:
		return heavy
	case e.level && e.area >= floorAreaM2:
		return fixed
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
		if e := &extents[i]; !e.level && e.height() >= wallHeightM {
			walls = append(walls, e)
		}
	}
	for i := range extents {
		e := &extents[i]
		m := e.matter(floor, s.indoors)
		if m == fixed && !e.level && e.height() < wallHeightM && slices.ContainsFunc(walls, e.hangsOn) {
			m = hung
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
