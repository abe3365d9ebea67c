// Package testcard makes the drawings by which a person calibrates an arm.
package testcard

import (
	"fmt"
	"math"

	"github.com/devicemcp/devicemcp/lineus/internal/device/motion"
	"github.com/devicemcp/devicemcp/lineus/internal/drawing/plan"
	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/font"
)

// MakersReach is the arm's full radius in machine units, which Reach draws close to.
const MakersReach = 1950

// Orientation is the page's outline and an F at its top left.
func Orientation(a motion.Arm) []geom.Stroke {
	return []geom.Stroke{a.Page().Outline(), {{X: 4, Y: 16}, {X: 4, Y: 4}, {X: 12, Y: 4}}, {{X: 4, Y: 10}, {X: 10, Y: 10}}}
}

// label writes a number in 3.5 mm digits, from a point on its baseline.
func label(face *font.Face, number int, at geom.Point) []geom.Stroke {
	strokes, _ := font.Set([]font.Line{{Text: fmt.Sprint(number), Face: face}}, font.Layout{})
	return plan.Thin(geom.Translation(at).After(geom.Scaling(3.5, 3.5)).Moved(strokes), plan.MinStepMM)
}

// rows spreads n baselines down the page.
func rows(a motion.Arm, i, n int) float64 { return a.Page().Max.Y * (float64(i) + 0.75) / float64(n) }

// Pen is a row of dashes across the page at each of several pen heights, beside its number.
func Pen(a motion.Arm, face *font.Face) []motion.Program {
	heights := []int{0, 150, 225, 300, 375, 450}
	card := a.Compile(nil, a.Speed(nil))
	for i, z := range heights {
		v := rows(a, i, len(heights))
		var dashes []geom.Stroke
		for u := 16.0; u+8 <= a.Page().Max.X; u += 11 {
			dashes = append(dashes, geom.Stroke{{X: u, Y: v - 2}, {X: u + 8, Y: v - 2}})
		}
		trial := a
		trial.PenDownZ, trial.PenPlane = z, motion.Plane{}
		card.Strokes = append(card.Strokes, a.Compile(label(face, z, geom.Point{X: 2, Y: v}), card.Speed).Strokes...)
		card.Strokes = append(card.Strokes, trial.Compile(dashes, card.Speed).Strokes...)
	}
	return []motion.Program{card}
}

// Corners is a square and a zigzag at each of several speeds, beside its number.
func Corners(a motion.Arm, face *font.Face) (cards []motion.Program) {
	speeds := []int{2, 5, 10, 20, 30}
	a.MinSpeed = speeds[0]
	for i, speed := range speeds {
		v := rows(a, i, len(speeds))
		var zigzag geom.Stroke
		for j := range 7 {
			zigzag = append(zigzag, geom.Point{X: 24 + 3*float64(j), Y: v - 6*float64(j%2)})
		}
		square := geom.Rect{Min: geom.Point{X: 14, Y: v - 6}, Max: geom.Point{X: 20, Y: v}}.Outline()
		cards = append(cards, a.Compile(append(label(face, speed, geom.Point{X: 2, Y: v}), square, zigzag), speed))
	}
	return cards
}

// Radii are those of Reach's arcs, in machine units.
var Radii = []int{1750, 1800, 1850, 1900, 1940}

// Reach is a short arc to the left, ahead and to the right at each of Radii, from the inside out.
func Reach(a motion.Arm, _ *font.Face) []motion.Program {
	var arcs []geom.Stroke
	for _, radius := range Radii {
		for _, middle := range []float64{-40, 0, 40} {
			var arc geom.Stroke
			for degrees := middle - 4; degrees <= middle+4; degrees++ {
				sin, cos := math.Sincos(degrees * math.Pi / 180)
				arc = append(arc, a.ToPage(motion.Pos{X: int(float64(radius) * cos), Y: int(float64(radius) * sin)}))
			}
			arcs = append(arcs, arc)
		}
	}
	return []motion.Program{a.Compile(arcs, a.Speed(nil))}
}
