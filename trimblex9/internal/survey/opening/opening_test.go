//go:build !race

package opening_test

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/opening"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

func wallWith(windows ...world.Window) world.Site {
	var site world.Site
	site.Build(world.Wall{To: geom.XY{10, 0}, Top: 5, Lean: 0.003, Windows: windows})
	return site
}

// closeUp scans a window with a margin round it: left, right, and above and below.
func closeUp(site world.Site, sc sitetest.Scanner, w world.Window, left, right, margin float64) station.Source {
	view, back := sc.View(), sc.Pose.Inverse().Motion()
	centre, _, _ := view.Pixel(back.Point(geom.Vec{X: w.X, Z: w.Z}))
	var box geom.Bounds
	for _, x := range []float64{w.X - left, w.X + w.Width/2, w.X + w.Width + right} {
		for _, z := range []float64{w.Z - margin, w.Z + w.Height + margin} {
			px, py, _ := view.Pixel(back.Point(geom.Vec{X: x, Z: z}))
			box.Add(geom.XY{centre + math.Remainder(px-centre, float64(view.Width)), py})
		}
	}
	return sitetest.Area(site, sc, box.Min[0], box.Min[1], box.Max[0], box.Max[1])
}

func measure(t *testing.T, source station.Source) report.Opening {
	t.Helper()
	o, evidence, err := opening.Measure(t.Context(), source)
	require.NoError(t, err)
	require.NotEqual(t, image.Rectangle{}, evidence.Bounds())
	return o
}

func errorMM(t *testing.T, o report.Opening, w world.Window) float64 {
	t.Helper()
	require.Len(t, o.Values, 2, "%+v", failed(o))
	return 1000 * max(math.Abs(o.Values[0].ValueM-w.Width), math.Abs(o.Values[1].ValueM-w.Height))
}

func failed(o report.Opening) (names []string) {
	for _, c := range o.Checks {
		if !c.OK {
			names = append(names, c.Name)
		}
	}
	return names
}

func TestSizesAndUncertainties(t *testing.T) {
	for name, c := range map[string]struct{ step, limitMM float64 }{"close-up": {0.0005, 3}, "quickest mode": {0.0015, math.Inf(1)}} {
		t.Run(name, func(t *testing.T) {
			trials, covered, within3, worst := sitetest.Seeds(4), 0, 0, 0.0
			for seed := range trials {
				between := sitetest.Between(seed)
				w := world.Window{
					X:      4,
					Z:      between(0.7, 2.5),
					Width:  between(0.5, 2),
					Height: between(0.6, 1.6),
					Trim:   seed%2 == 0,
					Glass:  seed%4 < 2,
				}
				site, distance, margin := wallWith(w), between(2.5, 8), between(0.13, 0.4)
				sc := sitetest.Tripod(site, geom.XY{4.5 + distance*between(-0.7, 0.7), -distance}, c.step, seed)
				o := measure(t, closeUp(site, sc, w, margin, margin, margin))
				off := errorMM(t, o, w)
				assert.LessOrEqual(t, off, c.limitMM, "seed %d", seed)
				worst = max(worst, off)
				if off <= float64(*o.UncertaintyMM) {
					covered++
				}
				if off <= 3 {
					within3++
				}
			}
			t.Logf("of %d: %d within 3 mm, %d within their uncertainty; worst %.1f mm", trials, within3, covered, worst)
			assert.GreaterOrEqual(t, float64(covered), 0.95*float64(trials))
		})
	}
}

