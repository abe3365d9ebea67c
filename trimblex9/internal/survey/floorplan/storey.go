package floorplan

import (
	"cmp"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const (
	// A scanner stands this high above its floor. On a stair it is higher, and founds no storey.
	lowestTripodM, highestTripodM = 0.6, 2.3
	// leastCeilingM2 is more than the underside of a shelf or a lamp.
	leastCeilingM2 = 1.0
	// leastStoreyM parts two storeys. Smaller steps are split levels of one.
	leastStoreyM = 1.8
	// headroomM is the least height of a ceiling.
	headroomM = 1.85
	// tallestM bounds the search for one.
	tallestM = 20.0
	// levelCellM is the cell of the grids of floor and ceiling.
	levelCellM = 0.2
	// lowestEavesM is where a sloping ceiling may come down to.
	lowestEavesM = 0.7
	// mostSlack keeps a door's leaf apart from its wall, however noisy the scans.
	mostSlack = 2.5
)

// storey is the work on one floor. Heights are those of the working frame.
type storey struct {
	views      []*view // all that may have seen it
	floor, top float64 // top is the next floor, or tallestM higher
	// ceiling is the height above the floor that few ceilings pass, or zero. highest is that of the highest of some size.
	ceiling, highest float64
	// slack widens the tolerances for scans that are noisier than usual.
	slack  float64
	levels *geom.Grid[level]

	faces    []*face
	walls    []*wall
	rooms    []*room
	flights  []flight
	openings []*opening
}

// buildings returns the roofed stations in groups that are out of each other's reach, each with the stations in
// the open that may have seen it.
func buildings(views []*view) (groups [][]*view) {
	isNear := func(a, b *view) bool { return a.at.XY().Dist(b.at.XY()) < 2*reachM }
	left := slices.DeleteFunc(slices.Clone(views), func(v *view) bool { return !v.isRoofed })
	for len(left) > 0 {
		group := []*view{left[0]}
		for i := 0; i < len(group); i++ {
			for _, v := range views {
				if group[i].isRoofed && isNear(group[i], v) && !slices.Contains(group, v) {
					group = append(group, v)
				}
			}
		}
		left = slices.DeleteFunc(left, func(v *view) bool { return slices.Contains(group, v) })
		slices.SortFunc(group, func(a, b *view) int { return cmp.Compare(a.Number, b.Number) })
		groups = append(groups, group)
	}
	return groups
}

// floor is the level that a station stood on, and how many patches of it that station saw.
type floor struct{ z, patches float64 }

// floorUnder returns the lowest level of some size near a station.
func floorUnder(v *view) (under floor, found bool) {
	const nearM, bandM, leastNear = 3.0, 0.06, 40 // walls and the tripod hide much of a small room's floor
	var near, all []float64
	v.each(func(p *spot) {
		drop := v.at.Z - p.at.Z
		if !p.isFlat() || p.normal.Z < 0.97 || drop < lowestTripodM || drop > highestTripodM {
			return
		}
		all = append(all, p.at.Z)
		if p.at.XY().Dist(v.at.XY()) < nearM {
			near = append(near, p.at.Z)
		}
	})
	slices.Sort(near)
	for i := range max(len(near)-leastNear, 0) {
		if near[i+leastNear]-near[i] < bandM {
			end, _ := slices.BinarySearch(near, near[i]+2*bandM)
			z := near[(i+end)/2]
			all = slices.DeleteFunc(all, func(other float64) bool { return math.Abs(other-z) > bandM })
			return floor{z, float64(len(all))}, true
		}
	}
	return floor{}, false
}

// isNear reports whether one of two floors is a split level or a landing of the other.
func (f floor) isNear(other floor) bool {
	const landingM, landingShare = 2.3, 0.3
	apart := math.Abs(f.z - other.z)
	isSmall := min(f.patches, other.patches) < landingShare*max(f.patches, other.patches)
	return apart < leastStoreyM || apart < landingM && isSmall
}

// mainFloors returns the floors, lowest first, that are largest together with none near the next.
func mainFloors(floors []floor) []floor {
	type choice struct {
		floors  []floor
		patches float64
	}
	slices.SortFunc(floors, func(a, b floor) int { return cmp.Compare(a.z, b.z) })
	choices := []choice{{}} // the best that ends with each floor
	for _, f := range floors {
		var below choice
		for _, c := range choices[1:] {
			if c.patches > below.patches && !f.isNear(c.floors[len(c.floors)-1]) {
				below = c
			}
		}
		choices = append(choices, choice{append(slices.Clip(below.floors), f), below.patches + f.patches})
	}
	return slices.MinFunc(choices, byDescending(func(c choice) float64 { return c.patches })).floors
}

func findStoreys(views []*view) (storeys []*storey) {
	var floors []floor
	for _, v := range views {
		if under, found := floorUnder(v); found && v.isRoofed {
			floors = append(floors, under)
		}
	}
	kept := mainFloors(floors)
	for i, f := range kept {
		s := &storey{floor: f.z, top: f.z + tallestM}
		if i+1 < len(kept) {
			s.top = kept[i+1].z
		}
		s.views = slices.DeleteFunc(slices.Clone(views), func(v *view) bool {
			return v.at.Z < s.floor-2*leastStoreyM || v.at.Z > s.top+2*leastStoreyM
		})
		var cleans []float64
		for _, v := range s.views {
			cleans = append(cleans, v.cleanM)
		}
		s.slack = min(max(geom.Median(cleans)/usualCleanM, 1), mostSlack)
		storeys = append(storeys, s)
	}
	return storeys
}

// holds reports whether a station stood on this storey, or on the stair up from it.
func (s *storey) holds(v *view) bool {
	return v.at.Z > s.floor-leastStoreyM/2 && v.at.Z < s.top+lowestTripodM/2
}

// densest returns the values in the fullest band of a width. It sorts them.
func densest(values []float64, width float64) (band []float64) {
	slices.Sort(values)
	for first, end := 0, 0; end < len(values); first++ {
		for end < len(values) && values[end] <= values[first]+width {
			end++
		}
		if end-first > len(band) {
			band = values[first:end]
		}
	}
	return band
}

// middle returns the median of some values, and their robust standard deviation. It changes them.
func middle(values []float64) (median, deviation float64) {
	const sigmasPerMAD = 1.48
	median = geom.Median(values)
	for i, v := range values {
		values[i] = math.Abs(v - median)
	}
	return median, sigmasPerMAD * geom.Median(values)
}

func byDescending[T any](key func(T) float64) func(a, b T) int {
	return func(a, b T) int { return cmp.Compare(key(b), key(a)) }
}
