package svg

import (
	"math"
	"strconv"
	"strings"
)

const pxPerMM = 96 / 25.4

// scanner reads numbers as SVG packs them: "1.5.5-2e1" is three.
type scanner struct{ rest string }

func (s *scanner) skip() {
	for s.rest != "" && (s.rest[0] <= ' ' || s.rest[0] == ',') {
		s.rest = s.rest[1:]
	}
}

func (s *scanner) done() bool {
	s.skip()
	return s.rest == ""
}

// number reads the next number. One too large for a float is infinite.
func (s *scanner) number() (float64, bool) {
	s.skip()
	i := 0
	accept := func(set string) bool {
		found := i < len(s.rest) && strings.IndexByte(set, s.rest[i]) >= 0
		if found {
			i++
		}
		return found
	}
	digits := func() bool {
		from := i
		for i < len(s.rest) && s.rest[i]-'0' <= 9 {
			i++
		}
		return i > from
	}
	accept("+-")
	whole := digits()
	if fraction := accept(".") && digits(); !whole && !fraction {
		return 0, false
	}
	if end := i; accept("eE") {
		accept("+-")
		if !digits() { // the e of "em"
			i = end
		}
	}
	value, _ := strconv.ParseFloat(s.rest[:i], 64) // only range errors are left
	s.rest = s.rest[i:]
	return value, true
}

// flag reads an arc's flag, which needs no separator after it.
func (s *scanner) flag() (float64, bool) {
	if s.done() || s.rest[0] != '0' && s.rest[0] != '1' {
		return 0, false
	}
	value := float64(s.rest[0] - '0')
	s.rest = s.rest[1:]
	return value, true
}

// quantity reads a number and the unit that follows it.
func (s *scanner) quantity() (value float64, unit string, ok bool) {
	value, ok = s.number()
	if !ok {
		return 0, "", false
	}
	rest := strings.TrimLeftFunc(s.rest, func(r rune) bool { return r == '%' || r|0x20 >= 'a' && r|0x20 <= 'z' })
	unit, s.rest = strings.ToLower(s.rest[:len(s.rest)-len(rest)]), rest
	return value, unit, true
}

// ruler turns lengths into user units.
type ruler struct{ percentOf, em float64 }

func (r ruler) read(s *scanner) (float64, bool) {
	value, unit, ok := s.quantity()
	switch unit {
	case "", "px":
		return value, ok
	case "%":
		return value * r.percentOf / 100, true
	case "em":
		return value * r.em, true
	case "ex", "ch":
		return value * r.em / 2, true
	}
	px, known := absoluteUnits[unit]
	return value * px, known
}

var absoluteUnits = map[string]float64{
	"in":  96,
	"cm":  10 * pxPerMM,
	"mm":  pxPerMM,
	"q":   pxPerMM / 4,
	"pt":  96.0 / 72,
	"pc":  16,
	"rem": 16,
}

func (r ruler) length(text string) (float64, bool) {
	s := scanner{text}
	value, ok := r.read(&s)
	return value, ok && s.done()
}

// lengths reads a list, or returns nil if any of it is wrong.
func (r ruler) lengths(text string) (all []float64) {
	for s := (scanner{text}); !s.done(); {
		value, ok := r.read(&s)
		if !ok {
			return nil
		}
		all = append(all, value)
	}
	return all
}

// share reads an opacity, such as "0.5" or "50%".
func share(text string) (float64, bool) {
	value, ok := ruler{percentOf: 1}.length(text)
	return min(max(value, 0), 1), ok
}

// angle reads an angle as radians. With no unit it is in degrees.
func (s *scanner) angle() (float64, bool) {
	value, unit, ok := s.quantity()
	turn, known := unitsPerTurn[unit]
	if !ok || !known {
		return 0, false
	}
	return value / turn * 2 * math.Pi, true
}

var unitsPerTurn = map[string]float64{"": 360, "deg": 360, "grad": 400, "rad": 2 * math.Pi, "turn": 1}
