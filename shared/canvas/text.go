package canvas

import (
	"image"
	"image/color"
	"math"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// Align says which part of a label stands at its anchor.
type Align int

// The alignments.
const (
	Left Align = iota
	Center
	Right
)

// Font describes a label, set in the Go typeface.
type Font struct {
	Size  float64 // em size in pixels; capitals are about 0.72 of it
	Bold  bool
	Align Align
	Color color.Color
	Halo  color.Color // an outline that keeps the label legible on a busy ground; nil is none
}

// Text draws one line with its baseline at at.Y.
func (c *Canvas) Text(f Font, at Point, text string) {
	at.X -= c.TextWidth(f, text) * float64(f.Align) / 2
	if !(math.Abs(at.X) < 1e6 && math.Abs(at.Y) < 1e6) {
		return
	}
	if f.Halo != nil {
		for _, p := range Circle(at, max(1, f.Size/9)) {
			c.glyphs(f, f.Halo, p, text)
		}
	}
	c.glyphs(f, f.Color, at, text)
}

// TextWidth returns the width of one line in pixels.
func (c *Canvas) TextWidth(f Font, text string) float64 {
	return float64(font.MeasureString(c.faces.get(f), text)) / 64
}

func (c *Canvas) glyphs(f Font, paint color.Color, at Point, text string) {
	dot := fixed.Point26_6{X: fixed.Int26_6(at.X * 64), Y: fixed.I(int(math.Round(at.Y)))}
	d := font.Drawer{Dst: c.RGBA, Src: image.NewUniform(paint), Face: c.faces.get(f), Dot: dot}
	d.DrawString(text)
}

type faceKey struct {
	size float64
	bold bool
}

type faceCache map[faceKey]font.Face

func (faces faceCache) get(f Font) font.Face {
	key := faceKey{f.Size, f.Bold}
	if faces[key] == nil {
		typeface := regular
		if f.Bold {
			typeface = bold
		}
		faces[key] = must(opentype.NewFace(typeface(), &opentype.FaceOptions{Size: f.Size, DPI: 72}))
	}
	return faces[key]
}

var (
	regular = sync.OnceValue(func() *opentype.Font { return must(opentype.Parse(goregular.TTF)) })
	bold    = sync.OnceValue(func() *opentype.Font { return must(opentype.Parse(gobold.TTF)) })
)

// must is for the embedded fonts, which cannot fail to load.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}
