package font

import (
	"maps"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
)

// Hershey's units.
const hersheyBaseline, hersheyCapital, hersheySmall = 9, 21, 14

// Hershey returns the names of the Hershey faces, sorted.
func Hershey() (names []string) {
	files, _ := embedded.ReadDir("data/hershey") // it is embedded
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".jhf"))
	}
	return names
}

// HersheyAsFiled returns a Hershey face with its glyphs at the ASCII places that its file gives them, or nil.
func HersheyAsFiled(name string) *Face {
	data, err := embedded.ReadFile("data/hershey/" + name + ".jhf")
	if err != nil {
		return nil
	}
	f := &Face{Name: name, glyphs: map[rune]svg.Glyph{}}
	char := ' ' // line k of a .jhf file is character 32+k
	for line := range strings.Lines(string(data)) {
		const header = 8 // columns of id and count
		if char <= '~' {
			f.glyphs[char] = readPairs(strings.TrimRight(line, "\r\n")[header:])
		}
		char++
	}
	f.scale(hersheyCapital, 1)
	return f
}

// readPairs reads a glyph: its two bearings and then its points, as letters counted from R. A space lifts the pen.
func readPairs(pairs string) svg.Glyph {
	value := func(i int) float64 { return float64(pairs[i]) - 'R' }
	g := svg.Glyph{Advance: value(1) - value(0)}
	var stroke geom.Stroke
	for i := 2; i <= len(pairs); i += 2 {
		if i+1 < len(pairs) && pairs[i] != ' ' {
			stroke = append(stroke, geom.Point{X: value(i) - value(0), Y: value(i+1) - hersheyBaseline})
		} else if stroke != nil {
			g.Strokes = append(g.Strokes, stroke)
			stroke = nil
		}
	}
	return g
}

// keying says which characters some of a file's places really hold. A space is one that is of no use.
type keying struct{ places, chars string }

const latin = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

var (
	greekBySound = keying{latin, "ΑΒΧΔΕΦΓΗΙ·ΚΛΜΝΟΠΘΡΣΤΥ°ΩΞΨΖαβχδεφγηι×κλμνοπθρστυ÷ωξψζ"}
	greekInOrder = keying{latin + `"^`, "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ  αβγδεζηθικλμνξοπρστυφχψω   ↑"}

	// alphabets are the faces whose Latin places hold another script.
	alphabets = map[string]keying{
		"greek": greekBySound, "timesg": greekBySound, "greeks": greekInOrder, "greekc": greekInOrder,
		"cyrillic": {latin + "$%&[]^_`{|}~", "АБЭД ФГЖИЧКЛМНОПШРСТЮВЩХУЗаб дйфгжичклмнопшрстювщхузЫцыЕЪЯЬЦеъяь"},
		"cyrilc_1": {latin + `"^`, "АБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩабвгдежзийклмнопрстуфхцчшщ ↑"},
	}

	// symbols are those that every face can borrow. In their own faces they keep their ASCII places too.
	symbols = map[string]keying{
		"mathupp":   {"!\"#$&':;?@^_`bdefghijklmnpvwxyz|~", "±∓×·≦≧∏∑≠≡∝∞°√⊂∪⊃∩∈→↑←↓∂∇∫∃ℵ÷∥⊥∠∴"},
		"symbolic":  {"HIJKLX`abchijkmnopv", "○□△◊☆⚓✡🔔🌴🌲☘§†‡♤♡♢♧ς"},
		"astrology": {"!#$%&'*+-/:;@[]^_`{|}~", "♓☉☿♀♁♂♃♄♅♆♇☾♈♉♊♋♌♍♏♐♑♒"},
		"music":     {"'();", "♯♮♭𝄞"},
	}

	// serifKin lend a serif face what it lacks in its own manner, before the plain spare face does.
	serifKin = []string{"timesr", "timesg", "cyrillic", "cyrilc_1"}
	serif    = append([]string{"timesrb", "rowmant", "greekc"}, serifKin...)
)

// rekeyed returns the glyphs at a keying's places, under their own characters.
func (k keying) rekeyed(f *Face) map[rune]svg.Glyph {
	glyphs := map[rune]svg.Glyph{}
	for i, char := range []rune(k.chars) {
		if g, has := f.glyphs[rune(k.places[i])]; has && char != ' ' {
			glyphs[char] = g
		}
	}
	return glyphs
}

// unicodeHershey returns a Hershey face with its letters under their own characters, or nil.
func unicodeHershey(name string) *Face {
	f := HersheyAsFiled(name)
	if k, foreign := alphabets[name]; foreign {
		letters := k.rekeyed(f)
		for _, place := range k.places {
			delete(f.glyphs, place)
		}
		maps.Copy(f.glyphs, letters)
	}
	return f
}

// loadHershey returns a face ready for use, or nil.
func loadHershey(name string) *Face {
	f := unicodeHershey(name)
	if f == nil {
		return nil
	}
	if slices.Contains(serif, name) {
		for _, kin := range serifKin {
			f.borrow(unicodeHershey(kin).glyphs)
		}
		f.completeCyrillic()
	}
	if !strings.HasPrefix(name, "goth") { // black letter is meant to be angular
		f.smooth()
	}
	return f
}

// borrow takes the glyphs that the face lacks.
func (f *Face) borrow(glyphs map[rune]svg.Glyph) {
	for char, g := range glyphs {
		if _, has := f.glyphs[char]; !has {
			f.glyphs[char] = g
		}
	}
}

// alias gives each of some characters the glyph of the one that looks the same.
func (f *Face) alias(chars, like string) {
	models := []rune(like)
	for i, char := range []rune(chars) {
		f.glyphs[char] = f.glyphs[models[i]]
	}
}

// small returns a capital at the height of the small letters.
func small(capital svg.Glyph) svg.Glyph {
	const narrowed = 0.8
	m := geom.Scaling(narrowed, float64(hersheySmall)/hersheyCapital)
	return svg.Glyph{Strokes: m.Moved(capital.Strokes), Advance: narrowed * capital.Advance}
}

// completeCyrillic makes the letters that Hershey's Russian lacks from those that it has.
func (f *Face) completeCyrillic() {
	f.alias("ІіЈјЅѕ", "IiJjSs")
	reversed := f.glyphs['Э']
	mirror := geom.Translation(geom.Point{X: reversed.Advance}).After(geom.Scaling(-1, 1))
	f.glyphs['Є'] = svg.Glyph{Strokes: mirror.Moved(reversed.Strokes), Advance: reversed.Advance}
	f.glyphs['э'] = small(reversed)
	f.glyphs['є'] = small(f.glyphs['Є'])
	for upturned, plain := range map[rune]rune{'Ґ': 'Г', 'ґ': 'г'} {
		const tick = 0.2
		g := f.glyphs[plain]
		box := geom.Bounds(g.Strokes)
		corner := geom.Point{X: box.Max.X, Y: box.Min.Y}
		g.Strokes = append(slices.Clip(g.Strokes), geom.Stroke{corner, corner.Sub(geom.Point{Y: tick})})
		f.glyphs[upturned] = g
	}
}
