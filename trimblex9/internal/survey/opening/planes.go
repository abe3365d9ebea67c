package opening

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const (
	maxRange   = 40.0 // m
	sampleSize = 20_000
	maxHeld    = 1_500_000 // points kept in memory, so that a close-up is read only once
	maxPlanes  = 8
	farM2      = 200   // squared range beyond which a point is no likelier to be sampled
	onPlane    = 0.012 // m
)

// overview is a first reading of a scan.
type overview struct {
	sample []geom.Vec // spread evenly by area
	step   float64    // radians between neighbouring points
	source station.Source
}

func read(ctx context.Context, source station.Source) (overview, error) {
	type drawn struct {
		at   geom.Vec
		rank float64
	}
	var sample []drawn
	var held []geom.Vec
	var steps []float64
	random, limit, count := rand.New(rand.NewPCG(1, 1)), 1.0, 0
	err := source(ctx, func(points []geom.Vec) error {
		count += len(points)
		if count <= maxHeld {
			held = append(held, points...)
		} else {
			held = nil
		}
		for i := range points {
			p := points[i]
			squared := p.Dot(p)
			if !(squared > 0.25 && squared < maxRange*maxRange) {
				continue
			}
			rank := random.Float64() / min(squared, farM2)
			if rank >= limit {
				continue
			}
			sample = append(sample, drawn{p, rank})
			if i > 0 { // points come in the order scanned
				steps = append(steps, p.Unit().Sub(points[i-1].Unit()).Len())
			}
			for len(sample) > 2*sampleSize {
				limit /= 2
				sample = slices.DeleteFunc(sample, func(d drawn) bool { return d.rank >= limit })
			}
		}
		return nil
	})
	o := overview{step: geom.Median(steps), source: source}
	for _, d := range sample {
		o.sample = append(o.sample, d.at)
	}
	// A file that was sorted or shuffled has no neighbours side by side.
	if dense := stepByDensity(o.sample, limit); dense > 0 && o.step > 2*dense {
		o.step = dense
	}
	if held != nil {
		o.source = station.Points(held)
	}
	return o, err
}

// stepByDensity returns the step that the crowding of a sample implies, or 0 if it is too small to tell.
// Each point was taken with a chance of limit times its squared range.
func stepByDensity(sample []geom.Vec, limit float64) float64 {
	const tried, neighbours = 50, 12
	if len(sample) <= neighbours {
		return 0
	}
	var steps []float64
	for _, p := range geom.Thin(sample, tried) {
		way, nearest := p.Unit(), slices.Repeat([]float64{math.Inf(1)}, neighbours+1) // the first is p itself
		for _, q := range sample {
			if angle := q.Unit().Sub(way).Len(); angle < nearest[neighbours] {
				nearest[neighbours] = angle
				slices.Sort(nearest)
			}
		}
		chance := min(1, limit*min(p.Dot(p), farM2))
		steps = append(steps, nearest[neighbours]*math.Sqrt(math.Pi*chance/neighbours))
	}
	return geom.Median(steps)
}

// upright is a vertical plane, with the sampled points on it.
type upright struct {
	geom.Plane
	points []geom.Vec
}

// uprights returns the vertical planes, largest first. Each is a line in plan, found by trying pairs of points.
func uprights(sample []geom.Vec) []upright {
	const trials, fewest = 1000, 60
	var found []upright
	random := rand.New(rand.NewPCG(2, 2))
	for rest, tries := slices.Clone(sample), 0; tries < maxPlanes && len(rest) >= fewest; tries++ {
		judges, most := geom.Thin(rest, 2500), 0.0
		var best geom.Plane
		for trial := range trials {
			i, j := random.IntN(len(rest)), random.IntN(len(rest))
			if trial%2 == 0 { // points scanned close together are likelier to share a wall
				j = (i + j/32) % len(rest)
			}
			line := geom.Plane{Centre: rest[i], Normal: rest[j].Sub(rest[i]).XY().Unit().Left().At(0)}
			if n := support(judges, line); n > most {
				best, most = line, n
			}
		}
		plane, n := refit(rest, best, onPlane/2, onPlane/2, onPlane/2, onPlane/2)
		if n < fewest {
			break
		}
		u := upright{Plane: plane.Facing(geom.Vec{})}
		rest = slices.DeleteFunc(rest, func(p geom.Vec) bool {
			on := math.Abs(plane.Distance(p)) < onPlane
			if on {
				u.points = append(u.points, p)
			}
			return on
		})
		if math.Abs(u.Normal.Z) < 0.1 && u.Width > 0.05 && u.Distance(geom.Vec{}) > 0.3 {
			found = append(found, u)
		}
	}
	return found
}

// support counts the points on a plane, the closest most, so that none gains by slanting between wall and trim.
func support(points []geom.Vec, plane geom.Plane) (n float64) {
	for _, p := range points {
		if d := math.Abs(plane.Distance(p)); d < onPlane {
			n += 1 - d/onPlane
		}
	}
	return n
}

// refit fits the points within each tolerance of the plane in turn, and returns how many the last fit had.
func refit(points []geom.Vec, plane geom.Plane, tolerances ...float64) (geom.Plane, int) {
	var sum geom.Moments
	for _, tolerance := range tolerances {
		sum = geom.Moments{}
		for _, p := range points {
			if math.Abs(plane.Distance(p)) < tolerance {
				sum.Add(p)
			}
		}
		if sum.N < 3 {
			return plane, 0
		}
		plane = sum.Plane()
	}
	return plane, int(sum.N)
}
