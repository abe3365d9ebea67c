// Package control puts a registration into the client's coordinates, from points whose coordinates are known.
//
// The fit is a turn about the vertical and a shift, by least squares, and never a change of scale. Least squares
// would spread one wrong point over all the others, so each is first tested against the fit of the rest.
package control

import (
	"errors"
	"fmt"
	"math"
	"strings"
)

const (
	// MaxPoints bounds a list of control points.
	MaxPoints = 1000
	// maxInstrumentM is above any tripod. A greater figure is in another unit.
	maxInstrumentM = 3.5
	maxCoordinateM = 1e8
	maxNameBytes   = 200
)

// Point is one control point, in metres. It has a Station or a Project place.
type Point struct {
	Name string `json:"name"`
	// Station is the number of the station that stood on the point, or its scan's name or id.
	Station string `json:"station,omitempty"`
	// Project is the point in the project frame.
	Project *[3]float64 `json:"xyz_m,omitempty"`
	East    float64     `json:"east"`
	North   float64     `json:"north"`
	Height  float64     `json:"height"`
	// InstrumentHeight is that of the scanner's centre above the point.
	InstrumentHeight float64 `json:"instrument_height,omitempty"`
	// Check keeps the point out of the fit.
	Check bool `json:"check,omitempty"`
}

func (p Point) validate() error {
	numbers := []float64{p.East, p.North, p.Height}
	if p.Project != nil {
		numbers = append(numbers, p.Project[:]...)
	}
	for _, n := range numbers {
		if !(math.Abs(n) < maxCoordinateM) {
			return fmt.Errorf("%g is not a coordinate in metres", n)
		}
	}
	switch {
	case strings.TrimSpace(p.Name) == "" || len(p.Name) > maxNameBytes || len(p.Station) > maxNameBytes:
		return fmt.Errorf("it needs a name, of up to %d bytes", maxNameBytes)
	case (p.Station == "") == (p.Project == nil):
		return errors.New("give either its station, or its x, y and z in the project frame")
	case !(math.Abs(p.InstrumentHeight) <= maxInstrumentM):
		return fmt.Errorf("an instrument_height of %g is not a tripod's in metres", p.InstrumentHeight)
	case p.Project != nil && p.InstrumentHeight != 0:
		return errors.New("an instrument_height needs a station; x, y and z are the point itself")
	}
	return nil
}

// Validate checks what can be checked of the points without a registration.
func Validate(points []Point) error {
	if len(points) > MaxPoints {
		return fmt.Errorf("%d control points are more than the %d allowed", len(points), MaxPoints)
	}
	named := map[string]bool{}
	fitted := 0
	for _, p := range points {
		if err := p.validate(); err != nil {
			return fmt.Errorf("control point %.40q: %w", p.Name, err)
		}
		if named[p.Name] {
			return fmt.Errorf("two control points are named %q; rename one, or remove it", p.Name)
		}
		named[p.Name] = true
		if !p.Check {
			fitted++
		}
	}
	if fitted < 2 {
		return fmt.Errorf("a fit needs two control points that are not checks, and there are %d", fitted)
	}
	return nil
}
