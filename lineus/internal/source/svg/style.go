package svg

import (
	"strings"
)

// style is an element's computed properties.
type style struct {
	inherited

	// The rest is the element's own.
	display, overflow               string
	opacity                         float64
	clipPath, mask, filter          string
	transform, origin, transformBox string
}

type inherited struct {
	fill, stroke, color                 paint
	fillOpacity, strokeOpacity          float64
	fillRule, clipRule                  string
	strokeWidth, dashOffset             string
	dashes, lineCap, lineJoin           string
	visibility                          string
	markers                             [3]string // start, mid, end
	family                              family
	fontSize                            float64
	anchor, baseline, space             string
	letterSpacing, wordSpacing          string
	letterCase, decoration              string
	writingMode, orientation, direction string
	textAlign, lineHeight               string
	variables                           *variable
}

// variable is a CSS custom property, in a list from the innermost out.
type variable struct {
	pair
	outer *variable
}

func initialStyle() style {
	return style{
		inherited: inherited{
			color:         black,
			fillOpacity:   1,
			strokeOpacity: 1,
			strokeWidth:   "1",
			fontSize:      16,
			family:        family{width: 1},
		},
		opacity: 1,
	}
}

// styleOf computes the style of n as a child of parent.
func (w *walker) styleOf(n *node, parent *style) style {
	s := style{inherited: parent.inherited, opacity: 1}
	w.spend(len(n.attrs) + len(n.css))
	for _, d := range n.css {
		if strings.HasPrefix(d.name, "--") {
			s.variables = &variable{d, s.variables}
		}
	}
	for _, declarations := range [][]pair{n.attrs, n.css} {
		for _, d := range declarations {
			if d.name != "d" && d.name != "points" {
				w.set(&s, parent, d.name, w.substitute(d.value, s.variables))
			}
		}
	}
	return s
}

// substitute replaces var(--name, fallback), where that is the whole value.
func (w *walker) substitute(value string, variables *variable) string {
	for range maxEntityDepth {
		inner, isVariable := strings.CutPrefix(value, "var(")
		if !isVariable {
			return value
		}
		name, fallback, _ := strings.Cut(strings.TrimSuffix(inner, ")"), ",")
		name, value = strings.TrimSpace(name), strings.TrimSpace(fallback)
		for v := variables; v != nil && w.spend(1); v = v.outer {
			if v.name == name {
				value = v.value
				break
			}
		}
	}
	return ""
}

// set applies one declaration. A wrong value is ignored, as CSS has it.
func (w *walker) set(s, parent *style, name, value string) {
	if value == "" {
		return
	}
	switch name {
	case "fill":
		assign(&s.fill, parent.fill, value, w.paint)
	case "stroke":
		assign(&s.stroke, parent.stroke, value, w.paint)
	case "color":
		assign(&s.color, parent.color, value, w.paint)
		if s.color.kind > solid {
			s.color = parent.color
		}
	case "opacity":
		assign(&s.opacity, parent.opacity, value, share)
	case "fill-opacity":
		assign(&s.fillOpacity, parent.fillOpacity, value, share)
	case "stroke-opacity":
		assign(&s.strokeOpacity, parent.strokeOpacity, value, share)
	case "font-size", "font":
		read := func(text string) (float64, bool) { return fontSize(text, name == "font", parent.fontSize) }
		assign(&s.fontSize, parent.fontSize, value, read)
		if name == "font" {
			assign(&s.family, parent.family, value, readFamily)
		}
	case "font-family":
		assign(&s.family, parent.family, value, readFamily)
	case "text-decoration", "text-decoration-line": // an inner element cannot take it off
		s.decoration = parent.decoration + " " + value[:min(len(value), 40)]
	case "marker":
		for _, place := range []string{"marker-start", "marker-mid", "marker-end"} {
			w.set(s, parent, place, value)
		}
	default:
		if field := s.text(name); field != nil {
			assign(field, *parent.text(name), value, func(text string) (string, bool) {
				if strings.Contains(text, "#") { // ids keep their case
					return text, true
				}
				return strings.ToLower(text), true
			})
		}
	}
}

func assign[T any](field *T, inheritedValue T, text string, read func(string) (T, bool)) {
	if text == "inherit" || text == "unset" {
		*field = inheritedValue
	} else if value, ok := read(text); ok {
		*field = value
	}
}

// text returns the field of a property that is kept as written, or nil.
func (s *style) text(name string) *string {
	switch name {
	case "display":
		return &s.display
	case "overflow":
		return &s.overflow
	case "visibility":
		return &s.visibility
	case "clip-path":
		return &s.clipPath
	case "mask":
		return &s.mask
	case "filter":
		return &s.filter
	case "transform":
		return &s.transform
	case "transform-origin":
		return &s.origin
	case "transform-box":
		return &s.transformBox
	case "fill-rule":
		return &s.fillRule
	case "clip-rule":
		return &s.clipRule
	case "stroke-width":
		return &s.strokeWidth
	case "stroke-dasharray":
		return &s.dashes
	case "stroke-dashoffset":
		return &s.dashOffset
	case "stroke-linecap":
		return &s.lineCap
	case "marker-start":
		return &s.markers[0]
	case "marker-mid":
		return &s.markers[1]
	case "marker-end":
		return &s.markers[2]
	case "text-anchor":
		return &s.anchor
	case "dominant-baseline", "alignment-baseline":
		return &s.baseline
	case "letter-spacing":
		return &s.letterSpacing
	case "word-spacing":
		return &s.wordSpacing
	case "text-transform":
		return &s.letterCase
	case "writing-mode":
		return &s.writingMode
	case "text-orientation":
		return &s.orientation
	case "direction":
		return &s.direction
	case "text-align":
		return &s.textAlign
	case "line-height":
		return &s.lineHeight
	case "stroke-linejoin":
		return &s.lineJoin
	case "xml:space", "white-space":
		return &s.space
	}
	return nil
}

func (s *style) visible() bool { return s.visibility != "hidden" && s.visibility != "collapse" }

var namedSizes = map[string]float64{
	"xx-small": 9, "x-small": 10, "small": 13, "medium": 16, "large": 18, "x-large": 24, "xx-large": 32,
}

// fontSize reads a size, or finds it in the font shorthand, where a bare number is a weight.
func fontSize(text string, shorthand bool, parent float64) (float64, bool) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ' ' || r == '/' }) {
		if size, named := namedSizes[word]; named {
			return size, true
		}
		if factor, relative := map[string]float64{"larger": 1.2, "smaller": 1 / 1.2}[word]; relative {
			return factor * parent, true
		}
		size, ok := ruler{parent, parent}.length(word)
		if bare := word[len(word)-1] <= '9' && word[len(word)-1] != '%'; ok && size >= 0 && (!shorthand || !bare) {
			return size, true
		}
	}
	return 0, false
}
