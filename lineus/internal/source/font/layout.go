package font

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// lineGap is the least room between the ink of two lines, in capitals.
const lineGap = 0.12

// Line is a run of text in one face. A newline in it starts another.
type Line struct {
	Text string
	Face *Face
}

// Layout says how lines are set. Lengths are in capital heights.
type Layout struct {
	Align   float64 // 0 left, 0.5 centre, 1 right
	Leading float64 // from one baseline to the next; more where the ink would touch
	Width   float64 // wrap to this; 0 does not wrap
	// WholeWords lets a word that is wider than Width stick out, instead of breaking it.
	WholeWords bool
	// Even spaces lines for any letters of their faces, so that baselines do not depend on the text.
	Even bool
	// Vary is how unsteady the hand is, from 0; 1 looks natural. Seed chooses the unsteadiness.
	Vary float64
	Seed uint64
	// Along is a line for the first baseline to follow, or nil. Align then says where on it the text lies.
	Along geom.Stroke
}

// letter is a glyph in its place.
type letter struct {
	strokes []geom.Stroke
	// A cursive letter is entered by the stroke that starts farthest left, and left by the one that ends farthest right.
	entry, exit int
}

// row is one line of letters.
type row struct {
	face    *Face
	letters []letter
}

func (r row) bounds() geom.Rect {
	var all geom.Extent
	for _, l := range r.letters {
		for _, s := range l.strokes {
			all.Add(s...)
		}
	}
	return all.Rect
}

// Set returns the strokes of some text, with its first baseline at 0 and its
// left edge at 0, and a warning for each face that lacks some of it.
func Set(lines []Line, layout Layout) (strokes []geom.Stroke, warnings []string) {
	rows := rowsOf(lines, layout)
	widest := 0.0
	for _, r := range rows {
		widest = max(widest, r.bounds().Max.X)
	}
	var guide *guide
	if layout.Along != nil {
		guide = newGuide(layout.Along)
		widest = guide.length
	}
	baseline, floor := -layout.Leading, math.Inf(-1)
	for i, r := range rows {
		box := r.bounds()
		tall := box
		if layout.Even {
			tall = r.face.row("Hbdfgjlpqy").bounds()
		}
		baseline = max(baseline+layout.Leading, floor+lineGap-tall.Min.Y)
		floor = baseline + tall.Max.Y
		wobble := newWobble(layout.Vary, layout.Seed, uint64(i))
		place := geom.Translation(geom.Point{X: layout.Align * (widest - box.Max.X), Y: baseline})
		for _, l := range r.letters {
			wobble.move(l.strokes)
			place.Move(l.strokes)
			if guide != nil {
				guide.carry(l.strokes)
			}
		}
		strokes = append(strokes, r.joined()...)
	}
	return strokes, missing(lines)
}

func cleaned(text string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", "    ").Replace(norm.NFC.String(text))
}

func rowsOf(lines []Line, layout Layout) (rows []row) {
	for _, line := range lines {
		for paragraph := range strings.SplitSeq(cleaned(line.Text), "\n") {
			for _, text := range line.Face.wrap(paragraph, layout) {
				rows = append(rows, line.Face.row(text))
			}
		}
	}
	return rows
}

// Points returns how many points some text has, without making them.
func Points(lines []Line) (points int) {
	for _, line := range lines {
		for _, char := range line.Text {
			points += geom.Points(line.Face.orSpace(char).Strokes)
		}
	}
	return points
}

// missing names the first characters that each face cannot draw.
func missing(lines []Line) (warnings []string) {
	const most = 20
	var names []string
	lacks := map[string][]rune{}
	for _, line := range lines {
		name := line.Face.Name
		for _, char := range cleaned(line.Text) {
			_, has := line.Face.Glyph(char)
			if has || len(lacks[name]) == most || slices.Contains(lacks[name], char) {
				continue
			}
			if lacks[name] == nil {
				names = append(names, name)
			}
			lacks[name] = append(lacks[name], char)
		}
	}
	for _, name := range names {
		warnings = append(
			warnings,
			fmt.Sprintf("The font %s has no %q, so a gap is left for each.", name, string(lacks[name])),
		)
	}
	return warnings
}

// wrap breaks a paragraph at spaces and after hyphens between letters, and inside a word that is wider than a line.
func (f *Face) wrap(paragraph string, layout Layout) (rows []string) {
	chars := []rune(paragraph)
	for {
		end := f.fitting(chars, layout)
		rows = append(rows, string(chars[:end]))
		chars = chars[end:]
		if len(chars) == 0 {
			return rows
		}
	}
}

// fitting returns how many characters go on a line.
func (f *Face) fitting(chars []rune, layout Layout) int {
	x, lastBreak := 0.0, 0
	for i, char := range chars {
		g := f.orSpace(char)
		overflows := layout.Width > 0 && i > 0 && x+geom.Bounds(g.Strokes).Max.X > layout.Width
		switch {
		case char == ' ':
			lastBreak = i
		case overflows && lastBreak > 0:
			return lastBreak + 1
		case overflows && !layout.WholeWords:
			return i
		case joinsWords(chars, i):
			lastBreak = i
		}
		x += g.Advance
	}
	return len(chars)
}

// joinsWords reports whether a character is a hyphen between letters.
func joinsWords(chars []rune, i int) bool {
	return chars[i] == '-' && i > 0 && i+1 < len(chars) && unicode.IsLetter(chars[i-1]) && unicode.IsLetter(chars[i+1])
}

func (f *Face) row(text string) row {
	r := row{face: f}
	x := 0.0
	for _, char := range text {
		g := f.orSpace(char)
		l := letter{strokes: geom.Translation(geom.Point{X: x}).Moved(g.Strokes)}
		for i, s := range l.strokes {
			if s[0].X < l.strokes[l.entry][0].X {
				l.entry = i
			}
			if s.Last().X > l.strokes[l.exit].Last().X {
				l.exit = i
			}
		}
		r.letters = append(r.letters, l)
		x += g.Advance
	}
	return r
}

// joined returns the row's strokes. In a cursive face the pen stays down between letters that nearly meet.
func (r row) joined() (strokes []geom.Stroke) {
	const none = -1
	exit := none
	for _, l := range r.letters {
		previous := exit
		exit = none
		for i, s := range l.strokes {
			at := len(strokes)
			if i == l.entry && previous != none && r.face.weld > 0 && strokes[previous].Last().Dist(s[0]) <= r.face.weld {
				at = previous
				strokes[at] = append(strokes[at], s...)
			} else {
				strokes = append(strokes, s)
			}
			if i == l.exit {
				exit = at
			}
		}
	}
	return strokes
}
