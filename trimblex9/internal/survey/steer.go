package survey

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/register"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// ErrChoice marks a choice that cannot be followed.
var ErrChoice = errors.New("cannot steer the survey so")

// maxWithinM is the furthest that two stations can be said to be near each other.
const maxWithinM = 100

// steer runs a job under some choices. Acceptances that were not pinned are first pinned to a run without them.
func steer(ctx context.Context, job register.Job, choices []report.Choice) (*State, error) {
	var numbers []int
	for _, s := range job.Stations {
		numbers = append(numbers, s.Number)
	}
	var unpinned []report.Choice
	for _, c := range choices {
		if err := checkChoice(c, numbers); err != nil {
			return nil, err
		}
		if c.Kind == report.Accept && c.Pose == nil {
			unpinned = append(unpinned, c)
		} else {
			job.Choices = append(job.Choices, c)
		}
	}
	s, err := run(ctx, job)
	if err != nil || unpinned == nil {
		return s, err
	}
	for _, c := range unpinned {
		pinned, err := s.Pin(c)
		if err != nil {
			return nil, err
		}
		job.Choices = append(job.Choices, pinned)
	}
	job.Known = s.Pairs
	job.Progress = func(float64) {}
	return run(ctx, job)
}

func run(ctx context.Context, job register.Job) (*State, error) {
	registration, pairs, err := job.Run(ctx)
	if err != nil {
		return nil, err
	}
	return &State{Registration: registration, PairsVersion: register.Version, Pairs: pairs}, nil
}

// Pin checks a choice against the registration that its maker saw, and returns it fit for storing:
// an accepted place is fixed to a trusted station, so that it outlasts its letter. Errors are ErrChoice.
func (s *State) Pin(c report.Choice) (report.Choice, error) {
	var numbers []int
	for _, st := range s.Registration.Stations {
		numbers = append(numbers, st.Station)
	}
	if err := checkChoice(c, numbers); err != nil {
		return c, err
	}
	if c.Kind != report.Accept {
		return c, nil
	}
	chosen := s.Registration.Stations[slices.Index(numbers, c.Station)]
	place, err := placeOf(chosen, c.Place)
	if err != nil {
		return c, err
	}
	beside := s.Registration.Stations[slices.Index(numbers, place.Beside)]
	c.Place = place.Place
	c.Other = place.Beside
	c.Pose = new(beside.Pose().To(place.Matrix.Pose()))
	return c, nil
}

// checkChoice says what is wrong with a choice among stations of these numbers.
func checkChoice(c report.Choice, numbers []int) error {
	needsOther := c.Kind == report.Near || c.Kind == report.Forbid
	switch {
	case !needsOther && c.Kind != report.LeaveOut && c.Kind != report.Accept:
		return choiceError("the kind %.32q is not one of near, forbid, leave_out and accept", c.Kind)
	case !slices.Contains(numbers, c.Station):
		return choiceError("there is no station %d", c.Station)
	case needsOther && c.Other == 0:
		return choiceError("%s needs the other station's number", c.Kind)
	case needsOther && !slices.Contains(numbers, c.Other):
		return choiceError("there is no station %d", c.Other)
	case needsOther && c.Other == c.Station:
		return choiceError("%s needs two different stations, not %d twice", c.Kind, c.Station)
	case !(c.WithinM >= 0 && c.WithinM <= maxWithinM):
		return choiceError("within_m is %g; it must be from 0 to %d", c.WithinM, maxWithinM)
	}
	return nil
}

func placeOf(s report.Station, letter string) (report.Place, error) {
	var letters []string
	for _, p := range s.Places {
		if strings.EqualFold(p.Place, strings.TrimSpace(letter)) || letter == "" && len(s.Places) == 1 {
			return p, nil
		}
		letters = append(letters, p.Place)
	}
	switch {
	case s.Verdict.Trusted():
		return report.Place{}, choiceError("station %d is %s already, so there is nothing to accept", s.Station, s.Verdict)
	case len(letters) == 0:
		return report.Place{}, choiceError("station %d is %s and has no place to accept", s.Station, s.Verdict)
	}
	return report.Place{}, choiceError("name one of station %d's places: %s", s.Station, strings.Join(letters, ", "))
}

func choiceError(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrChoice, fmt.Sprintf(format, args...))
}
