package floorplan

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const (
	// reachM is how far from a station its patches count. Beyond it they are too sparse to show a doorway.
	reachM = 25.0
	// bearings is the number of sectors that a station's patches are sorted into.
	bearings = 1440
	// usualCleanM is the cleanM of a survey scanner, for which the tolerances here are set.
	usualCleanM = 0.004
)

// view is a station in the working frame: the plan's, moved to near the origin so that sums keep their digits.
type view struct {
	Station
	at      geom.Vec
	move    geom.Motion
	sectors [bearings][]int32       // the patches within reach
	images  map[*station.Patch]bool // those in mirrors, which are in no sector
	// cleanM is the most that a patch scatters if it lies wholly on one surface.
	cleanM float64
	// isRoofed says that there is a ceiling over it.
	isRoofed bool
}

// spot is a patch in the working frame. One that is visited is valid only during the visit.
type spot struct {
	*station.Patch
	at, normal geom.Vec
	isClean    bool // it is flat, and spans no edge
}

func (p *spot) isFlat() bool { return p.Kind() == station.Flat }

// facesDown allows for a roof of up to 60°.
func (p *spot) facesDown() bool { return p.Kind() >= station.Smooth && p.normal.Z < -0.5 }

// isSoffit reports whether a spot faces down, and is of no sloping roof.
func (p *spot) isSoffit() bool { return p.facesDown() && (!p.isClean || p.normal.Z < -0.95) }

func newView(s Station, origin geom.Vec) *view {
	const overheadM, leastOverhead, everyNth, leastCleanM = 1.5, 40, 16, 0.001
	v := &view{Station: s, images: map[*station.Patch]bool{}}
	v.Pose.Shift = v.Pose.Shift.Sub(origin)
	v.at = v.Pose.Shift
	v.move = v.Pose.Motion()
	var thicknesses []float64
	overhead := 0
	for i := range v.Patches {
		p := v.spot(&v.Patches[i])
		way := p.at.Sub(v.at).XY()
		if way.Dot(way) > reachM*reachM {
			continue
		}
		sector := &v.sectors[sectorOf(way)]
		*sector = append(*sector, int32(i))
		if i%everyNth == 0 && p.isFlat() {
			thicknesses = append(thicknesses, p.Thickness())
		}
		if p.facesDown() && way.Len() < overheadM {
			overhead++
		}
	}
	v.cleanM = 2*geom.Median(thicknesses) + leastCleanM
	v.isRoofed = overhead >= leastOverhead
	return v
}

func sectorOf(way geom.XY) int {
	return min(int((way.Angle()+math.Pi)/(2*math.Pi)*bearings), bearings-1)
}

func (v *view) spot(p *station.Patch) spot {
	isClean := p.Kind() == station.Flat && p.Thickness() < v.cleanM
	return spot{p, v.move.Point(p.Position()), v.move.Direction(p.Normal()), isClean}
}

func (v *view) each(visit func(*spot)) { v.sweep(0, bearings-1, visit) }

// between visits the spots whose bearing is between those of two places, the short way round, or nearly.
func (v *view) between(a, b geom.XY, visit func(*spot)) {
	a, b = a.Sub(v.at.XY()), b.Sub(v.at.XY())
	if a.Cross(b) < 0 {
		a, b = b, a
	}
	first, last := sectorOf(a), sectorOf(b)
	if last < first {
		last += bearings
	}
	v.sweep(first, last, visit)
}

func (v *view) sweep(first, last int, visit func(*spot)) {
	var p spot
	for sector := first; sector <= last; sector++ {
		for _, i := range v.sectors[sector%bearings] {
			p = v.spot(&v.Patches[i])
			visit(&p)
		}
	}
}

// within visits the spots in a rectangle, and some round it.
func (v *view) within(b geom.Bounds, visit func(*spot)) {
	back := v.move.Inverse()
	var own geom.Bounds
	for _, corner := range []geom.XY{b.Min, b.Max, {b.Min[0], b.Max[1]}, {b.Max[0], b.Min[1]}} {
		own.Add(back.Point(corner.At(v.at.Z)).XY())
	}
	var p spot
	v.Within(own, func(patch *station.Patch) {
		if !v.images[patch] {
			p = v.spot(patch)
			visit(&p)
		}
	})
}
