package perceive_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
)

func TestFindPointsAtTheWords(t *testing.T) {
	var lines []perceive.Line
	for y, text := range []string{"Saved files: Save As or save all", "a", "Prefer ences", "Cancei the order"} {
		var line perceive.Line
		for x, word := range strings.Fields(text) {
			line = append(
				line,
				perceive.Word{
					Text:       word,
					Confidence: 0.9,
					Region:     desktop.Region{X: float64(100 * x), Y: float64(20 * y), Width: 80, Height: 10},
				},
			)
		}
		lines = append(lines, line)
	}
	for _, c := range []struct {
		query string
		mode  perceive.Mode
		want  []string
	}{
		{"Save", perceive.Exact, []string{"Saved 40,5 0.9", "Save 240,5 0.9"}},
		{"save  as", perceive.IgnoreCase, []string{"Save As 290,5 0.9"}},
		{"save as", perceive.Exact, nil},
		{"save", perceive.Fuzzy, []string{"Save 240,5 0.9", "save 540,5 0.9", "Saved 40,5 0.8"}},
		{"Preferences", perceive.Fuzzy, []string{"Prefer ences 90,45 0.861"}},
		{"Cancel", perceive.Fuzzy, []string{"Cancei 40,65 0.75"}},
		{"Cancel", perceive.IgnoreCase, nil},
		{"banana", perceive.Fuzzy, nil},
	} {
		var got []string
		for _, m := range perceive.Find(lines, c.query, c.mode) {
			got = append(got, fmt.Sprintf("%s %g,%g %g", m.Text, m.Center.X, m.Center.Y, m.Confidence))
		}
		assert.Equal(t, c.want, got, c.query)
	}
}
