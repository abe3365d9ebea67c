package view3d

import (
	"cmp"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// The floor and the ceiling at a station are the commonest heights of the points close round its vertical.
// They only set where the viewer first cuts the site open.
const (
	columnM     = 1.5 // radius
	binM        = 0.05
	soundedM    = 12 // up and down
	clearM      = 0.3
	storeyGapM  = 2    // floors nearer to each other than this are steps of one storey
	roofedShare = 0.25 // of the floor's points that a ceiling has at least; foliage has fewer at any one height
	bins        = int(soundedM / binM)
)

// sounding is what one station saw above and below itself.
type sounding struct {
	at           [3]float64
	points       int64
	above, below [bins]int
}

func (s *sounding) add(across2, z float64) {
	s.points++
	depth := math.Abs(z)
	switch {
	case across2 > columnM*columnM || depth < clearM || depth >= soundedM:
	case z > 0:
		s.above[int(depth/binM)]++
	default:
		s.below[int(depth/binM)]++
	}
}

// storey returns the station's floor and ceiling, if it has both.
func (s *sounding) storey() (Storey, bool) {
	commonest := func(counts []int) (metres float64, count int) {
		count = slices.Max(counts)
		return (float64(slices.Index(counts, count)) + 0.5) * binM, count
	}
	down, floor := commonest(s.below[:])
	up, ceiling := commonest(s.above[:])
	found := Storey{Floor: geom.Round(s.at[2]-down, 2), Ceiling: geom.Round(s.at[2]+up, 2)}
	return found, floor > 0 && float64(ceiling) > roofedShare*float64(floor)
}

func storeys(soundings []sounding) []Storey {
	var each []Storey
	for i := range soundings {
		if storey, roofed := soundings[i].storey(); roofed {
			each = append(each, storey)
		}
	}
	slices.SortFunc(each, func(a, b Storey) int { return cmp.Compare(a.Floor, b.Floor) })
	joined := []Storey{}
	for _, storey := range each {
		last := len(joined) - 1
		if last < 0 || storey.Floor-joined[last].Floor > storeyGapM {
			joined = append(joined, storey)
		} else {
			joined[last].Ceiling = min(joined[last].Ceiling, storey.Ceiling)
		}
	}
	return joined
}
