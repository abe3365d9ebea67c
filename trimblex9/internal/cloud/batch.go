package cloud

import (
	"context"
	"math"
)

// Batcher collects a reader's points into batches.
type Batcher struct {
	ctx   context.Context
	visit func([]Point) error
	batch []Point
	seen  int
}

// NewBatcher returns a batcher that hands its batches to visit.
func NewBatcher(ctx context.Context, visit func([]Point) error) *Batcher {
	return &Batcher{ctx: ctx, visit: visit}
}

// farthest bounds a coordinate, in metres. Beyond it, or at NaN, a record is a
// writer's mark for a missed beam.
const farthest = 1e12

// IsPlace reports whether a record is a point.
func (p *Point) IsPlace() bool {
	return math.Abs(p.X) < farthest && math.Abs(p.Y) < farthest && math.Abs(p.Z) < farthest
}

// Add takes one record, and drops it if it is not a place.
func (b *Batcher) Add(p Point) error {
	if p.IsPlace() {
		b.batch = append(b.batch, p)
	}
	b.seen++
	if b.seen < BatchSize {
		return nil
	}
	return b.Flush()
}

// Flush hands over what has been collected.
func (b *Batcher) Flush() error {
	batch := b.batch
	b.batch, b.seen = batch[:0], 0
	if err := b.ctx.Err(); err != nil || len(batch) == 0 {
		return err
	}
	return b.visit(batch)
}

// Missed is a record that a Batcher drops.
var Missed = Point{X: math.NaN()}
