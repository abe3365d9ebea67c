package control

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/crs"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const (
	// setUpSigmaM is the error of each coordinate of good control, with centring and a taped instrument height.
	setUpSigmaM = 0.003
	// wallsTiltRad is the error of a vertical that was taken from walls and floors.
	wallsTiltRad = 0.2 * geom.Degree
	// leastSpreadM is that of two points a metre apart, the least that gives a heading.
	leastSpreadM = 0.7
	// grossM is a residual that no measurement leaves: the list is not of this survey.
	grossM = 0.25
)

// ErrNoFit is wrapped by the errors of points that are valid, but do not fit this registration.
var ErrNoFit = errors.New("the control cannot be fitted")

// System returns the coordinate system that control may be in, or nil for no text.
func System(text string) (*cloud.System, error) {
	if text == "" {
		return nil, nil
	}
	system, err := crs.Parse(text)
	if err == nil && !system.InMetres() {
		return nil, fmt.Errorf(
			"%s is not in metres, and a survey is never rescaled; choose a system in metres",
			crs.Title(system),
		)
	}
	return system, err
}

// Pose returns what takes a cloud from the project frame to the control's coordinates.
func Pose(fit *report.Control) cloud.Pose { return station.CloudPose(fit.Matrix.Pose()) }

// fitting is the state of one fit.
type fitting struct {
	solver
	points       []Point
	registration report.Registration
	residuals    []report.Residual // by row
	usable       []pair            // checks included
	screening
	solution
}

// Fit fits a registration to control points. system names their coordinate system, and may be empty.
func Fit(points []Point, registration report.Registration, system string) (*report.Control, error) {
	if _, err := System(system); err != nil {
		return nil, err
	}
	if err := Validate(points); err != nil {
		return nil, err
	}
	f := &fitting{points: points, registration: registration}
	if err := f.pairUp(); err != nil {
		return nil, err
	}
	if err := f.fit(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoFit, err)
	}
	return f.report(system), nil
}

// pairUp finds each point in the survey, and from their stations how well they should agree.
func (f *fitting) pairUp() error {
	var worstMM float64
	for row, p := range f.points {
		residual := report.Residual{Name: p.Name, Role: report.Unused}
		known := geom.Vec{X: p.East, Y: p.North, Z: p.Height + p.InstrumentHeight}
		i, err := FindStation(f.registration.Stations, p.Station)
		switch {
		case p.Project != nil:
			f.usable = append(f.usable, pair{row, geom.Vec{X: p.Project[0], Y: p.Project[1], Z: p.Project[2]}, known})
		case err != nil:
			return fmt.Errorf("control point %q: %w", p.Name, err)
		case i < 0:
			residual.Note = fmt.Sprintf("there is no station %q", p.Station)
		default:
			s := f.registration.Stations[i]
			residual.Station = s.Station
			if !s.Verdict.Trusted() {
				residual.Note = fmt.Sprintf("station %d is %s", s.Station, s.Verdict)
				break
			}
			f.usable = append(f.usable, pair{row, s.Pose().Shift, known})
			if s.UncertaintyMM != nil {
				worstMM = max(worstMM, *s.UncertaintyMM)
			}
		}
		f.residuals = append(f.residuals, residual)
	}
	const sigmasIn95 = 2.8 // of a distance in three dimensions
	f.sigmaM = math.Hypot(setUpSigmaM, worstMM/1000/sigmasIn95)
	if !slices.ContainsFunc(f.registration.Stations, givesTheVertical) {
		f.tiltRad = wallsTiltRad
	}
	return nil
}

// givesTheVertical holds for a station from before tilts were solved too, since all were level then.
func givesTheVertical(s report.Station) bool {
	return s.Verdict.Trusted() && s.Level != report.LevelSolved
}

func (f *fitting) fit() error {
	pairs := slices.DeleteFunc(slices.Clone(f.usable), func(p pair) bool { return f.points[p.row].Check })
	if len(pairs) < 2 {
		return fmt.Errorf("it needs two points at trusted stations, and has %d.%s", len(pairs), f.unusedText())
	}
	if err := f.misread(pairs); err != nil {
		return err
	}
	f.screening = f.screen(pairs)
	if spread, _ := spreads(f.kept); spread < leastSpreadM {
		return errors.New("its points are within a metre of each other in plan, which gives no heading")
	}
	f.solution = f.solve(f.kept)
	if worst := f.worst(f.kept); f.miss(worst).Len() > grossM {
		const text = "%s is %.2f m out in the best fit.%s Check which station each point is at, and its instrument_height"
		return fmt.Errorf(text, f.points[worst.row].Name, f.miss(worst).Len(), f.suspectsText())
	}
	return nil
}

// misread recognises a list that would fit if it were read another way.
func (f *fitting) misread(pairs []pair) error {
	asGiven := f.solve(pairs).squares
	wouldFit := func(change func(known geom.Vec) geom.Vec) bool {
		const muchBetter = 100 // in squares
		changed := slices.Clone(pairs)
		for i := range changed {
			changed[i].known = change(changed[i].known)
		}
		return asGiven > grossM*grossM && f.solve(changed).squares*muchBetter < asGiven
	}
	switch {
	case wouldFit(func(v geom.Vec) geom.Vec { return geom.Vec{X: v.Y, Y: v.X, Z: v.Z} }):
		return errors.New("it is the mirror image of the survey, so east and north seem to be swapped")
	case wouldFit(func(v geom.Vec) geom.Vec { return v.Scale(0.3048) }):
		return errors.New("it seems to be in feet, and must be in metres")
	}
	return nil
}

func (f *fitting) worst(pairs []pair) pair {
	return slices.MaxFunc(pairs, func(a, b pair) int { return cmp.Compare(f.miss(a).Len(), f.miss(b).Len()) })
}
