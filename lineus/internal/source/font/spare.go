package font

import (
	"maps"
	"slices"
	"sync"
	"unicode"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
)

// spare is the plain face that every other falls back on: Hershey's simplex
// Latin, Greek and symbols, and what we have drawn to match. Hershey's own
// Cyrillic goes over each stem twice, and would look black beside handwriting.
var spare = sync.OnceValue(func() *Face {
	f := unicodeHershey(Default)
	f.borrow(unicodeHershey("greek").glyphs)
	for _, name := range slices.Sorted(maps.Keys(symbols)) {
		f.borrow(symbols[name].rekeyed(HersheyAsFiled(name)))
	}
	f.smooth()
	f.alias("АВЕКМНОРСТХІЈЅаеорсухіјѕ", "ABEKMHOPCTXIJSaeopcyxijs")
	for char, path := range drawn {
		f.glyphs[char] = draw(path)
	}
	for _, capital := range "ВГДЖЗИКЛМНПТЦЧШЩЪЫЬЭЮЯЄҐЉЊЏ" {
		f.glyphs[unicode.ToLower(capital)] = small(f.glyphs[capital])
	}
	f.alias("♥❤♠♦♣★⭐✔✅✘❌⩽⩾➔⋅∆", "♡♡♤♢♧☆☆✓✓✗✗≤≥→·Δ")
	if data, err := embedded.ReadFile("data/ems/EMSReadability.svg"); err == nil {
		if neutral, err := Read("neutral", data); err == nil {
			neutral.smooth()
			// Accented letters are better made from each face's own.
			maps.DeleteFunc(neutral.glyphs, func(char rune, _ svg.Glyph) bool { return decomposes(char) })
			f.borrow(neutral.glyphs)
		}
	}
	return f
})

// drawn is path data in Hershey's units: capitals are 21 tall, up from a baseline at 0.
var drawn = map[rune]string{
	'Б': "M13-21H0V0H7Q14 0 14-6.5T7-13H0",
	'Г': "M12-21H0V0",
	'Ґ': "M12-26V-21H0V0",
	'Д': "M0 5V0H18V5M2 0Q5-6 5-21H15V0",
	'Є': "M14-18Q12-21 8-21Q0-21 0-10.5T8 0Q12 0 14-3M0-11H9",
	'Ж': "M0-21L10-11L0 0M10-21V0M20-21L10-11L20 0",
	'З': "M1-18Q3-21 7-21Q13-21 13-16T6-11.5Q14-11.5 14-5.5T7 0Q2 0 0-3",
	'И': "M0-21V0L14-21V0",
	'Л': "M0 0Q4 0 4-10V-21H15V0",
	'П': "M0 0V-21H14V0",
	'У': "M0-21L8-6M15-21L6.5-3Q5 0 2 0",
	'Ф': "M9-21V0M9-18C-3-18-3-4 9-4S21-18 9-18",
	'Ц': "M0-21V0H17V5M14-21V0",
	'Ч': "M0-21V-14Q0-9 6-9Q10-9 13-11M13-21V0",
	'Ш': "M0-21V0H20V-21M10-21V0",
	'Щ': "M0-21V0H23V5M10-21V0M20-21V0",
	'Ъ': "M0-21H5V0H11Q18 0 18-6.5T11-13H5",
	'Ы': "M0-21V0H6Q12 0 12-6.5T6-13H0M18-21V0",
	'Ь': "M0-21V0H6Q13 0 13-6.5T6-13H0",
	'Э': "M0-18Q2-21 6-21Q14-21 14-10.5T6 0Q2 0 0-3M5-11H14",
	'Ю': "M0-21V0M0-10.5H6C6-24.5 21-24.5 21-10.5S6 3.5 6-10.5",
	'Я': "M14 0V-21H7Q1-21 1-15.5T7-10H14M7-10L0 0",
	'Љ': "M0 0Q4 0 4-10V-21H13V0H18Q24 0 24-6.5T18-13H13",
	'Њ': "M0-21V0M12-21V0H17Q23 0 23-6T17-12H0",
	'Ђ': "M0-21H13M5-21V0M5-12H11Q17-12 17-6T11 0",
	'Ћ': "M0-21H13M5-21V0M5-12H11Q17-12 17-6V0",
	'Џ': "M0-21V0H14V-21M7 0V5",
	'б': "M12-21Q10-20 6-20Q0-20 0-8Q0 0 6 0T12-7T6-14Q2-14 0-9",
	'ф': "M8-20V7M8-14C-3-14-3 0 8 0S19-14 8-14",
	'ђ': "M0-17H9M3-21V0M3-9Q5-13 9-13Q14-13 14-7V2Q14 7 9 7",
	'ћ': "M0-17H9M3-21V0M3-9Q5-13 9-13Q14-13 14-7V0",
	'Þ': "M0-21V0M0-16.5H7Q14-16.5 14-10.5T7-4.5H0",
	'þ': "M0-21V7M0-10Q3-14 6.5-14Q12-14 12-7T6.5 0Q3 0 0-4",
	'ð': "M3-21Q12-17 12-7Q12 0 6 0T0-6.5T6-13Q10-13 12-9M3-16.5L11-20.5",
	'Ŋ': "M0 0V-21L14 0M14-21V1Q14 6 9 6",
	'ŋ': "M0-14V0M0-10Q3-14 6.5-14Q11-14 11-9V2Q11 7 6 7",
	'Ə': "M1-17Q3-21 8-21Q16-21 16-10.5T8 0Q0 0 0-10.5H16",
	'ə': "M1-11Q3-14 6-14Q12-14 12-7T6 0Q0 0 0-7H12",
	'ς': "M11-12Q9-14 7-14Q0-14 0-7Q0-1 5 0T9 4Q9 6 6 6",
	'≤': "M15-18L0-12L15-6M0-1H15",
	'≥': "M0-18L15-12L0-6M0-1H15",
	'≈': "M0-11Q4-16 8-12.5T16-14M0-5Q4-10 8-6.5T16-8",
	'↔': "M4-13L0-9L4-5M0-9H22M18-13L22-9L18-5",
	'⇒': "M0-12H16M0-6H16M12-16L19-9L12-2",
	'✓': "M0-8L5 0Q9-11 17-20",
	'✗': "M0-18L14 0M14-18L0 0",
	'•': "M1.5-11a1.5 1.5 0 010 3a1.5 1.5 0 010-3",
	'♪': "M7-3C7 1 0 1 0-2S7-7 7-3V-21Q8-16 13-15",
	'☺': "M10-20a10 10 0 010 20a10 10 0 010-20M7-14v2M13-14v2M5-8Q10-2 15-8",
	'₴': "M2-18Q4-21 8-21Q13-21 13-17T7.5-10.5T2-4Q2 0 7 0Q11 0 13-3M0-12.5H15M0-8.5H15",
	'₽': "M3 0V-21H9Q15-21 15-15.5T9-10H0M0-5.5H10",
}

func draw(path string) svg.Glyph {
	const bearing, tolerance = 3.5, 0.01
	strokes := svg.PathData(path, tolerance)
	box := geom.Bounds(strokes)
	toCapitals := geom.Scaling(1.0/hersheyCapital, 1.0/hersheyCapital)
	toCapitals.After(geom.Translation(geom.Point{X: bearing - box.Min.X})).Move(strokes)
	return svg.Glyph{Strokes: strokes, Advance: (box.Size().X + 2*bearing) / hersheyCapital}
}
