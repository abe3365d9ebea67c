package plumb

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// levelling is how far from true one station's vertical is taken to be at the least, in metres per metre (10″).
const levelling = 0.00005

// reading is the lean and flatness of a surface. Lean is in metres per metre, towards the open side.
type reading struct {
	lean, doubt  float64
	over         float64
	rms, p95     float64
	straightPct  float64
	worstStrip   float64
	featureShare float64
}

func (r reading) outOfPlumbMM() float64 { return 1000 * r.lean * r.over }

// line sums for a straight line of depth on height.
type line struct{ n, z, d, zz, zd float64 }

func (l *line) add(z, d, weight float64) {
	*l = line{l.n + weight, l.z + weight*z, l.d + weight*d, l.zz + weight*z*z, l.zd + weight*z*d}
}

// leverage is the weight of the line's slope.
func (l line) leverage() float64 { return l.zz - geom.Share(l.z*l.z, l.n) }

func (l line) slope() float64 { return geom.Share(l.zd-geom.Share(l.z*l.d, l.n), l.leverage()) }

// fitStations fits one lean to the samples that pass. Each station has its own offset and direction,
// so the lean comes from the stations' own levelling and no error of registration reaches it.
func (s *surface) fitStations(weight func(sample) float64) (residual func(sample) float64, lean float64, ok bool) {
	eq := geom.NewSystem(1 + 2*s.stations)
	row := make([]float64, len(eq.B))
	for _, m := range s.samples {
		at, k := s.Centre(m.cell), 1+2*m.station
		clear(row)
		row[0], row[k], row[k+1] = at[1], 1, at[0]
		eq.Observe(row, m.depth, weight(m))
	}
	for k := 1; k < len(eq.B); k++ {
		eq.A[k][k] += 1e-6 // a station may have no samples left
	}
	x, ok := eq.Solve()
	if !ok {
		return nil, 0, false
	}
	return func(m sample) float64 {
		return m.depth - slope{x[1+2*m.station], x[2+2*m.station], x[0]}.at(s.Centre(m.cell))
	}, x[0], true
}

// read fits the surface, or reports false if too little of it was seen.
func (s *surface) read() (r reading, ok bool) {
	const fewest, lowest = 200, 0.5
	s.merge(func(m sample) float64 { return m.depth })
	s.separate()
	// Each cell counts once, however many stations and points it has.
	// Cells far from the plane count for less, so that a local bulge is not read as lean.
	scale := feature
	weight := func(m sample) float64 {
		if c := s.Cells[m.cell]; c.wall {
			return m.count / c.count * damp(c.depth, scale)
		}
		return 0
	}
	var residual func(sample) float64
	var lean float64
	for range 3 {
		residual, lean, ok = s.fitStations(weight)
		if !ok {
			return r, false
		}
		s.merge(residual)
		scale = max(0.003, 10*geom.Median(s.departures()))
	}
	sizes := s.departures()
	var heights []float64
	var squares float64
	var others int
	for i, c := range s.Cells {
		if c.wall {
			heights, squares = append(heights, s.Centre(i)[1]), squares+c.depth*c.depth
		} else if c.other {
			others++
		}
	}
	r = reading{
		lean: s.first.lean + lean, over: geom.Quantile(heights, 0.99) - geom.Quantile(heights, 0.01),
		rms: math.Sqrt(geom.Share(squares, float64(len(sizes)))), p95: geom.Quantile(sizes, 0.95),
		straightPct: 100 * s.straight(), featureShare: geom.Share(others, others+len(sizes)),
	}
	strips, stations := make([]line, int(float64(s.W)*s.Cell)+1), make([]line, s.stations)
	for _, m := range s.samples {
		at := s.Centre(m.cell)
		strips[int(at[0])].add(at[1], residual(m), weight(m))
		stations[m.station].add(at[1], residual(m), weight(m))
	}
	r.doubt = 2 * math.Sqrt(scatter(strips)+scatter(stations)+levelling*levelling)
	r.worstStrip = r.lean + worst(strips, r.lean)
	return r, len(sizes) >= fewest && r.over >= lowest
}

