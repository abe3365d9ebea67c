package font

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html/charset"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
)

// MaxBytes is the size of the largest font file.
const MaxBytes = 8 << 20

const (
	maxGlyphPoints = 5000
	maxFacePoints  = 2_000_000
	// largestGlyph bounds a glyph's ink and advance, in capitals.
	largestGlyph = 50
)

// svgFont is the <font> element of SVG 1.1.
type svgFont struct {
	Advance float64 `xml:"horiz-adv-x,attr"`
	Face    struct {
		Em      float64 `xml:"units-per-em,attr"`
		Capital float64 `xml:"cap-height,attr"`
	} `xml:"font-face"`
	Glyphs []struct {
		Unicode string   `xml:"unicode,attr"`
		Advance *float64 `xml:"horiz-adv-x,attr"`
		Path    string   `xml:"d,attr"`
	} `xml:"glyph"`
}

func findFont(data []byte) (file svgFont, err error) {
	text, err := charset.NewReader(bytes.NewReader(data), "image/svg+xml; charset=utf-8") // a byte order mark overrules
	if err != nil {
		return file, errors.New("it is empty")
	}
	decoder := xml.NewDecoder(text)
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return file, errors.New("it has no <font> element; only SVG fonts are read")
		} else if err != nil {
			return file, fmt.Errorf("it is not an SVG font, or is damaged (%w)", err)
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "font" {
			return file, decoder.DecodeElement(&file, &start)
		}
	}
}

// Read returns the face in an SVG font, each of whose subpaths is a stroke.
func Read(name string, data []byte) (*Face, error) {
	file, err := findFont(data)
	if err != nil {
		return nil, err
	}
	const usualEm, usualCapital, tolerance = 1000, 0.7, 0.0005 // the last two in ems
	em := cmp.Or(max(file.Face.Em, 0), usualEm)
	f := &Face{Name: name, glyphs: map[rune]svg.Glyph{}}
	points := 0
	for _, g := range file.Glyphs {
		char, size := utf8.DecodeRuneInString(g.Unicode)
		if _, taken := f.glyphs[char]; taken || size == 0 || size < len(g.Unicode) { // the last is a ligature
			continue
		}
		strokes := svg.PathData(g.Path, tolerance*em)
		points += geom.Points(strokes)
		if geom.Points(strokes) > maxGlyphPoints || points > maxFacePoints {
			return nil, fmt.Errorf("it has too many points for a single-line font, at %q", char)
		}
		f.glyphs[char] = svg.Glyph{Strokes: strokes, Advance: *cmp.Or(g.Advance, &file.Advance)}
	}
	// The declared capital height is often far off.
	capital := cmp.Or(geom.Bounds(f.glyphs['H'].Strokes).Size().Y, max(file.Face.Capital, 0), usualCapital*em)
	f.scale(capital, -1)
	for char, g := range f.glyphs {
		sane := geom.Bounds(g.Strokes).Within(largestGlyph) && g.Advance >= 0 && g.Advance <= largestGlyph
		if !sane {
			return nil, fmt.Errorf("its %q is absurdly large", char)
		}
	}
	if len(f.glyphs) == 0 {
		return nil, errors.New("it has no glyphs")
	}
	f.recentreSymbols()
	return f, nil
}

// scale makes capitals 1 tall, and drops the glyphs that should have ink and have none.
func (f *Face) scale(unit, ySign float64) {
	f.unit = unit
	for char, g := range f.glyphs {
		geom.Scaling(1/unit, ySign/unit).Move(g.Strokes)
		g.Advance /= unit
		f.glyphs[char] = g
		if len(g.Strokes) == 0 && char != ' ' {
			delete(f.glyphs, char)
		}
	}
}

// recentreSymbols moves symbols whose ink lies on their neighbours' places, as
// some do in the handwriting files, to where the face's digits have theirs.
func (f *Face) recentreSymbols() {
	const slack, leastGap = 0.1, 0.15 // capitals
	zero, has := f.glyphs['0']
	if !has {
		return
	}
	usual := geom.Bounds(zero.Strokes)
	gap := max(zero.Advance-usual.Size().X, leastGap)
	for char, g := range f.glyphs {
		if char <= unicode.MaxASCII || unicode.IsLetter(char) && !unicode.In(char, ordinals) || len(g.Strokes) == 0 {
			continue
		}
		box := geom.Bounds(g.Strokes)
		if box.Max.X-g.Advance > usual.Max.X-zero.Advance+slack || box.Min.X < usual.Min.X-gap {
			geom.Translation(geom.Point{X: usual.Min.X - box.Min.X}).Move(g.Strokes)
			g.Advance = box.Size().X + gap
			f.glyphs[char] = g
		}
	}
}

// ordinals are ª and º, which count as letters and are set as symbols.
var ordinals = &unicode.RangeTable{R16: []unicode.Range16{{Lo: 'ª', Hi: 'º', Stride: 'º' - 'ª'}}}

// Outlined reports whether the face's letters are closed shapes, as those of an ordinary font are.
func (f *Face) Outlined() bool {
	closed, all := 0, 0
	for _, char := range "HLTVilvx" {
		for _, s := range f.glyphs[char].Strokes {
			all++
			if len(s) > 3 && s[0] == s.Last() {
				closed++
			}
		}
	}
	return all > 0 && closed == all
}
