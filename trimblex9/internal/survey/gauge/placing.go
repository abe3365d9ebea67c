package gauge

import (
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// soloSpread returns how far the distance would differ, RMS, if it were taken from each station alone that saw both
// ends. No registration enters such a reading, so it shows what the placing of the others has added.
func soloSpread(stations int, ends [2]end, along geom.Vec) (rms float64, seen bool) {
	var squares mean
	for station := range stations {
		a, sigmaA, seesA := ends[0].soloShift(station, along)
		b, sigmaB, seesB := ends[1].soloShift(station, along)
		if seesA && seesB {
			squares.add((b-a)*(b-a) + sigmaA*sigmaA + sigmaB*sigmaB)
		}
	}
	return math.Sqrt(squares.value()), squares.n > 0
}

// soloShift returns how far along a direction one station alone would move an end, and the standard error of that.
func (e end) soloShift(station int, along geom.Vec) (shift, sigma float64, sees bool) {
	if e.facets == nil {
		return 0, 0, e.nearest.station == station
	}
	for i, way := range duals(e.facets) {
		f := e.facets[i]
		var offset mean
		for _, s := range f.spots {
			if s.station == station {
				offset.add(f.Distance(s.Vec))
			}
		}
		if offset.n < leastSpots {
			return 0, 0, false
		}
		shift += way.Dot(along) * offset.value()
		sigma = math.Hypot(sigma, way.Dot(along)*f.Thickness/math.Sqrt(offset.n))
	}
	return shift, sigma, true
}

// weighStations notes the stations used, and returns what their placing adds to the uncertainty. A station
// counts by how much more one end rests on it than the other, since moving both ends changes no distance.
func (f *finding) weighStations(
	stations []report.Station,
	picks [2]geom.Vec,
	ends [2]end,
) (metres float64, known bool) {
	const negligible = 0.02
	a, b := ends[0].shares(), ends[1].shares()
	known = true
	for i, st := range stations {
		if a[i]+b[i] > 0 {
			f.Stations = append(f.Stations, st.Station)
		}
		pick := picks[0]
		if b[i] > a[i] {
			pick = picks[1]
		}
		switch weight := math.Abs(a[i] - b[i]); {
		case st.PointsUncertaintyMM != nil:
			metres = math.Hypot(metres, weight*uncertaintyAt(st, pick))
		case weight > negligible && st.Verdict != report.Frame:
			known = false
		}
	}
	slices.Sort(f.Stations)
	return metres, known
}

// uncertaintyAt returns how far a station may put a place wrong, in metres.
func uncertaintyAt(st report.Station, at geom.Vec) float64 {
	if st.UncertaintyMM == nil || st.UncertaintyDeg == nil {
		return *st.PointsUncertaintyMM / 1000
	}
	lever := at.Sub(st.Pose().Shift).Len()
	return math.Hypot(*st.UncertaintyMM/1000, *st.UncertaintyDeg*geom.Degree*lever)
}

func uncertaintyCheck(known bool) report.Check {
	check := report.Check{Name: "uncertainty", OK: known}
	if !known {
		check.Detail = "no station saw both ends, and it is not known how well those that saw each are placed"
	}
	return check
}
