package station

import (
	"context"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Source gives the points of one scan in batches: levelled, in metres, with the scanner at the origin.
// It can be run again and again. A batch is valid only during its visit.
type Source func(ctx context.Context, visit func([]geom.Vec) error) error

// Points is the source of points held in memory.
func Points(points []geom.Vec) Source {
	return func(ctx context.Context, visit func([]geom.Vec) error) error {
		for batch := range slices.Chunk(points, 1<<14) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := visit(batch); err != nil {
				return err
			}
		}
		return nil
	}
}
