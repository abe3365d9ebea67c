// Package stipple turns a picture's tones into dots.
package stipple

import (
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/bitmap"
)

// Options shape the dots. The tags hold the defaults.
type Options struct {
	Spacing float64 `json:"spacing" default:"0.6" min:"0.3" max:"20" desc:"Millimetres on paper between dots in solid black. Each dot takes about 0.4 s."`
	Gamma   float64 `json:"gamma" default:"1.5" min:"0.2" max:"5" desc:"Dot density follows darkness to this power. Higher gives lighter mid-tones and more contrast."`
	Cutoff  float64 `json:"cutoff" default:"0.04" min:"0.01" max:"1" desc:"Where the density would be under this share of black's, the paper stays blank."`
	Invert  bool    `json:"invert" default:"false" desc:"Put the dots in the light parts, for a white pen on dark paper."`
	Seed    int64   `json:"seed" default:"0" desc:"Another seed gives another scatter of the same tones."`
}

const (
	dartsPerSpacing = 3    // along each axis
	maxDarts        = 2000 // along the longer side
)

// Dots returns one-point strokes, in millimetres, for a picture whose longer
// side is longSide mm, and the picture's frame. It is Poisson-disc sampling:
// no two dots are nearer than a radius that grows with the lightness.
func Dots(data []byte, longSide float64, o Options) (dots []geom.Stroke, frame geom.Rect, err error) {
	if valid := o.Spacing > 0 && o.Gamma > 0 && o.Cutoff >= 0.01 && longSide > 0; !valid {
		return nil, frame, errors.New("spacing, gamma and the size must be above 0, and cutoff at least 0.01")
	}
	darts := math.Ceil(longSide / o.Spacing * dartsPerSpacing)
	if darts > maxDarts {
		return nil, frame, fmt.Errorf("%.0f mm at spacing %g is too many dots; use a spacing of at least %.2f",
			longSide, o.Spacing, longSide*dartsPerSpacing/maxDarts+0.005)
	}
	grey, err := bitmap.Decode(data, int(darts))
	if err != nil {
		return nil, frame, err
	}
	pixel := longSide / darts
	for _, p := range throw(grey, radii(grey, o, o.Spacing/pixel), o.Seed) {
		dots = append(dots, geom.Stroke{p.Scale(pixel)})
	}
	if len(dots) == 0 {
		return nil, frame, errors.New(
			"the picture is too light or too flat to give any dots; lower cutoff or gamma, or set invert",
		)
	}
	frame.Max = geom.Point{X: float64(grey.Rect.Dx()), Y: float64(grey.Rect.Dy())}.Scale(pixel)
	return dots, frame, nil
}

// radii returns the disc radius for each grey level, or 0 for no dot. The
// picture's lightest tone counts as paper, so a dim photo has no grey ground.
func radii(grey *image.Gray, o Options, spacing float64) (table [256]float64) {
	light := func(level int) float64 {
		if o.Invert {
			return float64(255 - level)
		}
		return float64(level)
	}
	paper := 0.0
	for _, level := range grey.Pix {
		paper = max(paper, light(int(level)))
	}
	if paper < 128 { // nothing in it looks like paper
		paper = 255
	}
	for level := range table {
		if density := math.Pow(max(1-light(level)/paper, 0), o.Gamma); density >= o.Cutoff {
			table[level] = spacing / math.Sqrt(density)
		}
	}
	return table
}

type disc struct {
	at     geom.Point
	radius float64
}

// throw tries one dart in each pixel, in a seeded order.
func throw(grey *image.Gray, radii [256]float64, seed int64) (hits []geom.Point) {
	const cell = 2 * dartsPerSpacing
	width := grey.Rect.Dx()
	columns, rows := width/cell+1, grey.Rect.Dy()/cell+1
	grid := make([][]disc, columns*rows)
	// The smaller radius of a pair decides, which keeps dark edges crisp.
	crowded := func(d disc) bool {
		for y := max(int(d.at.Y-d.radius)/cell, 0); y <= min(int(d.at.Y+d.radius)/cell, rows-1); y++ {
			for x := max(int(d.at.X-d.radius)/cell, 0); x <= min(int(d.at.X+d.radius)/cell, columns-1); x++ {
				for _, other := range grid[y*columns+x] {
					if gap, r := d.at.Sub(other.at), min(d.radius, other.radius); gap.Dot(gap) < r*r {
						return true
					}
				}
			}
		}
		return false
	}
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	for _, i := range random.Perm(len(grey.Pix)) {
		d := disc{
			geom.Point{X: float64(i%width) + random.Float64(), Y: float64(i/width) + random.Float64()},
			radii[grey.Pix[i]],
		}
		if d.radius > 0 && !crowded(d) {
			home := int(d.at.Y)/cell*columns + int(d.at.X)/cell
			grid[home] = append(grid[home], d)
			hits = append(hits, d.at)
		}
	}
	return hits
}
