package floorplan

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// A door that opens into a room is flush with that room's wall when it is shut, and only its architrave shows. Patches
// that span an architrave are not flat, which tells where one may be. The points must then show a band that stands
// proud up both sides and across the head, with the wall's plane inside it and no skirting across its foot.

const (
	// proudM is the least that an architrave stands out.
	proudM = 0.009
	// trimMarginM allows for an architrave that is set back from its door, and for noise along a slanting beam.
	trimMarginM = 0.01
)

// flushDoors returns the places in a storey's walls that may be such doors.
func (s *storey) flushDoors() (doors []*opening) {
	for _, r := range s.rooms {
		for _, e := range r.rings[0] {
			if e.walls == nil {
				continue
			}
			w := slices.MinFunc(e.walls, byDescending((*wall).patches))
			for _, b := range w.trimmedBlocks(e.extentOn(w.line)) {
				o := &opening{side: e, room: r, isDoor: true, isFlush: true, leafM: hairM, edges: [4]estimate{
					{e.along(w.at(w.edgeOf(b[startEdge]))), roughM},
					{e.along(w.at(w.edgeOf(b[endEdge] + 1))), roughM},
					r.floor,
					{s.floor + float64(b[headEdge]+1)*cellM, roughM},
				}}
				if !slices.ContainsFunc(s.openings, o.repeats) && !s.isNiche(o) {
					doors = append(doors, o)
				}
			}
		}
	}
	return doors
}

// trimmedBlocks returns the blocks of a door's size, within a stretch, that have uneven surface beside and above them.
func (f *face) trimmedBlocks(within span) (blocks []block) {
	const narrowest, widest, lowestHead, highestHead = 6, 22, 19, 24 // cells, with the architrave
	const leastJamb = 4
	isJamb := func(x int) bool { return f.cellsIn(x, span{skirtingM, headroomM}, uneven, through) >= leastJamb }
	for y := lowestHead; y < min(highestHead, f.H); y++ {
		isUneven := func(x int) bool {
			at := f.edgeOf(x)
			rows := span{float64(y) * cellM, float64(y+2) * cellM}
			return at > within[0] && at+cellM < within[1] && f.cellsIn(x, rows, uneven, through) > 0
		}
		for _, run := range runs(f.W, isUneven) {
			first, last := run[0], run[1]-1
			if width := run[1] - first; width < narrowest || width > widest {
				continue
			}
			b := block{first + 1, last - 1, 0, y}
			isKnown := slices.ContainsFunc(blocks, func(other block) bool {
				return other[startEdge] <= b[endEdge] && b[startEdge] <= other[endEdge]
			})
			if !isKnown && (isJamb(first) || isJamb(first+1)) && (isJamb(last) || isJamb(last-1)) {
				blocks = append(blocks, b)
			}
		}
	}
	return blocks
}

// addTrim counts a point of an architrave as wall, and one on the wall's plane as past it.
func (s *sighting) addTrim(p geom.Vec) {
	switch {
	case p.Y > 2*frameM || p.Y < -proudM:
	case p.Y > frameM:
		s.count(p.X, p.Z, stoppedShort)
	case p.Y > proudM:
		s.count(p.X, p.Z, onWall)
	default:
		s.count(p.X, p.Z, wentPast)
	}
}

// measureTrim puts a door's edges inside its architrave, and reports whether it has one.
func (o *opening) measureTrim(sightings []*sighting) bool {
	spacingM := math.Inf(1)
	for _, s := range sightings {
		spacingM = min(spacingM, s.spacingM)
	}
	for edge := range o.edges {
		var all profile
		for _, s := range sightings {
			for what := range all {
				for bin, n := range &s.profiles[edge][what] {
					all[what][bin] += n
				}
			}
		}
		if edge == sillEdge {
			if all.hasSkirting() {
				return false
			}
			continue
		}
		last, next, found := all.band()
		if !found {
			return false
		}
		gapM := min(float64(next-last)*binM, spacingM) // the rest is the architrave's shadow
		o.edges[edge] = estimate{
			value: o.edges[edge].value + inwards(edge)*(float64(last-edgeBins/2)*binM+gapM/2),
			error: max(trimMarginM, o.errorM) + gapM/2,
		}
	}
	o.hasReveal, o.isMeasured = true, true
	return true
}

// band returns the bins between which a band of an architrave's width ends, and the wall's plane goes on.
func (p *profile) band() (last, next int, found bool) {
	const leastPoints, widestM, timesMore = 20, 0.16, 4
	var sum, best int32
	var start, first int
	for bin := range edgeBins {
		if sum <= 0 {
			sum, start = 0, bin
		}
		sum += p[onWall][bin] - p[wentPast][bin]
		if sum > best {
			best, first, last = sum, start, bin+1
		}
	}
	if best < leastPoints {
		return 0, 0, false
	}
	first += slices.IndexFunc(p[onWall][first:], func(n int32) bool { return n > 0 })
	gap := slices.IndexFunc(p[wentPast][last:], func(n int32) bool { return n > 0 })
	var farther int32 // a surface that meets the wall gives a band too, but goes on into the room
	for _, n := range p[stoppedShort][first:last] {
		farther += n
	}
	isBand := best >= timesMore*farther && float64(last-first)*binM < widestM
	return last, last + gap, isBand && gap >= 0 && float64(gap)*binM < cellM
}

// hasSkirting reports whether what lies just above the floor stands proud.
func (p *profile) hasSkirting() bool {
	const fromM, toM = 0.02, 0.07
	var proud int32
	for bin := edgeBins/2 + int(fromM/binM); bin < edgeBins/2+int(toM/binM); bin++ {
		proud += p[onWall][bin] - p[wentPast][bin]
	}
	return proud > 0
}
