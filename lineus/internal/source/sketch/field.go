package sketch

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// field is a number for each pixel. Pixel (x, y) has its centre at (x + 0.5, y + 0.5).
type field struct {
	width, height int
	v             []float64
}

func newField(width, height int) field { return field{width, height, make([]float64, width*height)} }

// derive returns a field of the same size, made pixel by pixel.
func (f field) derive(value func(i int) float64) field {
	made := newField(f.width, f.height)
	for i := range made.v {
		made.v[i] = value(i)
	}
	return made
}

func (f field) centre(i int) geom.Point {
	return geom.Point{X: float64(i%f.width) + 0.5, Y: float64(i/f.width) + 0.5}
}

// pixel returns the value at a pixel, or at the nearest one to it.
func (f field) pixel(x, y int) float64 {
	return f.v[min(max(y, 0), f.height-1)*f.width+min(max(x, 0), f.width-1)]
}

func (f field) at(p geom.Point) float64 { return f.pixel(int(p.X), int(p.Y)) }

// between returns the value at a place, interpolated.
func (f field) between(p geom.Point) float64 {
	left, top := math.Floor(p.X-0.5), math.Floor(p.Y-0.5)
	x, y := int(left), int(top)
	across, down := p.X-0.5-left, p.Y-0.5-top
	upper := lerp(f.pixel(x, y), f.pixel(x+1, y), across)
	return lerp(upper, lerp(f.pixel(x, y+1), f.pixel(x+1, y+1), across), down)
}

// slope returns the change in a pixel's width, to the right and downwards.
func (f field) slope(i int) geom.Point {
	x, y := i%f.width, i/f.width
	return geom.Point{X: f.pixel(x+1, y) - f.pixel(x-1, y), Y: f.pixel(x, y+1) - f.pixel(x, y-1)}.Scale(0.5)
}

// blur returns the field smoothed by about a Gaussian of this deviation, in pixels.
func (f field) blur(sigma float64) field {
	// Three running means, whose end samples count in part so that any width can be had.
	const passes = 3
	variance := sigma * sigma / passes
	radius := math.Floor(math.Sqrt(12*variance+1)/2 - 0.5)
	ends := (2*radius + 1) * (radius*(radius+1) - 3*variance) / (6 * (variance - (radius+1)*(radius+1)))
	blurred := field{f.width, f.height, slices.Clone(f.v)}
	line, spare := make([]float64, max(f.width, f.height)), make([]float64, max(f.width, f.height))
	smooth := func(start, n, stride int) {
		from, to := line[:n], spare[:n]
		for i := range from {
			from[i] = blurred.v[start+i*stride]
		}
		for range passes {
			runningMean(from, to, int(radius), ends)
			from, to = to, from
		}
		for i, value := range from {
			blurred.v[start+i*stride] = value
		}
	}
	for y := range f.height {
		smooth(y*f.width, f.width, 1)
	}
	for x := range f.width {
		smooth(x, f.height, f.width)
	}
	return blurred
}

func runningMean(from, to []float64, radius int, ends float64) {
	value := func(i int) float64 { return from[min(max(i, 0), len(from)-1)] }
	sum := 0.0
	for i := -radius; i <= radius; i++ {
		sum += value(i)
	}
	share := 1 / (float64(2*radius+1) + 2*ends)
	for i := range to {
		next := value(i + radius + 1)
		to[i] = (sum + ends*(value(i-radius-1)+next)) * share
		sum += next - value(i-radius)
	}
}

// quantiles returns a function that gives the value below which a share of some pixels lie.
func (f field) quantiles(among func(i int) bool) func(share float64) float64 {
	const stride = 7 // a sample is enough
	var values []float64
	for i := 0; i < len(f.v); i += stride {
		if among(i) {
			values = append(values, f.v[i])
		}
	}
	if len(values) == 0 {
		values = slices.Clone(f.v)
	}
	slices.Sort(values)
	return func(share float64) float64 { return values[int(clamp(share, 0, 1)*float64(len(values)-1))] }
}

// inverse returns what a field of shares leaves of 1.
func (f field) inverse() field { return f.derive(func(i int) float64 { return 1 - f.v[i] }) }

// meanOver returns the mean, with each pixel weighted by another field.
func (f field) meanOver(weights field) float64 {
	sum, total := 0.0, 1e-9
	for i, weight := range weights.v {
		sum += weight * f.v[i]
		total += weight
	}
	return sum / total
}

func everywhere(int) bool { return true }

// depth returns how far each pixel is inside the area where the field is above 0, in pixels.
func (f field) depth() field { return f.depthFrom(outside) }

// depthWithin is depth, but the area goes on beyond the field's edge.
func (f field) depthWithin() field { return f.depthFrom(math.Inf(1)) }

// fromCore returns how far each pixel is from any that is over radius deep in the area.
// Those within radius make up the area without its narrow parts.
func (f field) fromCore(radius float64) field {
	depth := f.depthWithin()
	return f.derive(func(i int) float64 { return radius - depth.v[i] }).depthWithin()
}

// outside is the depth of a pixel next to the area.
const outside = -0.5

func (f field) depthFrom(beyondEdge float64) field {
	d := f.derive(func(i int) float64 {
		if f.v[i] > 0 {
			return math.Inf(1)
		}
		return outside
	})
	get := func(x, y int) float64 {
		if x < 0 || y < 0 || x >= f.width || y >= f.height {
			return beyondEdge
		}
		return d.v[y*f.width+x]
	}
	relax := func(i, back int) {
		x, y := i%f.width, i/f.width
		straight := min(get(x+back, y), get(x, y+back)) + 1
		diagonal := min(get(x-1, y+back), get(x+1, y+back)) + math.Sqrt2
		d.v[i] = min(d.v[i], straight, diagonal)
	}
	for i := range d.v {
		relax(i, -1)
	}
	for i := len(d.v) - 1; i >= 0; i-- {
		relax(i, 1)
	}
	return d
}

func lerp(a, b, t float64) float64 { return a + (b-a)*t }

func clamp(v, low, high float64) float64 { return min(max(v, low), high) }

// ramp goes smoothly from 0 to 1 as v goes from one value to another.
func ramp(v, from, to float64) float64 {
	t := clamp((v-from)/(to-from), 0, 1)
	return t * t * (3 - 2*t)
}
