package tesseract

import (
	"fmt"
	"image"
)

// Tesseract expects a scan: large dark letters on one light ground. A screen has
// small letters of any colour on many grounds, among boxes and rules.

const (
	zoom     = 2
	margin   = 6  // blank pixels around a strip
	inkLevel = 40 // the contrast from which a pixel is ink
	sameTone = 4  // the most that neighbours in one shaded area differ by
	ruleSize = 48 // a level run of pixels that no letter of ordinary size has
	sideSize = 18 // an upright hairline that none has
)

// inkOf returns each pixel's contrast with the ground beside it. Ground is a
// long run of one tone, and all of that tone that hangs from it, which takes in
// the lines of boxes too.
func inkOf(img *image.RGBA) *image.Gray {
	ink, width := image.NewGray(img.Rect), img.Rect.Dx()
	row, above := make([]tone, width), make([]tone, width)
	for y := range img.Rect.Dy() {
		for x := range row {
			px := img.Pix[y*img.Stride+4*x:][:3]
			row[x] = tone{grey: (77*int(px[0]) + 150*int(px[1]) + 29*int(px[2])) >> 8}
		}
		markGround(row, above)
		contrast(ink.Pix[y*ink.Stride:], row)
		row, above = above, row
	}
	eraseSides(ink)
	return ink
}

type tone struct {
	grey   int
	ground bool
}

func (t tone) from(other tone) int { return max(t.grey-other.grey, other.grey-t.grey) }

func markGround(row, above []tone) {
	start, hangs := 0, false
	for x := range row {
		hangs = hangs || above[x].ground && row[x].from(above[x]) <= sameTone
		if x+1 < len(row) && row[x+1].from(row[x]) <= sameTone {
			continue
		}
		for i := start; i <= x && (hangs || x+1-start >= min(ruleSize, len(row)/2)); i++ {
			row[i].ground = true
		}
		start, hangs = x+1, false
	}
}

// contrast measures against the nearer in tone of the grounds to the left and
// the right, so that the edge between two grounds is no ink.
func contrast(out []uint8, row []tone) {
	start := 0
	for end := range len(row) + 1 {
		if end < len(row) && !row[end].ground {
			continue
		}
		left, right := row[max(0, start-1)], row[min(end, len(row)-1)]
		if !left.ground {
			left = right
		} else if !right.ground {
			right = left
		}
		for x := start; x < end; x++ {
			out[x] = uint8(min(row[x].from(left), row[x].from(right)))
		}
		start = end + 1
	}
}

// eraseSides removes the sides of boxes with round corners, which hang from nothing.
func eraseSides(ink *image.Gray) {
	const faint = inkLevel / 2
	runs := make([]int, ink.Rect.Dx())
	for y := range ink.Rect.Dy() {
		for x := 1; x < len(runs)-1; x++ {
			i := y*ink.Stride + x
			if ink.Pix[i] >= faint && ink.Pix[i-1] < faint && ink.Pix[i+1] < faint {
				runs[x]++
				continue
			}
			for back := 1; back <= runs[x] && runs[x] >= sideSize; back++ {
				ink.Pix[i-back*ink.Stride] = 0
			}
			runs[x] = 0
		}
	}
}

// strips shares the ink out among up to n boxes, cutting only where a row is
// blank so that no word is halved.
func strips(page *image.Gray, n int) (parts []image.Rectangle) {
	const worthAProcess = 3000 // pixels of ink
	rows, amounts, total := make([]image.Rectangle, page.Rect.Dy()), make([]int, page.Rect.Dy()), 0
	for y := range rows {
		for x, level := range page.Pix[y*page.Stride:][:page.Rect.Dx()] {
			if level >= inkLevel {
				rows[y] = rows[y].Union(image.Rect(x, y, x+1, y+1))
				amounts[y]++
				total++
			}
		}
	}
	var box image.Rectangle
	amount := 0
	for y := range rows {
		box, amount = box.Union(rows[y]), amount+amounts[y]
		full := amounts[y] == 0 && amount >= max(worthAProcess, total/n)
		if (full || y == len(rows)-1) && amount > 0 {
			parts, box, amount = append(parts, box.Inset(-margin)), image.Rectangle{}, 0
		}
	}
	return parts
}

// enlarged returns a strip as a PGM picture of dark ink on white, at twice the
// size. Its margin is blank, as what lies there is another strip's.
func enlarged(page *image.Gray, box image.Rectangle) []byte {
	inner := page.SubImage(box.Inset(margin - 1)).(*image.Gray)
	at := func(x, y int) int { return int(inner.GrayAt(box.Min.X+x, box.Min.Y+y).Y) }
	pgm := fmt.Appendf(nil, "P5 %d %d 255\n", zoom*box.Dx(), zoom*box.Dy())
	for y := range zoom * box.Dy() {
		nearY, farY := y/2, y/2+y%2*2-1
		for x := range zoom * box.Dx() {
			nearX, farX := x/2, x/2+x%2*2-1
			level := (9*at(nearX, nearY) + 3*at(farX, nearY) + 3*at(nearX, farY) + at(farX, farY)) / 16
			pgm = append(pgm, uint8(255-min(255, level*3/2))) // grey text is lifted
		}
	}
	return pgm
}
