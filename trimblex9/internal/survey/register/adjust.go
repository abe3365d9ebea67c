package register

import (
	"context"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
)

// A pair that the adjustment leaves further than this from its own fit is an outlier.
const (
	outlierShift = 0.10
	outlierTurn  = 0.3 * geom.Degree
)

// bond is a fit between two stations of one group.
type bond struct {
	edge
	fit    Fit
	guided bool // found only by starting from the network's pose, so no evidence of where the station is
}

func (n *network) outlier(b bond) bool {
	return !n.relative(b.edge).Near(b.fit.Pose, outlierShift, outlierTurn)
}

// left returns how far the network puts a bond's second station from where the fit does.
func (n *network) left(b bond) float64 { return n.relative(b.edge).Shift.Sub(b.fit.Pose.Shift).Len() }

// bind adjusts a group on the fits that its pairs found, adds the pairs that overlap too little to find
// each other, and adjusts it again.
func (n *network) bind(ctx context.Context, group int) ([]bond, error) {
	var bonds []bond
	var loose []edge
	for _, e := range n.edges {
		if n.group[e.a] != group || n.group[e.b] != group {
			continue
		}
		i := slices.IndexFunc(e.Fits, func(f Fit) bool { return f.good() && f.Pose.Near(n.relative(e), samePlace, sameTurn) })
		switch {
		case i >= 0 && len(e.Fits) <= maxPlaces:
			bonds = append(bonds, bond{edge: e, fit: e.Fits[i]})
		case e.unique():
			bonds = append(bonds, bond{edge: e, fit: e.Fits[0]})
		default:
			loose = append(loose, e)
		}
	}
	n.adjust(group, bonds)
	guided, err := parallel.Map(ctx, len(loose), func(i int) (*Guided, error) { return n.guide(loose[i]), nil })
	if err != nil {
		return nil, err
	}
	for i, e := range loose {
		if e.Guided = guided[i]; e.Guided != nil && e.Guided.Fit.good() {
			bonds = append(bonds, bond{e, e.Guided.Fit, true})
		}
	}
	n.adjust(group, bonds)
	return bonds, nil
}

// guide fits a pair from the network's pose, unless that was done before or the two see nothing in common.
func (n *network) guide(e edge) *Guided {
	a, b, from := n.scans[e.a], n.scans[e.b], n.relative(e)
	if e.Guided != nil && e.Guided.From.Near(from, 0.02, 0.05*geom.Degree) {
		return e.Guided
	}
	if look(a, b, rigidOf(from)).seen < minSightings {
		return nil
	}
	return &Guided{from, refine(a, b, from, fine, 0.005, 0.0005)}
}

// adjust moves a group's stations together to agree best with the bonds, the first staying put.
// Each bond pulls with the stiffness of its matched surfaces, and less the further it is left.
func (n *network) adjust(group int, bonds []bond) {
	members := n.members(group)
	for _, tolerance := range []float64{0.5, 0.2, 0.1, 0.05, 0.03, 0.02, 0.02} { // m; wide at first, so that no start is favoured
		eq := geom.NewSystem(levelled * (len(members) - 1))
		for _, b := range bonds {
			if !n.relative(b.edge).Near(b.fit.Pose, samePlace, sameTurn) {
				continue
			}
			strain := n.left(b) / tolerance
			slack := 1 + strain*strain
			stiffness, pull := n.spring(b)
			addSpring(eq, slices.Index(members, b.a)-1, slices.Index(members, b.b)-1, stiffness, pull, 1/(slack*slack))
		}
		step, ok := eq.Solve()
		if !ok {
			return
		}
		for k, i := range members[1:] {
			x := step[levelled*k:]
			n.poses[i] = geom.Pose{Turn: x[3], Shift: geom.Vec{X: x[0], Y: x[1], Z: x[2]}}.Mul(n.poses[i])
		}
	}
}

// spring returns a bond's normal equations for a small motion of its second station in the group's frame.
func (n *network) spring(b bond) (stiffness [levelled][levelled]float64, pull [levelled]float64) {
	off := n.relative(b.edge).Mul(b.fit.Pose.Inverse())
	residual := [levelled]float64{off.Shift.X, off.Shift.Y, off.Shift.Z, off.Turn}
	back := n.poses[b.a].Inverse()
	by, s := geom.Polar(back.Turn), back.Shift
	local := [levelled][levelled]float64{{by[0], -by[1], 0, s.Y}, {by[1], by[0], 0, -s.X}, {0, 0, 1, 0}, {0, 0, 0, 1}}
	for k := range levelled {
		for l := range levelled {
			w := b.fit.Weight[max(k, l)][min(k, l)]
			for i := range levelled {
				pull[i] -= local[k][i] * w * residual[l]
				for j := range levelled {
					stiffness[i][j] += local[k][i] * w * local[l][j]
				}
			}
		}
	}
	return stiffness, pull
}

// addSpring adds a spring between two stations' unknowns; −1 is the station that stays put.
func addSpring(
	eq geom.System,
	a, b int,
	stiffness [levelled][levelled]float64,
	pull [levelled]float64,
	weight float64,
) {
	ends := [2]struct {
		at   int
		sign float64
	}{{a, -1}, {b, 1}}
	for _, row := range ends {
		for i := 0; i < levelled && row.at >= 0; i++ {
			eq.B[levelled*row.at+i] += weight * row.sign * pull[i]
			for _, col := range ends {
				for j := 0; j < levelled && col.at >= 0; j++ {
					eq.A[levelled*row.at+i][levelled*col.at+j] += weight * row.sign * col.sign * stiffness[i][j]
				}
			}
		}
	}
}
