package font

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
)

// Face is a single-line typeface, scaled so that its real capitals are 1 tall.
type Face struct {
	Name   string
	glyphs map[rune]svg.Glyph
	unit   float64 // the file's units in a capital
	weld   float64 // letters join across a gap up to this; 0 for print
}

// Glyph returns a character. One that the face lacks comes from the spare face,
// or is made from plainer ones: a straight quote for a curly one, a letter and its accent.
func (f *Face) Glyph(char rune) (svg.Glyph, bool) {
	if g, has := f.glyphs[char]; has {
		return g, true
	}
	spelling, known := plain[char]
	switch {
	case known:
	case unicode.IsSpace(char):
		spelling = " "
	case unicode.In(char, unicode.Cf, unicode.Variation_Selector):
		return svg.Glyph{}, true
	default:
		if g, has := f.ownOrSpare(char); has {
			return g, true
		}
		spelling = strings.ReplaceAll(norm.NFKD.String(string(char)), "⁄", "/")
	}
	var made svg.Glyph
	for _, part := range spelling {
		if part == horn && len(made.Strokes) > 0 {
			made.Strokes = horned(made.Strokes)
			continue
		}
		if mark, isMark := marks[part]; isMark && len(made.Strokes) > 0 {
			made.Strokes = accented(made.Strokes, mark, strings.ContainsAny(spelling, "ijі"))
			continue
		}
		g, has := f.ownOrSpare(part)
		if !has {
			return svg.Glyph{}, false
		}
		made.Strokes = append(made.Strokes, geom.Translation(geom.Point{X: made.Advance}).Moved(g.Strokes)...)
		made.Advance += g.Advance
	}
	if stroke, crossed := crossbars[char]; crossed {
		made.Strokes = append(made.Strokes, within(svg.PathData(stroke, 1), geom.Bounds(made.Strokes))...)
	}
	return made, true
}

// SmallLetters returns the height of the lower case, in capitals. It is 1 for a face that has none.
func (f *Face) SmallLetters() float64 {
	const least = 0.25 // what is lower is no letter
	if height := -geom.Bounds(f.glyphs['x'].Strokes).Min.Y; height >= least {
		return height
	}
	return 1
}

func (f *Face) ownOrSpare(char rune) (svg.Glyph, bool) {
	if g, has := f.glyphs[char]; has {
		return g, true
	}
	g, has := spare().glyphs[char]
	return g, has
}

// orSpace returns a character, or a space in its place.
func (f *Face) orSpace(char rune) svg.Glyph {
	g, has := f.Glyph(char)
	if !has {
		g, _ = f.ownOrSpare(' ')
	}
	return g
}

func decomposes(char rune) bool { return norm.NFD.String(string(char)) != string(char) }

var plain = map[rune]string{
	'‘': "'",
	'’': "'",
	'‚': ",",
	'′': "'",
	'ʼ': "'",
	'ʻ': "'",
	'“': `"`,
	'”': `"`,
	'„': ",,",
	'″': `"`,
	'«': "<<",
	'»': ">>",
	'‹': "<",
	'›': ">",
	'‐': "-",
	'‑': "-",
	'‒': "-",
	'–': "-",
	'—': "--",
	'−': "-",
	'⁄': "/",
	'ß': "ss",
	'æ': "ae",
	'Æ': "AE",
	'œ': "oe",
	'Œ': "OE",
	'ø': "o",
	'Ø': "O",
	'ł': "l",
	'Ł': "L",
	'đ': "d",
	'Đ': "D",
	'Ð': "D",
	'ħ': "h",
	'Ħ': "H",
	'ŧ': "t",
	'Ŧ': "T",
}

// crossbars are path data in a letter's box, from 0 to 1 each way.
var crossbars = map[rune]string{
	'ø': "M0 1L1 0",
	'Ø': "M0 1L1 0",
	'ł': "M-.3.6L1.3.4",
	'Ł': "M-.2.6L.5.4",
	'đ': "M.6.2H1.3",
	'Đ': "M-.2.5H.4",
	'Ð': "M-.2.5H.4",
	'ħ': "M-.2.2H.6",
	'Ħ': "M-.15.25H1.15",
	'ŧ': "M0 .6H1",
	'Ŧ': "M.2.5H.8",
}

func within(strokes []geom.Stroke, box geom.Rect) []geom.Stroke {
	const narrowest = 0.25
	width := max(box.Size().X, narrowest)
	return geom.Translation(geom.Point{X: box.Centre().X - width/2, Y: box.Min.Y}).
		After(geom.Scaling(width, box.Size().Y)).
		Moved(strokes)
}

// marks are path data in tenths of a capital: from the top of the letter if
// they begin above it, and otherwise from its foot.
var marks = map[rune]string{
	'\u0300': "M-1-3.5L1-1.5",
	'\u0301': "M1-3.5L-1-1.5",
	'\u0302': "M-1.8-1.5L0-3.5L1.8-1.5",
	'\u0303': "M-2-1.8Q-1-3.8 0-2.4T2-3",
	'\u0304': "M-2-2H2",
	'\u0306': "M-1.8-3.2Q0 0 1.8-3.2",
	'\u0307': "M0-2.4v.5",
	'\u0308': "M-1.5-2.4v.5M1.5-2.4v.5",
	'\u0309': "M-1-3.4Q1.4-4.4 1-2.8L0-2V-1.4",
	'\u030a': "M0-1.2a1.2 1.2 0 010-2.4a1.2 1.2 0 010 2.4",
	'\u030b': "M0-3.5L-1.5-1.5M2.2-3.5L.7-1.5",
	'\u030c': "M-1.8-3.5L0-1.5L1.8-3.5",
	'\u0313': "M.5-3.5Q1-2 -.5-1.5",
	'\u0314': "M-.5-3.5Q-1-2 .5-1.5",
	'\u0342': "M-2-1.8Q-1-3.8 0-2.4T2-3",
	'\u0323': "M0 1.8v.5",
	'\u0326': "M.3 1.2L-.5 3",
	'\u0327': "M0 0V1Q2.5 2.5-1 3",
	'\u0328': "M2 0Q0 2.5 2.5 2.7",
}

const horn = '\u031b'

// horned adds the hook of Vietnamese ơ and ư, at the right end of the letter's top.
func horned(letter []geom.Stroke) []geom.Stroke {
	const top = 0.3 // of the letter's height
	box := geom.Bounds(letter)
	at := box.Min
	for _, p := range slices.Concat(letter...) {
		if p.Y <= box.Min.Y+top*box.Size().Y && p.X > at.X {
			at = p
		}
	}
	return append(letter, geom.Translation(at).Moved(svg.PathData("M0 0Q.17 0 .15-.22", 0.005))...)
}

func accented(letter []geom.Stroke, mark string, dotted bool) []geom.Stroke {
	strokes := svg.PathData(mark, 0.05)
	above := strokes[0][0].Y < 0
	if dotted && above {
		foot := geom.Bounds(letter)
		letter = slices.DeleteFunc(letter, func(s geom.Stroke) bool { return s.Bounds().Max.Y < foot.Min.Y+0.25 })
	}
	box := geom.Bounds(letter)
	at := geom.Point{X: box.Centre().X, Y: box.Max.Y}
	if above {
		at.Y = box.Min.Y
	}
	return append(letter, geom.Translation(at).After(geom.Scaling(0.1, 0.1)).Moved(strokes)...)
}
