package font

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

func builtIn() []string {
	return append(Hershey(), handNames(func(hand Hand) bool { return hand.sha256 == "" })...)
}

func TestEveryFaceHasGreekCyrillicAndSymbols(t *testing.T) {
	const letters = "абвгґдеєёжзиіїйклмнопрстуўфхцчшщъыьэюяљњђћџαάβγδεέζηθικλμνξοπρσςτυφχψω"
	for _, name := range builtIn() {
		f := face(t, name)
		for _, char := range letters + strings.ToUpper(letters) + "µΩ≤≥≠≈→←♥✓±×÷°€£©★" {
			g, has := f.Glyph(char)
			require.True(t, has && len(g.Strokes) > 0, "%c in %s", char, name)
		}
	}
}

func TestForeignFacesAreKeyedByUnicode(t *testing.T) {
	for _, k := range slices.Concat([]keying{greekBySound, greekInOrder, alphabets["cyrillic"], alphabets["cyrilc_1"]},
		[]keying{symbols["mathupp"], symbols["symbolic"], symbols["astrology"], symbols["music"]}) {
		assert.Len(t, []rune(k.chars), len(k.places), k.chars)
	}
	ends := func(f *Face, text string) (all []geom.Point) {
		for _, s := range f.row(text).joined() {
			all = append(all, s[0], s.Last())
		}
		return all
	}
	assert.Equal(t, ends(HersheyAsFiled("cyrillic"), "Ol~ga"), ends(face(t, "cyrillic"), "Ольга"))
	assert.Equal(t, ends(face(t, "timesr"), "Olga"), ends(face(t, "cyrillic"), "Olga"))
	assert.Equal(t, ends(face(t, "greek"), "ΓΔΘΩγδθω"), ends(face(t, "greeks"), "ΓΔΘΩγδθω"))
}

func TestSymbolsKeepClearOfTheirNeighbours(t *testing.T) {
	for _, name := range []string{"architect", "neutral", "elfin", "nixish", "osmotron"} {
		for _, char := range "±×÷°©" {
			letters := face(t, name).row(string(char) + "0").letters
			overlap := geom.Bounds(letters[0].strokes).Max.X - geom.Bounds(letters[1].strokes).Min.X
			assert.Less(t, overlap, 0.0, "%c in %s", char, name)
		}
	}
}

func sharpestTurn(strokes []geom.Stroke) (degrees float64) {
	for _, s := range strokes {
		for i := 2; i < len(s); i++ {
			cosine := s[i].Sub(s[i-1]).Unit().Dot(s[i-1].Sub(s[i-2]).Unit())
			degrees = max(degrees, math.Acos(min(cosine, 1))*180/math.Pi)
		}
	}
	return degrees
}

func TestCurvesAreSmoothAndCornersAndStemsStay(t *testing.T) {
	assert.Greater(t, sharpestTurn(HersheyAsFiled("futural").row("OS").joined()), 25.0)
	for _, name := range []string{"futural", "neutral"} {
		assert.Less(t, sharpestTurn(face(t, name).row("OS").joined()), 15.0, name)
	}
	assert.Equal(t, HersheyAsFiled("futural").row("AEKMWZ7<").joined(), face(t, "futural").row("AEKMWZ7<").joined())
}

func TestVariationIsSeededSlightAndKeepsTheJoins(t *testing.T) {
	set := func(vary float64, seed uint64) []geom.Stroke {
		strokes, _ := Set([]Line{{"minimum minimum", face(t, "allure")}}, Layout{Vary: vary, Seed: seed})
		return strokes
	}
	steady, varied := set(0, 1), set(1, 1)
	assert.Equal(t, varied, set(1, 1))
	assert.NotEqual(t, varied, set(1, 2))
	require.Len(t, varied, len(steady))
	farthest := 0.0
	for i, s := range steady {
		for j, p := range s {
			farthest = max(farthest, p.Dist(varied[i][j]))
		}
	}
	assert.InDelta(t, 0.1, farthest, 0.07)
}

const ownFont = `<svg xmlns="http://www.w3.org/2000/svg"><font horiz-adv-x="30"><font-face units-per-em="40"/>
<glyph unicode="H" d="M0 0v20M10 0v20M0 10h10"/><glyph unicode="Hi" d="M0 0h9"/><glyph unicode="&amp;" d="M0 0l20 40"/>
</font></svg>`

func TestAFontFromAFile(t *testing.T) {
	wide := "\xff\xfe" + strings.Join(strings.Split(ownFont, ""), "\x00") + "\x00"
	for _, file := range []string{ownFont, "\ufeff<?xml version='1.0' encoding='ISO-8859-1'?>\r\n" + ownFont, wide} {
		f, err := Read("mine", []byte(file))
		require.NoError(t, err)
		assert.Equal(t, geom.Stroke{{X: 1.5}, {X: 2.5, Y: -2}}, f.row("H&").joined()[3])
		assert.NotEmpty(t, f.row("é π").joined(), "what it lacks is borrowed")
	}
	for file, want := range map[string]string{
		"<svg/>": "no <font>", ownFont[:120]: "XML", strings.Replace(ownFont, "20 40", "1e9 1", 1): "large", "": "",
	} {
		_, err := Read("mine", []byte(file))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(ownFont)
	f.Fuzz(func(t *testing.T, file string) {
		if face, err := Read("mine", []byte(file)); err == nil {
			strokes, _ := Set([]Line{{"H& é\nx", face}}, Layout{Width: 2})
			assert.True(t, geom.Bounds(strokes).Within(1e4))
		}
	})
}

func TestEveryFaceSpellsNamesInTheLatinAlphabets(t *testing.T) {
	const letters = "þðħŧŋəıœßøłđơưảắằẳẵặấầẩẫậẻẽẹếềểễệỉĩịỏốồổỗộớờởỡợủũụứừửữựỳỷỹỵāčēģīķļņšūžőűşğțŵŷ"
	for _, name := range builtIn() {
		f := face(t, name)
		var lacks []rune
		for _, char := range letters + strings.ToUpper(letters) + "ʻ" {
			if g, has := f.Glyph(char); !has || len(g.Strokes) == 0 {
				lacks = append(lacks, char)
			}
		}
		require.Empty(t, string(lacks), name)
	}
}
