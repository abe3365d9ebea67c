package floorplan

import (
	"maps"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const (
	// leastPatches make a face: about 0.1 m².
	leastPatches = 8
	// enoughPatches place a line to a fortieth of their scatter. More only cost time.
	enoughPatches = 2000
	// straightM is the RMS beyond which a surface is curved, and is taken in pieces.
	straightM = 0.01
	// sameFaceM is how far apart two stations may see one face. A wall's waves and the registration both count.
	sameFaceM = 0.02
	// widestGapM in a face is bridged: a wardrobe or a window may hide that much.
	widestGapM = 2.5
	// sameWay is the cosine of 5°.
	sameWay = 0.996
	// skirtingM and corniceM are the heights of the mouldings at a wall's foot and top.
	skirtingM, corniceM = 0.2, 0.11
	// maxFaces bounds the work on a storey. The largest are kept.
	maxFaces = 3000
)

// face is an upright plane surface, of a wall or of anything else.
type face struct {
	line
	extent span
	points []geom.XY // of its patches
	top    float64   // the z of the highest
	seenBy []*view
	// leastErrorM is the uncertainty of its place, if its points do not show that.
	leastErrorM float64
	*elevation
}

func newFace(points []geom.XY, side geom.XY, seenBy ...*view) (f *face, rms float64) {
	f = &face{points: points, seenBy: seenBy}
	f.line, rms = fitLine(points, side)
	f.reach(points)
	return f, rms
}

// reach sets the extent to that of some points.
func (f *face) reach(points []geom.XY) {
	f.extent = span{math.Inf(1), math.Inf(-1)}
	for _, p := range points {
		f.extent = span{min(f.extent[0], f.along(p)), max(f.extent[1], f.along(p))}
	}
}

// settle puts a face on most of its points, and not between them and those of a door or a picture.
func (f *face) settle() {
	from, to := f.at(f.extent[0]), f.at(f.extent[1])
	f.line, _ = robustLine(f.points, f.line, f.extent)
	f.extent = span{f.along(from), f.along(to)}
}

// findFaces takes each station's surfaces, and joins those that lie in one plane.
func (s *storey) findFaces() (faces []*face) {
	var pieces []*face
	for _, v := range s.views {
		surfaces := map[int][]spot{}
		v.each(func(p *spot) {
			isUpright := p.Surface() != 0 && p.isClean && math.Abs(p.normal.Z) < 0.1
			if isUpright && s.isClearOfMouldings(p.at) {
				surfaces[p.Surface()] = append(surfaces[p.Surface()], *p)
			}
		})
		for _, number := range slices.Sorted(maps.Keys(surfaces)) {
			pieces = append(pieces, s.straightPieces(surfaces[number], v)...)
		}
	}
	slices.SortStableFunc(pieces, byDescending(func(f *face) float64 { return f.extent.Length() }))
	faces = s.joined(s.joined(pieces)) // twice, since a piece may close the gap between two faces
	// One upright row of patches may be a corner, whose two walls they mix.
	const narrowM, leastNarrow = 0.2, 2 * leastPatches
	faces = slices.DeleteFunc(slices.Clone(faces), func(f *face) bool {
		return f.extent.Length() < narrowM && len(f.points) < leastNarrow || slices.ContainsFunc(faces, f.isAstrayOn)
	})
	for _, f := range faces {
		f.settle()
	}
	slices.SortStableFunc(faces, byDescending(func(f *face) float64 { return float64(len(f.points)) }))
	faces = faces[:min(len(faces), maxFaces)]
	faces = slices.DeleteFunc(slices.Clone(faces), func(f *face) bool { return slices.ContainsFunc(faces, f.isTrimOn) })
	for _, f := range faces {
		s.runOverHeads(f, faces)
	}
	sizes := map[*face]int{}
	for _, f := range faces {
		sizes[f] = len(f.points)
	}
	faces = s.joined(faces)
	for _, f := range faces {
		if len(f.points) > sizes[f] {
			f.settle()
		}
	}
	return faces
}

// joined makes one face of the pieces that lie in one plane.
func (s *storey) joined(pieces []*face) (faces []*face) {
	for _, piece := range pieces {
		faces = s.absorb(faces, piece)
	}
	return faces
}

// runOverHeads carries each end of a long face on above a window. Between curtains and over a radiator, that strip is
// all that shows of the wall, and it may be too low for flat patches.
func (s *storey) runOverHeads(f *face, others []*face) {
	const farthestM, gapM, revealM = 4.0, 0.7, 0.15
	if f.extent.Length() < leastPartitionM {
		return
	}
	for end, outwards := range []float64{-1, 1} {
		var pasts []float64
		for _, v := range f.seenBy {
			v.between(f.at(f.extent[end]), f.at(f.extent[end]+outwards*farthestM), func(p *spot) {
				at := f.local(p.at)
				isOn := math.Abs(at.Y) < onFaceM && !p.Level() || at.Y < 0 && at.Y > -revealM && p.isSoffit()
				if isOn && at.Z > s.floor+headroomM && at.Z < s.floor+s.ceilingAt(p.at.XY())-corniceM {
					pasts = append(pasts, outwards*(at.X-f.extent[end]))
				}
			})
		}
		slices.Sort(pasts)
		var reach float64
		for _, past := range pasts {
			if past < reach+gapM {
				reach = max(reach, past)
			}
		}
		stretch := spanOf(f.extent[end], f.extent[end]+outwards*reach)
		if reach > gapM && !slices.ContainsFunc(others, f.isRivalledWithin(stretch)) {
			f.extent[end] += outwards * reach
		}
	}
}

// isRivalledWithin returns a test for the faces that fill a stretch of this one's line, as high as it and slightly
// askew, as the next room's wall does in an old house.
func (f *face) isRivalledWithin(stretch span) func(*face) bool {
	return func(other *face) bool {
		from, to := other.at(other.extent[0]), other.at(other.extent[1])
		offs := spanOf(math.Abs(f.before(from)), math.Abs(f.before(to)))
		return other.way.Dot(f.way) > sameWay && other.top > f.top-2*cellM && offs[0] < onFaceM && offs[1] > sameFaceM &&
			overlap(stretch, spanOf(f.along(from), f.along(to))) > leastPartitionM
	}
}

// isClearOfMouldings reports whether a place is on the storey's map, above any skirting and below any cornice.
func (s *storey) isClearOfMouldings(at geom.Vec) bool {
	cell, height := s.levels.At(at.XY()), at.Z-s.floor
	if cell == nil || height < skirtingM || height > s.highest {
		return false
	}
	return math.Abs(float64(cell.ceiling)-height) > corniceM
}

// isTrimOn reports whether a face lies so close to a fuller one that it would pass for it, as a picture or a rail does.
func (f *face) isTrimOn(wall *face) bool {
	const trimM, lowerM, timesFuller = pastFaceM, 0.15, 2
	if f.way.Dot(wall.way) < sameWay || wall.top < f.top-lowerM || len(wall.points) < timesFuller*len(f.points) {
		return false
	}
	for _, end := range f.extent {
		if math.Abs(wall.before(f.at(end))) > trimM {
			return false
		}
	}
	beside := 0
	for _, p := range wall.points {
		if along := f.along(p); along > f.extent[0] && along < f.extent[1] {
			beside++
		}
	}
	showsAbove := wall.top > f.top+cellM && wall.before(f.origin) > 0 && beside >= leastPatches/2
	return showsAbove || beside > timesFuller*len(f.points)
}

// isAstrayOn reports whether a face is a scrap of a long one. Far along a wall patches lie in upright rows, whose
// normals go astray, most of all where they take in a jamb or a corner.
func (f *face) isAstrayOn(long *face) bool {
	const rowM, scrapM, offM, glancing = 0.03, 0.45, 0.12, 0.6 // the last is the cosine of 53°
	if f.extent.Length() > scrapM || long.extent.Length() < leastPartitionM {
		return false
	}
	ends := spanOf(long.before(f.at(f.extent[0])), long.before(f.at(f.extent[1])))
	along := long.along(f.origin)
	past := -overlap(long.extent, span{along, along})
	if f.extent.Length() < rowM {
		return math.Abs(ends[0]) < sameFaceM/2 && past < widestGapM
	}
	facing := f.way.Dot(long.way)
	return facing > glancing && facing < sameWay && past < 2*widestGapM && max(-ends[0], ends[1]) < offM
}

// peel parts the fullest plane of a surface from the rest, such as a shut door that it runs into.
func (s *storey) peel(spots []spot, side geom.XY) (main, rest []spot) {
	var turns, offsets []float64
	for _, p := range spots {
		turns = append(turns, math.Atan2(side.Cross(p.normal.XY()), side.Dot(p.normal.XY())))
	}
	front := geom.Polar(side.Angle() + geom.Median(turns))
	for _, p := range spots {
		offsets = append(offsets, p.at.XY().Dot(front))
	}
	band := densest(offsets, s.slack*sameFaceM)
	middle := band[len(band)/2]
	for _, p := range spots {
		if math.Abs(p.at.XY().Dot(front)-middle) < s.slack*leastSetBackM {
			main = append(main, p)
		} else {
			rest = append(rest, p)
		}
	}
	return main, rest
}

// straightPieces takes a surface apart until each piece is straight.
func (s *storey) straightPieces(spots []spot, v *view) []*face {
	if len(spots) < leastPatches {
		return nil
	}
	var points []geom.XY
	var side geom.XY
	top := math.Inf(-1)
	for _, p := range spots {
		top = max(top, p.at.Z)
		points = append(points, p.at.XY())
		side = side.Add(p.normal.XY())
	}
	f, rms := newFace(points, side, v)
	f.top = top
	if rms > v.cleanM/2 {
		if main, rest := s.peel(spots, side); len(rest) >= leastPatches && 3*len(main) > len(spots) {
			return append(s.straightPieces(main, v), s.straightPieces(rest, v)...)
		}
	}
	if rms <= s.slack*straightM {
		return []*face{f}
	}
	slices.SortFunc(spots, byDescending(func(p spot) float64 { return f.along(p.at.XY()) }))
	return append(s.straightPieces(spots[:len(spots)/2], v), s.straightPieces(spots[len(spots)/2:], v)...)
}

// absorb adds a piece to the face that it lies nearest on, or else as a new one.
func (s *storey) absorb(faces []*face, piece *face) []*face {
	from, to := piece.at(piece.extent[0]), piece.at(piece.extent[1])
	best, bestOff := -1, s.slack*sameFaceM
	for i, f := range faces {
		if f.way.Dot(piece.way) < sameWay || overlap(f.extent, spanOf(f.along(from), f.along(to))) < -widestGapM {
			continue
		}
		if off := max(math.Abs(f.before(from)), math.Abs(f.before(to))); off < bestOff {
			best, bestOff = i, off
		}
	}
	if best < 0 {
		return append(faces, piece)
	}
	f := faces[best]
	for _, v := range piece.seenBy {
		if !slices.Contains(f.seenBy, v) {
			f.seenBy = append(f.seenBy, v)
		}
	}
	ends := []geom.XY{from, to, f.at(f.extent[0]), f.at(f.extent[1])}
	f.points = append(f.points, piece.points...)
	f.top = max(f.top, piece.top)
	f.line, _ = fitLine(geom.Thin(f.points, enoughPatches), f.front())
	f.reach(ends)
	return faces
}
