package station

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
)

// Points count between these distances from the scanner, in metres.
const (
	minRange = 0.5
	MaxRange = 60.0
)

// maxPatches is 40,000 m² of surface, over ten times what a dome of a built site holds.
const maxPatches = 4_000_000

// ErrNotAStation reports points that one scanner at the origin cannot have seen.
var ErrNotAStation = errors.New("not a station")

// Prepare reads a scan once and reduces it. Memory grows with the area seen, not with the number of points.
func Prepare(ctx context.Context, source Source) (*Station, error) {
	s := &Station{depth: make(depthMap, depthCols*depthRows)}
	r := reading{Station: s, fine: newCubes(PatchSize)}
	if err := source(ctx, r.add); err != nil {
		return nil, err
	}
	if 2*r.far > s.Points {
		const frame = "a station must be in its scanner's own frame, in metres"
		return nil, fmt.Errorf("%w: most points are over %g m from the origin; %s", ErrNotAStation, MaxRange, frame)
	}
	var err error
	s.Patches, err = shape(ctx, r.fine)
	if err != nil {
		return nil, err
	}
	findSurfaces(s.Patches)
	findNarrow(s.Patches, r.fine, r.near)
	findSurfaces(s.Patches) // again, for the narrow ones
	s.Step = estimateStep(r.fine)
	s.fillDepth()
	arrange(s.Patches)
	return s, nil
}

// reading is a station whose points are being summed.
type reading struct {
	*Station
	fine *cubes
	near specimens
	far  int64 // points beyond MaxRange
}

func (r *reading) add(points []geom.Vec) error {
	r.Points += int64(len(points))
	lastKey, cube := cubeKey(-1), 0
	for _, p := range points {
		switch squared := p.Dot(p); {
		case squared >= minRange*minRange && squared <= MaxRange*MaxRange:
			if key := r.fine.key(p); key != lastKey {
				lastKey = key
				cube = r.fine.index(key)
			}
			r.fine.sum(cube).Add(p)
			if squared < narrowRangeM*narrowRangeM {
				r.near.add(cube, p)
			}
		case squared > MaxRange*MaxRange && squared <= math.MaxFloat64:
			r.far++
			r.depth.block(p, PatchSize)
		case squared > 0 && squared < minRange*minRange: // too near to use, but it hides what lies behind
			r.depth.block(p, 0)
		}
	}
	if len(r.fine.keys) > maxPatches {
		return fmt.Errorf("%w: the points fill more than %d cubes of 10 cm", ErrNotAStation, maxPatches)
	}
	return nil
}

func (s *Station) fillDepth() {
	reach := 0.0
	for i := range s.Patches {
		at := s.Patches[i].Position()
		reach = max(reach, at.Len())
		s.depth.block(at, max(0.9*PatchSize, at.Len()*s.Step))
	}
	s.depth.openSky(0.8 * reach)
}

// shape turns each cube into a patch.
func shape(ctx context.Context, fine *cubes) ([]Patch, error) {
	const batch = 4096
	coarse := fine.coarsened(3 * PatchSize)
	patches := make([]Patch, len(fine.keys))
	_, err := parallel.Map(ctx, (len(patches)+batch-1)/batch, func(b int) (struct{}, error) {
		for i := b * batch; i < min(len(patches), (b+1)*batch); i++ {
			patches[i] = shapeOne(fine, coarse, i)
		}
		return struct{}{}, nil
	})
	return patches, err
}

// shapeOne fits a plane to the 30 cm round a cube. Where the points lie in a line, as on distant ground,
// it looks wider; where they span an edge, it tries the cube's own points.
func shapeOne(fine, coarse *cubes, i int) Patch {
	const (
		minPoints = 5
		minWidth  = 0.02
		flat      = 0.012
	)
	own := fine.sum(i)
	at := own.Mean()
	sum := fine.around(fine.keys[i])
	plane := sum.Plane()
	if sum.N < minPoints || plane.Width < minWidth {
		sum = coarse.around(coarse.key(at))
		plane = sum.Plane()
		if sum.N < minPoints || plane.Width < 2*minWidth || plane.Thickness > flat {
			return newPatch(at, plane, Sparse)
		}
	} else if plane.Thickness > 0.003 && own.N >= 3*minPoints {
		if small := own.Plane(); small.Width > 0.7*minWidth && small.Thickness < min(0.003, plane.Thickness/2) {
			plane = small
		}
	}
	switch {
	case plane.Thickness > 0.4*plane.Width || plane.Thickness > 0.03:
		return newPatch(at, plane, Rough)
	case math.Abs(plane.Normal.Dot(at)) < 0.03*at.Len(): // one sweep of the beam is a plane too
		return newPatch(at, plane, Sparse)
	case plane.Thickness > flat || plane.Thickness > 0.2*plane.Width:
		return newPatch(at, plane, Smooth)
	}
	return newPatch(at.Sub(plane.Normal.Scale(plane.Distance(at))), plane, Flat)
}

// estimateStep counts the points in tiles of 5° near the horizon, and takes a well-filled tile as typical.
func estimateStep(c *cubes) float64 {
	const tile = 10 // bins
	var counts [depthCols / tile * depthRows / tile]float64
	for i := range c.keys {
		if col, row := bin(c.sum(i).Mean()); row >= depthRows/3 && row < depthRows*2/3 {
			counts[row/tile*(depthCols/tile)+col/tile] += c.sum(i).N
		}
	}
	var filled []float64
	for _, n := range counts {
		if n > 0 {
			filled = append(filled, n)
		}
	}
	return tile * depthBin / math.Sqrt(max(1, geom.Quantile(filled, 0.6)))
}
