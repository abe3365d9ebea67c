// Package sitetest scans simulated sites straight into the survey, for its tests.
package sitetest

import (
	"context"
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Scanner is a tripod's place and settings.
type Scanner struct {
	Pose geom.Pose
	Step float64 // radians
	Seed uint64
}

// Tripod returns a scanner that stands on the ground, with a heading and height drawn from the seed.
func Tripod(site world.Site, at geom.XY, step float64, seed uint64) Scanner {
	return Scanner{site.Stand(at, seed).Pose, step, seed}
}

// View returns the view of a dome's preview.
func (sc Scanner) View() station.View {
	axes := world.Tripod{Pose: sc.Pose, Seed: sc.Seed}.Axes()
	return station.View{Width: 2082, Height: 815, StartHA: 3.5, SpanHA: 2 * math.Pi, SpanVA: 141 * geom.Degree, Axes: axes}
}

// Dome returns the source of a full dome.
func Dome(site world.Site, sc Scanner) station.Source {
	view := sc.View()
	return Area(site, sc, 0, 0, float64(view.Width), float64(view.Height))
}

// Area returns the source of the part of a dome between two corners of its preview, out to 30 m.
func Area(site world.Site, sc Scanner, x0, y0, x1, y1 float64) station.Source {
	view := sc.View()
	dx, dy := sc.Step/view.SpanHA*float64(view.Width), sc.Step/view.SpanVA*float64(view.Height)
	return func(ctx context.Context, visit func([]geom.Vec) error) error {
		caster := site.Caster(sc.Pose, 30, sc.Seed)
		var points []geom.Vec
		for x := x0; x < x1; x += dx {
			points = points[:0]
			beam := func(row float64) geom.Vec { return view.Direction(x, y0+row*dy) }
			caster.Fan(int(math.Ceil((y1-y0)/dy)), sc.Step, beam, func(_ int, direction geom.Vec, r world.Return) {
				if r.Range > 0 {
					points = append(points, direction.Scale(r.Range))
				}
			})
			if err := visit(points); err != nil {
				return err
			}
		}
		return ctx.Err()
	}
}

// TwoFloors returns a room of 8 by 6 m round the origin with another 2.8 m above it, and a scanner in each.
// Upstairs, a cupboard hides the east half of the north wall.
func TwoFloors(step float64) (site world.Site, down, up Scanner) {
	site.Block(geom.XY{}, 0, geom.XY{8.6, 6.6}, 2.6, 2.8)
	site.Block(geom.XY{}, 0, geom.XY{8.6, 6.6}, 5.4, 5.6)
	for _, side := range []float64{-1, 1} {
		site.Block(geom.XY{0, 3.1 * side}, 0, geom.XY{8.4, 0.2}, 0, 5.5)
		site.Block(geom.XY{4.1 * side, 0}, 0, geom.XY{0.2, 6.4}, 0, 5.5)
	}
	site.Block(geom.XY{2, 2.6}, 0, geom.XY{4, 0.8}, 2.8, 5.4)
	down = Scanner{Pose: geom.Pose{Shift: geom.Vec{X: -1, Z: 1.5}}, Step: step, Seed: 1}
	up = Scanner{Pose: geom.Pose{Shift: geom.Vec{X: -1, Z: 4.3}}, Step: step, Seed: 2}
	return site, down, up
}
