package control

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// spacers only ever group thousands.
var spacers = strings.NewReplacer("'", "", "’", "", " ", "", "\u00a0", "", "\u202f", "", "\u2009", "", "−", "-")

func compact(text string) string { return strings.TrimSuffix(spacers.Replace(text), "m") }

// notation is the form of a number for one decimal mark. The other mark may group thousands.
type notation struct {
	pattern *regexp.Regexp
	plain   *strings.Replacer
}

var (
	decimalPoint = notation{
		regexp.MustCompile(`^[-+]?(\d+|[1-9]\d{0,2}(,\d{3})+|)(\.\d*)?([eE][-+]?\d+)?$`),
		strings.NewReplacer(",", ""),
	}
	decimalComma = notation{
		regexp.MustCompile(`^[-+]?(\d+|[1-9]\d{0,2}(\.\d{3})+|)(,\d*)?([eE][-+]?\d+)?$`),
		strings.NewReplacer(".", "", ",", "."),
	}
)

func (n notation) parse(text string) (float64, bool) {
	text = compact(text)
	v, err := strconv.ParseFloat(n.plain.Replace(text), 64)
	return v, err == nil && n.pattern.MatchString(text)
}

// notationOf chooses the decimal mark for a whole file, by the first number that can be read only one way.
// If there is none, a point is a decimal point, and so is a comma unless it also parts the columns.
func notationOf(numbers []string, separator rune) (notation, error) {
	var commas, points bool
	for _, text := range numbers {
		_, withPoint := decimalPoint.parse(text)
		_, withComma := decimalComma.parse(text)
		switch {
		case withPoint && !withComma:
			return decimalPoint, nil
		case withComma && !withPoint:
			return decimalComma, nil
		}
		commas = commas || strings.Contains(text, ",")
		points = points || strings.Contains(text, ".")
	}
	switch {
	case !commas:
		return decimalPoint, nil
	case !points && separator == ';':
		return decimalComma, nil
	}
	return notation{}, errors.New("a comma in its numbers may be a decimal mark or part thousands; " +
		"write them with a decimal point and nothing else, as in 1234.567")
}
