package register

import (
	"cmp"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// edge is a pair with the positions of its stations in the network.
type edge struct {
	*Pair
	a, b int
}

// network holds the stations as they are joined into groups.
type network struct {
	stations []Station
	scans    []*scan
	edges    []edge
	group    []int       // each station's group, named by its first station
	poses    []geom.Pose // in the frame of that first station
}

func (n *network) members(group int) []int {
	var found []int
	for i, g := range n.group {
		if g == group {
			found = append(found, i)
		}
	}
	return found
}

// relative returns where the network puts an edge's b in the frame of its a.
func (n *network) relative(e edge) geom.Pose { return n.poses[e.a].To(n.poses[e.b]) }

// grow joins groups, strongest tie first, wherever just one way of joining them holds up.
// It returns the largest group.
func (n *network) grow() int {
	edges := slices.DeleteFunc(slices.Clone(n.edges), func(e edge) bool { return len(e.Fits) == 0 })
	slices.SortStableFunc(edges, func(e, f edge) int {
		return cmp.Or(cmp.Compare(len(e.Fits), len(f.Fits)), cmp.Compare(f.Fits[0].Upright, e.Fits[0].Upright))
	})
	tried := map[[4]int]bool{}
	for grown := true; grown; {
		grown = false
		for _, e := range edges {
			g, h := min(n.group[e.a], n.group[e.b]), max(n.group[e.a], n.group[e.b])
			state := [4]int{g, h, len(n.members(g)), len(n.members(h))}
			if g == h || tried[state] {
				continue
			}
			tried[state] = true
			if open, _ := n.options(g, h); len(open) == 1 && open[0].firm {
				for _, i := range n.members(h) {
					n.group[i], n.poses[i] = g, open[0].pose.Mul(n.poses[i])
				}
				grown = true
			}
		}
	}
	largest := 0
	for g := range n.group {
		if len(n.members(g)) > len(n.members(largest)) {
			largest = g
		}
	}
	return largest
}

// option is one place for a group in another's frame.
type option struct {
	pose   geom.Pose
	pairs  []*Pair
	votes  int  // wall matches in its favour
	firm   bool // some fit may be relied on, if this is the only option
	unique bool // some pair fits here and nowhere else
}

// options returns the places for group h in group g's frame that remain open, and those that stations object to.
func (n *network) options(g, h int) (open, refuted []option) {
	for _, o := range n.proposals(g, h) {
		if n.refutes(g, h, o.pose) {
			refuted = append(refuted, o)
		} else {
			open = append(open, o)
		}
	}
	if len(open) > 1 && open[0].unique {
		best := open[0]
		rivals := slices.DeleteFunc(open[1:], func(o option) bool {
			explained := !slices.ContainsFunc(o.pairs, func(p *Pair) bool { return !slices.Contains(best.pairs, p) })
			return explained || len(best.pairs) > 1 && 3*o.votes < best.votes
		})
		open = append([]option{best}, rivals...)
	}
	return open, refuted
}

// proposals gathers the fits between two groups by the place that they give h, best supported first.
func (n *network) proposals(g, h int) []option {
	var options []option
	for _, e := range n.edges {
		fixed, moving := e.a, e.b
		if n.group[fixed] != g {
			fixed, moving = e.b, e.a
		}
		if n.group[fixed] != g || n.group[moving] != h {
			continue
		}
		for _, fit := range e.Fits {
			step := fit.Pose
			if fixed != e.a {
				step = step.Inverse()
			}
			place := n.poses[fixed].Mul(step)
			i := slices.IndexFunc(
				options,
				func(o option) bool { return o.pose.Mul(n.poses[moving]).Near(place, samePlace, sameTurn) },
			)
			if i < 0 {
				i, options = len(options), append(options, option{pose: place.Mul(n.poses[moving].Inverse())})
			}
			o := &options[i]
			o.pairs, o.votes = append(o.pairs, e.Pair), o.votes+fit.Upright
			o.firm = o.firm || fit.good() && !fit.Bare && len(e.Fits) <= maxPlaces
			o.unique = o.unique || e.unique()
		}
	}
	slices.SortStableFunc(options, func(o, p option) int { return cmp.Compare(p.votes, o.votes) })
	return options
}

// minSightings is how many sampled patches two stations must see of each other to have an opinion.
const minSightings = 150

// refutes reports whether the stations of two groups see through each other's walls, with h placed at pose.
func (n *network) refutes(g, h int, pose geom.Pose) bool {
	var all sightings
	var witnesses, objections int
	for _, i := range n.members(g) {
		for _, j := range n.members(h) {
			s := look(n.scans[i], n.scans[j], rigidOf(n.poses[i].To(pose.Mul(n.poses[j]))))
			if s.seen < minSightings {
				continue
			}
			if s.share() > 6*maxThrough {
				return true
			}
			all = sightings{all.seen + s.seen, all.through + s.through}
			witnesses++
			if s.share() > maxThrough {
				objections++
			}
		}
	}
	return 2*objections > witnesses || all.share() > maxThrough
}
