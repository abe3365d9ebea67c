package report

import (
	"fmt"
	"strings"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// ChoiceKind is one way to steer a registration.
type ChoiceKind string

// The kinds of choice.
const (
	Near     ChoiceKind = "near"      // Station stood near Other
	Forbid   ChoiceKind = "forbid"    // Station and Other must not be tied to each other
	LeaveOut ChoiceKind = "leave_out" // Station takes no part
	Accept   ChoiceKind = "accept"    // Station is at Place, whatever speaks against it; only a person may say so
)

// Choice is what someone knows of a site and the scans do not show. Stations are given by number.
type Choice struct {
	Kind    ChoiceKind `json:"kind"`
	Station int        `json:"station"`
	Other   int        `json:"other,omitempty"`
	// WithinM is how far apart two near stations stood at most. Without it, the nearest place where they fit is meant.
	WithinM float64 `json:"within_m,omitempty"`
	// Place is the letter of one of the station's places. It may be left out if there is one only.
	Place string `json:"place,omitempty"`
	// Pose is an accepted place in the frame of Other. Letters change as stations are added, and this does not.
	Pose *geom.Pose `json:"pose,omitempty"`
	By   string     `json:"by"`
}

// String says what was chosen, and by whom.
func (c Choice) String() string {
	switch c.Kind {
	case Near:
		return fmt.Sprintf("%s said that station %d is near station %d", c.By, c.Station, c.Other)
	case Forbid:
		return fmt.Sprintf("%s forbade a tie between stations %d and %d", c.By, c.Station, c.Other)
	case LeaveOut:
		return fmt.Sprintf("%s left station %d out", c.By, c.Station)
	default:
		return fmt.Sprintf("%s accepted the place of station %d", c.By, c.Station)
	}
}

// Place is somewhere that a station which is not trusted may have stood, in the project frame.
type Place struct {
	Place   string     `json:"place"` // A, B and so on, the likeliest first
	TurnDeg float64    `json:"turn_deg"`
	XYZ     [3]float64 `json:"xyz_m"`
	Matrix  Matrix     `json:"pose"`
	Beside  int        `json:"beside"`         // the nearest trusted station
	Note    string     `json:"note,omitempty"` // what suggests it, or speaks against it
}

func (p Place) String() string {
	return strings.TrimSuffix(fmt.Sprintf("place %s, beside station %d: %s", p.Place, p.Beside, p.Note), ": ")
}
