// Package register places stations in one frame, with no targets and no starting pose, and says how far each
// can be trusted. It goes in four steps:
//
//  1. Every pair of stations is searched for all the places where it fits (search, align, evidence, facet, pair).
//  2. Stations are joined by the likeliest fits that no station contradicts. This is only a guess (odds, join).
//  3. Every fit that the guess leaves unused is a rival to it. A tie is proved once each rival that would break it
//     is far less likely, or is contradicted by stations that are sure of their own place (prove).
//  4. The stations that proved ties hold together are adjusted (adjust), set in their frame (frame, supplied),
//     and checked against their neighbours (verdict).
package register

import (
	"context"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/parallel"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Version changes with anything that makes stored pairs stale.
const Version = 4

// Station is a full dome to be placed.
type Station struct {
	Number  int
	ScanID  string
	Station *station.Station
	// Levelled says that the scanner levelled the scan. Otherwise its tilt is solved, up to station.MaxTilt.
	Levelled bool
	// Supplied is the pose that the scan's file gave it, or nil.
	Supplied *geom.Pose
}

// Job is a registration to make.
type Job struct {
	Stations []Station       // the earliest first
	Known    []Pair          // from an earlier run
	Choices  []report.Choice // each about these stations, and pinned if it accepts a place
	Refine   bool            // improve supplied poses
	// Progress is told the share of the new pairs that are done, from one thread at a time.
	Progress func(done float64)
}

// Run returns the registration, and the pairs for next time.
func (j Job) Run(ctx context.Context) (report.Registration, []Pair, error) {
	n, err := newNetwork(ctx, j)
	if err != nil {
		return report.Registration{}, nil, err
	}
	steps := []func(context.Context) error{n.vouch, n.searchAll, n.join, n.audit, n.prove, n.placeCores}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return report.Registration{}, nil, err
		}
	}
	return n.describe(), n.pairs(), nil
}

// searchAll matches the pairs that were not matched before, unless their supplied poses have been borne out.
func (n *network) searchAll(ctx context.Context) error {
	var fresh []*edge
	for _, e := range n.edges {
		if !e.Searched && !e.forbidden && n.sure.Of(e.a) != n.sure.Of(e.b) {
			fresh = append(fresh, e)
		}
	}
	tick := parallel.Counter(len(fresh), n.job.Progress)
	return parallel.Each(ctx, fresh, func(e *edge) {
		e.Places, e.Miss = match(n.scans[e.a], n.scans[e.b])
		e.Searched = true
		tick()
	})
}
