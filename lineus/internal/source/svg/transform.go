package svg

import (
	"math"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// readTransform reads a transform list, as an attribute or as CSS.
func readTransform(text string, x, y ruler) (m geom.Matrix, ok bool) {
	for m = geom.Identity; text != "" && text != "none"; text = strings.TrimLeft(text, ", \t\r\n") {
		name, rest, _ := strings.Cut(text, "(")
		var arguments string
		arguments, text, ok = strings.Cut(rest, ")")
		if !ok {
			return geom.Identity, false
		}
		next, ok := readFunction(strings.TrimSpace(name), &scanner{arguments}, x, y)
		if !ok {
			return geom.Identity, false
		}
		m = m.After(next)
	}
	return m, true
}

func readFunction(name string, s *scanner, x, y ruler) (geom.Matrix, bool) {
	var n [6]float64
	count := 0
	for ; count < len(n) && !s.done(); count++ {
		var ok bool
		switch {
		case strings.HasPrefix(name, "skew") || name == "rotate" && count == 0:
			n[count], ok = s.angle()
		case name == "translate" && count == 1 || name == "translatey":
			n[count], ok = y.read(s)
		case strings.HasPrefix(name, "translate"):
			n[count], ok = x.read(s)
		default:
			n[count], ok = ruler{percentOf: 1}.read(s)
		}
		if !ok {
			return geom.Identity, false
		}
	}
	one, two := count == 1, count == 1 || count == 2
	switch name {
	case "matrix":
		return geom.Matrix{A: n[0], B: n[1], C: n[2], D: n[3], E: n[4], F: n[5]}, count == 6 && s.done()
	case "translate", "translatex":
		return geom.Translation(geom.Point{X: n[0], Y: n[1]}), two
	case "translatey":
		return geom.Translation(geom.Point{Y: n[0]}), one
	case "scale":
		return geom.Scaling(n[0], n[max(count-1, 0)]), two
	case "scalex":
		return geom.Scaling(n[0], 1), one
	case "scaley":
		return geom.Scaling(1, n[0]), one
	case "rotate":
		return geom.Rotation(n[0]).About(geom.Point{X: n[1], Y: n[2]}), one || count == 3
	case "skew", "skewx":
		return geom.Matrix{A: 1, B: math.Tan(n[1]), C: math.Tan(n[0]), D: 1}, two
	case "skewy":
		return geom.Matrix{A: 1, B: math.Tan(n[0]), D: 1}, one
	}
	return geom.Identity, false
}

// readOrigin reads a transform-origin within a box.
func readOrigin(text string, box geom.Rect, em float64) geom.Point {
	if text == "" {
		return box.Min
	}
	words := append(strings.Fields(text), "center", "center")
	if words[0] == "top" || words[0] == "bottom" || words[1] == "left" || words[1] == "right" {
		words[0], words[1] = words[1], words[0]
	}
	keywords := strings.NewReplacer("left", "0", "top", "0", "center", "50%", "right", "100%", "bottom", "100%")
	size := box.Max.Sub(box.Min)
	x, _ := ruler{size.X, em}.length(keywords.Replace(words[0]))
	y, _ := ruler{size.Y, em}.length(keywords.Replace(words[1]))
	return box.Min.Add(geom.Point{X: x, Y: y})
}

// viewOf returns the transform from an element's viewBox to a viewport of the
// given size, and the viewBox's own size. Without a viewBox nothing changes.
func viewOf(n *node, size geom.Point) (geom.Matrix, geom.Point) {
	corner, inner, given := viewBox(n)
	if !given {
		return geom.Identity, size
	}
	sx, sy := size.X/inner.X, size.Y/inner.Y
	ratio := n.attr("preserveAspectRatio")
	switch {
	case strings.Contains(ratio, "none"):
	case strings.Contains(ratio, "slice"):
		sx, sy = max(sx, sy), max(sx, sy)
	default:
		sx, sy = min(sx, sy), min(sx, sy)
	}
	align := func(axis string) float64 {
		if strings.Contains(ratio, axis+"Min") {
			return 0
		} else if strings.Contains(ratio, axis+"Max") {
			return 1
		}
		return 0.5
	}
	spare := geom.Point{X: align("x") * (size.X - sx*inner.X), Y: align("Y") * (size.Y - sy*inner.Y)}
	return geom.Translation(spare).After(geom.Scaling(sx, sy)).After(geom.Translation(corner.Scale(-1))), inner
}

func viewBox(n *node) (corner, size geom.Point, given bool) {
	v := ruler{}.lengths(n.attr("viewBox"))
	if len(v) != 4 || v[2] <= 0 || v[3] <= 0 {
		return corner, size, false
	}
	return geom.Point{X: v[0], Y: v[1]}, geom.Point{X: v[2], Y: v[3]}, true
}
