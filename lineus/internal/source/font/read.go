package font

import (
	"encoding/xml"
	"strings"
	"unicode/utf8"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
)

func readEMS(name string, data []byte) (*Face, error) {
	var file struct {
		Font struct {
			Advance float64 `xml:"horiz-adv-x,attr"`
			Glyphs  []struct {
				Unicode string  `xml:"unicode,attr"`
				Advance float64 `xml:"horiz-adv-x,attr"`
				Path    string  `xml:"d,attr"`
			} `xml:"glyph"`
		} `xml:"defs>font"`
	}
	if err := xml.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	f := &Face{Name: name, glyphs: map[rune]svg.Glyph{}}
	for _, g := range file.Font.Glyphs {
		const tolerance = 1 // of 1000 to the em
		if g.Advance == 0 {
			g.Advance = file.Font.Advance
		}
		char, _ := utf8.DecodeRuneInString(g.Unicode)
		f.glyphs[char] = svg.Glyph{Strokes: svg.PathData(g.Path, tolerance), Advance: g.Advance}
	}
	f.scale(geom.Bounds(f.glyphs['H'].Strokes).Size().Y, -1) // the declared capital height is far off
	return f, nil
}

// readHershey reads a .jhf file, in which line k is character 32+k.
func readHershey(name string, data []byte) *Face {
	const baseline, capital = 9, 21
	f := &Face{Name: name, glyphs: map[rune]svg.Glyph{}}
	char := ' '
	for line := range strings.Lines(string(data)) {
		pairs := strings.TrimRight(line, "\r\n")[8:]
		value := func(i int) float64 { return float64(pairs[i]) - 'R' }
		g, lifted := svg.Glyph{Advance: value(1) - value(0)}, true
		for i := 2; i+1 < len(pairs); i += 2 {
			if pairs[i] == ' ' {
				lifted = true
				continue
			} else if lifted {
				g.Strokes, lifted = append(g.Strokes, nil), false
			}
			last := &g.Strokes[len(g.Strokes)-1]
			*last = append(*last, geom.Point{X: value(i) - value(0), Y: value(i+1) - baseline})
		}
		f.glyphs[char] = g
		if char == '~' {
			break
		}
		char++
	}
	f.scale(capital, 1)
	return f
}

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
