package floorplan

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// fitted puts a ring's sides on their patches, and leaves out the corners for which there is no evidence.
func (s *storey) fitted(r ring) ring {
	r.fit()
	r = r.withoutDetours().withoutHangers().simplified(s.slack * jogM).straightened(2 * (s.slack - 1) * jogM)
	if len(r) < 3 {
		return nil
	}
	r.meetAtCorners()
	r.fit() // again, for sides have grown
	r = s.withoutFolds(r)
	for _, e := range r {
		if !e.isFitted && !e.isScreened && e.length() > thickestM {
			e.isScreened = slices.ContainsFunc(s.flights, e.isAtHeadOf) || s.isCurtained(e)
		}
		e.carriedM = s.carried(e)
	}
	return r
}

func (r ring) fit() {
	for _, e := range r {
		e.fit()
	}
	r.meetAtCorners()
}

// straightened makes one side of two whose corner is within the scans' noise of the straight way.
func (r ring) straightened(noiseM float64) ring {
	const gentle = 0.95 // the cosine of 18°
	for i := 0; i < len(r) && len(r) > 3; i++ {
		k := (i + 1) % len(r)
		a, b := r[i], r[k]
		chord := lineThrough(a.from, b.to)
		if a.way.Dot(b.way) > gentle && math.Abs(chord.before(a.to)) < noiseM {
			r[i] = &side{line: chord, from: a.from, to: b.to, walls: slices.Concat(a.walls, b.walls)}
			r = slices.Delete(r, k, k+1)
			i = -1
		}
	}
	return r
}

// square turns each side to lie along or across a direction, if that moves it by less than its uncertainty. A short
// face's own direction is poor.
func (r ring) square(way geom.XY) {
	const mostTurn = 5 * geom.Degree
	for _, e := range r {
		off := math.Remainder(way.Angle()-e.way.Angle(), math.Pi/2)
		if math.Abs(off) < mostTurn && math.Abs(off)*e.length()/2 < e.errorM && e.length() < leastPartitionM {
			e.line = line{e.nearest(e.from.Add(e.to).Scale(0.5)), geom.Polar(e.way.Angle() + off)}
		}
	}
	r.meetAtCorners()
}

// fit puts a side on the patches of its own stretch, since its wall may go on a little askew through other rooms.
func (e *side) fit() {
	const cornerM, leastErrorM = 0.1, 0.002
	own := e.extentOn(e.line)
	var points []geom.XY
	var faces []*face
	for _, w := range e.walls {
		if !slices.Contains(faces, w.face) {
			faces = append(faces, w.face)
			points = append(points, w.points...)
		}
	}
	points = slices.DeleteFunc(points, func(p geom.XY) bool {
		return e.along(p) < own[0]-cornerM || e.along(p) > own[1]+cornerM
	})
	e.isFitted = len(points) >= leastPatches
	if !e.isFitted {
		e.errorM = guessErrorM
		if e.walls != nil || e.length() <= thickestM {
			e.errorM = capErrorM
		}
		return
	}
	fitted, deviation := robustLine(points, e.line, own)
	e.line = fitted
	e.errorM = math.Hypot(leastErrorM, 2*deviation)
	for _, f := range faces {
		e.errorM = max(e.errorM, f.leastErrorM)
	}
	if e.length() < 2*cellM && deviation > usualCleanM { // so its patches take in the corners at its ends
		e.errorM = max(e.errorM, cellM/2)
	}
}

// robustLine fits again and again without the outliers. It keeps the old direction if the points cover too little of
// the stretch to give a better one.
func robustLine(points []geom.XY, old line, stretch span) (l line, deviation float64) {
	const rounds, sigmas, leastM = 3, 3, 0.0005
	points = geom.Thin(points, enoughPatches)
	kept := points
	for range rounds {
		l, _ = fitLine(kept, old.front())
		var covered geom.Bounds
		offsets := make([]float64, len(points))
		for i, p := range points {
			covered.Add(p)
			offsets[i] = l.before(p)
		}
		if covered.Size().Len() < stretch.Length()/4 {
			l.way = old.way
		}
		var median float64
		median, deviation = middle(offsets)
		kept = slices.DeleteFunc(slices.Clone(points), func(p geom.XY) bool {
			return math.Abs(l.before(p)-median) > sigmas*deviation+leastM
		})
		if len(kept) < 2 {
			break
		}
	}
	return l, deviation
}

// meetAtCorners ends each side where it meets the next.
func (r ring) meetAtCorners() {
	for i, a := range r {
		b := r[(i+1)%len(r)]
		corner := a.nearest(a.to).Add(b.nearest(b.from)).Scale(0.5)
		if math.Abs(a.way.Cross(b.way)) > parallelSine {
			corner = a.meet(b.line)
		}
		a.to, b.from = corner, corner
	}
}
