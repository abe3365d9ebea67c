package motion

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/devicemcp/devicemcp/lineus/internal/geom"
)

// Pen heights.
const (
	Up       = 1000
	MaxDownZ = 499 // the firmware counts anything higher as travel

	minClearance = 80
)

// Step sizes. The firmware takes 1 too, but can hang on it until power-cycled.
const slowest, fastest = 2, 30

// Speed returns the pen-down step size to use when asked for one, or for none.
func (a Arm) Speed(asked *int) int {
	speed := a.DefaultSpeed
	if asked != nil {
		speed = *asked
	}
	return min(max(speed, a.MinSpeed, slowest), fastest)
}

func (a Arm) travel() int { return min(max(a.TravelSpeed, slowest), fastest) }

// Plane gives the Z at which the nib touches the paper. The zero value is unset.
type Plane struct {
	A, B, C float64
	Set     bool
}

// UnmarshalText reads "a,b,c".
func (p *Plane) UnmarshalText(text []byte) error {
	errForm := errors.New("must be three numbers, such as -4.3,7.8,576")
	parts := strings.Split(string(text), ",")
	if len(parts) != 3 {
		return errForm
	}
	var n [3]float64
	for i, part := range parts {
		value, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return errForm
		}
		n[i] = value
	}
	*p = Plane{n[0], n[1], n[2], true}
	return nil
}

func (p Plane) String() string {
	if !p.Set {
		return ""
	}
	return fmt.Sprintf("%g,%g,%g", p.A, p.B, p.C)
}

func (p Plane) contact(at geom.Point) float64 { return p.A*at.X + p.B*at.Y + p.C }

func (a Arm) downZ(p geom.Point) int {
	z := float64(a.PenDownZ)
	if a.PenPlane.Set {
		z = math.RoundToEven(a.PenPlane.contact(p) - a.PenMargin)
	}
	return int(min(max(z, 0), MaxDownZ))
}

// Clearance finds where the lifted pen passes nearest to the paper, and by how
// many Z units. low says that travel may leave marks; it needs a PenPlane.
func (a Arm) Clearance(strokes []geom.Stroke) (at geom.Point, gap float64, low bool) {
	gap = math.Inf(1)
	if !a.PenPlane.Set {
		return at, gap, false
	}
	for _, s := range strokes {
		for _, p := range s {
			if g := Up - a.PenPlane.contact(p); g < gap {
				at, gap = p, g
			}
		}
	}
	return at, gap, gap < minClearance
}
