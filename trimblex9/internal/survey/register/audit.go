package register

import (
	"fmt"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// audit is what two neighbours make of each other at their adjusted poses.
type audit struct {
	edge
	sightings
	surface, ground []float64 // gaps, in metres; empty where too little is shared
	moved           *bool     // whether the pair's own fit lies elsewhere; nil without a large fit
}

func (n *network) audit(e edge, bonds []bond) audit {
	const enough = 30
	a, b, pose := n.scans[e.a], n.scans[e.b], n.relative(e)
	r := rigidOf(pose)
	result := audit{edge: e, sightings: look(a, b, r)}
	if result.seen < minSightings {
		return result
	}
	var surface, ground []float64
	for _, l := range links(a, b, rough, &r, 2*linkRadius) {
		if _, normal, gap := l.measure(&r); normal.Z > 0.9 {
			ground = append(ground, math.Abs(gap))
		} else {
			surface = append(surface, math.Abs(gap))
		}
	}
	if len(surface) >= enough {
		result.surface = []float64{geom.Median(surface), geom.Quantile(surface, 0.9)}
	}
	if len(ground) >= enough/3 {
		result.ground = []float64{geom.Median(ground)}
	}
	if i := slices.IndexFunc(
		bonds,
		func(b bond) bool { return b.Pair == e.Pair },
	); i >= 0 &&
		bonds[i].fit.Matches >= 8000 {
		result.moved = new(!pose.Near(bonds[i].fit.Pose, 0.015, 0.08*geom.Degree))
	}
	return result
}

// tests are the ways in which a neighbour can object to a station, where it has an opinion.
var tests = []struct {
	complaint string
	run       func(audit) (applies, objects bool)
}{
	{
		"fit it over 15 mm or 0.08° from here",
		func(a audit) (bool, bool) { return a.moved != nil, a.moved != nil && *a.moved },
	},
	{
		"saw through over 5% of its walls",
		func(a audit) (bool, bool) { return a.seen >= minSightings, a.share() > maxThrough },
	},
	{
		"have shared surfaces over 20 mm apart",
		func(a audit) (bool, bool) { return a.surface != nil, a.surface != nil && a.surface[0] > 0.02 },
	},
	{
		"have the ground over 10 cm off",
		func(a audit) (bool, bool) { return a.ground != nil, a.ground != nil && a.ground[0] > 0.1 },
	},
}

// objections returns the tests on which more than half of the neighbours object.
func objections(audits []audit) []string {
	var found []string
	for _, test := range tests {
		var asked, against int
		for _, a := range audits {
			if applies, objects := test.run(a); applies {
				asked++
				if objects {
					against++
				}
			}
		}
		if 2*against > asked {
			found = append(found, fmt.Sprintf("%d of %d neighbours %s", against, asked, test.complaint))
		}
	}
	return found
}

// supports reports whether two stations share surfaces and agree about them.
func (a audit) supports() bool { return a.surface != nil && objections([]audit{a}) == nil }

func checks(audits []audit) report.StationChecks {
	var p50, p90, through, ground []float64
	for _, a := range audits {
		if a.surface != nil {
			p50, p90 = append(p50, a.surface[0]), append(p90, a.surface[1])
		}
		if a.seen >= minSightings {
			through = append(through, a.share())
		}
		ground = append(ground, a.ground...)
	}
	var c report.StationChecks
	if p50 != nil {
		c.SurfaceMM = &[2]float64{millimetres(geom.Median(p50)), millimetres(geom.Median(p90))}
	}
	if through != nil {
		c.FreeSpace = new(geom.Round(geom.Median(through), 4))
	}
	if ground != nil {
		c.GroundMM = new(millimetres(geom.Median(ground)))
	}
	return c
}

func millimetres(m float64) float64 { return geom.Round(1000*m, 1) }
