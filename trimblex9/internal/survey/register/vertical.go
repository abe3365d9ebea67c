package register

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// vertical finds which way is up from the surfaces of scans that were not levelled. Walls decide, since floors and
// ground may slope; floors count only for a tilt along walls that all face one way.
type vertical struct{ faces []face }

type face struct {
	normal geom.Vec
	area   float64
}

func (v *vertical) add(s *scan, pose geom.Motion) {
	for _, p := range s.rough {
		v.faces = append(v.faces, face{pose.Direction(p.Normal()), p.area})
	}
}

// up returns the unit direction.
func (v *vertical) up() geom.Vec {
	const (
		floorWeight = 0.02
		steepest    = 0.4 // of a normal's part along the vertical, for a wall; or across it, for a floor
	)
	var lean geom.XY
	for _, spread := range []float64{0.2, 0.05, 0.02, 0.01} { // radians by which a face may differ and still count
		eq := geom.NewSystem(2)
		observe := func(row geom.XY, value, weight float64) {
			off := (value - row.Dot(lean)) / spread
			eq.Observe(row[:], value, weight/((1+off*off)*(1+off*off)))
		}
		for _, f := range v.faces {
			switch n := f.normal; {
			case math.Abs(n.Z) < steepest:
				observe(n.XY(), -n.Z, f.area)
			case n.XY().Len() < steepest:
				observe(geom.XY{1, 0}, n.X/n.Z, floorWeight*f.area)
				observe(geom.XY{0, 1}, n.Y/n.Z, floorWeight*f.area)
			}
		}
		if x, ok := eq.Solve(); ok {
			lean = geom.XY(x)
		}
	}
	return lean.At(1).Unit()
}
