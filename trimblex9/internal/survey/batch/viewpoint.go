package batch

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Most formats say neither where the scanner stood nor what the unit is. The survey takes the origin and metres, and
// a cloud for which either is false still registers well, at a wrong place or size. So the points are asked: a scanner
// cannot see behind walls, and stands on a tripod.

const (
	// mostHidden is the share of a station's surfaces that may lie behind others, as at edges and through glass.
	// Real scans of a car park have up to 4%, and a room seen from 3 m beside its scanner has 15%.
	mostHidden = 0.1
	// evenSweep is how alike the octants of a whole sweep are. Puddles and the tripod take some points from each.
	evenSweep = 0.8
	// A tripod of 1 to 2.1 m is this high in feet.
	lowestInFeet, highestInFeet = 3.2, 7.0
)

// The sphere is cut into octants round the vertical, and into bands of 15° from straight down.
const octants, bands = 8, 12

// sweep counts the points in each direction from the origin.
type sweep [bands][octants]int

// sampling returns a source that also gives a sample of its points to each of some counters.
func sampling(source station.Source, counters ...func(geom.Vec)) station.Source {
	return func(ctx context.Context, visit func([]geom.Vec) error) error {
		const stride = 16
		random := rand.New(rand.NewPCG(1, 1)) // a fixed stride would beat with the rows of a scan
		return source(ctx, func(points []geom.Vec) error {
			for from := 0; from < len(points); from += stride {
				if i := from + random.IntN(stride); i < len(points) {
					for _, add := range counters {
						add(points[i])
					}
				}
			}
			return visit(points)
		})
	}
}

func (s *sweep) add(p geom.Vec) {
	round := (math.Atan2(p.Y, p.X) + math.Pi) / (2 * math.Pi)
	up := math.Atan2(p.XY().Len(), -p.Z) / math.Pi
	if !math.IsNaN(round + up) {
		s[min(int(up*bands), bands-1)][int(round*octants)%octants]++
	}
}

// isEven reports whether the points below the horizon fall evenly round the origin, as only those of a scanner
// there do.
func (s *sweep) isEven() bool {
	var below [octants]int
	for _, band := range s[:bands/2] {
		for i, count := range band {
			below[i] += count
		}
	}
	return float64(slices.Min(below[:])) > evenSweep*float64(slices.Max(below[:]))
}

// isEvenButForHoles reports whether many directions are as full as the fullest. A wall too near to record takes
// points from a scanner's sweep, but nothing adds any; seen from elsewhere, they crowd where the scanner stood.
func (s *sweep) isEvenButForHoles() bool {
	const polar = 2 // bands in which the beams of a tilted scanner crowd to one side
	var counts []int
	for _, band := range s[polar : bands-polar] {
		counts = append(counts, band[:]...)
	}
	slices.Sort(counts)
	upperQuartile := counts[len(counts)*3/4]
	return float64(upperQuartile) > evenSweep*float64(slices.Max(counts))
}

// checkViewpoint refuses points that were not seen from the origin. An even sweep excuses a view through a fence.
func checkViewpoint(s *station.Station, swept *sweep, overhead *ceiling) error {
	const advice = ", so it is a merged cloud or was saved in a project's frame. " +
		"Export each scan in its scanner's own frame, or as E57 or PTX with its pose"
	if !swept.isEven() && !swept.isEvenButForHoles() {
		if hidden := hiddenShare(s); hidden > mostHidden {
			const text = "%w: from its origin, %.0f%% of its surfaces lie behind others" + advice
			return fmt.Errorf(text, station.ErrNotAStation, 100*hidden)
		}
	}
	if at, found := overhead.crowd(); found {
		return fmt.Errorf("%w: a scanner stood about %.0f m from its origin"+advice, station.ErrNotAStation, at.Len())
	}
	return nil
}

func hiddenShare(s *station.Station) float64 {
	const samples = 400
	var tried, hidden int
	for i := 0; i < len(s.Patches); i += 1 + len(s.Patches)/samples {
		if p := &s.Patches[i]; p.Kind() == station.Flat {
			tried++
			if isBehindSurface(s, p.Position()) {
				hidden++
			}
		}
	}
	return geom.Share(hidden, tried)
}

// isBehindSurface reports whether the beam to a point passes through a plane surface.
func isBehindSurface(s *station.Station, at geom.Vec) bool {
	const (
		behindM = 0.1                     // more than a rough wall's relief
		withinM = 0.6 * station.PatchSize // of a patch's middle, so that a beam past an edge seldom counts
	)
	way, length := at.Scale(1/at.Len()), at.Len()
	for r := 0.0; r < length-behindM; r += station.PatchSize {
		p := s.Nearest(way.Scale(r), station.PatchSize)
		if p == nil || p.Surface() == 0 || at.Sub(p.Position()).Dot(p.Normal()) > -behindM {
			continue
		}
		crossing := way.Scale(p.Position().Dot(p.Normal()) / way.Dot(p.Normal()))
		if crossing.Sub(p.Position()).Len() < withinM {
			return true
		}
	}
	return false
}

// checkUnit refuses a survey whose files state no unit, if all of them stand as high as a tripod does in feet.
// A mast may raise some stations as high, but hardly all.
func checkUnit(scans []scan, inputs []survey.Input) error {
	var heights []float64
	for _, in := range inputs {
		height, found := heightAboveGround(in.Station)
		if scans[in.Number-1].statesUnit || !found {
			continue
		}
		if height < lowestInFeet || height > highestInFeet {
			return nil
		}
		heights = append(heights, height)
	}
	if 2*len(heights) <= len(inputs) {
		return nil
	}
	const text = "the scans state no unit and seem to be in feet: the scanner stands %.1f above the ground. " +
		"Export them in metres. If they are in metres, from a mast, `convert` them to .e57, which says so"
	return fmt.Errorf(text, geom.Median(heights))
}

// heightAboveGround goes by the level surfaces within 45° of straight down.
func heightAboveGround(s *station.Station) (height float64, found bool) {
	const leastPatches = 20
	var drops []float64
	for i := range s.Patches {
		p := &s.Patches[i]
		if at := p.Position(); p.Level() && at.XY().Len() < -at.Z {
			drops = append(drops, -at.Z)
		}
	}
	if len(drops) < leastPatches {
		return 0, false
	}
	return geom.Median(drops), true
}
