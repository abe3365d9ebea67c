package sketch

import (
	"math"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/trace"
)

const (
	nibMM = 0.5
	// solidMM is the spacing of lines that fuse into black.
	solidMM = 0.36
)

// valleys returns how much darker each place is than its close surroundings. It
// is a difference of Gaussians, smoothed along the edges so that lines are long
// and even (Kang, Lee and Chui), at two scales so that small dark shapes are dark throughout.
func (e *easel) valleys() field {
	const fineMM, surroundMM, wideMM, wideShare = 0.22, 0.75, 2.2, 0.4
	unit := e.perMM / math.Sqrt(e.Detail)
	fine := e.light.blur(fineMM * unit)
	surround := e.light.blur(surroundMM * unit)
	wide := e.light.blur(wideMM * unit)
	lines := alongEdges(fine.derive(func(i int) float64 { return surround.v[i] - fine.v[i] }), fine, unit)
	return lines.derive(func(i int) float64 {
		// Away from the features, a wide band would only thicken outlines.
		share := wideShare * lerp(0.3, 1, e.onFeatures(i))
		return lines.v[i] + share*(wide.v[i]-lerp(fine.v[i], surround.v[i], 0.5))
	})
}

// onFeatures is 1 in a face and 0 away from any.
func (e *easel) onFeatures(i int) float64 {
	if len(e.faces) == 0 {
		return 0.5
	}
	return ramp(e.fromFace(e.light.centre(i)), 1.35, 0.95)
}

// alongEdges averages a field along the direction in which a picture changes least.
func alongEdges(f, picture field, perMM float64) field {
	const neighbourhoodMM, stepMM, steps = 0.6, 0.25, 3
	xx, xy, yy := newField(f.width, f.height), newField(f.width, f.height), newField(f.width, f.height)
	for i := range f.v {
		d := picture.slope(i)
		xx.v[i], xy.v[i], yy.v[i] = d.X*d.X, d.X*d.Y, d.Y*d.Y
	}
	xx, xy, yy = xx.blur(neighbourhoodMM*perMM), xy.blur(neighbourhoodMM*perMM), yy.blur(neighbourhoodMM*perMM)
	return f.derive(func(i int) float64 {
		sin, cos := math.Sincos(math.Atan2(2*xy.v[i], xx.v[i]-yy.v[i]) / 2)
		// Where no direction leads, as in a pupil, the steps are short.
		coherence := math.Hypot(xx.v[i]-yy.v[i], 2*xy.v[i]) / (xx.v[i] + yy.v[i] + 1e-12)
		step := geom.Point{X: -sin, Y: cos}.Scale(stepMM * perMM * coherence)
		sum := 0.0
		for n := -steps; n <= steps; n++ {
			sum += f.between(f.centre(i).Add(step.Scale(float64(n))))
		}
		return sum / (2*steps + 1)
	})
}

// inkiness returns how far each place is past the threshold for ink, which is at 0; 1 is twice the threshold.
func (e *easel) inkiness() field {
	const (
		faceShare, otherShare = 0.185, 0.19 // of the focus, that gets ink
		faintest, boldest     = 0.02, 0.2   // bounds on the threshold, for flat and for harsh pictures
		beyondFace, onGround  = 1.35, 6     // how much higher it is there
	)
	valleys := e.valleys()
	share := otherShare
	if len(e.faces) > 0 {
		share = faceShare
	}
	focus := valleys.quantiles(func(i int) bool {
		if e.standsOut {
			return e.subject.v[i] > 0.5
		}
		return e.inFocus(valleys.centre(i))
	})
	threshold := clamp(focus(1-share*math.Sqrt(e.Detail)), faintest, boldest)
	// A line lies on the dark side of an edge, which may be the ground's.
	solids := e.solids()
	near := e.subject.blur(0.6 * e.perMM)
	return valleys.derive(func(i int) float64 {
		raised := lerp(onGround, 1, ramp(near.v[i], 0.02, 0.3))
		switch {
		case len(e.faces) > 0:
			raised *= lerp(beyondFace, 1, ramp(e.fromFace(valleys.centre(i)), 2, 1.2))
		case e.standsOut: // milder than behind a person, since a part of the subject may be taken for its ground
			raised = math.Pow(raised, 0.6)
		default:
			raised = math.Sqrt(raised) / 1.2
		}
		return max(valleys.v[i]/(threshold*max(raised, 1))-1, solids.v[i])
	})
}

// cover returns strokes, in millimetres, whose ink covers the area where a field
// is above 0: loops within loops where it is wide, and a line along its middle where it is narrow.
func (e *easel) cover(ink field) (strokes []geom.Stroke) {
	const firstLoopMM, deepestMM = 0.33, 2.6
	depth := ink.depth().blur(0.12 * e.perMM)
	outer := firstLoopMM * e.perMM
	for inset := outer; inset < deepestMM*e.perMM; inset += solidMM * e.perMM {
		for _, ring := range depth.contours(inset) {
			if ring.Length() > nibMM*e.perMM {
				strokes = append(strokes, ring)
			}
		}
	}
	scale := trace.Scale{Junction: 0.5 * e.perMM, Spur: 1.0 * e.perMM, Shortest: 0.5 * e.perMM, Smooth: int(e.perMM)}
	// The middle is also left bare where the innermost loop lies well out from it.
	uncovered := func(p geom.Point) bool {
		pastLoop := (depth.between(p) - outer) / e.perMM
		return pastLoop < 0 || math.Mod(pastLoop, solidMM) > nibMM/3
	}
	// A line is followed where it fades. One that is faint throughout is worth nothing, and is dropped later.
	const faded = -0.4
	isInk := func(x, y int) bool { return ink.pixel(x, y) > faded }
	for _, line := range trace.CentreLines(ink.width, ink.height, isInk, scale) {
		strokes = append(strokes, runsOf(line, uncovered)...)
	}
	geom.Scaling(1/e.perMM, 1/e.perMM).Move(strokes)
	return strokes
}

// runsOf returns the parts of a line, in pixels, where a test holds.
func runsOf(line geom.Stroke, keep func(geom.Point) bool) (runs []geom.Stroke) {
	if len(line) > 1 {
		line = line.Resample(int(line.Length()) + 1)
	}
	var run geom.Stroke
	for i, p := range line {
		kept := keep(p)
		if kept {
			run = append(run, p)
		}
		if len(run) > 0 && (!kept || i == len(line)-1) {
			runs = append(runs, run)
			run = nil
		}
	}
	return runs
}
