package svg

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// Glyph is a character in single lines. Capitals are 1 tall, y runs down and the baseline is 0.
type Glyph struct {
	Strokes []geom.Stroke
	Advance float64
}

// Face returns a character's glyph, if it has one.
type Face func(rune) (Glyph, bool)

// capHeight is that of common typefaces, in ems.
const capHeight = 0.7

// letter is a character with the style and positions that its elements give it.
type letter struct {
	char  rune
	frame *frame
	// place has x, y, dx and dy, and given says which of them are set.
	place [4]float64
	given [4]bool
}

// text sets a <text> element. Every font becomes the one face.
func (w *walker) text(n *node, f *frame) {
	letters := w.letters(n, f, nil)
	if last := len(letters) - 1; last >= 0 && letters[last].char == ' ' && !keepsSpaces(letters[last].frame) {
		letters = letters[:last]
	}
	if f.clipping {
		w.warn.leftOut("text in a clip path or its bounds")
		return
	}
	var pen geom.Point
	for len(letters) > 0 {
		// A chunk runs up to the next letter with a place of its own, and is anchored as a whole.
		end := 1
		for end < len(letters) && !letters[end].given[0] && !letters[end].given[1] {
			end++
		}
		pen, letters = w.chunk(letters[:end], pen), letters[end:]
	}
}

func keepsSpaces(f *frame) bool { return strings.HasPrefix(f.space, "pre") }

// letters appends an element's characters.
func (w *walker) letters(n *node, f *frame, all []letter) []letter {
	first := len(all)
	for _, child := range n.children {
		switch child.name {
		case "":
			for _, char := range norm.NFC.String(child.text) {
				if char <= ' ' {
					char = ' '
				}
				if collapses := char == ' ' && !keepsSpaces(f) &&
					(len(all) == 0 || all[len(all)-1].char == ' '); !collapses &&
					w.spend(elementCost) {
					all = append(all, letter{char: char, frame: f})
				}
			}
		case "tspan", "a":
			inner := *f
			inner.style = w.styleOf(child, &f.style)
			if inner.display != "none" && inner.opacity > 0 && conditionsHold(child) {
				all = w.letters(child, &inner, all)
			}
		case "textPath":
			w.warn.leftOut("text on a path; convert it to outlines")
		}
	}
	for i, name := range [4]string{"x", "y", "dx", "dy"} {
		for j, value := range [2]ruler{f.across(), f.down()}[i%2].lengths(n.attr(name)) {
			if first+j < len(all) && !all[first+j].given[i] { // an inner element's wins
				all[first+j].place[i], all[first+j].given[i] = value, true
			}
		}
	}
	if n.has("rotate") && strings.Trim(n.attr("rotate"), "0 ,") != "" {
		w.warn.leftOut("the rotation of single letters")
	}
	return all
}

// chunk sets letters from pen on, and returns where it ends.
func (w *walker) chunk(letters []letter, pen geom.Point) geom.Point {
	if letters[0].given[0] {
		pen.X = letters[0].place[0]
	}
	if letters[0].given[1] {
		pen.Y = letters[0].place[1]
	}
	start, from := pen.X+letters[0].place[2], len(w.items)
	for _, l := range letters {
		f, size := l.frame, capHeight*l.frame.fontSize
		glyph, known := w.face(l.char)
		if !known {
			w.warn.leftOut(fmt.Sprintf("the character %q, which the face lacks", l.char))
			glyph, _ = w.face(' ')
		}
		pen = pen.Add(geom.Point{X: l.place[2], Y: l.place[3]})
		painted := f.resolve(f.fill, f.fillOpacity).kind != none || f.resolve(f.stroke, f.strokeOpacity).kind == solid
		if painted && f.visible() && size > 0 && len(glyph.Strokes) > 0 {
			at := pen.Add(geom.Point{Y: baselineDrop[f.baseline] * f.fontSize})
			w.items = append(
				w.items,
				item{
					figure: figure{path: w.lines(glyph.Strokes, geom.Translation(at).After(geom.Scaling(size, size))), clip: f.clip},
					traced: true,
					caps:   true,
					layer:  f.layer, lettering: true, lineColor: f.resolve(f.fill, 1).color,
				},
			)
		}
		spacing, _ := f.across().length(f.letterSpacing)
		pen.X += glyph.Advance*size + spacing
	}
	shift := (start - pen.X) * map[string]float64{"middle": 0.5, "end": 1}[letters[0].frame.anchor]
	for i := from; i < len(w.items); i++ {
		w.items[i].matrix = letters[0].frame.matrix.After(geom.Translation(geom.Point{X: shift}))
	}
	return pen.Add(geom.Point{X: shift})
}

// baselineDrop is how far below y the letters stand, in ems.
var baselineDrop = map[string]float64{
	"middle":           0.26,
	"central":          0.35,
	"mathematical":     0.4,
	"hanging":          0.72,
	"text-before-edge": 0.9,
	"text-after-edge":  -0.2,
	"ideographic":      -0.2,
}

func (w *walker) lines(strokes []geom.Stroke, m geom.Matrix) (p path) {
	for _, s := range strokes {
		w.spend(2 * len(s))
		p.moveTo(m.Apply(s[0]))
		for _, point := range s[min(1, len(s)-1):] {
			p.lineTo(m.Apply(point))
		}
	}
	return p
}
