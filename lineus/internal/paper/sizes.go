package paper

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

const inchMM = 25.4

// cards are the papers that have names, in millimetres.
var cards = []struct {
	name        string
	long, short float64
}{
	{"business-card", 85, 55},
	{"us-business-card", 3.5 * inchMM, 2 * inchMM},
	{"place-card", 90, 50},
	{"trading-card", 3.5 * inchMM, 2.5 * inchMM},
	{"sticky-note", 3 * inchMM, 3 * inchMM},
	{"index-card", 5 * inchMM, 3 * inchMM},
	{"postcard", 148, 105},
	{"us-postcard", 6 * inchMM, 4 * inchMM},
	{"a8", 74, 52},
	{"a7", 105, 74},
	{"a6", 148, 105},
	{"a5", 210, 148},
	{"a4", 297, 210},
	{"letter", 11 * inchMM, 8.5 * inchMM},
}

// sizeOf reads a card's name, or a size such as "85x55", "8.5 x 5.5 cm" or "3x5in".
func sizeOf(text string) (geom.Point, error) {
	const leastMM, mostMM = 10, 2000
	bare := strings.NewReplacer("-", "", "_", "", " ", "").Replace
	name := bare(strings.ToLower(text))
	var names []string
	for _, card := range cards {
		if name == bare(card.name) || name+"card" == bare(card.name) {
			return geom.Point{X: card.long, Y: card.short}, nil
		}
		names = append(names, card.name)
	}

	const side = `(\d+(?:[.,]\d+)?) *(mm|cm|in|inch|inches|")?`
	parts := regexp.MustCompile(`^ *` + side + ` *(?:x|×|\*|by) *` + side + ` *$`).
		FindStringSubmatch(strings.ToLower(text))
	if parts == nil {
		return geom.Point{}, fmt.Errorf("paper is %.40q, and must be a size such as 85x55, 9x5cm or 3x5in, or one of %s",
			text, strings.Join(names, ", "))
	}
	if parts[2] == "" {
		parts[2] = parts[4]
	}
	size := geom.Point{X: millimetres(parts[1], parts[2]), Y: millimetres(parts[3], parts[4])}
	if min(size.X, size.Y) < leastMM || max(size.X, size.Y) > mostMM {
		return size, fmt.Errorf("paper is %g by %g mm, and each side must be %d to %d mm; for other units add cm or in",
			size.X, size.Y, leastMM, mostMM)
	}
	return size, nil
}

func millimetres(number, unit string) float64 {
	value, _ := strconv.ParseFloat(strings.Replace(number, ",", ".", 1), 64) // the pattern has checked it
	switch unit {
	case "", "mm":
		return value
	case "cm":
		return 10 * value
	}
	return inchMM * value
}
