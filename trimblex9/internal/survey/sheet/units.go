package sheet

import (
	"fmt"
	"math"
)

const (
	inchM = 0.0254
	footM = 12 * inchM
)

// units words lengths and areas.
type units struct{ imperial bool }

// length is whole millimetres, or feet and inches to an eighth.
func (u units) length(m float64) string {
	if !u.imperial {
		return fmt.Sprintf("%.0f", math.Round(1000*m)+0)
	}
	sign := ""
	if m < 0 {
		sign = "-"
	}
	eighths := int(math.Round(8 * math.Abs(m) / inchM))
	fraction := [8]string{"", " 1/8", " 1/4", " 3/8", " 1/2", " 5/8", " 3/4", " 7/8"}[eighths%8]
	return fmt.Sprintf(`%s%d'-%d%s"`, sign, eighths/96, eighths/8%12, fraction)
}

// doubtfulMM is the uncertainty from which a figure is marked as approximate.
const doubtfulMM = 25

func (u units) figure(m, uncertaintyMM float64) string {
	if uncertaintyMM >= doubtfulMM {
		return "~" + u.length(m)
	}
	return u.length(m)
}

func (u units) area(m2 float64) string {
	if u.imperial {
		return fmt.Sprintf("%.1f ft²", m2/footM/footM)
	}
	return fmt.Sprintf("%.2f m²", m2)
}

func (u units) roughArea(m2 float64) string {
	if u.imperial {
		return fmt.Sprintf("~%.0f ft²", m2/footM/footM)
	}
	return fmt.Sprintf("~%.1f m²", m2)
}

func (u units) level(m float64) string {
	if u.imperial {
		return u.length(m)
	}
	return fmt.Sprintf("%+.3f m", m)
}

// paper is a standard sheet, lying.
type paper struct {
	paperName         string
	widthMM, heightMM float64
}

func (u units) papers() []paper {
	if u.imperial {
		return []paper{{"ANSI B", 431.8, 279.4}, {"ANSI C", 558.8, 431.8}, {"ANSI D", 863.6, 558.8}}
	}
	return []paper{{"A3", 420, 297}, {"A2", 594, 420}, {"A1", 841, 594}}
}

// scales are the usual ones, the largest first. Up to roomScale, a room holds its dimensions.
func (u units) scales() (scales []float64, roomScale float64) {
	if u.imperial {
		return []float64{24, 48, 96, 192, 240, 480, 1200, 2400, 6000, 24_000}, 96
	}
	return []float64{20, 50, 100, 200, 250, 500, 1000, 2000, 5000, 20_000}, 100
}

func (u units) scaleText(scale float64) string {
	if inch := 12 / scale; u.imperial && scale <= 192 {
		return fmt.Sprintf(`1/%.0f" = 1'-0" (1:%.0f)`, 1/inch, scale)
	}
	return fmt.Sprintf("1:%.0f", scale)
}
