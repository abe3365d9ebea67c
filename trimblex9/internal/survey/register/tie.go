package register

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
)

// tiesEach is how many of a station's largest ties enter the adjustment. More add time and no accuracy.
const tiesEach = 8

// Tie is a fit made on the finest samples, for the adjustment.
type Tie struct {
	Pose geom.Pose `json:"pose"`
	// Lean is the radians by which the scans stand tilted to each other. Pose has none of it if both were levelled.
	Lean float64 `json:"lean"`
	// Weight is the lower triangle of the inverse of its covariance, for a small motion of B in A's frame.
	Weight [][]float32 `json:"weight"`
}

// tie returns the edges that are to hold some stations together, each with its Tie: every station's largest
// that are not suspect, and any that is needed to connect them.
func (n *network) tie(ctx context.Context, stations []int) ([]*edge, error) {
	offered := slices.DeleteFunc(n.edgesAmong(stations), func(e *edge) bool {
		onWord := (n.accepted[e.a] || n.accepted[e.b]) && e.fit != nil && e.fit.overlaps() && e.fit.firm() && !e.forbidden
		return !e.tied() && !onWord
	})
	slices.SortStableFunc(offered, func(e, f *edge) int { return cmp.Compare(f.fit.Walls, e.fit.Walls) })
	sound := slices.DeleteFunc(slices.Clone(offered), n.suspect)
	suspect := slices.DeleteFunc(offered, func(e *edge) bool { return !n.suspect(e) })
	var ties []*edge
	counts, connected := make([]int, len(n.stations)), geom.NewSets(len(n.stations))
	for _, e := range slices.Concat(sound, suspect) {
		wanted := min(counts[e.a], counts[e.b]) < tiesEach && !n.suspect(e)
		if wanted || connected.Of(e.a) != connected.Of(e.b) {
			counts[e.a]++
			counts[e.b]++
			connected.Join(e.a, e.b)
			e.adjusted = true
			ties = append(ties, e)
		}
	}
	return ties, parallel.Each(ctx, ties, func(e *edge) {
		if e.Tie == nil || !e.Tie.Pose.Near(e.fit.Pose, samePlaceM/4, sameTurn/4) {
			e.Tie = newTie(n.scans[e.a], n.scans[e.b], *e.fit)
		}
	})
}

// newTie refines a fit. Its thousands of links are not as many measurements: a scanner's errors of calibration and
// a surface's own are the same over whole walls. So they are weighted as a few, each as uncertain as the usual gap.
func newTie(a, b *scan, f Fit) *Tie {
	const (
		measurementsPerM = 1.0 // of the side of a square as large as the shared surface
		leastErrorM      = 0.0003
	)
	al := align(a, b, f.Pose.Motion())
	al.converge(a.fine(), b.fine(), 4*finestGapM, finestGapM)
	eq := al.equations(allUnknowns)
	sigma := math.Hypot(leastErrorM, al.usualGap())
	scale := geom.Share(measurementsPerM*math.Sqrt(f.Shared)/(sigma*sigma), eq.A[0][0]+eq.A[1][1]+eq.A[2][2])
	t := &Tie{Pose: al.pose.Pose(), Weight: make([][]float32, allUnknowns)}
	for i, row := range eq.A {
		for _, w := range row[:i+1] {
			t.Weight[i] = append(t.Weight[i], float32(scale*w))
		}
	}
	if al.unknowns == levelUnknowns {
		al.unknowns = allUnknowns
		al.tighten(closeGapM, finestGapM)
	}
	t.Lean = al.pose.Lean()
	return t
}

func (t *Tie) weight(i, j int) float64 { return float64(t.Weight[max(i, j)][min(i, j)]) }
