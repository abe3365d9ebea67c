package svg

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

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

// Proportions of common typefaces, in ems.
const (
	capHeight = 0.7
	stemWidth = 0.1
	ascent    = 0.9
	descent   = 0.22

	fixedPitch = 0.6
)

// family is how wide a font is, so that text takes the room that its maker left for it.
type family struct {
	width float64 // against the face, which is about as wide as Verdana
	fixed bool
}

// readFamily goes by the first font in a list, which may follow a size.
func readFamily(text string) (family, bool) {
	first, _, _ := strings.Cut(strings.ToLower(text), ",")
	is := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(first, word) })
	}
	switch {
	case is("mono", "courier", "consolas", "menlo"):
		return family{1, true}, true
	case is("verdana", "dejavu", "bitstream"):
		return family{width: 1}, true
	case is("times") || is("serif") && !is("sans"):
		return family{width: 0.82}, true
	}
	return family{width: 0.9}, true
}

// letter is a character with the style and positions that its elements give it.
type letter struct {
	char    rune
	glyph   Glyph
	frame   *frame
	advance float64 // to the next letter
	stretch float64 // of the glyph along the line

	x, y, dx, dy, rotate optional
	track                *track // the path that it is on
}

// optional is a value that the innermost element to give one decides.
type optional struct {
	value float64
	given bool
}

func (o *optional) offer(value float64) {
	if !o.given {
		*o = optional{value, true}
	}
}

func keepsSpaces(f *frame) bool { return strings.HasPrefix(f.space, "pre") && f.space != "pre-line" }

func endsInSpace(letters []letter) bool {
	return len(letters) == 0 || letters[len(letters)-1].char == ' ' || letters[len(letters)-1].char == '\n'
}

// trimmed drops a space at the end that is not to be kept.
func trimmed(letters []letter) []letter {
	if last := len(letters) - 1; last >= 0 && letters[last].char == ' ' && !keepsSpaces(letters[last].frame) {
		return letters[:last]
	}
	return letters
}

// spell appends the letters of some text. Every font becomes the one face.
func (w *walker) spell(letters []letter, text string, f *frame) []letter {
	letterSpacing, _ := f.across().length(f.letterSpacing)
	wordSpacing, _ := f.across().length(f.wordSpacing)
	for _, char := range norm.NFC.String(text) {
		if char <= ' ' {
			char = ' '
		}
		if char == ' ' && !keepsSpaces(f) && endsInSpace(letters) || !w.spend(elementCost) {
			continue
		}
		switch {
		case f.letterCase == "uppercase" || f.letterCase == "capitalize" && endsInSpace(letters):
			char = unicode.ToUpper(char)
		case f.letterCase == "lowercase":
			char = unicode.ToLower(char)
		}
		glyph, known := w.face(char)
		if !known {
			w.warn.leftOut(fmt.Sprintf("the character %q, which the face lacks", char))
			glyph, _ = w.face(' ')
		}
		l := letter{char: char, glyph: glyph, frame: f, stretch: f.family.width}
		l.advance = glyph.Advance*capHeight*l.stretch*f.fontSize + letterSpacing
		if f.family.fixed {
			l.stretch = min(1, fixedPitch/(glyph.Advance*capHeight))
			l.advance = fixedPitch*f.fontSize + letterSpacing
		}
		if char == ' ' {
			l.advance += wordSpacing
		}
		if f.upright() {
			l.advance = (ascent+descent)*f.fontSize + letterSpacing
		}
		letters = append(letters, l)
	}
	return letters
}

func widthOf(letters []letter) (width float64) {
	for _, l := range letters {
		width += l.advance + l.dx.value
	}
	return width
}

// squeeze scales letters along their line.
func squeeze(letters []letter, by float64) {
	for i := range letters {
		letters[i].advance *= by
		letters[i].stretch *= by
	}
}

// rules are where the lines that decorate text lie below the baseline, in ems.
var rules = []struct {
	name string
	drop float64
}{{"underline", 0.14}, {"overline", -0.88}, {"line-through", -0.28}}

// setter turns placed letters into items.
type setter struct {
	*walker
	rules [3]geom.Stroke // as far as each has run
	ruled [3]*frame
	track *track // of the last chunk
}

// set adds a letter, whose baseline m takes from the origin to its place.
func (s *setter) set(l letter, m geom.Matrix) {
	f := l.frame
	size := capHeight * f.fontSize
	scale := geom.Scaling(size*l.stretch, size)
	s.addLettering(m.After(scale).Moved(l.glyph.Strokes), f)
	for i, rule := range rules {
		from := m.Apply(geom.Point{Y: rule.drop * f.fontSize})
		to := m.Apply(geom.Point{X: l.advance, Y: rule.drop * f.fontSize})
		decorated := strings.Contains(f.decoration, rule.name)
		if len(s.rules[i]) > 0 && (!decorated || s.rules[i].Last().Dist(from) > stemWidth*f.fontSize) {
			s.endRule(i)
		}
		if decorated && len(s.rules[i]) == 0 {
			s.rules[i], s.ruled[i] = geom.Stroke{from}, f
		}
		if decorated {
			s.rules[i] = append(s.rules[i], to)
		}
	}
}

func (s *setter) endRule(i int) {
	if len(s.rules[i]) > 0 {
		s.addLettering([]geom.Stroke{geom.Simplify(s.rules[i], 1e-6*s.ruled[i].fontSize)}, s.ruled[i])
	}
	s.rules[i] = nil
}

func (s *setter) finish() {
	for i := range s.rules {
		s.endRule(i)
	}
}

// addLettering adds single lines in the paint of text that shows most: its fill, or else its stroke.
func (w *walker) addLettering(strokes []geom.Stroke, f *frame) {
	if len(strokes) == 0 || f.fontSize <= 0 || !f.visible() {
		return
	}
	var p path
	for _, s := range strokes {
		w.spend(2 * len(s))
		p.moveTo(s[0])
		for _, point := range s[min(1, len(s)-1):] {
			p.lineTo(point)
		}
	}
	it := f.item(p)
	it.capital = capHeight * f.fontSize
	it.line = &band{width: stemWidth * f.fontSize, cap: "round", join: "round"}
	it.stroke = f.resolve(f.fill, f.fillOpacity)
	if it.stroke.kind == unnamed {
		it.stroke.kind = solid
	}
	if edge := f.resolve(f.stroke, f.strokeOpacity); edge.kind == solid {
		if it.stroke.kind == none || it.stroke.depth < faint {
			it.stroke = edge
		}
		const mostlyOpaque = 0.7 // maps often let a little show through
		if edge.depth < pale && edge.alpha*f.fade >= mostlyOpaque {
			it.line.halo = f.lineWidth()
		}
	}
	if f.clipping {
		it.figure = it.stroked()
	}
	w.add(it, f)
}

// indexOr returns the index of the first letter from start that passes a test, or the end.
func indexOr(letters []letter, start int, test func(letter) bool) int {
	if i := slices.IndexFunc(letters[start:], test); i >= 0 {
		return start + i
	}
	return len(letters)
}
