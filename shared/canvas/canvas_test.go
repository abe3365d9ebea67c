package canvas

import (
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type path = []Point

var pen = Pen{Color: color.Black, Width: 4}

// ink returns the black area in square pixels, and its bounds.
func ink(c *Canvas) (area float64, bounds image.Rectangle) {
	for y := range c.Rect.Dy() {
		for x := range c.Rect.Dx() {
			if dark := 1 - float64(c.RGBAAt(x, y).R)/255; dark > 0 {
				area, bounds = area+dark, bounds.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return area, bounds
}

func TestInkCoversTheRightArea(t *testing.T) {
	for name, tc := range map[string]struct {
		draw func(*Canvas)
		area float64
	}{
		"line": {func(c *Canvas) { c.Stroke(pen, path{{10, 10}, {70, 90}}) }, 400 + 4*math.Pi},
		"both ways": {
			func(c *Canvas) { c.Stroke(pen, path{{10, 10}, {90, 10}}, path{{90, 10}, {10, 10}}) },
			320 + 4*math.Pi,
		},
		"dots":    {func(c *Canvas) { c.Stroke(pen, path{{10, 10}}, path{{30, 30}, {30, 30}}, nil) }, 8 * math.Pi},
		"hairpin": {func(c *Canvas) { c.Stroke(pen, path{{10, 10}, {90, 10}, {50, 10}}) }, 320 + 4*math.Pi},
		"dashes": {
			func(c *Canvas) { c.Stroke(Pen{color.Black, 4, []float64{10}}, path{{10, 10}, {35, 10}, {78, 10}}) },
			152 + 16*math.Pi,
		},
		"far ends":   {func(c *Canvas) { c.Stroke(pen, path{{-1e12, 50}, {1e12, 50}}) }, 400},
		"not finite": {func(c *Canvas) { c.Stroke(pen, path{{math.NaN(), 0}, {-9, 50}, {109, 50}, {math.Inf(1), 0}}) }, 400},
		"disc":       {func(c *Canvas) { c.Fill(color.Black, Circle(Point{50, 50}, 30)) }, 900 * math.Pi},
		"huge fill":  {func(c *Canvas) { c.Fill(color.Black, Rect(-1e9, -1e9, 2e9, 1e9+20)) }, 2000},
		"hole": {func(c *Canvas) {
			c.Fill(color.Black, Rect(10, 10, 50, 50), Rect(40, 20, -20, 20))
		}, 2100},
	} {
		c := New(100, 100, color.White)
		tc.draw(c)
		area, _ := ink(c)
		assert.InEpsilon(t, tc.area, area, 0.03, name)
	}
}

func TestEveryPointOfAScribbleIsInked(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		scribble := path{{50, 50}}
		for range 20 {
			last, step := scribble[len(scribble)-1], math.Pow(10, random.Float64()*3-2)
			scribble = append(scribble, Point{last.X + random.NormFloat64()*step, last.Y + random.NormFloat64()*step})
		}
		c := New(100, 100, color.White)
		c.Stroke(pen, scribble)
		for _, p := range scribble {
			require.Less(t, c.RGBAAt(int(p.X), int(p.Y)).R, uint8(40), "%v in %v", p, scribble)
		}
	}
}

func TestTextStandsAtItsAnchor(t *testing.T) {
	for align, share := range map[Align]float64{Left: 0, Center: 0.5, Right: 1} {
		c := New(200, 60, color.White)
		font := Font{Size: 20, Color: color.Black, Align: align, Halo: color.White}
		c.Text(font, Point{100, 40}, "HEH")
		_, bounds := ink(c)
		assert.InDelta(t, 100-share*c.TextWidth(font, "HEH"), bounds.Min.X, 3)
		assert.Equal(t, 40, bounds.Max.Y)
	}
}

func TestALongThinLineKeepsItsWidth(t *testing.T) {
	const width = 0.8
	for across := 60.0; across < 60.1; across += 0.002 { // round a slope of 1 in 8, where rounding may part its edges
		c := New(100, 500, color.White)
		c.Stroke(Pen{Color: color.Black, Width: width}, path{{10, 10.3}, {10 + across, 490.6}})
		area, _ := ink(c)
		require.InEpsilon(t, width*math.Hypot(across, 480.3), area, 0.1, "%g across", across)
	}
}
