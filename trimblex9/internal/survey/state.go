// Package survey turns levelled scans into a registered site that can be drawn, planned from and measured.
//
// Prepare each scan once (package station), Register them, and ask a Site. A State is plain JSON:
// given back with more stations, it saves the pairs already matched and keeps the walls' ids.
package survey

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/register"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/wall"
)

// MaxStations is the most that one project may have.
const MaxStations = 250

// Input is a prepared full dome.
type Input = register.Station

// State is a registration, and what makes the next one quick.
type State struct {
	Registration report.Registration `json:"registration"`
	Layout       wall.Layout         `json:"layout"`
	Storeys      []report.Storey     `json:"storeys,omitempty"` // for the maps: the edges of its openings are rough
	Mapped       []mapped            `json:"mapped,omitempty"`
	WallNames    wall.Names          `json:"wall_names"`
	PairsVersion int                 `json:"pairs_version"` // pairs of another version are matched again
	Pairs        []register.Pair     `json:"pairs"`
}

// Options are what a registration takes besides its stations. All may be left out.
type Options struct {
	Previous *State
	Progress func(phase string, done float64)
	// Choices steer it. One that accepts a place and was not pinned is read against the registration without it.
	Choices []report.Choice
	// Refine improves supplied poses. Otherwise they are kept as they are, and only judged.
	Refine bool
}

// Register places the stations and finds the walls.
func Register(ctx context.Context, inputs []Input, options Options) (*State, error) {
	if len(inputs) > MaxStations {
		return nil, fmt.Errorf("%d stations are more than the %d that one project may have; split the site",
			len(inputs), MaxStations)
	}
	const matching = 0.9 // share of the time
	progress := options.Progress
	if progress == nil {
		progress = func(string, float64) {}
	}
	previous := cmp.Or(options.Previous, &State{})
	job := register.Job{
		Stations: slices.Clone(inputs),
		Refine:   options.Refine,
		Progress: func(done float64) { progress("matching stations", matching*done) },
	}
	slices.SortStableFunc(job.Stations, func(a, b Input) int { return cmp.Compare(a.Number, b.Number) })
	if previous.PairsVersion == register.Version {
		job.Known = previous.Pairs
	}
	s, err := steer(ctx, job, options.Choices)
	if err != nil {
		return nil, err
	}
	progress("finding walls", matching)
	site := NewSite(s, inputs)
	if err := site.mapStoreys(ctx, previous); err != nil {
		return nil, err
	}
	s.Layout = wall.Find(site.trusted)
	s.WallNames = previous.WallNames.Moved(s.Carry(previous)).Assign(s.Layout.Walls)
	s.Registration.Walls = s.Layout.Walls
	s.Layout.Walls = nil
	return s, nil
}

// Carry returns the pose that takes the previous state's frame into this one's, through the first
// station that both trust. It reports false if there is none.
func (s *State) Carry(previous *State) (geom.Pose, bool) {
	if previous == nil {
		return geom.Pose{}, false
	}
	for _, now := range s.Registration.Stations {
		for _, then := range previous.Registration.Stations {
			if now.ScanID == then.ScanID && now.Verdict.Trusted() && then.Verdict.Trusted() {
				return now.Pose().Mul(then.Pose().Inverse()), true
			}
		}
	}
	return geom.Pose{}, false
}

// Wall returns the wall with an id. The id of a wall that has since been joined to another gives that one.
func (s *State) Wall(id string) (report.Wall, bool) {
	id = s.WallNames.Resolve(id)
	for _, w := range s.Registration.Walls {
		if w.WallID == id {
			return w, true
		}
	}
	return report.Wall{}, false
}
