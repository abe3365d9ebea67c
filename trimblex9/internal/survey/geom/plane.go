package geom

import "math"

// Moments sums points so that a plane can be fitted to them.
type Moments struct {
	N                      float64
	sum                    Vec
	xx, xy, xz, yy, yz, zz float64
}

// Add adds one point.
func (m *Moments) Add(p Vec) {
	m.N++
	m.sum = m.sum.Add(p)
	m.xx += p.X * p.X
	m.xy += p.X * p.Y
	m.xz += p.X * p.Z
	m.yy += p.Y * p.Y
	m.yz += p.Y * p.Z
	m.zz += p.Z * p.Z
}

// Merge adds the points of o.
func (m *Moments) Merge(o *Moments) {
	m.N += o.N
	m.sum = m.sum.Add(o.sum)
	m.xx += o.xx
	m.xy += o.xy
	m.xz += o.xz
	m.yy += o.yy
	m.yz += o.yz
	m.zz += o.zz
}

// Mean returns the centroid.
func (m *Moments) Mean() Vec { return m.sum.Scale(1 / m.N) }

// Plane is a least-squares plane, with the points' RMS spread through it and across its narrower way.
type Plane struct {
	Centre, Normal   Vec
	Thickness, Width float64
}

// Distance returns how far p lies on the normal's side.
func (pl Plane) Distance(p Vec) float64 { return p.Sub(pl.Centre).Dot(pl.Normal) }

// Facing returns the plane with its normal towards a viewpoint.
func (pl Plane) Facing(viewpoint Vec) Plane {
	if pl.Distance(viewpoint) < 0 {
		pl.Normal = pl.Normal.Scale(-1)
	}
	return pl
}

// Plane fits the points. Points that define no plane give a Width near 0.
func (m *Moments) Plane() Plane {
	c, k := m.Mean(), 1/m.N
	xx, yy, zz := m.xx*k-c.X*c.X, m.yy*k-c.Y*c.Y, m.zz*k-c.Z*c.Z
	xy, xz, yz := m.xy*k-c.X*c.Y, m.xz*k-c.X*c.Z, m.yz*k-c.Y*c.Z

	// The eigenvalues of the covariance, from the trigonometric solution of its cubic.
	mean := (xx + yy + zz) / 3
	a, b, d := xx-mean, yy-mean, zz-mean
	p := math.Sqrt((a*a + b*b + d*d + 2*(xy*xy+xz*xz+yz*yz)) / 6)
	if !(p > 1e-12) {
		return Plane{Centre: c, Normal: Vec{Z: 1}}
	}
	det := a*(b*d-yz*yz) - xy*(xy*d-yz*xz) + xz*(xy*yz-b*xz)
	sin, cos := math.Sincos(math.Acos(min(1, max(-1, det/(2*p*p*p)))) / 3)
	least := mean - p*(cos+math.Sqrt(3)*sin)
	middle := mean - p*(cos-math.Sqrt(3)*sin)

	r0, r1, r2 := Vec{xx - least, xy, xz}, Vec{xy, yy - least, yz}, Vec{xz, yz, zz - least}
	normal := r0.Cross(r1)
	for _, n := range [...]Vec{r0.Cross(r2), r1.Cross(r2)} {
		if n.Dot(n) > normal.Dot(normal) {
			normal = n
		}
	}
	if normal.Dot(normal) == 0 {
		return Plane{Centre: c, Normal: Vec{Z: 1}}
	}
	return Plane{c, normal.Unit(), math.Sqrt(max(0, least)), math.Sqrt(max(0, middle))}
}

// Scatter sums weighted outer products of directions or offsets in plan.
type Scatter struct{ XX, XY, YY float64 }

// Add adds one vector with a weight.
func (s *Scatter) Add(p XY, weight float64) {
	s.XX += weight * p[0] * p[0]
	s.XY += weight * p[0] * p[1]
	s.YY += weight * p[1] * p[1]
}

// Least returns the sum in the weakest direction.
func (s Scatter) Least() float64 { return (s.XX+s.YY)/2 - math.Hypot((s.XX-s.YY)/2, s.XY) }

// Axis returns the strongest direction.
func (s Scatter) Axis() XY { return Polar(math.Atan2(2*s.XY, s.XX-s.YY) / 2) }
