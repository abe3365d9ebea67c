package svg

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/layer"
)

type paintKind uint8

const (
	unnamed paintKind = iota // nothing in the document names this paint
	none
	solid
	currentColor
	contextFill
	contextStroke
)

// paint is a fill or stroke, reduced to what matters to a pen.
type paint struct {
	kind     paintKind
	varies   bool       // it is a gradient, a pattern or a picture, and the rest is its mean
	color    color.RGBA // opaque
	boxed    bool       // it is a gradient that spans its shape's bounding box
	alpha    float64
	darkness float64 // 0 is white and 1 black
	depth    float64 // how far its strongest channel is from white, so that yellow counts
	// brightest is how much it lets show as a mask, where it lets most.
	brightest float64
	pattern   *node
}

func paintOf(c color.RGBA, alpha float64) paint {
	light := float64(color.GrayModel.Convert(c).(color.Gray).Y) / 255
	depth := 1 - float64(min(c.R, c.G, c.B))/255
	return paint{kind: solid, color: c, alpha: alpha, darkness: 1 - light, depth: depth, brightest: light * alpha}
}

var (
	black = paintOf(layer.Black, 1)
	white = paintOf(color.RGBA{255, 255, 255, 255}, 1)
	// grey stands for what has many tones.
	grey = paint{kind: solid, varies: true, color: layer.Black, alpha: 0.5, darkness: 0.5, depth: 0.5, brightest: 0.5}
)

// paint reads a paint's value, such as "red" or "url(#sky) blue".
func (w *walker) paint(text string) (paint, bool) {
	p, known := w.paints[text]
	if !known {
		w.paints[text] = paint{} // a gradient's stop may name the gradient
		p = w.readPaint(text)
		w.paints[text] = p
	}
	return p, p.kind != unnamed
}

func (w *walker) readPaint(text string) paint {
	switch lower := strings.ToLower(text); lower {
	case "none", "transparent":
		return paint{kind: none}
	case "currentcolor":
		return paint{kind: currentColor}
	case "context-fill":
		return paint{kind: contextFill}
	case "context-stroke":
		return paint{kind: contextStroke}
	default:
		if !strings.HasPrefix(lower, "url(") {
			lower, _, _ = strings.Cut(lower, " icc-color")
			p := readColor(lower)
			if p.kind == unnamed {
				w.warn.leftOut(fmt.Sprintf("the colour %.30q, which is not understood", text))
			}
			return p
		}
	}
	server := w.referenced(text)
	switch _, fallback, _ := strings.Cut(text, ")"); {
	case server != nil && server.name == "pattern":
		tiled := grey
		tiled.pattern = server
		return tiled
	case server != nil && strings.HasSuffix(server.name, "Gradient"):
		return w.meanOfStops(server)
	case strings.TrimSpace(fallback) != "" && !strings.Contains(strings.ToLower(fallback), "url("):
		return w.readPaint(strings.TrimSpace(fallback))
	}
	w.warn.leftOut("a paint that refers to nothing in the file")
	return paint{kind: none}
}

// meanOfStops gives a gradient one colour, and an opacity half way between its stops' least and most.
func (w *walker) meanOfStops(gradient *node) paint {
	stops := w.stops(gradient)
	var red, green, blue, weight, most, brightest float64
	least := 1.0
	for i, stop := range stops {
		red += float64(stop.color.R) * stop.alpha
		green += float64(stop.color.G) * stop.alpha
		blue += float64(stop.color.B) * stop.alpha
		weight += stop.alpha
		least, most = min(least, stop.alpha), max(most, stop.alpha)
		before := stops[max(i-1, 0)]
		halfWay := (1 - (before.darkness+stop.darkness)/2) * (before.alpha + stop.alpha) / 2
		brightest = max(brightest, halfWay, (1-stop.darkness)*stop.alpha)
	}
	if weight == 0 {
		return paint{kind: none}
	}
	level := func(sum float64) uint8 { return uint8(math.Round(sum / weight)) }
	mean := paintOf(color.RGBA{level(red), level(green), level(blue), 255}, (least+most)/2)
	mean.brightest = brightest
	mean.varies = slices.ContainsFunc(stops, func(stop paint) bool { return stop != stops[0] })
	mean.boxed = len(stops) > 1 && w.gradientUnits(gradient) != "userSpaceOnUse"
	return mean
}

