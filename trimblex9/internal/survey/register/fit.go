package register

import (
	"fmt"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// What a fit must meet to tie two stations. Areas are summed over both.
const (
	maxRMSM       = 0.015 // beyond the roughness of the scans; more means other surfaces
	minSharedM2   = 10.0  // about the least that two stations share through a door
	minWallsM2    = 4.0
	minConstraint = 0.002 // a door's jamb, among the walls of two rooms
	maxThrough    = 0.05  // of the building, which glass, mirrors and closed doors may explain
)

// furnitureM2 is the least that shows furniture to stand elsewhere: the end of a desk.
const furnitureM2 = 0.15

// roomM2 is the wall that two stations in one small room share.
const roomM2 = 40

// Fit is one way to place station B in station A's frame, with the evidence for and against it.
type Fit struct {
	Pose       geom.Pose `json:"pose"`
	RMS        float64   `json:"rms_m"`
	Rough      float64   `json:"rough_m"` // the scatter of the points on a plane, in the noisier scan
	Shared     float64   `json:"shared_m2"`
	Walls      float64   `json:"walls_m2"`   // the part of that which is not level
	Constraint float64   `json:"constraint"` // share of it that holds the weakest slide or turn
	// Planes counts the different planes of wall in it. Any two that meet at a corner fit any other two.
	Planes int `json:"planes"`
	// Bare says that the two share a plain box and little more, as any two rooms or corners of one size would.
	Bare bool `json:"bare,omitempty"`

	// Of the building itself: the walls that the other station could see, the share that it saw through,
	// how far walls that both saw stand apart, and the noise in that.
	Seen    float64 `json:"seen_m2"`
	Through float64 `json:"through"`
	Misfit  float64 `json:"misfit_m"`
	Offset  float64 `json:"offset_m2"` // surface that stands further apart than the noise explains
	Noise   float64 `json:"noise_m"`

	// Of furniture and other small things: what is in the same place in both scans, and what is not.
	Same    float64 `json:"same_m2"`
	Changed float64 `json:"changed_m2"`
	Moved   float64 `json:"moved_m2"` // the part of that which is too heavy to be a person, a chair or a door

	Facets []Facet `json:"facets,omitempty"`

	Outdoors bool `json:"outdoors,omitempty"`
}

// misfitLimit is how far a wall may stand from itself in two scans of some noise. Rooms built to one drawing
// differ by more.
func misfitLimit(noise float64) float64 { return 0.004 + 5*noise }

// strain is how hard the building contradicts the fit. At 1 it is as much as a true fit may show.
func (f Fit) strain() float64 { return max(f.Through/maxThrough, f.Misfit/misfitLimit(f.Noise)) }

// strained reports whether that is more.
func (f Fit) strained() bool { return f.strain() > 1 }

// pierced returns the square metres of the building that were seen through.
func (f Fit) pierced() float64 { return f.Through * (f.Seen + unopposedM2) }

// disputed returns the square metres of the building that the scans disagree on.
func (f Fit) disputed() float64 { return f.pierced() + f.Offset }

// traffic returns the square metres that may change because cars come and go along the walls that were seen.
func (f Fit) traffic() float64 {
	const share = 0.04
	if !f.Outdoors {
		return 0
	}
	return share * f.Seen
}

// refurnished reports whether more has changed than passers-by explain, and than has stayed the same.
func (f Fit) refurnished() bool { return f.Changed > passersByM2+f.traffic()+f.Same }

// twin reports whether the walls stand a little apart and the furniture differs too. Either may happen in one
// room, and both together mean two rooms built to one drawing.
func (f Fit) twin() bool {
	return !f.Outdoors && f.Misfit > calibrationM+min(clearly*f.Noise, f.Rough) && f.rearranged()
}

// rearranged reports whether more furniture stands elsewhere than real scans of one room show by chance.
func (f Fit) rearranged() bool {
	const share = 0.1 // of the furniture that is the same
	return f.Moved > share*f.Same+furnitureM2
}

// overlaps reports whether the scans share enough surface for a fit to mean anything.
func (f Fit) overlaps() bool { return f.Shared >= minSharedM2 && f.Walls >= minWallsM2 }

// firm reports whether the shared surfaces hold the pose every way.
func (f Fit) firm() bool { return f.Constraint >= minConstraint }

// plausible reports whether the stations may have stood so.
func (f Fit) plausible() bool {
	return f.overlaps() && f.RMS <= maxRMSM+f.Rough && f.strain() <= 1 && !f.twin()
}

// good reports whether the fit fixes the pose, if it is the right place.
func (f Fit) good() bool { return f.plausible() && f.firm() }

// matches returns the number of patches shared.
func (f Fit) matches() int { return int(f.Shared / patchArea) }

// fault says why a fit is no tie.
func (f Fit) fault() string {
	switch {
	case !f.overlaps():
		return fmt.Sprintf("too little shared surface (%.0f m² with %.0f of wall; %g with %g needed)",
			f.Shared, f.Walls, minSharedM2, minWallsM2)
	case f.Through > maxThrough:
		return fmt.Sprintf("no fit: the best puts %.0f%% of the walls where the other station saw empty space",
			100*f.Through)
	case f.RMS > maxRMSM+f.Rough:
		return fmt.Sprintf("no fit: the best leaves the surfaces %.0f mm apart (RMS), over the %.0f mm allowed",
			1000*f.RMS, 1000*(maxRMSM+f.Rough))
	case f.strain() > 1:
		return fmt.Sprintf("no fit: at the best, walls stand %.0f mm apart, as those of two like rooms do", 1000*f.Misfit)
	case f.twin():
		return fmt.Sprintf("no fit: walls stand %.0f mm apart and the furniture differs, as in two like rooms", 1000*f.Misfit)
	case !f.firm():
		return "the shared surfaces let it slide or turn, as a corridor or a lone wall does"
	case f.Bare:
		return "the two share only bare, square walls, which would fit as well in another room or at another corner"
	}
	return "the two fit each other, but the other stations put them elsewhere or leave that in doubt"
}
