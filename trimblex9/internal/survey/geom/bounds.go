package geom

// Bounds is an upright rectangle. The zero value is empty.
type Bounds struct {
	Min, Max XY
	Filled   bool
}

// Add grows the rectangle to hold p.
func (b *Bounds) Add(p XY) {
	if !b.Filled {
		*b = Bounds{p, p, true}
	}
	b.Min = XY{min(b.Min[0], p[0]), min(b.Min[1], p[1])}
	b.Max = XY{max(b.Max[0], p[0]), max(b.Max[1], p[1])}
}

// Size returns the width and height.
func (b Bounds) Size() XY { return b.Max.Sub(b.Min) }

// Grown returns the rectangle with a margin all round.
func (b Bounds) Grown(margin float64) Bounds {
	return Bounds{b.Min.Sub(XY{margin, margin}), b.Max.Add(XY{margin, margin}), true}
}

// Holds reports whether p is inside.
func (b Bounds) Holds(p XY) bool {
	return p[0] >= b.Min[0] && p[0] <= b.Max[0] && p[1] >= b.Min[1] && p[1] <= b.Max[1]
}

// Centre returns the middle.
func (b Bounds) Centre() XY { return b.Min.Add(b.Max).Scale(0.5) }
