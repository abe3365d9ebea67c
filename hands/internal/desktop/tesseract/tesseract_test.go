package tesseract_test

import (
	"image"
	"image/color"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/tesseract"
	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/testenv"
)

func TestReadsSmallTextOnAnyGround(t *testing.T) {
	testenv.Program(t, "tesseract")
	c := canvas.New(600, 400, color.Gray{240})
	labels := []struct {
		text        string
		ink, ground color.Color
	}{
		{"Open recent", color.Black, color.White},
		{"Save changes", color.White, color.RGBA{53, 132, 228, 255}},
		{"Dark theme", color.Gray{200}, color.Gray{30}},
		{"Not available", color.Gray{140}, color.Gray{230}},
	}
	for i, l := range labels {
		box := canvas.Rect(float64(40+130*i), float64(30+90*i), 120, 34)
		c.Fill(l.ground, box)
		c.Stroke(canvas.Pen{Color: color.Gray{90}, Width: 1}, box)
		c.Text(
			canvas.Font{Size: 13, Color: l.ink, Align: canvas.Center},
			canvas.Point{X: float64(100 + 130*i), Y: float64(52 + 90*i)},
			l.text,
		)
	}
	lines, err := tesseract.Recognize(t.Context(), c.RGBA, []string{"en-US"})
	require.NoError(t, err)
	for i, l := range labels {
		at := slices.IndexFunc(lines, func(line desktop.TextLine) bool { return line.Text == l.text })
		if assert.GreaterOrEqual(t, at, 0, "%q in %v", l.text, lines) {
			assert.InDelta(t, 100+130*i, (lines[at].Box.Min.X+lines[at].Box.Max.X)/2, 2)
			assert.InDelta(t, 48+90*i, (lines[at].Box.Min.Y+lines[at].Box.Max.Y)/2, 2)
		}
	}

	lines, err = tesseract.Recognize(t.Context(), image.NewRGBA(image.Rect(0, 0, 1, 1)), nil)
	assert.NoError(t, err)
	assert.Empty(t, lines)
	_, err = tesseract.Recognize(t.Context(), c.RGBA, []string{"en", "zu"})
	assert.ErrorIs(t, err, desktop.ErrUnavailable)
}

func TestAlignedSpacesDoNotBreakAPhrase(t *testing.T) {
	testenv.Program(t, "tesseract")
	c := canvas.New(400, 160, color.White)
	rows := [][2]string{
		{"every", "morning"},
		{"small", "boats"},
		{"leave", "harbour"},
		{"under", "sail"},
		{"again", "today"},
	}
	for i, row := range rows {
		y := float64(30 + 20*i)
		c.Text(canvas.Font{Size: 14, Color: color.Black, Align: canvas.Right}, canvas.Point{X: 150, Y: y}, row[0])
		c.Text(canvas.Font{Size: 14, Color: color.Black}, canvas.Point{X: 165, Y: y}, row[1])
	}
	lines, err := tesseract.Recognize(t.Context(), c.RGBA, nil)
	require.NoError(t, err)
	require.Len(t, lines, len(rows))
	for i, row := range rows {
		assert.Equal(t, row[0]+" "+row[1], lines[i].Text)
	}
}
