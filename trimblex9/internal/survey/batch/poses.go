package batch

import (
	"fmt"
	"math"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// Poses says what becomes of the poses that files give their scans.
type Poses string

// The ways with supplied poses.
const (
	Keep   Poses = "keep" // as they are, and judge them; "" means this too
	Refine Poses = "refine"
	Afresh Poses = "afresh" // ignore them
)

// takePoses puts each scan about its scanner, and notes the pose that its file supplies, if any.
func takePoses(scans []scan, way Poses) error {
	registered := make([]bool, len(scans))
	for i := range scans {
		registered[i] = isRegistered(scans, i)
	}
	for i := range scans {
		s := &scans[i]
		if !registered[i] {
			s.Scan = station.Centred(s.Scan)
			continue
		}
		if !isRigid(s.Pose.Turn) {
			return fmt.Errorf("the pose of %s scales or mirrors it, so it is no scanner's", s.name)
		}
		system := s.System
		centred, pose := station.Split(s.Scan)
		s.Scan = centred
		if way != Afresh {
			s.supplied = &pose
			s.suppliedIn = system
		}
	}
	return nil
}

// isRegistered tells a pose that places a scan from one that only levels it. Scans that were never registered all
// stand at one spot, usually the origin; but so does the first of a registered set, with the others round it.
func isRegistered(scans []scan, i int) bool {
	s := scans[i]
	if s.Pose == (cloud.Pose{}) { // its format has no poses
		return false
	}
	var together, apart []scan
	for k, other := range scans {
		switch {
		case k == i || other.Pose == (cloud.Pose{}):
		case other.Pose.Shift == s.Pose.Shift:
			together = append(together, other)
		default:
			apart = append(apart, other)
		}
	}
	inItsFile := func(other scan) bool { return other.file == s.file }
	inSight := func(other scan) bool { return distance(other.Pose.Shift, s.Pose.Shift) < 2*station.MaxRange }
	switch {
	case slices.ContainsFunc(together, inItsFile):
		return false
	case slices.ContainsFunc(apart, inItsFile):
		return true
	case len(together) > 0:
		return false
	}
	return s.Pose.Shift != [3]float64{} || slices.ContainsFunc(apart, inSight)
}

func distance(a, b [3]float64) float64 {
	return math.Hypot(math.Hypot(a[0]-b[0], a[1]-b[1]), a[2]-b[2])
}

// isRigid allows for a matrix that was written with four decimals.
func isRigid(turn cloud.Matrix) bool { return turn.IsRotationWithin(3e-4) }
