package floorplan

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const (
	cellM = station.PatchSize
	// onFaceM is how far from its plane a patch still belongs to a face. One that spans an edge lies a little off.
	onFaceM = 0.03
	// pastFaceM is how far behind the plane a beam must end to have gone through: less than a door is set back.
	pastFaceM = 0.06
	// shallowestM is less than any cupboard is deep.
	shallowestM = 0.2
	// grazingM is the least distance of a station from a plane at which its beams cross it cleanly.
	grazingM = 0.15
)

// finding is what the stations saw at a place on a face's plane, as bits.
type finding uint8

const (
	solid   finding = 1 << iota // a surface
	through                     // a beam went on
	blank                       // nothing came back
	flush                       // a flat patch, on the plane
	setBack                     // one a little behind it
	beyond                      // a beam went on past any frame
	framing                     // a patch that may be of a post in the plane
	uneven                      // one on the plane that spans a step, or stands a little proud
)

// elevation is a face seen from the front. Its grid's x is along the face, and y the height above the floor.
type elevation struct {
	*geom.Grid[finding]
	columns []column
}

// column has the extreme heights of what was found in it, or zero.
type column struct {
	topSolid, topThrough float64
	// topBeyond leaves out the beams that ended on a ledge.
	topBeyond float64
	// isCapped says that it is wall, though it was not seen to reach the storey's ceiling.
	isCapped bool
	// isUnit says that it is none, though it was.
	isUnit bool
	// isTallWindow says that it is of a window whose head may be the ceiling.
	isTallWindow bool
	// isGlazed says that it is of a glazed partition.
	isGlazed bool
	// isBacked says that beams through it met a like face, deeper than a window's frame and no deeper than a bulkhead.
	isBacked bool
	// foot is the lowest surface above the skirting.
	foot float64
	// head is the lowest surface above a person, and lowSolids counts those between there and the floor's edge.
	head      float64
	lowSolids int
	// topFlat leaves out the patches that span an edge, which may be another surface's.
	topFlat    float64
	standsFlat bool // it has one below a lintel's height
	// cornice is the highest patch just under the ceiling, which may as well be a moulding or the ceiling's own edge.
	cornice float64
	// cover is the lowest ceiling, soffit or roof just in front.
	cover float64
	// beams went through it, and deepBeams then went on for more than a bulkhead is deep.
	beams, deepBeams int
}

func (s *storey) lookAtFaces(ctx context.Context) error {
	_, err := parallel.Map(ctx, len(s.faces), func(i int) (struct{}, error) {
		const marginM = 0.3 // flat patches end short of a face's edges
		f := s.faces[i]
		bounds := geom.BoundsOf(geom.XY{f.extent[0] - marginM, 0}, geom.XY{f.extent[1] + marginM, s.highest})
		f.elevation = &elevation{Grid: geom.GridOver[finding](bounds, cellM)}
		f.columns = make([]column, f.W)
		for _, v := range f.seenBy {
			s.markBlanks(f, v, s.cast(f, v))
		}
		f.riseToCornice()
		s.lookThroughGaps(f)
		f.openShutHoles()
		f.markShelves()
		f.markGlazing()
		f.markTallRuns()
		s.markTallWindows(f)
		s.markUnderLowCeilings(f)
		return struct{}{}, nil
	})
	if err == nil {
		s.markCabins()
		s.markWallUnits()
		s.markFlanks()
	}
	return err
}

// riseToCornice takes the patches just under the ceiling for the face's own where it rises to them unbroken.
func (f *face) riseToCornice() {
	for x, c := range f.columns {
		if c.cornice > 0 && c.topSolid > c.cornice-underCeilingM && c.topThrough < c.topSolid {
			f.note(solid, f.edgeOf(x)+cellM/2, c.cornice)
		}
	}
}

