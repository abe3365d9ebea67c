package report

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Tolerance is how far out of plumb a wall may be: by steps of height or at a rate, and at most MaxMM.
type Tolerance struct {
	Words  string   `json:"words"`
	Steps  []Step   `json:"steps,omitempty"`
	MMPerM *float64 `json:"mm_per_m,omitempty"`
	MaxMM  *float64 `json:"max_mm,omitempty"`
}

// Step allows MM up to a height. Only the last step may have no height.
type Step struct {
	UpToM *float64 `json:"up_to_m,omitempty"`
	MM    float64  `json:"mm"`
}

// Validate names the first rule that the tolerance breaks.
func (t Tolerance) Validate() error {
	switch {
	case strings.TrimSpace(t.Words) == "" || utf8.RuneCountInString(t.Words) > 200:
		return errors.New("tolerance.words must have 1 to 200 characters")
	case (len(t.Steps) == 0) == (t.MMPerM == nil):
		return errors.New("a tolerance needs exactly one of steps and mm_per_m")
	case t.MMPerM != nil && *t.MMPerM <= 0:
		return errors.New("tolerance.mm_per_m must be positive")
	case t.MaxMM != nil && *t.MaxMM <= 0:
		return errors.New("tolerance.max_mm must be positive")
	}
	below := 0.0
	for i, step := range t.Steps {
		switch {
		case step.MM <= 0:
			return fmt.Errorf("tolerance step %d: mm must be positive", i+1)
		case step.UpToM == nil && i < len(t.Steps)-1:
			return fmt.Errorf("tolerance step %d: only the last step may omit up_to_m", i+1)
		case step.UpToM == nil:
		case *step.UpToM <= below:
			return fmt.Errorf("tolerance step %d: up_to_m must be above %g", i+1, below)
		default:
			below = *step.UpToM
		}
	}
	return nil
}

// Allowance returns the millimetres allowed over a height, and false if the tolerance does not reach it.
func (t Tolerance) Allowance(heightM float64) (mm float64, ok bool) {
	if t.MMPerM != nil {
		mm, ok = *t.MMPerM*heightM, true
	}
	for _, step := range t.Steps {
		if step.UpToM == nil || *step.UpToM >= heightM {
			mm, ok = step.MM, true
			break
		}
	}
	if t.MaxMM != nil && (!ok || mm > *t.MaxMM) {
		mm, ok = *t.MaxMM, true
	}
	return geom.Round(mm, 1), ok
}
