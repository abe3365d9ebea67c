//go:build !race

package svg_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
	"github.com/devicemcp/devicemcp/lineus/internal/source/svg"
	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/testenv"
)

const (
	viewSide = 600 // px along the longer side
	slackPX  = 3
)

// sameForRsvg has two files that librsvg 2.54 draws unlike the standard and
// Chromium. It is given the same picture in words that it gets right.
var sameForRsvg = map[string]*strings.Replacer{
	// It applies a clipPath's transform inside the bounding-box units. The box here is 200 square.
	"suite-clipPath-transform-on-clipPath.svg": strings.NewReplacer(
		`clipPathUnits="objectBoundingBox"`,
		"",
		"rotate(45)",
		"rotate(45) scale(200)",
	),
	// It does not clip a symbol to its viewport, but does so for a nested svg.
	"suite-symbol-with-viewBox-and-custom-use-size.svg": strings.NewReplacer(
		"<symbol ",
		`<defs><svg width="100" height="100" `,
		"</symbol>",
		"</svg></defs>",
	),
}

// view has rsvg-convert draw a file without text, and with strokes thin enough
// that their edges are where their centres are.
func view(t *testing.T, file string, size image.Point, strokeWidth float64) *image.RGBA {
	sheet := filepath.Join(t.TempDir(), "thin.css")
	require.NoError(
		t,
		os.WriteFile(
			sheet,
			fmt.Appendf(nil, "text{display:none !important} *{stroke-width:%f !important}", strokeWidth),
			0o600,
		),
	)
	if reworded, found := sameForRsvg[filepath.Base(file)]; found {
		data, err := os.ReadFile(file)
		require.NoError(t, err)
		file = filepath.Join(t.TempDir(), "reworded.svg")
		require.NoError(t, os.WriteFile(file, []byte(reworded.Replace(string(data))), 0o600))
	}
	out, err := exec.Command(testenv.Program(t, "rsvg-convert"), "-b", "white", "-s", sheet, "-w", fmt.Sprint(size.X), "-h", fmt.Sprint(size.Y), file).
		Output()
	require.NoError(t, err)
	img, err := png.Decode(bytes.NewReader(out))
	require.NoError(t, err)
	rgba := image.NewRGBA(img.Bounds())
	draw.Draw(rgba, rgba.Rect, img, image.Point{}, draw.Src)
	return rgba
}

func paint(size image.Point, strokes []geom.Stroke, width float64) *image.RGBA {
	c := canvas.New(size.X, size.Y, color.White)
	paths := make([][]canvas.Point, len(strokes))
	for i, s := range strokes {
		for _, p := range s {
			paths[i] = append(paths[i], canvas.Point(p))
		}
	}
	c.Stroke(canvas.Pen{Color: color.Black, Width: width}, paths...)
	return c.RGBA
}

// contrast returns the largest difference in any channel between a pixel and those within radius.
func contrast(img *image.RGBA, x, y, radius int) (most int) {
	centre := img.Pix[img.PixOffset(x, y):]
	near := image.Rect(x-radius, y-radius, x+radius+1, y+radius+1).Intersect(img.Rect)
	for y := near.Min.Y; y < near.Max.Y; y++ {
		for i, level := range img.Pix[img.PixOffset(near.Min.X, y) : img.PixOffset(near.Max.X-1, y)+4] {
			most = max(most, int(level)-int(centre[i%4]), int(centre[i%4])-int(level))
		}
	}
	return most
}

var white = color.RGBA{255, 255, 255, 255}

func touchesWhite(img *image.RGBA, x, y int) bool {
	for i := range 25 {
		if img.RGBAAt(x+i%5-2, y+i/5-2) == white {
			return true
		}
	}
	return false
}

// TestAgainstAViewer holds real files against librsvg: every edge that it shows
// must have a line near it, and every line must lie on something that it shows.
// With SVG_SHEETS set to a folder, it leaves the pairs of pictures there.
func TestAgainstAViewer(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(testenv.Data(t, "lineus/svg"), "*.svg"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			data, err := os.ReadFile(file)
			require.NoError(t, err)
			doc, err := svg.Parse(data, func(rune) (svg.Glyph, bool) { return svg.Glyph{}, true })
			require.NoError(t, err)
			box, _ := doc.Canvas()
			units := box.Max.Sub(box.Min)
			scale := viewSide / max(units.X, units.Y)
			size := image.Pt(int(units.X*scale+0.5), int(units.Y*scale+0.5))
			drawing, err := doc.Fit(t.Context(), geom.Rect{Max: units.Scale(scale)}.Fit, true, svg.Options{})
			require.NoError(t, err)

			theirs, ours, nearOurs := view(
				t,
				file,
				size,
				1.5/scale,
			), paint(
				size,
				drawing.Lines(),
				1.5,
			), paint(
				size,
				drawing.Lines(),
				2*slackPX,
			)
			// By our rules an opaque white shape only hides. Its edge is excused where we say so.
			excused := strings.Contains(strings.Join(drawing.Warnings, ""), "edge of a white shape")
			var edges, missed, lines, stray, flat float64
			for y := 2; y < size.Y-2; y++ {
				for x := 2; x < size.X-2; x++ {
					if contrast(theirs, x, y, 1) > 40 && (!excused || !touchesWhite(theirs, x, y)) {
						edges++
						missed += float64(nearOurs.RGBAAt(x, y).R / 255)
					}
					if ours.RGBAAt(x, y).R < 128 {
						lines++
						if contrast(theirs, x, y, slackPX) < 4 && theirs.RGBAAt(x, y) == white {
							stray++
						} else if contrast(theirs, x, y, slackPX) < 4 {
							flat++
						}
					}
				}
			}
			t.Logf(
				"missed %.2f%% of edges; %.2f%% of ink on blank paper, %.2f%% within one colour; %v",
				100*missed/edges,
				100*stray/lines,
				100*flat/lines,
				drawing.Warnings,
			)
			assert.LessOrEqual(t, missed, 0.01*edges)
			assert.LessOrEqual(t, stray, 0.01*lines)

			if dir := os.Getenv("SVG_SHEETS"); dir != "" {
				hatched, err := doc.Fit(t.Context(), geom.Rect{Max: units.Scale(scale / 6)}.Fit, true, svg.Options{Hatch: true})
				require.NoError(t, err)
				for _, s := range hatched.Hatching() {
					for i := range s {
						s[i] = s[i].Scale(6)
					}
				}
				pair := image.NewRGBA(image.Rect(0, 0, 3*size.X, size.Y))
				for i, img := range []*image.RGBA{theirs, ours, paint(size, append(drawing.Lines(), hatched.Hatching()...), 1.5)} {
					draw.Draw(pair, img.Rect.Add(image.Pt(i*size.X, 0)), img, image.Point{}, draw.Src)
				}
				picture := canvas.PNG(pair)
				require.NoError(t, os.WriteFile(filepath.Join(dir, filepath.Base(file)+".png"), picture.Data, 0o600))
			}
		})
	}
}
