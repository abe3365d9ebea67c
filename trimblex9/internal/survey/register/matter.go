package register

import (
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// matter says how likely a surface is to be moved between two scans, going by its size and height.
type matter uint8

const (
	light matter = iota // a person, a chair, a door leaf, and whatever is on no surface
	heavy               // furniture, a car
	fixed               // the building
)

// lightWeight is how much a light thing that is out of place counts, beside a heavy one.
const lightWeight = 0.2

const (
	overheadM    = 2.3  // above the floor: higher than doors, wardrobes and cars
	wallHeightM  = 2.15 // of a wall whose foot is not on the tripod's floor
	doorHeightM  = 1.8  // a jamb or a post is taller than a person
	postWidthM   = 0.3
	chairWidthM  = 0.6
	doorWidthM   = 1.15
	leafHeightM  = 1.3 // of as much of a door leaf as shows from close by
	floorAreaM2  = 3.5 // larger than a table or a bed
	tripodHeight = 1.5 // m, where the scan shows no floor
)

// extent is where a surface lies, with the scan stood upright.
type extent struct {
	plan      geom.Bounds
	low, high float64
	area      float64
	level     bool
}

func (e *extent) add(at geom.Vec) {
	if e.area == 0 {
		e.low, e.high = at.Z, at.Z
	}
	e.plan.Add(at.XY())
	e.low, e.high = min(e.low, at.Z), max(e.high, at.Z)
	e.area += patchArea
}

func (e *extent) matter(floor float64) matter {
	width, height := e.plan.Size().Len(), e.high-e.low+station.PatchSize
	switch {
	case e.area == 0:
		return light
	case e.level && e.area >= floorAreaM2:
		return fixed
	case !e.level && (height >= wallHeightM || e.high-floor >= overheadM && height >= 2*station.PatchSize):
		return fixed
	case width < postWidthM && height >= doorHeightM:
		return fixed
	case width < chairWidthM || width < doorWidthM && height >= leafHeightM:
		return light
	}
	return heavy
}

// findMatter judges each of a number of surfaces.
func (s *scan) findMatter(surfaces int) {
	extents := make([]extent, max(1, surfaces))
	for i := range s.Patches {
		if p := &s.Patches[i]; p.Surface() != 0 {
			extents[p.Surface()].add(s.upright.Direction(p.Position()))
			extents[p.Surface()].level = p.Level()
		}
	}
	floor := s.floor()
	for i := range extents {
		s.matter = append(s.matter, extents[i].matter(floor))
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
