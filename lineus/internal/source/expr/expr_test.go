package expr_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/source/expr"
)

func eval(source string) (float64, error) {
	e, err := expr.Parse(source)
	if err != nil {
		return 0, err
	}
	return e.Eval(&expr.Vars{T: 0.5, I: 2, N: 3})
}

func TestValues(t *testing.T) {
	for source, want := range map[string]float64{
		"0 or 5": 5, "2 and 3": 3, "0 and 1/0": 0, "not t": 0, "not 1 == 2": 1, "0<t<1": 1, "3>2>2": 0, "(t<1)*4": 4,
		"1 if t>1 else 2 if i else 1/0": 2, "7/2": 3.5, "-7//2": -4, "1//0.1": 9, "-1%3": 2, "1%-3": -2, "10-3-2": 5,
		"2**3**2": 512, "-2**2": -4, "2**-1": 0.5, ".5+2.+1e-3": 2.501, "True+--1": 2, "tau/pi + log(e)": 3, " i * n\n": 6,
		"sign(0)": 0, "fmod(-1,3)": -1, "log(8,2)": 3, "hypot(2,3,6)": 7, "min(3,1,2)+max(1,2,)": 3, "round(2.5)": 2,
		"round(2.675,2)": 2.67, "round(250,-2)": 200, "clamp(9,0,1)": 1, "lerp(1,2,3)": 4, "degrees(atan2(1,0))": 90,
	} {
		got, err := eval(source)
		require.NoError(t, err)
		assert.InDelta(t, want, got, 1e-12, source)
	}
}

func TestFailures(t *testing.T) {
	for source, want := range map[string]string{
		"": "too soon", "2t": "needs its *", "2^3": "**", "t.real": `"."`, "[1]": `"["`, "'a'": `"'"`,
		"lambda: 1": "unknown", "T": "atan2",
		"min(a=1)": "unknown", "sin": "brackets", "sin(1,2)": "2 argument", "1e999": "finite", "0x10": "decimal",
		"1|2":      `"|"`,
		"1/(t-.5)": "t=0.5, i=2, n=3: division by zero", "1%0": "zero", "sqrt(-1)": "sqrt", "log(0)": "log",
		"asin(2)":  "asin",
		"(-8)**.5": "no real value", "9**9**9": "overflows", "0**-1": "undefined", "1e308*10>0": "overflows",
		strings.Repeat("(", 300): "deeply", strings.Repeat("1+", 3000): "characters",
	} {
		_, err := eval(source)
		assert.ErrorContains(t, err, want, "%.40s", source)
	}
}

func FuzzEval(f *testing.F) {
	f.Add("round(t**-i, n) if 0<t<=1 and not i else hypot(1e3, .5//2)")
	f.Fuzz(func(t *testing.T, source string) {
		value, _ := eval(source)
		assert.False(t, math.IsNaN(value) || math.IsInf(value, 0))
	})
}
