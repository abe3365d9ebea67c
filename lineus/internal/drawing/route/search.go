package route

import (
	"math/rand/v2"
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

const (
	neighbours = 10

	// A step is one hop considered.
	descentSteps       = 400 // for each end; real drawings need far fewer
	kickSteps          = 700_000
	kickStepsPerStroke = 1000

	minGain = 1e-9 // of the longest hop replaced; less is rounding
)

// breadth is how many neighbours are tried for a move's first new hop, its second and so on.
var breadth = [maxHops - 1]int{neighbours, 5, 3, 2}

type search struct {
	*tour
	points []geom.Point
	near   []neighbour

	queue  []end // ends whose surroundings have changed
	queued []bool
	steps  int
	gain   float64 // since the last kick
	undo   []end   // the moves since the last kick, each followed by its length
	kicked bool

	ends     [2 * maxHops]end
	rewiring rewiring
}

func newSearch(t *tour, points []geom.Point, near []neighbour) *search {
	return &search{tour: t, points: points, near: near, queued: make([]bool, len(t.mate))}
}

func (s *search) hop(a, b end) float64 {
	if a == s.finish || b == s.finish {
		return 0
	}
	return s.points[a].Dist(s.points[b])
}

// run improves the tour, and then spends up to this many steps on kicks.
func (s *search) run(steps int, random *rand.Rand) {
	for e := range s.finish {
		s.wake(e)
	}
	s.descend(descentSteps * len(s.points))

	s.kicked = true
	for limit := s.steps + min(steps, kickStepsPerStroke*len(s.points)/2); s.steps < limit; {
		s.gain, s.undo = 0, s.undo[:0]
		s.kick(random)
		s.descend(limit)
		if s.gain < 0 {
			s.revert()
		}
	}
}

func (s *search) wake(e end) {
	if !s.queued[e] {
		s.queued[e] = true
		s.queue = append(s.queue, e)
	}
}

// descend makes improving moves until there are none, or the steps reach limit.
func (s *search) descend(limit int) {
	for i := 0; i < len(s.queue); i++ {
		e := s.queue[i]
		s.queued[e] = false
		if s.steps < limit {
			s.ends[0], s.ends[1] = s.mate[e], e
			s.extend(2, s.hop(e, s.mate[e]))
		}
	}
	s.queue = s.queue[:0]
}

// extend looks for an improving move that begins with ends[:n], whose hops so
// far have gained gain, and makes the first that it finds.
func (s *search) extend(n int, gain float64) bool {
	from := s.ends[n-1]
	if from == s.finish {
		return false
	}
	tries := breadth[n/2-1]
	for _, next := range s.near[from*neighbours:][:neighbours] {
		if next.end < 0 || float64(next.distance) >= gain || tries == 0 {
			break
		}
		if next.end == from^1 || slices.Contains(s.ends[:n], next.end) {
			continue
		}
		tries--
		s.steps++
		freed := s.mate[next.end]
		s.ends[n], s.ends[n+1] = next.end, freed
		open := gain - s.hop(from, next.end) + s.hop(next.end, freed)
		closed := open - s.hop(freed, s.ends[0])
		if closed > minGain*(gain+open) && s.try(s.ends[:n+2], closed) || n+2 < len(s.ends) && s.extend(n+2, open) {
			return true
		}
	}
	return false
}

// try makes a move if it leaves one path.
func (s *search) try(m move, gain float64) bool {
	if !s.plan(m, &s.rewiring) {
		return false
	}
	s.apply(m, &s.rewiring)
	s.gain += gain
	s.steps += int(s.size) / 8 // what applying it costs
	if s.kicked {
		s.undo = append(append(s.undo, m...), end(len(m)))
	}
	for _, e := range m {
		s.wake(e)
	}
	return true
}

// kick rewires three or four hops that lie near each other, whatever it costs.
func (s *search) kick(random *rand.Rand) {
	s.steps++
	e := random.Int32N(s.finish)
	m := append(s.ends[:0], s.mate[e], e)
	gain := s.hop(m[0], e)
	for range 2 + random.IntN(2) {
		from := m[len(m)-1]
		if from == s.finish {
			return
		}
		next := s.near[from*neighbours+random.Int32N(neighbours)].end
		if next < 0 || slices.Contains(m, next) {
			return
		}
		m = append(m, next, s.mate[next])
		gain += s.hop(next, s.mate[next]) - s.hop(from, next)
	}
	s.try(m, gain-s.hop(m[len(m)-1], m[0]))
}

// revert takes back the last kick and all that followed it.
func (s *search) revert() {
	for len(s.undo) > 0 {
		last := len(s.undo) - 1
		made := s.undo[last-int(s.undo[last]) : last]
		back := append(append(s.ends[:0], made[1:]...), made[0])
		s.plan(back, &s.rewiring)
		s.apply(back, &s.rewiring)
		s.undo = s.undo[:last-len(made)]
	}
}
