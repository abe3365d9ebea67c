package register

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// result is where a station of a core ends up, and what is held against it.
type result struct {
	placed   bool
	pose     geom.Motion // in the project frame
	adjusted geom.Motion // where its ties put it: the same, unless its supplied pose is kept
	level    report.Level
	spread   *spread
	against  []string
	note     string
}

// spread bounds the error of a pose, 95 times in 100.
type spread struct{ metres, radians float64 }

// A core is stations that proved ties hold together, and that stand in the project frame: the largest such set,
// or each that has a supplied pose in it.
func (n *network) cores() (cores [][]int) {
	taken := map[int]bool{}
	for i, s := range n.stations {
		if set := n.proved.Of(i); s.Supplied != nil && !taken[set] {
			taken[set] = true
			cores = append(cores, n.proved.Members(i))
		}
	}
	if cores == nil && len(n.stations) > 0 {
		return [][]int{n.proved.Largest(n.all())}
	}
	return cores
}

func (n *network) placeCores(ctx context.Context) error {
	n.results = make([]result, len(n.stations))
	cores := n.cores()
	for _, core := range cores {
		ties, err := n.tie(ctx, core)
		if err != nil {
			return err
		}
		n.adjust(core, ties)
		if slices.ContainsFunc(core, n.supplied) {
			n.anchor(core, ties)
		} else {
			n.standUp(core)
		}
	}
	n.judgeClashes(cores)
	return nil
}

// adjust gives a core's stations their poses in the frame of the first, which is stood upright if its tilt is solved.
func (n *network) adjust(core []int, ties []*edge) {
	tiltError := n.findLevels(core, ties)
	locked := make([]bool, len(n.stations))
	reference := core[0]
	for _, i := range slices.Backward(core) {
		locked[i] = n.results[i].level != report.LevelSolved
		if locked[i] {
			reference = i
		}
	}
	poses := make([]geom.Motion, len(n.stations))
	for _, i := range core {
		pose := n.poses[reference].To(n.poses[i]).Pose()
		if locked[i] {
			pose.Tilt = geom.XY{}
		}
		poses[i] = pose.Motion()
	}
	ad := newAdjustment(core, ties, poses, locked)
	ad.run()
	origin := poses[core[0]].Pose()
	origin.Tilt = geom.XY{}
	for _, i := range core {
		r := &n.results[i]
		r.placed = true
		r.adjusted = origin.Motion().To(poses[i])
		r.pose = r.adjusted
		if position, rotation, known := ad.variances(i); known {
			r.spread = newSpread(position, rotation, tiltError, r.pose.Shift.Len())
		}
	}
}

// newSpread adds to a station's variances what a locked tilt hides from the adjustment: each station's error of
// levelling, and the heights that those errors carry over the distance from the first station, step by step.
func newSpread(position, rotation, tiltError, distanceM float64) *spread {
	const (
		sigmas = 2 // cover 95% if the error is all along one axis, and more if it is not
		stepM  = 5.0
	)
	return &spread{
		metres:  sigmas * math.Sqrt(position+tiltError*tiltError*distanceM*stepM),
		radians: sigmas * math.Sqrt(rotation+2*tiltError*tiltError),
	}
}

// findLevels says whose tilt is locked, and returns the standard error of their levelling.
//
// Tilt is locked wherever it can be, because a scanner's small error in elevation tilts every tie the same way along
// its baseline, and a chain of free tilts then bends the site. Scans that do not say that they were levelled must
// have been, if most of them stand parallel: tripods do not do that by chance.
func (n *network) findLevels(core []int, ties []*edge) (tiltError float64) {
	const (
		parallelTilt = 0.05 * geom.Degree
		compensator  = 10 * geom.Degree / 3600
	)
	parallel := geom.NewSets(len(n.stations))
	known := slices.DeleteFunc(slices.Clone(core), func(i int) bool { return !n.stations[i].Levelled })
	for _, i := range known {
		parallel.Join(known[0], i)
	}
	for _, e := range ties {
		if e.Tie.Lean < parallelTilt {
			parallel.Join(e.a, e.b)
		}
	}
	level := parallel.Largest(known)
	if largest := parallel.Largest(core); level == nil && 2*len(largest) > len(core) && len(core) > 1 {
		level = largest
	}
	for _, i := range core {
		switch {
		case n.stations[i].Levelled:
			n.results[i].level = report.LevelKnown
		case slices.Contains(level, i):
			n.results[i].level = report.LevelAgreed
		default:
			n.results[i].level = report.LevelSolved
		}
	}
	var squares, count float64
	for _, e := range ties {
		if slices.Contains(level, e.a) && slices.Contains(level, e.b) {
			squares += e.Tie.Lean * e.Tie.Lean / 2
			count++
		}
	}
	tiltError = math.Sqrt(geom.Share(squares, count))
	if len(known) > 0 {
		return max(tiltError, compensator)
	}
	return tiltError
}

// standUp names the frame of a core, and turns it upright by its walls if no scanner has said which way is up.
func (n *network) standUp(core []int) {
	const (
		wallsTell   = 0.15 * geom.Degree // walls are no truer than this
		overrulesAt = 1 * geom.Degree    // stations that agree among themselves
		axes        = "metres from its scanner, z up; turns are anticlockwise from above"
	)
	number := n.stations[core[0]].Number
	n.frame = fmt.Sprintf("station %d's levelled frame: %s", number, axes)
	var v vertical
	least := wallsTell
	for _, i := range core {
		switch n.results[i].level {
		case report.LevelKnown:
			return
		case report.LevelAgreed:
			least = overrulesAt
		case report.LevelSolved:
		}
		v.add(n.scans[i], n.results[i].pose)
	}
	upright := geom.Upright(v.up())
	if upright.Lean() < least {
		n.frame = fmt.Sprintf("station %d's frame, which no scanner says is level: %s", number, axes)
		return
	}
	n.frame = fmt.Sprintf("station %d's frame, stood upright by the walls to about 0.1°: %s", number, axes)
	for _, i := range core {
		r := &n.results[i]
		r.adjusted = upright.Mul(r.adjusted)
		r.pose = r.adjusted
	}
}
