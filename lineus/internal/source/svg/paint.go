package svg

import (
	"fmt"
	"image/color"
	"math"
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
	darkness float64 // 0 is white and 1 black
	alpha    float64
	color    color.RGBA
}

var black = paint{solid, 1, 1, layer.Black}

// nearWhite is the darkness that passes for paper.
const nearWhite = 0.02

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
		w.warn.leftOut("a <pattern>, whose shapes are outlined and count as pale grey")
		return paint{solid, 0.5, 0.5, layer.Black}
	case server != nil && strings.HasSuffix(server.name, "Gradient"):
		return w.meanOfStops(server)
	case strings.TrimSpace(fallback) != "" && !strings.Contains(strings.ToLower(fallback), "url("):
		return w.readPaint(strings.TrimSpace(fallback))
	}
	w.warn.leftOut("a paint that refers to nothing in the file")
	return paint{kind: none}
}

// meanOfStops gives a gradient one tone, and the opacity of its clearest stop.
func (w *walker) meanOfStops(gradient *node) paint {
	for hops := 0; gradient != nil && hops < maxDepth; hops, gradient = hops+1, w.byFragment(gradient.attr("href")) {
		var stops, ink, most float64
		least := 1.0
		for _, stop := range gradient.children {
			if stop.name != "stop" {
				continue
			}
			p, opacity := black, 1.0
			for _, d := range append(stop.attrs[:len(stop.attrs):len(stop.attrs)], stop.css...) {
				if c := readColor(strings.ToLower(d.value)); d.name == "stop-color" && c.kind == solid {
					p = c
				} else if o, ok := share(d.value); d.name == "stop-opacity" && ok {
					opacity = o
				}
			}
			opacity *= p.alpha
			stops, ink, least, most = stops+1, ink+p.darkness*opacity, min(least, opacity), max(most, opacity)
		}
		if most > 0 {
			alpha := (least + most) / 2
			return paint{solid, min(ink/stops/alpha, 1), alpha, layer.Black}
		} else if stops > 0 {
			break
		}
	}
	return paint{kind: none}
}

// readColor reads a lower-case colour, or returns an unnamed paint. It takes
// the alpha and the newer spellings off first, since oksvg knows neither.
func readColor(text string) (p paint) {
	alpha := 1.0
	if text == "transparent" {
		return paint{kind: solid}
	} else if name, arguments, isCall := strings.Cut(strings.TrimSuffix(text, ")"), "("); isCall {
		parts := strings.FieldsFunc(arguments, func(r rune) bool { return r == ',' || r == '/' || r <= ' ' })
		if len(parts) == 4 {
			alpha, _ = share(parts[3])
		} else if len(parts) != 3 {
			return paint{}
		}
		part := func(i int, whole float64) int {
			value, _ := ruler{percentOf: whole}.length(parts[i])
			return int(math.Round(min(max(value, 0), whole)))
		}
		switch strings.TrimSuffix(name, "a") {
		case "rgb":
			text = fmt.Sprintf("rgb(%d,%d,%d)", part(0, 255), part(1, 255), part(2, 255))
		case "hsl":
			hue, _ := (&scanner{parts[0]}).angle()
			text = fmt.Sprintf("hsl(%d,%d%%,%d%%)", (int(hue*180/math.Pi)%360+360)%360, part(1, 100), part(2, 100))
		}
	} else if digits := len(text) / 4; strings.HasPrefix(text, "#") && (len(text) == 5 || len(text) == 9) {
		value, err := strconv.ParseUint(text[len(text)-digits:], 16, 8)
		if err != nil {
			return paint{}
		}
		text, alpha = text[:len(text)-digits], float64(value)/float64(uint(1)<<(4*digits)-1)
	}

	c, ok := layer.ParseColor(text)
	if !ok {
		return paint{}
	}
	return paint{solid, 1 - float64(color.GrayModel.Convert(c).(color.Gray).Y)/255, alpha, c}
}