// gradientUnits may come from another gradient.
func (w *walker) gradientUnits(gradient *node) (units string) {
	for hops := 0; gradient != nil && units == "" && hops < maxDepth; hops++ {
		units = gradient.attr("gradientUnits")
		gradient = w.byFragment(gradient.attr("href"))
	}
	return units
}

// stops returns a gradient's colours, which it may take from another.
func (w *walker) stops(gradient *node) (stops []paint) {
	for hops := 0; gradient != nil && len(stops) == 0 && hops < maxDepth; hops++ {
		for _, stop := range gradient.children {
			if stop.name != "stop" {
				continue
			}
			s := w.styleInPlace(stop)
			p := readColor(strings.ToLower(w.substitute(stop.property("stop-color"), s.variables)))
			if p.kind != solid {
				p = s.color
			}
			if opacity, given := share(stop.property("stop-opacity")); given {
				p.alpha *= opacity
			}
			stops = append(stops, p)
		}
		gradient = w.byFragment(gradient.attr("href"))
	}
	return stops
}

// readColor reads a lower-case colour, or returns an unnamed paint.
func readColor(text string) paint {
	if both, found := strings.CutPrefix(text, "light-dark("); found {
		end := strings.IndexAny(both, ",(")
		if end >= 0 && both[end] == '(' {
			end = strings.IndexByte(both, ')') + 1
		}
		text = strings.TrimSpace(both[:max(end, 0)])
	}
	if text == "transparent" {
		return paint{kind: solid}
	}
	text, alpha := plainColor(text)
	c, ok := layer.ParseColor(text)
	if !ok {
		return paint{}
	}
	return paintOf(c, alpha)
}

// plainColor takes off the alpha and the newer spellings, which ParseColor does not know.
func plainColor(text string) (plain string, alpha float64) {
	if strings.HasPrefix(text, "#") && (len(text) == len("#rgba") || len(text) == len("#rrggbbaa")) {
		digits := len(text) / 4
		value, err := strconv.ParseUint(text[len(text)-digits:], 16, 8)
		if err != nil {
			return "", 0
		}
		return text[:len(text)-digits], float64(value) / float64(uint(1)<<(4*digits)-1)
	}
	name, arguments, isCall := strings.Cut(strings.TrimSuffix(text, ")"), "(")
	if !isCall {
		return text, 1
	}
	parts := strings.FieldsFunc(arguments, func(r rune) bool { return r == ',' || r == '/' || r <= ' ' })
	if name == "color" && len(parts) > 0 { // its space comes first
		name = parts[0]
		parts = parts[1:]
	}
	switch len(parts) {
	case 3:
		alpha = 1
	case 4:
		alpha, _ = share(parts[3])
	default:
		return "", 0
	}
	part := func(i int, whole float64) int {
		value, _ := ruler{percentOf: whole}.length(parts[i])
		return int(math.Round(min(max(value, 0), whole)))
	}
	number := func(i int, whole float64) float64 {
		value, _ := ruler{percentOf: whole}.length(parts[i])
		return min(max(value, -1), 1)
	}
	const fullChroma = 0.4 // what 100% stands for
	switch strings.TrimSuffix(name, "a") {
	case "srgb", "display-p3": // they are near enough to call for the same pen
		return rgbText(number(0, 1), number(1, 1), number(2, 1)), alpha
	case "oklab":
		return oklabText(number(0, 1), number(1, fullChroma), number(2, fullChroma)), alpha
	case "oklch":
		hue, _ := (&scanner{parts[2]}).angle()
		chroma := number(1, fullChroma)
		return oklabText(number(0, 1), chroma*math.Cos(hue), chroma*math.Sin(hue)), alpha
	case "rgb":
		return fmt.Sprintf("rgb(%d,%d,%d)", part(0, 255), part(1, 255), part(2, 255)), alpha
	case "hsl":
		hue, _ := (&scanner{parts[0]}).angle()
		degrees := (int(hue*180/math.Pi)%360 + 360) % 360
		return fmt.Sprintf("hsl(%d,%d%%,%d%%)", degrees, part(1, 100), part(2, 100)), alpha
	}
	return "", 0
}
