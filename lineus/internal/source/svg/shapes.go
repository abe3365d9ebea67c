package svg

import (
	"fmt"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// shape returns the path of a basic shape or a <path>. isShape is false for other elements.
func (w *walker) shape(n *node, f *frame) (p path, isShape bool) {
	x, y := f.across(), f.down()
	get := func(r ruler, name string) float64 {
		text := geometry(n, name)
		value, given := r.length(text)
		if given {
			return value
		}
		if text != "" && text != "auto" {
			w.warn.leftOut(fmt.Sprintf("the length %.30q, which is not understood and counts as 0", text))
		}
		return 0
	}
	point := func(xName, yName string) geom.Point { return geom.Point{X: get(x, xName), Y: get(y, yName)} }
	// A radius that is missing or negative takes the other one's value.
	radii := func() geom.Point {
		rx, hasX := lengthOf(n, x, "rx")
		ry, hasY := lengthOf(n, y, "ry")
		if !hasX || rx < 0 {
			rx = max(ry, 0)
		}
		if !hasY || ry < 0 {
			ry = rx
		}
		return geom.Point{X: rx, Y: ry}
	}
	switch n.name {
	case "path":
		data := strings.Trim(strings.TrimPrefix(n.property("d"), "path("), `"') `) // CSS wraps it
		p, whole := readPath(data)
		w.spend(len(data) / 4)
		if !whole && data != "none" {
			w.warn.leftOut("the rest of a path, after an error in its data")
		}
		return p, true
	case "line":
		p.moveTo(point("x1", "y1"))
		p.lineTo(point("x2", "y2"))
	case "polyline", "polygon":
		p, whole := readPoints(n.attr("points"))
		w.spend(len(n.attr("points")) / 4)
		if !whole {
			w.warn.leftOut("the rest of a <" + n.name + ">, after an error in its points")
		}
		if n.name == "polygon" && len(p) > 0 && len(p[0].segments) > 0 {
			p.close()
		}
		return p, true
	case "rect":
		p = rectangle(point("x", "y"), point("width", "height"), radii())
	case "circle":
		r := get(f.diagonal(), "r")
		p = ellipse(point("cx", "cy"), geom.Point{X: r, Y: r})
	case "ellipse":
		p = ellipse(point("cx", "cy"), radii())
	default:
		return nil, false
	}
	return p, true
}

// geometry returns an attribute that CSS may set too.
func geometry(n *node, name string) string {
	text := n.attr(name)
	for _, d := range n.css {
		if d.name == name && (n.name == "rect" || n.name == "circle" || n.name == "ellipse") {
			text = d.value
		}
	}
	return text
}

func lengthOf(n *node, r ruler, name string) (value float64, given bool) {
	value, given = r.length(geometry(n, name))
	if !given {
		return 0, false
	}
	return value, true
}

func readPoints(text string) (p path, whole bool) {
	for s := (scanner{text}); !s.done(); {
		x, _ := s.number()
		y, ok := s.number()
		switch {
		case !ok:
			return p, false
		case len(p) == 0:
			p.moveTo(geom.Point{X: x, Y: y})
		default:
			p.lineTo(geom.Point{X: x, Y: y})
		}
	}
	return p, true
}

func rectangle(corner, size, radii geom.Point) (p path) {
	if size.X <= 0 || size.Y <= 0 {
		return nil
	}
	rx, ry := min(radii.X, size.X/2), min(radii.Y, size.Y/2)
	if rx == 0 || ry == 0 {
		rx, ry = 0, 0
	}
	at := func(x, y float64) geom.Point { return corner.Add(geom.Point{X: x, Y: y}) }
	p.moveTo(at(rx, 0))
	for _, side := range [4][2]geom.Point{
		{at(size.X-rx, 0), at(size.X, ry)}, {at(size.X, size.Y-ry), at(size.X-rx, size.Y)},
		{at(rx, size.Y), at(0, size.Y-ry)}, {at(0, ry), at(rx, 0)},
	} {
		p.lineTo(side[0])
		p.arcTo(rx, ry, 0, false, true, side[1])
	}
	p.close()
	return p
}

func ellipse(centre, radii geom.Point) (p path) {
	if radii.X <= 0 || radii.Y <= 0 {
		return nil
	}
	p.moveTo(centre.Add(geom.Point{X: radii.X}))
	for _, to := range []geom.Point{{Y: radii.Y}, {X: -radii.X}, {Y: -radii.Y}, {X: radii.X}} {
		p.arcTo(radii.X, radii.Y, 0, false, true, centre.Add(to))
	}
	p.close()
	return p
}
