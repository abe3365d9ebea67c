package register

import (
	"context"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// network is a registration in the making. Stations are known by their position in it.
type network struct {
	job      Job
	stations []Station // all but those left out
	scans    []*scan
	edges    []*edge // one for each pair

	sure     geom.Sets // stations held together by a person's word, or by supplied poses that their scans bear out
	accepted []bool

	groups geom.Sets     // as guessed
	poses  []geom.Motion // in the frame of each station's group
	norm   norm
	strict norm // as it was before the guess could teach it anything

	proved geom.Sets
	rivals []*rival // those that nothing contradicts

	results []result
	frame   string
}

// edge is a pair, and what this run has learnt of it.
type edge struct {
	Pair
	a, b      int // a < b
	forbidden bool
	near      *report.Choice
	used      []bool // which of the trials

	vouched *Fit // at the supplied poses, and good
	clash   *Fit // at the supplied poses, and against them

	fit      *Fit  // at the guessed poses, if the two are of one group and see something of each other
	adjusted bool  // its tie entered the adjustment
	gaps     *gaps // at the final poses, once they are measured
}

func (e *edge) other(i int) int { return e.a + e.b - i }

func (e *edge) consecutive() bool { return e.b == e.a+1 }

// tied reports whether the edge holds its stations where the guess has them.
func (e *edge) tied() bool { return e.fit != nil && e.fit.good() && !e.forbidden }

func newNetwork(ctx context.Context, j Job) (*network, error) {
	n := &network{job: j}
	n.stations = slices.DeleteFunc(slices.Clone(j.Stations), func(s Station) bool { return j.leftOut(s.Number) })
	count := len(n.stations)
	n.sure = geom.NewSets(count)
	n.groups = geom.NewSets(count)
	n.accepted = make([]bool, count)
	n.poses = slices.Repeat([]geom.Motion{geom.Still}, count)
	known := map[[2]string]Pair{}
	for _, p := range j.Known {
		known[[2]string{p.A, p.B}] = p
	}
	for b, second := range n.stations {
		for a, first := range n.stations[:b] {
			e := &edge{Pair: known[[2]string{first.ScanID, second.ScanID}], a: a, b: b}
			e.A, e.B = first.ScanID, second.ScanID
			e.Trials = slices.Clip(e.Trials)
			e.used = make([]bool, len(e.Trials))
			n.edges = append(n.edges, e)
		}
	}
	n.steer()
	var err error
	n.scans, err = parallel.Map(ctx, count, func(i int) (*scan, error) { return newScan(n.stations[i]), nil })
	return n, err
}

func (n *network) edge(i, j int) *edge {
	a, b := min(i, j), max(i, j)
	return n.edges[b*(b-1)/2+a]
}

// all returns the position of every station.
func (n *network) all() []int { return geom.NewSets(len(n.stations)) }

// edgesAmong returns the edges between stations, which must be in order.
func (n *network) edgesAmong(stations []int) (edges []*edge) {
	for k, b := range stations {
		for _, a := range stations[:k] {
			edges = append(edges, n.edge(a, b))
		}
	}
	return edges
}

// relative returns where the guess puts an edge's b in the frame of its a.
func (n *network) relative(e *edge) geom.Motion { return n.poses[e.a].To(n.poses[e.b]) }

// pairs returns what is worth keeping. Trials that this run had no use for are dropped, so that they do not pile up.
func (n *network) pairs() []Pair {
	pairs := make([]Pair, len(n.edges))
	for i, e := range n.edges {
		pairs[i] = e.Pair
		pairs[i].Trials = nil
		for k, t := range e.Trials {
			if e.used[k] {
				pairs[i].Trials = append(pairs[i].Trials, t)
			}
		}
	}
	return pairs
}

// witness returns what stations i and j make of each other at two poses in one frame, or nil if they would see
// nothing of each other. If what they saw through is plain enough already, their surfaces are not compared.
func (n *network) witness(i, j int, atI, atJ geom.Motion, plain func(*Fit) bool) *Fit {
	if i > j {
		return n.weigh(n.edge(i, j), atJ.To(atI), plain)
	}
	return n.weigh(n.edge(i, j), atI.To(atJ), plain)
}

// weigh is witness for an edge, with b at a pose in the frame of a. That pose has come by way of other stations,
// so it is fitted anew before millimetres are measured on it.
func (n *network) weigh(e *edge, at geom.Motion, plain func(*Fit) bool) *Fit {
	const (
		glimpse   = 200 // probes
		leastM2   = minWallsM2 / 2
		plainly   = 6 * maxThrough
		sameTrial = samePlaceM / 2
	)
	a, b, pose := n.scans[e.a], n.scans[e.b], at.Pose()
	if at.Shift.Len() > a.reachM+b.reachM {
		return nil
	}
	if f := nearestPlace(e.Places, pose, samePlaceM); f != nil {
		return f
	}
	for k, t := range e.Trials {
		if t.From.Near(pose, sameTrial, sameTurn/4) {
			e.used[k] = true
			return &t.Fit
		}
	}
	s := lookAt(a, b, at, glimpse, 0)
	if s.seen+s.loose == 0 {
		return nil
	}
	if s.share() <= plainly {
		s = look(a, b, at)
	}
	glimpsed := &Fit{Pose: pose, Seen: s.seen, Through: s.share(), Changed: s.loose, Moved: s.heavy}
	glimpsed.Outdoors = !a.indoors && !b.indoors
	if s.seen < leastM2 || plain(&Fit{Seen: s.seen, Through: s.share()}) {
		return glimpsed
	}
	f := try(a, b, at, 0)
	if !f.overlaps() || !f.Pose.Near(pose, samePlaceM, sameTurn) {
		if f.good() {
			glimpsed.Misfit = f.Pose.Shift.Sub(pose.Shift).Len()
		}
		f = *glimpsed
	}
	e.remember(Trial{pose, f})
	return &f
}

func (e *edge) remember(t Trial) {
	e.Trials = append(e.Trials, t)
	e.used = append(e.used, true)
}

// nearestPlace returns the place that is nearest to a pose and within a distance of it, or nil.
func nearestPlace(places []Fit, pose geom.Pose, within float64) (nearest *Fit) {
	for i := range places {
		if f := &places[i]; f.Pose.Near(pose, within, sameTurn) {
			nearest = f
			within = f.Pose.Shift.Sub(pose.Shift).Len()
		}
	}
	return nearest
}
