package region

import (
	"slices"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// MaxWork bounds a knife's tests of a line or point against an edge: a few seconds.
const MaxWork = 500_000_000

const (
	sliverMM = 0.002 // too short to have a direction
	probeMM  = 0.0005
	sortWork = 30 // for each crossing
)

// Knife cuts lines by areas, to tolerances on paper.
type Knife struct {
	Unit    float64 // the geometry's units in a millimetre
	EdgeMM  float64 // a line this near a cover's edge is on it
	CrumbMM float64 // what cutting leaves shorter than this is dropped
	// Work counts tests. Once it is past MaxWork, results are incomplete.
	Work int
	// Cancel, once closed, uses up the work.
	Cancel <-chan struct{}

	nextLook int // the work at which to look at Cancel again
	ts       []float64
}

// Spent reports whether the knife has stopped cutting, because it is past MaxWork or was cancelled.
func (k *Knife) Spent() bool {
	const between = 100_000 // well under a millisecond
	if k.Work >= k.nextLook {
		k.nextLook = k.Work + between
		select {
		case <-k.Cancel:
			k.Work = MaxWork + 1
		default:
		}
	}
	return k.Work > MaxWork
}

// banks are two points a little to either side of a line.
type banks [2]geom.Point

// banksAt returns the banks at t along the line from p to q. A dot's lie on a diagonal.
func banksAt(p, q geom.Point, t, distance float64) banks {
	side := geom.Point{X: 0.6 * distance, Y: 0.8 * distance}
	if length := p.Dist(q); length > 0 {
		side = geom.Point{X: p.Y - q.Y, Y: q.X - p.X}.Scale(distance / length)
	}
	at := p.Lerp(q, t)
	return banks{at.Add(side), at.Sub(side)}
}

// count returns on how many banks a test holds.
func (b banks) count(holds func(geom.Point) bool) (n int) {
	for _, p := range b {
		if holds(p) {
			n++
		}
	}
	return n
}

// sieve cuts strokes at crossings and keeps the pieces that pass a test.
type sieve struct {
	// crossings is called for each segment before keep is for its pieces.
	crossings func(p, q geom.Point, ts []float64) []float64
	keep      func(p, q geom.Point) bool
}

// sift returns what the sieve keeps, less the crumbs that cutting leaves.
func (k *Knife) sift(strokes []geom.Stroke, s sieve) (kept []geom.Stroke) {
	for _, stroke := range strokes {
		if len(stroke) == 1 {
			k.ts = s.crossings(stroke[0], stroke[0], k.ts[:0])
			if s.keep(stroke[0], stroke[0]) {
				kept = append(kept, stroke)
			}
			continue
		}
		pieces, whole := k.pieces(stroke, s)
		if whole {
			kept = append(kept, stroke)
			continue
		}
		// A ring that is cut need not also break where it happened to start.
		if last := len(pieces) - 1; last > 0 && pieces[0][0] == stroke[0] && pieces[last][len(pieces[last])-1] == stroke[0] {
			pieces[0] = append(pieces[last], pieces[0][1:]...)
			pieces = pieces[:last]
		}
		for _, piece := range pieces {
			if piece.Length() >= k.CrumbMM*k.Unit {
				kept = append(kept, piece)
			}
		}
	}
	return kept
}

func (k *Knife) pieces(stroke geom.Stroke, s sieve) (pieces []geom.Stroke, whole bool) {
	whole, open := true, false
	for i := 1; i < len(stroke) && !k.Spent(); i++ {
		p, q := stroke[i-1], stroke[i]
		k.ts = s.crossings(p, q, append(k.ts[:0], 1))
		k.Work += sortWork * len(k.ts)
		slices.Sort(k.ts)
		// A sliver is too short to test, and goes with what is before it.
		from, begun := p, false
		for _, t := range k.ts {
			if k.Spent() {
				break
			}
			to := q
			if t < 1 {
				to = p.Lerp(q, t)
				if min(to.Dist(from), to.Dist(q)) < sliverMM*k.Unit {
					continue
				}
			}
			switch keep := open && from.Dist(to) < sliverMM*k.Unit || s.keep(from, to); {
			case !keep:
				whole, open = false, false
			case !open:
				pieces = append(pieces, geom.Stroke{from, to})
				open = true
			case begun: // the same straight line goes on
				piece := pieces[len(pieces)-1]
				piece[len(piece)-1] = to
			default:
				pieces[len(pieces)-1] = append(pieces[len(pieces)-1], to)
			}
			from = to
			begun = true
			if t == 1 {
				break
			}
		}
	}
	return pieces, whole
}

// Pieces are tested at two places off their middle, where symmetry puts tangents.
const early, late = 0.29, 0.63
