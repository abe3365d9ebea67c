package face

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/xml"
	"fmt"
	"math"
	"strconv"
	"strings"
	"sync"
)

// window is the side, in pixels, of the square that the cascade judges.
const window = 20

//go:embed data/haarcascade_frontalface_alt2.xml.gz
var packedFrontal []byte

//go:embed data/haarcascade_profileface.xml.gz
var packedProfile []byte

// cascade is a series of ever stricter tests, all of which a face passes.
type cascade []stage

type stage struct {
	trees []tree
	least float32 // the sum of the trees' votes that passes
}

// tree leads from its first fork to a vote.
type tree struct {
	forks []fork
	votes []float32
}

// fork compares a weighted sum of patches with a threshold.
// A branch above 0 is a fork's index; others are votes', negated.
type fork struct {
	patches      [3]patch // the last may have no weight
	threshold    float32  // for a window of unit contrast
	below, above int
}

type patch struct {
	corners [4]uint16 // in a table of sums, from the window's corner
	weight  float32
}

// stride is the width of every table of sums, so that patches need be laid out only once.
const stride = 1024

func cornersOf(x, y, width, height int) [4]uint16 {
	top, bottom := y*stride+x, (y+height)*stride+x
	return [4]uint16{uint16(top), uint16(top + width), uint16(bottom), uint16(bottom + width)}
}

// The profile cascade knows faces that look to the picture's left.
var frontal, profile = embedded(packedFrontal), embedded(packedProfile)

func embedded(packed []byte) func() cascade {
	return sync.OnceValue(func() cascade {
		c, err := readCascade(packed)
		if err != nil {
			panic(fmt.Sprintf("an embedded cascade: %v", err))
		}
		return c
	})
}

// readCascade reads OpenCV's form of a Haar cascade with upright features.
func readCascade(packed []byte) (cascade, error) {
	var file struct {
		Stages []struct {
			Least float32 `xml:"stageThreshold"`
			Trees []struct {
				Forks numbers `xml:"internalNodes"`
				Votes numbers `xml:"leafValues"`
			} `xml:"weakClassifiers>_"`
		} `xml:"cascade>stages>_"`
		Features []struct {
			Patches []numbers `xml:"rects>_"`
		} `xml:"cascade>features>_"`
	}
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	if err := xml.NewDecoder(text).Decode(&file); err != nil {
		return nil, err
	}
	c := make(cascade, len(file.Stages))
	for i, s := range file.Stages {
		c[i].least = s.Least
		for _, t := range s.Trees {
			made := tree{votes: t.Votes}
			for n := t.Forks; len(n) > 0; n = n[4:] {
				f := fork{below: int(n[0]), above: int(n[1]), threshold: n[3]}
				for j, p := range file.Features[int(n[2])].Patches {
					f.patches[j] = patch{cornersOf(int(p[0]), int(p[1]), int(p[2]), int(p[3])), p[4]}
				}
				made.forks = append(made.forks, f)
			}
			c[i].trees = append(c[i].trees, made)
		}
	}
	return c, nil
}

type numbers []float32

func (n *numbers) UnmarshalText(text []byte) error {
	for word := range strings.FieldsSeq(string(text)) {
		value, err := strconv.ParseFloat(word, 32)
		if err != nil {
			return err
		}
		*n = append(*n, float32(value))
	}
	return nil
}

// sums holds, for each corner between pixels, the sum of what is above and left of it.
// They may wrap round, since only small differences are used.
type sums struct{ levels, squares []uint32 }

func newSums(rows int) *sums {
	corners := stride*(rows+1) + len(view{})
	return &sums{make([]uint32, corners), make([]uint32, corners)}
}

// view is a table of sums from a window's corner on. No corner can lie outside it, which saves checking them.
type view [math.MaxUint16 + 1]uint32

// over returns a patch's sum.
func over(table *view, c *[4]uint16) uint32 {
	return table[c[3]] - table[c[2]] - table[c[1]] + table[c[0]]
}

// passed counts the stages that the window at a corner passes. Thresholds scale with the window's own
// contrast, so that how light the skin or the exposure is does not count.
func (c cascade) passed(s *sums, corner int) int {
	const inner = window - 2
	const flattest = 4 * inner * inner // a deviation of 4 levels, under which there is only noise
	levels, whole := (*view)(s.levels[corner:]), cornersOf(1, 1, inner, inner)
	sum, squares := float64(over(levels, &whole)), float64(over((*view)(s.squares[corner:]), &whole))
	contrast := float32(math.Sqrt(inner*inner*squares - sum*sum))
	if contrast < flattest {
		return 0
	}
	for n := range c {
		stage := &c[n]
		var votes float32
		for i := range stage.trees {
			votes += stage.trees[i].vote(levels, contrast)
		}
		if votes < stage.least {
			return n
		}
	}
	return len(c)
}

func (p *patch) weighed(levels *view) float32 {
	return p.weight * float32(int32(over(levels, &p.corners)))
}

func (t *tree) vote(levels *view, contrast float32) float32 {
	for next := 0; ; {
		f := &t.forks[next]
		value := f.patches[0].weighed(levels) + f.patches[1].weighed(levels)
		if f.patches[2].weight != 0 {
			value += f.patches[2].weighed(levels)
		}
		next = f.above
		if value < f.threshold*contrast {
			next = f.below
		}
		if next <= 0 {
			return t.votes[-next]
		}
	}
}
