package register

import (
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// adjustment moves stations together to agree best with their ties, by weighted least squares. Each tie is a spring
// as stiff as its shared surfaces make it, and slackens the further it is left, so that one bad tie cannot drag the
// rest. The unknowns are each station's small motion about its own scanner. The first station stays put.
type adjustment struct {
	ties   []*edge
	poses  []geom.Motion // by station
	locked []bool        // by station: its tilt is not solved
	first  int
	order  []int // in which neighbours lie close, which keeps the equations narrow
	slot   []int // by station: where its unknowns start

	factors geom.Factors
	solved  bool
	misfit  float64 // how many times further the ties are left than their weights expect, squared
}

func newAdjustment(stations []int, ties []*edge, poses []geom.Motion, locked []bool) *adjustment {
	ad := &adjustment{ties: ties, poses: poses, locked: locked, first: stations[0], slot: make([]int, len(poses))}
	ad.order, _ = newGraph(len(poses), ties).walk(stations[:1], nil)
	for _, i := range stations {
		if !slices.Contains(ad.order, i) {
			ad.order = append(ad.order, i)
		}
	}
	for k, i := range ad.order {
		ad.slot[i] = allUnknowns * k
	}
	return ad
}

func (ad *adjustment) run() {
	for _, toleranceM := range []float64{0.5, 0.1, 0.03, 0.02, 0.02} { // wide at first, so that no start is favoured
		eq, squares := ad.equations(toleranceM)
		ad.factors, ad.solved = eq.Factor()
		if !ad.solved {
			return
		}
		step := ad.factors.Solve(eq.B)
		for _, i := range ad.order {
			move := smallMotion(step[ad.slot[i]:][:allUnknowns])
			shift := ad.poses[i].Shift.Add(move.Shift)
			ad.poses[i] = move.Mul(ad.poses[i])
			ad.poses[i].Shift = shift
		}
		spare := levelUnknowns * (len(ad.ties) - len(ad.order) + 1)
		ad.misfit = squares / float64(max(levelUnknowns, spare))
	}
}

// free reports whether one of a station's unknowns is solved. The first station may tilt only if another
// fixes the vertical.
func (ad *adjustment) free(i, unknown int) bool {
	if unknown < levelUnknowns {
		return i != ad.first
	}
	if i == ad.first && !slices.ContainsFunc(ad.order, func(j int) bool { return ad.locked[j] }) {
		return false
	}
	return !ad.locked[i]
}

// untiedM is the uncertainty of a station that no tie holds, which keeps the equations solvable.
const untiedM = 10.0

func (ad *adjustment) equations(toleranceM float64) (eq geom.System, squares float64) {
	eq = geom.NewSystem(allUnknowns * len(ad.order))
	for i := range eq.A {
		eq.A[i][i] = 1 / (untiedM * untiedM)
	}
	for _, e := range ad.ties {
		strain := ad.left(e) / toleranceM
		slackening := 1 + strain*strain
		squares += ad.addSpring(eq, e, 1/(slackening*slackening))
	}
	return eq, squares
}

// left returns how far the poses put an edge's second station from where its tie does.
func (ad *adjustment) left(e *edge) float64 {
	return ad.poses[e.a].To(ad.poses[e.b]).Shift.Sub(e.Tie.Pose.Shift).Len()
}

// addSpring adds a tie to the equations, and returns its weighted residual, squared.
func (ad *adjustment) addSpring(eq geom.System, e *edge, slack float64) (squares float64) {
	off := ad.poses[e.a].To(ad.poses[e.b]).Mul(e.Tie.Pose.Motion().Inverse())
	residual := unknownsOf(off.Shift, off.Axis())
	weigh := func(u, v [allUnknowns]float64) (sum float64) {
		for i := range u {
			for j := range v {
				sum += u[i] * e.Tie.weight(i, j) * v[j]
			}
		}
		return slack * sum
	}
	effects := ad.effects(e)
	for _, row := range effects {
		eq.B[row.unknown] -= weigh(row.on, residual)
		for _, col := range effects {
			if col.unknown <= row.unknown {
				eq.A[row.unknown][col.unknown] += weigh(row.on, col.on)
			}
		}
	}
	return weigh(residual, residual)
}

// effect is the small motion of a tie's b, in the frame of its a, that one unknown makes.
type effect struct {
	unknown int
	on      [allUnknowns]float64
}

func (ad *adjustment) effects(e *edge) (effects []effect) {
	x, y, z := geom.Still.X, geom.Still.Y, geom.Still.Z
	shifts, axes := [allUnknowns]geom.Vec{x, y, z}, [allUnknowns]geom.Vec{3: z, 4: x, 5: y}
	back := ad.poses[e.a].Inverse()
	for _, i := range []int{e.a, e.b} {
		sign := 1.0
		if i == e.a {
			sign = -1
		}
		arm := ad.poses[e.a].Shift.Sub(ad.poses[i].Shift)
		for k := range allUnknowns {
			if ad.free(i, k) {
				shift, axis := shifts[k].Add(axes[k].Cross(arm)).Scale(sign), axes[k].Scale(sign)
				effects = append(effects, effect{ad.slot[i] + k, unknownsOf(back.Direction(shift), back.Direction(axis))})
			}
		}
	}
	return effects
}

// variances returns those of a station's position and rotation relative to the first, each summed over
// three axes, or false if no ties lead to it.
func (ad *adjustment) variances(i int) (position, rotation float64, known bool) {
	if !ad.solved {
		return 0, 0, false
	}
	for k := range allUnknowns {
		if !ad.free(i, k) {
			continue
		}
		if v := ad.factors.Variance(ad.slot[i] + k); k < 3 {
			position += v
		} else {
			rotation += v
		}
	}
	scale := max(1, ad.misfit)
	return scale * position, scale * rotation, position < untiedM/100
}
