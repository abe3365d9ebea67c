package cloud

// Extent is how many points there are, and the box round them.
type Extent struct {
	Points int64      `json:"points"`
	Min    [3]float64 `json:"min"`
	Max    [3]float64 `json:"max"`
}

// Add counts points in.
func (e *Extent) Add(points []Point) {
	if len(points) == 0 {
		return
	}
	if e.Points == 0 {
		e.Min = [3]float64{points[0].X, points[0].Y, points[0].Z}
		e.Max = e.Min
	}
	e.Points += int64(len(points))
	for i := range points {
		e.stretch(0, points[i].X)
		e.stretch(1, points[i].Y)
		e.stretch(2, points[i].Z)
	}
}

func (e *Extent) stretch(axis int, v float64) {
	if v < e.Min[axis] {
		e.Min[axis] = v
	} else if v > e.Max[axis] {
		e.Max[axis] = v
	}
}