func TestAwkwardWindows(t *testing.T) {
	w := world.Window{X: 4, Z: 1, Width: 1.2, Height: 1.1}
	trimmed := w
	trimmed.Trim = true
	for name, c := range map[string]struct {
		window world.Window
		margin float64
		add    func(*world.Site)
	}{
		"little wall in view":     {w, 0.1, func(*world.Site) {}},
		"little but trim in view": {trimmed, 0.11, func(*world.Site) {}},
		"mullion":                 {w, 0.3, func(s *world.Site) { s.Block(geom.XY{4.6, 0.1}, 0, geom.XY{0.06, 0.06}, 1, 2.1) }},
		"vase on the sill":        {w, 0.3, func(s *world.Site) { s.Block(geom.XY{4.3, 0.04}, 0, geom.XY{0.12, 0.08}, 1, 1.3) }},
		"lamp in front":           {w, 0.3, func(s *world.Site) { s.Block(geom.XY{4.5, -1}, 0, geom.XY{0.04, 0.04}, 0, 1.5) }},
		"siding": {trimmed, 0.4, func(s *world.Site) {
			for z := 0.0; z < 3; z += 0.15 {
				for _, x := range [][2]float64{{0, 3.91}, {5.29, 10}} {
					s.Block(geom.XY{(x[0] + x[1]) / 2, -0.005}, 0, geom.XY{x[1] - x[0], 0.01}, z, z+0.06).Lean = -0.003
				}
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			site := wallWith(c.window)
			c.add(&site)
			sc := sitetest.Tripod(site, geom.XY{4, -3.5}, 0.001, 1)
			assert.LessOrEqual(
				t,
				errorMM(t, measure(t, closeUp(site, sc, c.window, c.margin, c.margin, c.margin)), c.window),
				3.0,
			)
		})
	}
}

func TestDoors(t *testing.T) {
	door := world.Window{X: 4, Width: 0.9, Height: 2.05}
	scan := func(add func(*world.Site)) report.Opening {
		var site world.Site
		site.Block(geom.XY{2, 0.05}, 0, geom.XY{4, 0.1}, 0, 3)
		site.Block(geom.XY{6.9, 0.05}, 0, geom.XY{4, 0.1}, 0, 3)
		site.Block(geom.XY{4.45, 0.05}, 0, geom.XY{0.9, 0.1}, door.Height, 3)
		add(&site)
		return measure(t, closeUp(site, sitetest.Tripod(site, geom.XY{4.3, -2.6}, 0.002, 1), door, 0.4, 0.4, 0.35))
	}
	leafAt := func(x float64) func(*world.Site) {
		return func(s *world.Site) { s.Block(geom.XY{x, -0.45}, 0, geom.XY{0.04, 0.9}, 0, 2.04) }
	}
	for name, add := range map[string]func(*world.Site){
		"bare":               func(*world.Site) {},
		"shut":               func(s *world.Site) { s.Block(geom.XY{4.45, 0.07}, 0, geom.XY{0.9, 0.04}, 0, 2.05) },
		"leaf by the jamb":   leafAt(4.94),
		"skirting and frame": skirted,
	} {
		assert.LessOrEqual(t, errorMM(t, scan(add), door), 3.0, name)
	}
	assert.Contains(t, failed(scan(leafAt(4.88))), "edges", "a leaf in the hole is no edge of it")
}

func skirted(s *world.Site) {
	for _, x := range []float64{3.965, 4.935} {
		s.Block(geom.XY{x, -0.01}, 0, geom.XY{0.07, 0.02}, 0, 2.12)
	}
	s.Block(geom.XY{4.45, -0.01}, 0, geom.XY{0.9, 0.02}, 2.05, 2.12)
	s.Block(geom.XY{2, -0.008}, 0, geom.XY{3.9, 0.016}, 0, 0.12)
	s.Block(geom.XY{6.9, -0.008}, 0, geom.XY{3.9, 0.016}, 0, 0.12)
}

func TestPointsThatAreNotInTheOrderScanned(t *testing.T) {
	w := world.Window{X: 4, Z: 1, Width: 1.2, Height: 1.1, Glass: true}
	site := wallWith(w)
	var all []geom.Vec
	source := closeUp(site, sitetest.Tripod(site, geom.XY{4, -3.5}, 0.0015, 1), w, 0.3, 0.3, 0.3)
	require.NoError(t, source(t.Context(), func(points []geom.Vec) error {
		all = append(all, points...)
		return nil
	}))
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	assert.LessOrEqual(t, errorMM(t, measure(t, station.Points(all)), w), 5.0)

	thin := measure(t, station.Points(all[:len(all)/200]))
	assert.Equal(t, []string{"spacing"}, failed(thin), "the one cause is named")
}

func TestAWholeDomeAndABoxInIt(t *testing.T) {
	large, small := world.Window{
		X:      2,
		Z:      1,
		Width:  1.4,
		Height: 1.2,
	}, world.Window{
		X:      5,
		Z:      1.2,
		Width:  0.8,
		Height: 0.9,
		Glass:  true,
	}
	site := wallWith(large, small)
	site.Build(world.Wall{From: geom.XY{12, -5}, To: geom.XY{-2, -5}, Top: 5})
	sc := sitetest.Tripod(site, geom.XY{4, -2.5}, 0.003, 2)
	o := measure(t, sitetest.Dome(site, sc))
	assert.LessOrEqual(t, errorMM(t, o, large), float64(*o.UncertaintyMM))

	view, back := sc.View(), sc.Pose.Inverse().Motion()
	x0, y0, _ := view.Pixel(back.Point(geom.Vec{X: 4.8, Z: 2.3}))
	x1, y1, _ := view.Pixel(back.Point(geom.Vec{X: 6, Z: 0.9}))
	o = measure(t, view.Crop(sitetest.Dome(site, sc), int(x0), int(y0), int(x1), int(y1), 0.017))
	assert.LessOrEqual(t, errorMM(t, o, small), float64(*o.UncertaintyMM))
}

func TestFailedChecksGiveNoNumber(t *testing.T) {
	w := world.Window{X: 4, Z: 1, Width: 1.2, Height: 1.1}
	site := wallWith(w)
	sc := sitetest.Tripod(site, geom.XY{4.4, -3}, 0.0015, 3)
	unmeasured := func(o report.Opening, check string) {
		t.Helper()
		assert.Contains(t, failed(o), check)
		assert.Nil(t, o.WidthMM)
		assert.Nil(t, o.HeightMM)
		assert.Empty(t, o.Values)
	}

	cut := measure(t, closeUp(site, sc, w, 0.3, -0.2, 0.3))
	unmeasured(cut, "margins")
	assert.True(t, cut.Details.Sides.Left.OK)
	assert.False(t, cut.Details.Sides.Right.OK)

	panel := wallWith()
	panel.Block(geom.XY{4.6, -0.015}, 0, geom.XY{1.2, 0.01}, 1, 2.1).Glass = true
	unmeasured(measure(t, closeUp(panel, sc, w, 0.3, 0.3, 0.3)), "depth")

	far := sitetest.Tripod(site, geom.XY{4.4, -12}, 0.004, 3)
	unmeasured(measure(t, closeUp(site, far, w, 0.6, 0.6, 0.6)), "edges")

	site.Block(geom.XY{5.3, -0.3}, 0, geom.XY{0.6, 0.05}, 0, 2.6) // a curtain over one side
	unmeasured(measure(t, closeUp(site, sc, w, 0.4, 0.7, 0.4)), "opening_bounded")

	for _, source := range []station.Source{closeUp(wallWith(), sc, w, 0, 0, 0), station.Points(nil)} {
		_, _, err := opening.Measure(t.Context(), source)
		assert.ErrorIs(t, err, opening.ErrNotFound)
	}
}