// departures returns how far each cell of the wall lies from the plane.
func (s *surface) departures() (sizes []float64) {
	for _, c := range s.Cells {
		if c.wall {
			sizes = append(sizes, math.Abs(c.depth))
		}
	}
	return sizes
}

// scatter returns the variance of the mean slope of some lines, from how they differ.
func scatter(lines []line) float64 {
	var total, squares, n float64
	for _, l := range lines {
		if w := l.leverage(); w > 0 {
			total, squares, n = total+w, squares+w*w*l.slope()*l.slope(), n+1
		}
	}
	if n < 2 {
		return 0
	}
	return squares / (total * total) * n / (n - 1)
}

// worst returns the slope of the strip that leans most once lean is added, leaving out mere scraps.
func worst(strips []line, lean float64) (slope float64) {
	fullest := 0.0
	for _, l := range strips {
		fullest = max(fullest, l.leverage())
	}
	for _, l := range strips {
		if l.leverage() > fullest/5 && math.Abs(lean+l.slope()) > math.Abs(lean+slope) {
			slope = l.slope()
		}
	}
	return slope
}

// straight returns the share of 3 m lengths, level and upright, that a straightedge would touch within 6 mm.
func (s *surface) straight() float64 {
	const length, gap, pitch = 3.0, 0.006, 0.25
	cells, every := int(length/s.Cell), max(1, int(pitch/s.Cell))
	var laid, good int
	for y := 0; y < s.H; y += every {
		for x := 0; x < s.W; x += every {
			for _, way := range [][2]int{{1, s.W - x}, {s.W, s.H - y}} {
				if way[1] < cells {
					continue
				}
				if worst, ok := s.gapUnder(y*s.W+x, way[0], cells); ok {
					laid++
					if worst <= gap {
						good++
					}
				}
			}
		}
	}
	return geom.Share(good, laid)
}

// gapUnder returns the widest gap under a straightedge laid on a row of cells, if most of them are wall.
// Cells are taken in threes, so that the scanner's noise is not mistaken for bumps.
func (s *surface) gapUnder(start, stride, cells int) (float64, bool) {
	var profile []geom.XY
	var fit line
	for k := 0; k+3 <= cells; k += 3 {
		var mean line
		for j := k; j < k+3; j++ {
			if c := s.Cells[start+j*stride]; c.wall {
				mean.add(float64(j), c.depth, c.count)
			}
		}
		if mean.n > 0 {
			profile = append(profile, geom.XY{mean.z / mean.n, mean.d / mean.n})
			fit.add(mean.z/mean.n, mean.d/mean.n, 1)
		}
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range profile {
		low, high = min(low, p[1]-fit.slope()*p[0]), max(high, p[1]-fit.slope()*p[0])
	}
	return high - low, 2*len(profile) > cells/3
}

func (r reading) answer(stations []int, tolerance *report.Tolerance) *report.PlumbAnswer {
	a := &report.PlumbAnswer{
		OutOfPlumbMM:          geom.Round(r.outOfPlumbMM(), 1),
		OutOfPlumbIn:          inches(r.outOfPlumbMM()),
		UncertaintyMM:         math.Ceil(1e4*r.doubt*r.over) / 10,
		OverM:                 geom.Round(r.over, 2),
		LeanMMPerM:            geom.Round(1000*r.lean, 2),
		LeanUncertaintyMMPerM: math.Ceil(1e5*r.doubt) / 100,
		FlatRMSMM:             geom.Round(1000*r.rms, 1),
		FlatP95MM:             geom.Round(1000*r.p95, 1),
		StraightedgeOKPct: geom.Round(
			r.straightPct,
			0,
		),
		WorstStripMMPerM: geom.Round(1000*r.worstStrip, 2),
		Stations:         stations,
	}
	switch {
	case r.lean > r.doubt:
		a.Leans = "toward the side it was scanned from"
	case r.lean < -r.doubt:
		a.Leans = "away from the side it was scanned from"
	}
	applyTolerance(a, tolerance)
	return a
}
