package format

import (
	"errors"
	"fmt"
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
)

// Reduction says which points a conversion keeps, in the input's own coordinates. The zero value keeps all.
type Reduction struct {
	// Crop is the least x and y, with or without z, and then the greatest.
	Crop []float64
	// Thin is the side of the cubes in each of which one point is kept.
	Thin float64
}

const leastThin = 1e-6

func (r Reduction) apply(c cloud.Cloud) (cloud.Cloud, error) {
	if r.Crop != nil {
		box, err := boxOf(r.Crop)
		if err != nil {
			return nil, err
		}
		c = c.Cropped(box)
	}
	switch {
	case r.Thin == 0:
		return c, nil
	case !(r.Thin >= leastThin && r.Thin <= math.MaxFloat32):
		return nil, fmt.Errorf("cannot thin to %g; give a spacing such as 0.01", r.Thin)
	case c.System() != nil && c.System().Unit == cloud.Degrees:
		return nil, errors.New("cannot thin a cloud in degrees, since its heights are in another unit")
	}
	return c.Thinned(r.Thin), nil
}

func boxOf(corners []float64) (cloud.Box, error) {
	box := cloud.Box{Min: [3]float64{2: math.Inf(-1)}, Max: [3]float64{2: math.Inf(1)}}
	if len(corners) != 4 && len(corners) != 6 {
		return box, fmt.Errorf("a crop is XMIN,YMIN,XMAX,YMAX or XMIN,YMIN,ZMIN,XMAX,YMAX,ZMAX, not %d numbers", len(corners))
	}
	axes := len(corners) / 2
	for axis := range axes {
		box.Min[axis], box.Max[axis] = corners[axis], corners[axes+axis]
		if !(box.Min[axis] < box.Max[axis]) {
			const text = "the crop's %c runs from %g to %g; give all the least values first, and then the greatest"
			return box, fmt.Errorf(text, "xyz"[axis], box.Min[axis], box.Max[axis])
		}
	}
	return box, nil
}
