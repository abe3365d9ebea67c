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
	"slices"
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

// subject is a file as both we and the viewer are given it.
type subject struct {
	name   string
	markup []byte
	doc    *svg.Document
	size   image.Point
}

// subjectOf reads a file. Its text is hidden, since our face is another. With thin set, so
// are its strokes made, so that their edges are where their centres are.
func subjectOf(t *testing.T, file string, thin bool) subject {
	markup, err := os.ReadFile(file)
	require.NoError(t, err)
	doc, err := svg.Parse(markup, bars)
	require.NoError(t, err)
	box, _ := doc.Canvas()
	scale := viewSide / max(box.Size().X, box.Size().Y)
	sheet := "text,foreignObject{display:none !important}"
	if thin {
		sheet += fmt.Sprintf("*{stroke-width:%fpx !important}", 1.5/scale)
	}
	end := bytes.LastIndex(markup, []byte("</svg"))
	markup = slices.Concat(markup[:end], []byte("<style>"+sheet+"</style>"), markup[end:])
	doc, err = svg.Parse(markup, bars)
	require.NoError(t, err)
	size := image.Pt(int(box.Size().X*scale+0.5), int(box.Size().Y*scale+0.5))
	return subject{filepath.Base(file), markup, doc, size}
}

// view has Chromium show all the files on one page, and cuts its picture up.
func view(t *testing.T, subjects []subject) (views []*image.RGBA) {
	const columns = 8
	dir := t.TempDir()
	corner := func(i int) image.Point { return image.Pt(i%columns, i/columns).Mul(viewSide) }
	var page bytes.Buffer
	for i, s := range subjects {
		require.NoError(t, os.WriteFile(filepath.Join(dir, s.name), s.markup, 0o600))
		const tag = `<img src="%s" style="position:absolute;left:%dpx;top:%dpx;width:%dpx;height:%dpx">`
		fmt.Fprintf(&page, tag, s.name, corner(i).X, corner(i).Y, s.size.X, s.size.Y)
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "page.html"), page.Bytes(), 0o600))
	browser := exec.CommandContext(t.Context(), testenv.Program(t, "chromium"),
		"--headless", "--no-sandbox", "--hide-scrollbars", "--disable-background-networking",
		"--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+filepath.Join(dir, "profile"),
		fmt.Sprintf("--window-size=%d,%d", columns*viewSide, corner(len(subjects)).Y+2*viewSide),
		"--screenshot=page.png", filepath.Join(dir, "page.html"))
	browser.Dir = dir
	said, err := browser.CombinedOutput()
	require.NoError(t, err, "%s", said)
	shot, err := os.ReadFile(filepath.Join(dir, "page.png"))
	require.NoError(t, err)
	whole, err := png.Decode(bytes.NewReader(shot))
	require.NoError(t, err)
	for i, s := range subjects {
		one := image.NewRGBA(image.Rectangle{Max: s.size})
		draw.Draw(one, one.Rect, whole, corner(i), draw.Src)
		views = append(views, one)
	}
	return views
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

// TestAgainstAViewer holds real files against Chromium: every edge that it shows
// must have a line near it, and every line must lie on something that it shows.
// With SVG_SHEETS set to a folder, it leaves the pairs of pictures there.
func TestAgainstAViewer(t *testing.T) {
	var subjects []subject
	for _, dir := range []string{testenv.Data(t, "lineus/svg"), testenv.Data(t, "lineus/diagrams"), "testdata"} {
		files, err := filepath.Glob(filepath.Join(dir, "*.svg"))
		require.NoError(t, err)
		require.NotEmpty(t, files)
		for _, file := range files {
			subjects = append(subjects, subjectOf(t, file, dir != "testdata"))
		}
	}
	for i, theirs := range view(t, subjects) {
		t.Run(subjects[i].name, func(t *testing.T) { compare(t, subjects[i], theirs) })
	}
}

func compare(t *testing.T, s subject, theirs *image.RGBA) {
	const pxPerMM = viewSide / 80.0
	onPaper := geom.Rect{Max: geom.Point{X: float64(s.size.X), Y: float64(s.size.Y)}.Scale(1 / pxPerMM)}
	drawing, err := s.doc.Fit(t.Context(), onPaper.Fit, true, svg.Options{})
	require.NoError(t, err)
	drawing.Move(geom.Scaling(pxPerMM, pxPerMM))
	ours := paint(s.size, drawing.Lines(), 1.5)
	nearOurs := paint(s.size, drawing.Lines(), 2*slackPX)

	var edges, missed, lines, stray, flat float64
	for y := 2; y < s.size.Y-2; y++ {
		for x := 2; x < s.size.X-2; x++ {
			if contrast(theirs, x, y, 1) > 40 {
				edges++
				missed += float64(nearOurs.RGBAAt(x, y).R / 255)
			}
			if ours.RGBAAt(x, y).R >= 128 {
				continue
			}
			lines++
			switch {
			case contrast(theirs, x, y, slackPX) >= 4:
			case theirs.RGBAAt(x, y) == white:
				stray++
			default:
				flat++
			}
		}
	}
	t.Logf("missed %.2f%% of edges; %.2f%% of ink on blank paper, %.2f%% within one colour; %v",
		100*missed/edges, 100*stray/lines, 100*flat/lines, drawing.Warnings)
	assert.LessOrEqual(t, missed, 0.01*edges)
	// Where a mask fades to nothing we draw an edge that the viewer lacks, and say so.
	if !strings.Contains(strings.Join(drawing.Warnings, " "), "fading in a <mask>") {
		assert.LessOrEqual(t, stray, 0.01*lines)
	}

	if dir := os.Getenv("SVG_SHEETS"); dir != "" {
		pair := image.NewRGBA(image.Rect(0, 0, 2*s.size.X, s.size.Y))
		for i, img := range []*image.RGBA{theirs, ours} {
			draw.Draw(pair, img.Rect.Add(image.Pt(i*s.size.X, 0)), img, image.Point{}, draw.Src)
		}
		require.NoError(t, os.WriteFile(filepath.Join(dir, s.name+".png"), canvas.PNG(pair).Data, 0o600))
	}
}
