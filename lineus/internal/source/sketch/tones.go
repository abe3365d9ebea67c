package sketch

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/geom/region"
)

// tone is a layer of hatching over all that is at least so dark.
type tone struct {
	darkness  float64 // from 0 at the lit skin or the paper, to 1 at the darkest
	degrees   float64
	spacingMM float64
}

var tones = []tone{{0.3, -55, 1.35}, {0.62, -20, 1.05}}

// findShade returns how dark each place is: 0 where the subject is lit, and 1 where it is darkest.
func (e *easel) findShade() field {
	const softMM, leastRange, darkest, litSubject, litSkin = 0.3, 0.6, 0.03, 0.75, 0.62
	soft := e.light.blur(softMM * e.perMM)
	onSubject := soft.quantiles(func(i int) bool { return e.subject.v[i] > 0.5 })
	lit := onSubject(litSubject)
	if len(e.faces) > 0 {
		lit = soft.quantiles(func(i int) bool { return e.inFocus(soft.centre(i)) })(litSkin)
	}
	span := max(lit-onSubject(darkest), leastRange)
	return soft.derive(func(i int) float64 { return (lit - soft.v[i]) / span * e.Darkness * e.subject.v[i] })
}

// solids returns a field that is above 0 on dark shapes too small to hatch, such as a pupil or a dog's nose.
func (e *easel) solids() field {
	const darkness, widestMM, marginMM, strength = 0.72, 4.5, 1.0, 8
	dark := e.shade.derive(func(i int) float64 { return e.shade.v[i] - darkness })
	radius := widestMM / 2 * e.perMM
	fromWide := dark.fromCore(radius)
	return dark.derive(func(i int) float64 {
		// The shaded rim of a face, which is darkest on dark skin, would look like a beard.
		away := e.fromFace(dark.centre(i))
		onRim := away > 0.9 && away < 1.6
		if onRim || fromWide.v[i] < radius+marginMM*e.perMM {
			return -1
		}
		return strength * dark.v[i]
	})
}

// hatching returns the mid-tones.
func (e *easel) hatching() (marks []mark) {
	// Hatching would hide the features, so it must be darker there to be drawn.
	const softMM, onFace = 0.5, 0.58
	shade := e.shade.derive(func(i int) float64 { return e.shade.v[i] * lerp(1, onFace, e.onFeatures(i)) })
	shade = shade.blur(softMM * e.perMM)
	for _, t := range tones[:e.Tones] {
		marks = append(marks, e.hatch(shade.derive(func(i int) float64 { return shade.v[i] - t.darkness }), t)...)
	}
	return marks
}

// hatch shades the area where a field is above 0. Parts too narrow for straight
// lines are left out, since the arm would round them into a squiggle.
func (e *easel) hatch(f field, t tone) (marks []mark) {
	const (
		narrowestMM, insetMM      = 2.8, 0.3 // the inset keeps the turns within an outline
		leastAreaMM2, leastGapMM2 = 10, 2
		edgeToleranceMM           = 0.2
		worthPerMM                = 0.3
	)
	radius := narrowestMM / 2 * e.perMM
	fromCore := f.fromCore(radius)
	rings := f.derive(func(i int) float64 { return radius - min(fromCore.v[i], 2*radius) }).contours(insetMM * e.perMM)
	geom.Scaling(1/e.perMM, 1/e.perMM).Move(rings)
	rings = slices.DeleteFunc(rings, func(ring geom.Stroke) bool {
		return area(ring) > -leastGapMM2 && area(ring) < leastAreaMM2
	})
	if len(rings) == 0 {
		return nil
	}
	for i, ring := range rings {
		rings[i] = geom.Simplify(ring, edgeToleranceMM)
	}
	knife := &region.Knife{Unit: 1}
	inside := knife.Area(nil, region.Part{Region: region.New(rings, region.EvenOdd)})
	sin, cos := math.Sincos(t.degrees * math.Pi / 180)
	for _, s := range knife.Hatch(inside, region.Hatch{Direction: geom.Point{X: cos, Y: sin}, SpacingMM: t.spacingMM}) {
		marks = append(marks, mark{s, worthPerMM * s.Length()})
	}
	return marks
}
