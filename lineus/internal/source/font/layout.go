package font

import (
	"fmt"
	"math"
	"slices"
	"strings"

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
	// Even spaces lines for any letters of their faces, so that baselines do not depend on the text.
	Even bool
}

// Set returns the strokes of some text, with its first baseline at 0 and its
// left edge at 0, and a warning for each face that lacks some of it.
func Set(lines []Line, layout Layout) (strokes []geom.Stroke, warnings []string) {
	var rows [][]geom.Stroke
	var faces, rowFaces []*Face
	missing := map[*Face][]rune{}
	for _, line := range lines {
		text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", "    ").Replace(norm.NFC.String(line.Text))
		for paragraph := range strings.SplitSeq(text, "\n") {
			for _, row := range line.Face.wrap(paragraph, layout.Width) {
				rows = append(rows, line.Face.row(row))
				rowFaces = append(rowFaces, line.Face)
			}
		}
		for _, char := range text {
			if _, has := line.Face.Glyph(
				char,
			); !has && len(missing[line.Face]) < 20 &&
				!slices.Contains(missing[line.Face], char) {
				missing[line.Face] = append(missing[line.Face], char)
				if len(missing[line.Face]) == 1 {
					faces = append(faces, line.Face)
				}
			}
		}
	}
	for _, face := range faces {
		warnings = append(
			warnings,
			fmt.Sprintf("The font %s has no %q, so a gap is left for each.", face.Name, string(missing[face])),
		)
	}

	widest := 0.0
	for _, row := range rows {
		widest = max(widest, geom.Bounds(row).Max.X)
	}
	baseline, floor := -layout.Leading, math.Inf(-1)
	for i, row := range rows {
		box := geom.Bounds(row)
		tall := box
		if layout.Even {
			tall = geom.Bounds(rowFaces[i].row("Hbdfgjlpqy"))
		}
		baseline = max(baseline+layout.Leading, floor+lineGap-tall.Min.Y)
		floor = baseline + tall.Max.Y
		geom.Translation(geom.Point{X: layout.Align * (widest - box.Max.X), Y: baseline}).Move(row)
		strokes = append(strokes, row...)
	}
	return strokes, warnings
}

// wrap breaks a paragraph at spaces, and inside a word that is wider than a line.
func (f *Face) wrap(paragraph string, width float64) (rows []string) {
	if width == 0 {
		return []string{paragraph}
	}
	chars := []rune(paragraph)
	for x, space, i := 0.0, 0, 0; i < len(chars); i++ {
		g, has := f.Glyph(chars[i])
		if !has {
			g = f.glyphs[' ']
		}
		if chars[i] == ' ' {
			space = i
		} else if i > 0 && x+geom.Bounds(g.Strokes).Max.X > width {
			if space > 0 {
				i = space + 1
			}
			rows, chars = append(rows, string(chars[:i])), chars[i:]
			x, space, i = 0, 0, -1
			continue
		}
		x += g.Advance
	}
	return append(rows, string(chars))
}

// row sets one line. In a cursive face the pen stays down from the stroke of a
// letter that ends farthest right into the next one's that starts farthest left.
func (f *Face) row(text string) (strokes []geom.Stroke) {
	x, exit := 0.0, -1
	for _, char := range text {
		g, has := f.Glyph(char)
		if !has {
			g = f.glyphs[' ']
		}
		letter := geom.Translation(geom.Point{X: x}).Moved(g.Strokes)
		x += g.Advance
		entry, last := 0, 0
		for i, s := range letter {
			if s[0].X < letter[entry][0].X {
				entry = i
			}
			if s.Last().X > letter[last].Last().X {
				last = i
			}
		}
		previous := exit
		exit = -1
		for i, s := range letter {
			at := len(strokes)
			if i == entry && previous >= 0 && f.weld > 0 && strokes[previous].Last().Dist(s[0]) <= f.weld {
				at, strokes[previous] = previous, append(strokes[previous], s...)
			} else {
				strokes = append(strokes, s)
			}
			if i == last {
				exit = at
			}
		}
	}
	return strokes
}
