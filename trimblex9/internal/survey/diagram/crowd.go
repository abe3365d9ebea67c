package diagram

import (
	"math"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// crowd remembers what is on a picture, so that each label can find a free place.
type crowd struct {
	frame geom.Bounds   // labels stay inside
	taken []geom.Bounds // labels never cover these
	inked []geom.XY     // and cover as few of these as they can
}

func pt(p geom.XY) canvas.Point { return canvas.Point{X: p[0], Y: p[1]} }

func path(points ...geom.XY) []canvas.Point {
	converted := make([]canvas.Point, len(points))
	for i, p := range points {
		converted[i] = pt(p)
	}
	return converted
}

func boxAt(centre, size geom.XY) geom.Bounds {
	return geom.Bounds{Min: centre.Sub(size.Scale(0.5)), Max: centre.Add(size.Scale(0.5)), Filled: true}
}

func ring(b geom.Bounds) []canvas.Point {
	return canvas.Rect(b.Min[0], b.Min[1], b.Size()[0], b.Size()[1])
}

// nearestIn returns the point of a box nearest to p.
func nearestIn(b geom.Bounds, p geom.XY) geom.XY {
	return geom.XY{min(max(p[0], b.Min[0]), b.Max[0]), min(max(p[1], b.Min[1]), b.Max[1])}
}

// ink records a line that labels should keep off.
func (c *crowd) ink(from, to geom.XY) {
	steps := int(min(from.Dist(to), 4000)/10) + 1
	for i := range steps + 1 {
		c.inked = append(c.inked, from.Add(to.Sub(from).Scale(float64(i)/float64(steps))))
	}
}

// place takes a free box of some size, from gap to reach pixels off an anchor, preferably in the
// direction way. It reports false if there is none.
func (c *crowd) place(anchor, way, size geom.XY, gap, reach float64) (geom.Bounds, bool) {
	best, least := geom.Bounds{}, math.Inf(1)
	for distance := gap; distance <= reach && distance-gap < least; distance += 14 {
		for turn := range 16 {
			dir := way.Turn(geom.Polar(float64(turn) * math.Pi / 8))
			toEdge := min(size[0]/2/math.Abs(dir[0]), size[1]/2/math.Abs(dir[1]))
			box := boxAt(anchor.Add(dir.Scale(distance+toEdge)), size)
			if cost := distance - gap + 12*(1-dir.Dot(way)); cost < least && c.free(box) {
				cost += 25 * float64(c.covers(box))
				if cost < least {
					best, least = box, cost
				}
			}
		}
	}
	if best.Filled {
		c.taken = append(c.taken, best.Grown(3))
	}
	return best, best.Filled
}

func (c *crowd) free(box geom.Bounds) bool {
	for _, t := range c.taken {
		if box.Min[0] < t.Max[0] && t.Min[0] < box.Max[0] && box.Min[1] < t.Max[1] && t.Min[1] < box.Max[1] {
			return false
		}
	}
	return c.frame.Holds(box.Min) && c.frame.Holds(box.Max)
}

func (c *crowd) covers(box geom.Bounds) (count int) {
	box = box.Grown(4)
	for _, p := range c.inked {
		if box.Holds(p) {
			count++
		}
	}
	return count
}

// label writes text beside an anchor, with a leader if it had to go far. Where there is no room it writes nothing.
func (d *Drawing) label(font canvas.Font, anchor, way geom.XY, s string, reach float64) {
	const gap = 12
	font.Align, font.Halo = canvas.Center, Paper
	wrapped := d.wrap(font, s, 280)
	box, ok := d.place(anchor, way, d.blockSize(font, wrapped), gap, reach)
	if !ok {
		return
	}
	if end := nearestIn(box, anchor); end.Dist(anchor) > 2*gap {
		d.Stroke(canvas.Pen{Color: font.Color, Width: 1.5}, path(anchor, end))
		d.ink(anchor, end)
	}
	d.block(font, box.Centre(), wrapped)
}

const lineHeight = 1.2 // of the font's size

func (d *Drawing) blockSize(font canvas.Font, wrapped []string) geom.XY {
	size := geom.XY{0, lineHeight * font.Size * float64(len(wrapped))}
	for _, line := range wrapped {
		size[0] = max(size[0], d.ruler.TextWidth(font, line))
	}
	return size
}

// block writes lines centred on a point.
func (d *Drawing) block(font canvas.Font, centre geom.XY, wrapped []string) {
	font.Align = canvas.Center
	for i, line := range wrapped {
		rise := (float64(i) - float64(len(wrapped)-1)/2) * lineHeight * font.Size
		d.Text(font, pt(centre.Add(geom.XY{0, rise + 0.36*font.Size})), line)
	}
}
