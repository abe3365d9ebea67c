// Package wall finds the walls of a registered site, keeps their ids, and judges how much of a face was seen.
package wall

import (
	"cmp"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const (
	minLength     = 1.5  // m
	nearLine      = 0.15 // m
	wallsPerFloor = 60
	maxDetails    = 1000
)

// Layout is a site in plan.
type Layout struct {
	Walls   []report.Wall `json:"-"`
	Details [][2]geom.XY  `json:"details"` // upright faces too small to be walls: posts, columns, furniture
	Foliage [][]geom.XY   `json:"foliage"` // outlines of trees and bushes
}

// Find returns what stands in the stations' view. The walls have no ids yet. They come as buildings,
// low walls and vegetation, each longest first.
func Find(stations []station.Placed) Layout {
	runs := slices.DeleteFunc(findRuns(stations), func(r run) bool { return overhead(r, stations) })
	slices.SortStableFunc(runs, func(a, b run) int { return cmp.Compare(b.length(), a.length()) })
	maxWalls := wallsPerFloor * max(1, floors(stations))
	runs = runs[:min(len(runs), maxWalls+maxDetails)]
	mitre(runs)
	layout := Layout{Walls: []report.Wall{}}
	for _, r := range runs {
		if r.length() >= minLength && r.high-r.low >= 0.5 && len(layout.Walls) < maxWalls {
			layout.Walls = append(layout.Walls, describe(r, stations))
		} else {
			layout.Details = append(layout.Details, [2]geom.XY{r.from.Round(), r.to.Round()})
		}
	}
	for _, c := range clumps(stations) {
		layout.Foliage = append(layout.Foliage, c.outline)
		if c.run.length() >= minLength && len(layout.Walls) < maxWalls {
			w := describe(c.run, stations)
			w.Kind, w.SeenBy = report.Vegetation, c.seenBy
			layout.Walls = append(layout.Walls, w)
		}
	}
	kinds := []string{report.Building, report.LowWall, report.Vegetation}
	slices.SortStableFunc(layout.Walls, func(a, b report.Wall) int {
		return cmp.Or(
			cmp.Compare(slices.Index(kinds, a.Kind), slices.Index(kinds, b.Kind)),
			cmp.Compare(b.LengthM, a.LengthM),
		)
	})
	return layout
}

// overhead reports whether a run is a beam, duct or fascia that people walk under.
func overhead(r run, stations []station.Placed) bool {
	nearest := slices.MinFunc(stations, func(a, b station.Placed) int {
		foot := r.from.At(r.low)
		return cmp.Compare(a.Pose.Shift.Sub(foot).Len(), b.Pose.Shift.Sub(foot).Len())
	})
	return r.high-r.low < 1.2 && r.low > nearest.Pose.Shift.Z+0.3 && sight(r, nearest).roofed > 0
}

// sighting is what one station saw on and before a run.
type sighting struct {
	near, flat int
	ground     []float64
	roofed     int
}

func sight(r run, s station.Placed) (v sighting) {
	s.Along(r.from, r.to, 1, func(p *station.Patch, at, normal geom.Vec) {
		switch {
		case p.Level() && normal.Z > 0 && at.Y < 0 && at.Z < r.low+0.3:
			v.ground = append(v.ground, at.Z)
		case p.Level() && normal.Z < 0 && math.Abs(at.Z-r.high) < 0.4:
			v.roofed++
		case math.Abs(at.Y) > nearLine || at.Z < r.low || at.Z > r.high:
		case p.Kind() == station.Rough || p.Upright() && normal.Y < -0.7:
			v.near++
			if math.Abs(at.Y) <= 0.02 {
				v.flat++
			}
		}
	})
	return v
}

func describe(r run, stations []station.Placed) report.Wall {
	const (
		enough       = 10  // patches
		storey       = 2.4 // m
		tripodHeight = 1.5
	)
	w := report.Wall{
		From: r.from.Round(), To: r.to.Round(), LengthM: geom.Round(r.length(), 2),
		ZM: [2]float64{geom.Round(r.low, 2), geom.Round(r.high, 2)}, SeenBy: []int{},
	}
	var best sighting
	var ground []float64
	base := r.low
	for _, s := range stations {
		if r.to.Sub(r.from).Cross(s.Pose.Shift.XY().Sub(r.from)) > 0 {
			continue
		}
		v := sight(r, s)
		if v.near > 0 || s.OnStoreyAt(r.low+tripodHeight) {
			ground = append(ground, v.ground...)
		}
		if v.flat >= enough {
			w.SeenBy = append(w.SeenBy, s.Number)
		}
		if v.flat > best.flat {
			best, base = v, min(r.low, s.Pose.Shift.Z-tripodHeight)
		}
	}
	if len(ground) >= enough {
		base = geom.Median(ground)
		w.HeightM = geom.Round(r.high-base, 2)
	}
	w.Flatness = geom.Round(geom.Share(best.flat, best.near), 2)
	w.Kind = report.LowWall
	if r.high-base >= storey || best.roofed >= enough && r.high-base >= 2 {
		w.Kind = report.Building
	}
	return w
}
