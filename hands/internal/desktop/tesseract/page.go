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
	tile     = 8  // pixels that share one ground
	reach    = 12 // pixels around a tile that vote on its ground
	inkLevel = 40 // the contrast from which a pixel is ink
	ruleSize = 48 // pixels of straight ink that no letter of ordinary size has
)

// inkOf returns each pixel's contrast with the commonest grey around it, without
// the lines of boxes.
func inkOf(img *image.RGBA) *image.Gray {
	grey, ink := image.NewGray(img.Rect), image.NewGray(img.Rect)
	for i := range grey.Pix {
		px := img.Pix[4*i:][:3]
		grey.Pix[i] = uint8((77*int(px[0]) + 150*int(px[1]) + 29*int(px[2])) >> 8)
	}
	for y := 0; y < img.Rect.Max.Y; y += tile {
		for x := 0; x < img.Rect.Max.X; x += tile {
			box := image.Rect(x, y, x+tile, y+tile).Intersect(img.Rect)
			ground := commonest(grey, box.Inset(-reach).Intersect(img.Rect))
			for row := box.Min.Y; row < box.Max.Y; row++ {
				for i := row*grey.Stride + box.Min.X; i < row*grey.Stride+box.Max.X; i++ {
					ink.Pix[i] = max(grey.Pix[i], ground) - min(grey.Pix[i], ground)
				}
			}
		}
	}
	copy(grey.Pix, ink.Pix)
	width, height := img.Rect.Dx(), img.Rect.Dy()
	for y := range height {
		eraseRules(ink.Pix, grey.Pix, y*width, 1, width)
	}
	for x := range width {
		eraseRules(ink.Pix, grey.Pix, x, width, height)
	}
	return ink
}

// commonest counts near greys as one, since buttons are shaded.
func commonest(grey *image.Gray, box image.Rectangle) uint8 {
	const spread = 16
	var votes, sums [256 / spread]int
	for y := box.Min.Y; y < box.Max.Y; y += 2 {
		for i := y*grey.Stride + box.Min.X + y/2%2; i < y*grey.Stride+box.Max.X; i += 2 {
			votes[grey.Pix[i]/spread]++
			sums[grey.Pix[i]/spread] += int(grey.Pix[i])
		}
	}
	best := 0
	for i := range votes {
		if votes[i] > votes[best] {
			best = i
		}
	}
	return uint8(sums[best] / max(1, votes[best]))
}

// eraseRules clears in out the long runs of ink along one row or column of in.
func eraseRules(out, in []uint8, start, step, count int) {
	run := 0
	for i := 0; i <= count; i++ {
		if i < count && in[start+i*step] >= inkLevel/2 {
			run++
			continue
		}
		for j := i - run; j < i && run >= ruleSize; j++ {
			out[start+j*step] = 0
		}
		run = 0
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