// lookThroughGaps asks the stations that did not see a face about its gaps, where a passage may cross its plane.
func (s *storey) lookThroughGaps(f *face) {
	const leastColumns, farthestM = 4, 12.0
	for _, gap := range runs(f.W, func(x int) bool { return f.columns[x].topFlat == 0 && !f.columns[x].stands() }) {
		if gap[0] == 0 || gap[1] == f.W || gap[1]-gap[0] < leastColumns {
			continue
		}
		from, to := f.at(f.edgeOf(gap[0])), f.at(f.edgeOf(gap[1]))
		for _, v := range s.views {
			standoff := f.before(v.at.XY())
			if slices.Contains(f.seenBy, v) || math.Abs(standoff) < grazingM || v.at.XY().Dist(from) > farthestM {
				continue
			}
			v.between(from, to, func(p *spot) {
				if before := f.before(p.at.XY()); before*standoff < 0 && math.Abs(before) > grazingM {
					crossing := v.at.Add(p.at.Sub(v.at).Scale(standoff / (standoff - before)))
					if c := f.note(through, f.along(crossing.XY()), crossing.Z-s.floor); c != nil {
						c.topBeyond = c.topThrough
					}
				}
			})
		}
	}
}

// noteFlat takes a flat patch that faces the same way as the face.
func (s *storey) noteFlat(f *face, p *spot) {
	before, along, height := f.before(p.at.XY()), f.along(p.at.XY()), p.at.Z-s.floor
	if before < -s.slack*leastSetBackM && before > -pastFaceM && p.isClean {
		f.note(setBack, along, height)
	} else if math.Abs(before) < s.slack*leastSetBackM && p.isClean {
		f.note(flush, along, height)
	}
	if math.Abs(before) > s.slack*sameFaceM {
		return
	}
	if c := f.note(0, along, height); c != nil {
		c.topFlat = max(c.topFlat, height)
		c.standsFlat = c.standsFlat || height < headroomM
	}
}

// note returns the column of the place, or nil if it is outside.
func (e *elevation) note(found finding, along, height float64) *column {
	i, ok := e.Index(geom.XY{along, height})
	if !ok {
		return nil
	}
	e.Cells[i] |= found
	c := &e.columns[i%e.W]
	switch found {
	case through:
		c.topThrough = max(c.topThrough, height)
	case solid:
		c.topSolid = max(c.topSolid, height)
		if height > cellM {
			c.foot = min(cmp.Or(c.foot, height), height)
		}
		if height >= headroomM {
			c.head = min(cmp.Or(c.head, height), height)
		} else if height > cellM {
			c.lowSolids++
		}
	default:
	}
	return c
}

// markBlanks looks only where a wall would surely have answered: near, not too slanting, and not under the tripod.
// It keeps to columns that the station reached, since a black screen gives no return from any wall behind it either.
func (s *storey) markBlanks(f *face, v *view, reached map[*column]bool) {
	const farthestM, leastSine, steepest = 15.0, 0.2, -0.6
	back, standoff := v.Pose.Inverse().Motion(), f.before(v.at.XY())
	for i, found := range f.Cells {
		if found&(solid|blank) != 0 || !reached[&f.columns[i%f.W]] {
			continue
		}
		centre := f.Centre(i)
		at := f.at(centre[0]).At(s.floor + centre[1])
		beam := at.Sub(v.at)
		if r := beam.Len(); r < farthestM && standoff > leastSine*r && beam.Z > steepest*r && v.NoReturn(back.Point(at)) {
			f.Cells[i] |= blank
		}
	}
}

// edgeOf returns where a column begins along the face.
func (e *elevation) edgeOf(column int) float64 { return e.Origin[0] + float64(column)*cellM }

// cellsIn counts those of a column, between two heights, that have one finding and lack another.
func (e *elevation) cellsIn(x int, heights span, with, without finding) (n int) {
	for y := geom.Floor(heights[0]/cellM + hairM); y < min(geom.Floor(heights[1]/cellM+hairM), e.H); y++ {
		if found := e.Cells[y*e.W+x]; found&with != 0 && found&without == 0 {
			n++
		}
	}
	return n
}

// isFilled reports whether a column is mostly surface, from the floor up to a height.
func (e *elevation) isFilled(x int, height float64) bool {
	const leastShare = 0.7
	solids := 0
	for y := range min(geom.Floor(height/cellM), e.H-1) {
		solids += int((e.Cells[y*e.W+x] | e.Cells[(y+1)*e.W+x]) & solid) // a patch on a row's edge falls either way
	}
	return float64(solids)*cellM > leastShare*height
}
