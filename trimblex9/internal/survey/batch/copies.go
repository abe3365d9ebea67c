package batch

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// One scan given twice would confirm itself. A plain copy shows at once. One that was rounded, reordered, turned or
// thinned on its way into another format is registered onto its original, as is a second scan from the same tripod.
// Only the copy has the original's very points, noise and all.

func sameScan(a, b survey.Input) error {
	const text = "stations %d (%s) and %d (%s) are the same scan, which cannot confirm itself; leave one out"
	return fmt.Errorf(text, a.Number, a.ScanID, b.Number, b.ScanID)
}

func checkDistinct(inputs []survey.Input) error {
	for i, in := range inputs {
		for _, earlier := range inputs[:i] {
			if slices.Equal(in.Station.Patches, earlier.Station.Patches) {
				return sameScan(earlier, in)
			}
		}
	}
	return nil
}

// checkCopies compares each trusted station with the nearest earlier one, if the two stand at one spot.
func (r *run) checkCopies(ctx context.Context, inputs []survey.Input, stations []report.Station) error {
	const oneSpotM = 0.02
	trusted := slices.DeleteFunc(slices.Clone(stations), func(s report.Station) bool { return !s.Verdict.Trusted() })
	for i, later := range trusted {
		var nearest *report.Station
		least := oneSpotM
		for k, earlier := range trusted[:i] {
			if apart := earlier.Pose().Shift.Sub(later.Pose().Shift).Len(); apart < least {
				nearest, least = &trusted[k], apart
			}
		}
		if nearest == nil {
			continue
		}
		copied, err := r.sharePoints(ctx, inputs, *nearest, later)
		if err != nil {
			return err
		}
		if copied {
			return sameScan(inputs[nearest.Station-1], inputs[later.Station-1])
		}
	}
	return nil
}

// sharePoints reports whether most points of the thinner scan have a twin in the other: one that is nearer in range
// than noise would leave it, and clearly nearer than the next, which in a dense scan none is by chance.
func (r *run) sharePoints(ctx context.Context, inputs []survey.Input, thin, dense report.Station) (bool, error) {
	const roundingM, noiseShare, clearly = 0.0001, 0.4, 2
	if inputs[thin.Station-1].Station.Points > inputs[dense.Station-1].Station.Points {
		thin, dense = dense, thin
	}
	sample, err := samplePoints(ctx, station.Of(r.scans[thin.Station-1].Scan), inputs[thin.Station-1].Station.Points)
	if err != nil {
		return false, err
	}
	onto := dense.Pose().To(thin.Pose()).Motion()
	for i, p := range sample {
		sample[i] = onto.Direction(p) // a copy has no shift, so that is the registration's error
	}
	found, err := nearestTwo(ctx, sample, station.Of(r.scans[dense.Station-1].Scan))
	limit := max(roundingM, noiseShare*noiseOf(inputs[dense.Station-1].Station))
	twins := 0
	for i, n := range found {
		if math.Abs(n.nearest.Len()-sample[i].Len()) < limit && clearly*n.first < n.second {
			twins++
		}
	}
	return 2*twins > len(sample), err
}

// neighbours is the nearest point to another, and the distances of the first and second nearest.
type neighbours struct {
	nearest       geom.Vec
	first, second float64
}

// nearestTwo looks only in each point's own cell, which does for most.
func nearestTwo(ctx context.Context, points []geom.Vec, among station.Source) ([]neighbours, error) {
	const cellM = 0.0437 // no round height of a tripod then puts the floor between two cells
	cellOf := func(p geom.Vec) [3]int {
		p = p.Scale(1 / cellM)
		return [3]int{geom.Floor(p.X), geom.Floor(p.Y), geom.Floor(p.Z)}
	}
	byCell := map[[3]int][]int{}
	for i, p := range points {
		byCell[cellOf(p)] = append(byCell[cellOf(p)], i)
	}
	found := slices.Repeat([]neighbours{{first: cellM, second: cellM}}, len(points))
	return found, among(ctx, func(batch []geom.Vec) error {
		for _, p := range batch {
			for _, i := range byCell[cellOf(p)] {
				n := &found[i]
				if distance := p.Sub(points[i]).Len(); distance < n.first {
					*n = neighbours{p, distance, n.first}
				} else {
					n.second = min(n.second, distance)
				}
			}
		}
		return nil
	})
}

// samplePoints returns some hundreds of so many points, near enough for an error in the turn not to show.
func samplePoints(ctx context.Context, source station.Source, of int64) (sample []geom.Vec, err error) {
	const wanted, nearestM, furthestM = 1000, 0.5, 10
	var seen int64
	err = source(ctx, func(points []geom.Vec) error {
		for _, p := range points {
			seen++
			if seen%(1+of/wanted) == 0 && p.Len() > nearestM && p.Len() < furthestM {
				sample = append(sample, p)
			}
		}
		return nil
	})
	return sample, err
}

// noiseOf returns the usual scatter of a scan's points about a plane.
func noiseOf(s *station.Station) float64 {
	var thicknesses []float64
	for _, p := range geom.Thin(s.Patches, 1000) {
		if p.Kind() == station.Flat {
			thicknesses = append(thicknesses, p.Thickness())
		}
	}
	return geom.Median(thicknesses)
}
