package trace

import "image"

func negate(levels []uint8) {
	for i, level := range levels {
		levels[i] = 255 - level
	}
}

// dilate replaces each level by the largest in the square round it.
func dilate(levels []uint8, width, radius int) {
	height := len(levels) / width
	for y := range height {
		spreadMax(levels[y*width:], width, 1, radius)
	}
	for x := range width {
		spreadMax(levels[x:], height, width, radius)
	}
}

// spreadMax replaces each of n values, stride apart, by the largest within radius.
func spreadMax(values []uint8, n, stride, radius int) {
	type peak struct {
		at    int
		value uint8
	}
	peaks := make([]peak, 0, n) // falling values that may yet be a window's largest
	for i := range n + radius {
		if i < n {
			for len(peaks) > 0 && peaks[len(peaks)-1].value <= values[i*stride] {
				peaks = peaks[:len(peaks)-1]
			}
			peaks = append(peaks, peak{i, values[i*stride]})
		}
		if peaks[0].at < i-2*radius {
			peaks = peaks[1:]
		}
		if i >= radius {
			values[(i-radius)*stride] = peaks[0].value
		}
	}
}

func histogram(grey *image.Gray) (counts [256]float64) {
	for _, level := range grey.Pix {
		counts[level] += 1 / float64(len(grey.Pix))
	}
	return counts
}

// percentile returns the level that this share of the picture is no lighter than.
func percentile(shares [256]float64, share float64) int {
	level := 0
	for darker := shares[0]; level < 255 && darker < share; darker += shares[level] {
		level++
	}
	return level
}

// otsu returns the level that best splits a histogram in two: the middle one if several tie.
func otsu(shares [256]float64) int {
	var total, mean float64
	for level, share := range shares {
		total += share
		mean += share * float64(level)
	}
	first, last := 127, 127
	var best, weight, sum float64
	for level, share := range shares {
		weight += share
		sum += share * float64(level)
		if weight == 0 || weight >= total {
			continue
		}
		gap := mean*weight/total - sum
		if score := gap * gap / (weight * (total - weight)); score > best {
			best, first, last = score, level, level
		} else if score == best {
			last = level
		}
	}
	return (first + last) / 2
}
