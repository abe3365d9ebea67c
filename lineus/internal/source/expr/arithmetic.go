package expr

import (
	"math"
	"slices"
	"strconv"
)

func finite(operation string, value float64) float64 {
	if math.IsNaN(value) {
		fail("%s has no real value there", operation)
	} else if math.IsInf(value, 0) {
		fail("%s overflows or is undefined there", operation)
	}
	return value
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func divisor(b float64) float64 {
	if b == 0 {
		fail("division by zero")
	}
	return b
}

// modulo takes the divisor's sign.
func modulo(a, b float64) float64 {
	m := math.Mod(a, divisor(b))
	if m != 0 && (m < 0) != (b < 0) {
		m += b
	}
	return m
}

var constants = map[string]float64{"pi": math.Pi, "tau": 2 * math.Pi, "e": math.E, "True": 1, "False": 0}

var operators = map[string]func(a, b float64) float64{
	"+":  func(a, b float64) float64 { return a + b },
	"-":  func(a, b float64) float64 { return a - b },
	"*":  func(a, b float64) float64 { return a * b },
	"/":  func(a, b float64) float64 { return a / divisor(b) },
	"//": func(a, b float64) float64 { return math.Round((a - modulo(a, b)) / b) }, // not Floor(a/b): 1//0.1 is 9
	"%":  modulo,
	"**": math.Pow,
}

var comparisons = map[string]func(a, b float64) bool{
	"<":  func(a, b float64) bool { return a < b },
	"<=": func(a, b float64) bool { return a <= b },
	">":  func(a, b float64) bool { return a > b },
	">=": func(a, b float64) bool { return a >= b },
	"==": func(a, b float64) bool { return a == b },
	"!=": func(a, b float64) bool { return a != b },
}

type function struct {
	least, most int
	call        func([]float64) float64
}

func one(f func(float64) float64) function {
	return function{1, 1, func(x []float64) float64 { return f(x[0]) }}
}

func two(f func(a, b float64) float64) function {
	return function{2, 2, func(x []float64) float64 { return f(x[0], x[1]) }}
}

var functions = map[string]function{
	"sin": one(math.Sin), "cos": one(math.Cos), "tan": one(math.Tan),
	"asin": one(math.Asin), "acos": one(math.Acos), "atan": one(math.Atan),
	"sinh": one(math.Sinh), "cosh": one(math.Cosh), "tanh": one(math.Tanh),
	"exp": one(math.Exp), "sqrt": one(math.Sqrt), "floor": one(math.Floor), "ceil": one(math.Ceil), "abs": one(math.Abs),
	"atan2": two(math.Atan2), "pow": two(math.Pow), "fmod": two(math.Mod),
	"degrees": one(func(x float64) float64 { return x * (180 / math.Pi) }),
	"radians": one(func(x float64) float64 { return x * (math.Pi / 180) }),
	"sign":    one(func(x float64) float64 { return truth(x > 0) - truth(x < 0) }),
	"min":     {2, maxLength, slices.Min[[]float64]},
	"max":     {2, maxLength, slices.Max[[]float64]},
	"clamp":   {3, 3, func(x []float64) float64 { return max(x[1], min(x[0], x[2])) }},
	"lerp":    {3, 3, func(x []float64) float64 { return x[0] + (x[1]-x[0])*x[2] }},
	"hypot":   {0, maxLength, hypot},
	"log":     {1, 2, logarithm},
	"round":   {1, 2, round},
}

func hypot(x []float64) (length float64) {
	for _, side := range x {
		length = math.Hypot(length, side)
	}
	return length
}

func logarithm(x []float64) float64 {
	if len(x) == 1 {
		return math.Log(x[0])
	}
	return math.Log(x[0]) / divisor(finite("log", math.Log(x[1])))
}

// round goes by the exact decimal value, with ties to even.
func round(x []float64) float64 {
	if len(x) == 1 {
		return math.RoundToEven(x[0])
	} else if x[1] != math.Trunc(x[1]) {
		fail("round needs a whole number of digits")
	}
	digits := int(min(max(x[1], -308), 330))
	if digits < 0 {
		return math.RoundToEven(x[0]/math.Pow10(-digits)) * math.Pow10(-digits)
	}
	value, _ := strconv.ParseFloat(strconv.FormatFloat(x[0], 'f', digits, 64), 64) // it reads what it wrote
	return value
}
