package register

import (
	"cmp"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

const (
	maxTurns      = 8
	shiftsPerTurn = 7
	maxGuesses    = 24
	maxBaseline   = 50.0 // m between the two scanners, along either axis
	voteCell      = 0.33 // m
)

type guess struct {
	pose  geom.Pose
	score float64
}

func byScore(a, b guess) int { return cmp.Compare(b.score, a.score) }

// search returns rough poses of b in a's frame. Turns come from the ways the walls face;
// for each, every two pieces of wall that then face alike vote for the shift that would join them.
func search(a, b *outline, levels stratum) []geom.Pose {
	var guesses, further []guess
	votes := newBallot(a)
	for i, turn := range turns(a, b) {
		// Each likely turn keeps its best shifts whatever they score: they are the rivals that matter.
		shifts, kept := votes.shifts(b, turn), 0
		if i < 4 {
			kept = min([]int{6, 6, 2, 2}[i], len(shifts))
		}
		guesses, further = append(guesses, shifts[:kept]...), append(further, shifts[kept:]...)
	}
	slices.SortStableFunc(further, byScore)
	guesses = append(guesses, further[:min(len(further), maxGuesses-len(guesses))]...)
	var poses []geom.Pose
	for _, g := range guesses {
		g.pose.Shift.Z = lift(a, levels, g.pose)
		poses = append(poses, g.pose)
	}
	return poses
}

// turns returns the peaks of the correlation of the two stations' wall headings,
// or a sweep of the whole circle where the walls favour no heading.
func turns(a, b *outline) []float64 {
	var fit [headingBins]float64
	mean := 0.0
	for turn := range fit {
		for i, w := range b.headings {
			fit[turn] += math.Sqrt(w * a.headings[(i+turn)%headingBins])
		}
		mean += fit[turn] / headingBins
	}
	var peaks []guess
	for turn, here := range fit {
		before, after := fit[(turn+headingBins-1)%headingBins], fit[(turn+1)%headingBins]
		if here > before && here >= after {
			top := float64(turn) + (before-after)/(2*(before-2*here+after))
			peaks = append(peaks, guess{geom.Pose{Turn: geom.Wrap(top * geom.Degree)}, here})
		}
	}
	slices.SortStableFunc(peaks, byScore)
	var angles []float64
	for _, p := range peaks[:min(len(peaks), maxTurns)] {
		angles = append(angles, p.pose.Turn)
	}
	if len(peaks) > 0 && peaks[0].score < 1.15*mean {
		for degrees := -180.0; degrees < 180; degrees += 3 {
			angles = append(angles, degrees*geom.Degree)
		}
	}
	return angles
}

const (
	sectors     = 72
	sectorReach = 1 // sectors either side that count as facing alike
)

// ballot counts votes for shifts. Walls along and across a's main direction are counted apart,
// because a shift that both kinds support beats one that only slides a long wall along itself.
type ballot struct {
	facing [sectors][]mark
	main   geom.XY
	votes  *geom.Grid[[2]float32]
	far    []float32 // by how much a cell's distance thins its votes
}

func sector(normal geom.XY) int { return int((normal.Angle()+math.Pi)/(2*math.Pi)*sectors) % sectors }

func newBallot(a *outline) *ballot {
	v := &ballot{votes: geom.GridOver[[2]float32](geom.Bounds{}.Grown(maxBaseline), voteCell)}
	v.far = make([]float32, len(v.votes.Cells))
	for i := range v.far {
		d := min(v.votes.Centre(i).Len(), 25) / 8
		v.far[i] = float32(1 + d*d*d)
	}
	v.main = geom.Polar(float64(slices.Index(a.headings[:], slices.Max(a.headings[:]))) * geom.Degree)
	for _, m := range a.marks {
		for d := -sectorReach; d <= sectorReach; d++ {
			s := (sector(m.normal) + d + sectors) % sectors
			v.facing[s] = append(v.facing[s], m)
		}
	}
	return v
}

// shifts returns the best shifts at a turn. Votes favour tripods that stand together, since each scanner
// sees best close by, so every other shift is picked with that allowed for. The last is the one with most
// wall, held both ways or not.
func (v *ballot) shifts(b *outline, turn float64) []guess {
	g, by := v.votes, geom.Polar(turn)
	clear(g.Cells)
	for _, m := range b.marks {
		from, normal := m.at.Turn(by).Add(g.Origin), m.normal.Turn(by)
		family := 0
		if math.Abs(normal.Dot(v.main)) < math.Sqrt2/2 {
			family = 1
		}
		for _, to := range v.facing[sector(normal)] {
			x, y := int((to.at[0]-from[0])*(1/voteCell)), int((to.at[1]-from[1])*(1/voteCell))
			if uint(x) < uint(g.W) && uint(y) < uint(g.H) {
				g.Cells[y*g.W+x][family] += float32(m.weight * to.weight)
			}
		}
	}
	for i := range len(g.Cells) - g.W - 1 { // each sum takes in four cells, so that no edge splits a peak
		p, q, r, s := g.Cells[i], g.Cells[i+1], g.Cells[i+g.W], g.Cells[i+g.W+1]
		g.Cells[i] = [2]float32{p[0] + q[0] + r[0] + s[0], p[1] + q[1] + r[1] + s[1]}
	}
	var peaks []guess
	for k := range shiftsPerTurn {
		best, top := 0, float32(0)
		for i, votes := range g.Cells {
			score := votes[0] * votes[1]
			if k == shiftsPerTurn-1 {
				score = (votes[0] + votes[1]) * (votes[0] + votes[1]) / 100
			} else if k%2 == 1 {
				score *= v.far[i]
			}
			if score > top {
				best, top = i, score
			}
		}
		if top > 0 {
			shift := g.Centre(best).Add(geom.XY{voteCell / 2, voteCell / 2})
			peaks = append(peaks, guess{geom.Pose{Turn: turn, Shift: shift.At(0)}, float64(top)})
			g.Around(best, 2, func(j int) { g.Cells[j] = [2]float32{} })
		}
	}
	return peaks
}

// lift returns the height that brings most of b's floors and ceilings onto a's.
func lift(a *outline, levels stratum, pose geom.Pose) float64 {
	const window = 0.15
	var rises []float64
	move := pose.Motion()
	for _, p := range levels.patches {
		at := move.Point(p.Position())
		for _, f := range a.floors[at.XY().Cell(floorCell)] {
			if f.up == (p.Normal().Z > 0) {
				rises = append(rises, f.z-at.Z)
			}
		}
	}
	slices.Sort(rises)
	var densest []float64
	for first, last := 0, 0; last < len(rises); last++ {
		for rises[last]-rises[first] > window {
			first++
		}
		if last+1-first > len(densest) {
			densest = rises[first : last+1]
		}
	}
	return geom.Median(densest)
}
