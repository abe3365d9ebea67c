// Package worker lets a faster computer register stations for the bridge.
// Pool is the bridge's side, and Worker the other computer's.
package worker

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Claim is the body of POST /work/claim.
type Claim struct {
	Worker  string `json:"worker"`
	Version string `json:"version,omitempty"` // of the program; it must be the bridge's
}

// Assignment is one registration to do.
type Assignment struct {
	JobID     string          `json:"job_id"`
	Kind      api.JobKind     `json:"kind"`
	ProjectID string          `json:"project_id"`
	Stations  []Dome          `json:"stations"`
	Previous  *survey.State   `json:"pairs"`
	Choices   []report.Choice `json:"choices,omitempty"`
}

// Dome is a station to register. One that the bridge has prepared is a far smaller download than its scan.
type Dome struct {
	Station  int    `json:"station"`
	ScanID   string `json:"scan_id"`
	Levelled bool   `json:"levelled"`
	Prepared bool   `json:"prepared"`
}

// Progress is the body of POST /work/{job}/progress, which also shows that the worker is still there.
type Progress struct {
	Phase    string  `json:"phase"`
	Progress float64 `json:"progress"`
}

// Upload is the body of PUT /work/{job}/merged: a prepared station, as it marshals itself.
type Upload struct {
	Station []byte `json:"station"`
}

// Result is the body of POST /work/{job}/result.
type Result struct {
	State   *survey.State     `json:"state"`
	Skipped map[string]string `json:"skipped"` // why, by scan id
	Worker  string            `json:"-"`       // that did it, as the pool knows
}

// Failure is the body of POST /work/{job}/fail.
type Failure struct {
	Error string `json:"error"`
}

// Do registers the stations that get supplies, on whichever computer calls it.
// A scan that cannot be decoded is skipped.
func (a Assignment) Do(
	ctx context.Context,
	get func(context.Context, Dome) (*station.Station, error),
	progress func(string, float64),
) (Result, error) {
	result := Result{Skipped: map[string]string{}}
	var inputs []survey.Input
	for i, dome := range a.Stations {
		progress("reading stations", 0.4*float64(i)/float64(len(a.Stations)))
		st, err := get(ctx, dome)
		switch {
		case api.DecodeFailed.Is(err):
			result.Skipped[dome.ScanID] = api.AsProblem(err).Detail
		case err != nil:
			return result, err
		default:
			input := survey.Input{Number: dome.Station, ScanID: dome.ScanID, Levelled: dome.Levelled, Station: st}
			inputs = append(inputs, input)
		}
	}
	var err error
	result.State, err = survey.Register(ctx, inputs, survey.Options{
		Previous: a.Previous,
		Choices:  choicesAmong(a.Choices, inputs),
		Progress: func(phase string, done float64) { progress(phase, 0.4+0.5*done) },
	})
	return result, err
}

// choicesAmong leaves out the choices about a station that has left the scanner, or could not be read.
func choicesAmong(choices []report.Choice, inputs []survey.Input) []report.Choice {
	missing := func(number int) bool {
		return number != 0 && !slices.ContainsFunc(inputs, func(in survey.Input) bool { return in.Number == number })
	}
	return slices.DeleteFunc(slices.Clone(choices), func(c report.Choice) bool {
		return missing(c.Station) || missing(c.Other)
	})
}

func (a Assignment) has(scanID string) bool {
	return slices.ContainsFunc(a.Stations, func(d Dome) bool { return d.ScanID == scanID })
}

// check refuses a result that is not about the assignment's stations, or is not whole.
func (a Assignment) check(r Result) error {
	if r.State == nil {
		return errors.New("the result has no state")
	}
	stations := r.State.Registration.Stations
	seen := map[string]bool{}
	for _, s := range stations {
		if !slices.ContainsFunc(a.Stations, func(d Dome) bool { return d.ScanID == s.ScanID && d.Station == s.Station }) ||
			seen[s.ScanID] {
			return fmt.Errorf("station %d is not one of the assignment's", s.Station)
		}
		if s.Placed && (s.TurnDeg == nil || s.XYZ == nil) || s.Verdict.Trusted() && !s.Placed {
			return fmt.Errorf("station %d has no pose", s.Station)
		}
		seen[s.ScanID] = true
	}
	for _, d := range a.Stations {
		if _, skipped := r.Skipped[d.ScanID]; skipped == seen[d.ScanID] {
			return fmt.Errorf("station %d must be either registered or skipped", d.Station)
		}
	}
	return nil
}
