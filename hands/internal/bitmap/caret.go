package bitmap

import (
	"bytes"
	"image"
)

// Difference returns the box around the pixels that differ between two pictures
// of one size, and how many do.
func Difference(a, b *image.RGBA) (box image.Rectangle, pixels int) {
	for y := range a.Rect.Dy() {
		rowA, rowB := a.Pix[y*a.Stride:][:4*a.Rect.Dx()], b.Pix[y*b.Stride:][:4*a.Rect.Dx()]
		if bytes.Equal(rowA, rowB) {
			continue
		}
		for x := range a.Rect.Dx() {
			if !bytes.Equal(rowA[4*x:][:4], rowB[4*x:][:4]) {
				box = box.Union(image.Rect(x, y, x+1, y+1))
				pixels++
			}
		}
	}
	return box, pixels
}

// The sizes of a text cursor in pixels, from small text to a heading at scale 2.
const (
	caretMinHeight = 8
	caretMaxHeight = 96
	barMaxWidth    = 4
)

// LikeCaret reports whether a Difference has the shape of a text cursor: a thin
// upright bar, or a terminal's block. Both are nearly solid, as no letter is.
func LikeCaret(box image.Rectangle, pixels int) bool {
	width, height := box.Dx(), box.Dy()
	if height < caretMinHeight || height > caretMaxHeight {
		return false
	}
	solid := 10*pixels >= 8*width*height
	return solid && (width <= barMaxWidth || 3*width <= 2*height)
}
