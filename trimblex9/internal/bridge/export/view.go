package export

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/diagram"
)

// View returns about most of a scan's points for a viewer, little-endian: "X9V1", u32 count, u32 stride,
// f32 angular step, then each point's x, y and z as f32, each one's grey byte, and each one's spacing class.
func (s *Exports) View(ctx context.Context, scanID string, most int) ([]byte, error) {
	in, err := s.open(ctx, scanID, "auto")
	if err != nil {
		return nil, err
	}
	defer in.Close()
	const headerSize = 16
	const scatter = 2654435761 // Knuth's multiplicative hash
	le := binary.LittleEndian
	step := in.file.StepH
	stride := max(1, int(math.Ceil(math.Sqrt(float64(in.file.Declared)/float64(most)))))
	out := make([]byte, headerSize)
	seen := 0
	var greys, classes []byte
	err = in.points(ctx, func(batch []cloud.Point) error {
		for _, p := range batch {
			// One of every stride² points is kept, at a place that varies so that no stripes form.
			group, place := seen/(stride*stride), seen%(stride*stride)
			seen++
			if place != int(uint32(group)*scatter>>8)%(stride*stride) || len(greys) == most {
				continue
			}
			for _, v := range [...]float64{p.X, p.Y, p.Z} {
				out = le.AppendUint32(out, math.Float32bits(float32(v)))
			}
			greys = append(greys, byte(p.Intensity>>8))
			classes = append(classes, byte(diagram.ClassOf(step*math.Sqrt(p.X*p.X+p.Y*p.Y+p.Z*p.Z))))
		}
		return nil
	})
	copy(out, "X9V1")
	le.PutUint32(out[4:], uint32(len(greys)))
	le.PutUint32(out[8:], uint32(stride))
	le.PutUint32(out[12:], math.Float32bits(float32(step)))
	return append(append(out, greys...), classes...), err
}
