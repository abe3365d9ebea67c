package canvas

import (
	"bytes"
	"encoding/binary"
	"image"
	"math"
	"runtime"
	"sync"
)

// The standard scalers are too slow for a whole screen. This one relies on the
// picture being opaque, and uses every core.
//
// A pixel's three channels travel in one uint64, so that one multiplication
// weighs them all. A lane of 21 bits holds 255 times a weight of 12 bits, with
// room for the filter's overshoot on top of a bias that keeps it positive.
const (
	laneBits   = 21
	weightBits = 12
	lanes      = 1 | 1<<laneBits | 1<<(2*laneBits)
	biasLevels = 128
	bias       = (biasLevels<<weightBits + 1<<(weightBits-1)) * lanes
)

// levels maps a biased level to 0..255.
var levels = func() (table [1 << (laneBits - weightBits)]uint8) {
	for i := range table {
		table[i] = uint8(min(255, max(0, i-biasLevels)))
	}
	return table
}()

func channels(sum uint64) (r, g, b uint8) {
	const mask = uint64(len(levels) - 1)
	return levels[sum>>weightBits&mask], levels[sum>>(laneBits+weightBits)&mask], levels[sum>>(2*laneBits+weightBits)&mask]
}

func pack(r, g, b uint8) uint64 { return uint64(r) | uint64(g)<<laneBits | uint64(b)<<(2*laneBits) }

// kernel makes one output pixel from a run of input pixels.
type kernel struct {
	first   int
	weights []uint64 // two's complement; their sum is 1<<weightBits
}

// kernels returns the Lanczos-3 filters that shrink from pixels to fewer.
func kernels(from, to int) []kernel {
	ratio := float64(from) / float64(to)
	all := make([]kernel, to)
	for i := range all {
		centre := (float64(i) + 0.5) * ratio
		first, end := max(0, int(centre-3*ratio+0.5)), min(from, int(centre+3*ratio+0.5))
		running, total := make([]float64, end-first), 0.0
		for j := range running {
			total += lanczos((float64(first+j) + 0.5 - centre) / ratio)
			running[j] = total
		}
		// Rounding the running sum keeps a flat colour exactly as it is.
		weights, before := make([]uint64, len(running)), int64(0)
		for j, sum := range running {
			upTo := int64(math.Round(sum / total * (1 << weightBits)))
			weights[j], before = uint64(upTo-before), upTo
		}
		all[i] = kernel{first, weights}
	}
	return all
}

func lanczos(x float64) float64 {
	x *= math.Pi
	if x == 0 {
		return 1
	}
	return 3 * math.Sin(x) * math.Sin(x/3) / (x * x)
}

// within returns size with its longer side reduced to at most longest.
func within(size image.Point, longest int) image.Point {
	scale := min(1, float64(longest)/float64(max(size.X, size.Y)))
	side := func(n int) int { return max(1, int(math.Round(float64(n)*scale))) }
	return image.Pt(side(size.X), side(size.Y))
}

// Shrink returns img, laid on white, at a size no larger than its own. The
// result may share its pixels.
func Shrink(img image.Image, size image.Point) *image.RGBA {
	src := opaque(img)
	if src.Rect.Size() == size {
		return src
	}
	dst := image.NewRGBA(image.Rectangle{Max: size})
	across, down := kernels(src.Rect.Dx(), size.X), kernels(src.Rect.Dy(), size.Y)
	inBands(size.Y, func(top, bottom int) bool {
		s := shrinker{
			src:    src,
			across: across,
			wide:   make([]uint64, src.Rect.Dx()),
			sums:   make([]uint64, size.X),
			first:  down[top].first,
		}
		for y := top; y < bottom; y++ {
			s.shrinkRow(row(dst, y), down[y])
		}
		return true
	})
	return dst
}

// shrinker works down one band of the output.
type shrinker struct {
	src    *image.RGBA
	across []kernel
	wide   []uint64 // one input row, packed
	sums   []uint64

	// window holds narrowed input rows from row first on. Equal rows, of which
	// a screen has many, share one slice.
	window [][]uint64
	first  int
	spare  [][]uint64
}

func (s *shrinker) shrinkRow(out []byte, k kernel) {
	s.slide(k.first, k.first+len(k.weights))
	sums := s.sums
	for x := range sums {
		sums[x] = bias
	}
	var weight uint64
	for i, w := range k.weights {
		weight += w
		if i+1 < len(k.weights) && same(s.window[i], s.window[i+1]) {
			continue
		}
		for x, px := range s.window[i][:len(sums)] {
			sums[x] += px * weight
		}
		weight = 0
	}
	for x, sum := range sums {
		r, g, b := channels(sum)
		binary.LittleEndian.PutUint32(out[4*x:], uint32(r)|uint32(g)<<8|uint32(b)<<16|255<<24)
	}
}

// slide makes the window begin at row first and reach row end.
func (s *shrinker) slide(first, end int) {
	for y := s.first + len(s.window); y < end; y++ {
		if len(s.window) > 0 && bytes.Equal(row(s.src, y), row(s.src, y-1)) {
			s.window = append(s.window, s.window[len(s.window)-1])
		} else {
			s.window = append(s.window, s.narrow(row(s.src, y)))
		}
	}
	for ; s.first < first; s.first, s.window = s.first+1, s.window[1:] {
		if !same(s.window[0], s.window[1]) {
			s.spare = append(s.spare, s.window[0])
		}
	}
}

func (s *shrinker) narrow(in []byte) (out []uint64) {
	if n := len(s.spare); n > 0 {
		out, s.spare = s.spare[n-1], s.spare[:n-1]
	} else {
		out = make([]uint64, len(s.across))
	}
	wide := s.wide
	for x := range wide {
		px := binary.LittleEndian.Uint32(in[4*x:])
		wide[x] = pack(uint8(px), uint8(px>>8), uint8(px>>16))
	}
	flatEnd := 0 // wide has one colour from the kernel's first pixel up to here
	for x, k := range s.across {
		flatEnd = max(flatEnd, k.first+1)
		for flatEnd < len(wide) && wide[flatEnd] == wide[flatEnd-1] {
			flatEnd++
		}
		if flatEnd >= k.first+len(k.weights) {
			out[x] = wide[k.first]
			continue
		}
		sum, run := uint64(bias), wide[k.first:][:len(k.weights)]
		for i, w := range k.weights {
			sum += run[i] * w
		}
		out[x] = pack(channels(sum))
	}
	return out
}

func same(a, b []uint64) bool { return &a[0] == &b[0] }

func row(img *image.RGBA, y int) []byte { return img.Pix[y*img.Stride:][:4*img.Rect.Dx()] }

// inBands shares rows out among the cores, and returns each band's result from
// top to bottom. A band's panic is raised again in the caller.
func inBands[T any](rows int, work func(top, bottom int) T) []T {
	const fewestRows, mostBands = 64, 8
	n := max(1, min(runtime.GOMAXPROCS(0), mostBands, rows/fewestRows))
	results, panics := make([]T, n), make([]any, n)
	var bands sync.WaitGroup
	for i := range n {
		bands.Go(func() {
			defer func() { panics[i] = recover() }()
			results[i] = work(rows*i/n, rows*(i+1)/n)
		})
	}
	bands.Wait()
	for _, cause := range panics {
		if cause != nil {
			panic(cause)
		}
	}
	return results
}
