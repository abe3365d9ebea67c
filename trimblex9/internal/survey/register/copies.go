package register

import (
	"math"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// The chance that a look-alike is an exact copy: until a site shows copies, and at most.
const rareCopies, commonCopies = 0.002, 0.3

// despiteCopies returns odds as they stand beside the chance of an exact copy, which any number of planes agree with.
func despiteCopies(odds, chance float64) float64 { return odds - math.Log1p(chance*math.Expm1(odds)) }

// learnCopies raises that chance by each fit that is false, and yet rich and without a flaw.
// A large site has more of those by chance, so there each counts for less.
func (m *norm) learnCopies(unused []*Fit, stations int) {
	const richPlanes, traceNats, times, smallSite = 5, 0.1, 4, 25
	eachTimes := math.Pow(times, min(1, geom.Share(smallSite, stations)))
	for _, f := range unused {
		t := m.tally(f)
		againstWalls, againstThings := m.against(f, t)
		if !f.good() || againstWalls > traceNats {
			continue
		}
		if t.walls >= richPlanes {
			m.copiedWalls = min(commonCopies, eachTimes*m.copiedWalls)
		}
		if t.walls+t.things >= richPlanes && againstThings < traceNats {
			m.copiedRooms = min(commonCopies, eachTimes*m.copiedRooms)
		}
	}
}

// sameSpot reports whether a fit puts one station about where the other stood. People seldom scan twice from a spot,
// but they choose the same one on each floor and in each like room, and such twins see all the same planes.
func (f *Fit) sameSpot() bool { return f.Pose.Shift.Len() < sameSpotM }

const sameSpotM = 0.8

// twins reports whether a fit had better be taken for that of two such stations, since it has a flaw. As a last
// resort a slight flaw passes, and any in a scan that was repeated at once.
func (m *norm) twins(e *edge, f *Fit, lastResort bool) bool {
	const traceNats = 0.5
	if !f.sameSpot() || e.near != nil || lastResort && e.consecutive() {
		return false
	}
	if lastResort {
		return m.flawed(f) >= decisive
	}
	return m.flawed(f) >= traceNats
}

// hasTwins reports whether a chain has a tie between two stations on one spot.
func (n *network) hasTwins(chain []int) bool {
	for k := 1; k < len(chain); k++ {
		if e := n.edge(chain[k-1], chain[k]); e.tied() && e.fit.sameSpot() {
			return true
		}
	}
	return false
}

// overFloors returns the norm for telling one floor from another. On any site their walls may be exact copies.
func (m *norm) overFloors() *norm {
	floors := *m
	floors.copiedWalls = commonCopies
	return &floors
}

// overTwins also allows for copies of what counts as loose: the treads and rails of a stair, or fitted cupboards.
func (m *norm) overTwins() *norm {
	twins := m.overFloors()
	twins.copiedThings = commonCopies
	return twins
}

// betweenFloors reports whether one pose is a storey or more straight over the other.
func betweenFloors(from, to geom.Motion) bool {
	const storeyM, slant = 2, 0.2 // a guess stands in the frame of a scan that may be tilted
	step := to.Shift.Sub(from.Shift)
	rise := math.Abs(step.Z)
	return rise > storeyM && step.XY().Len() < slant*rise && from.To(to).Angle() < sameTurn
}

func (n *network) changesFloor(i int, move geom.Motion) bool {
	return betweenFloors(n.poses[i], move.Mul(n.poses[i]))
}

// normFor returns the norm by which to judge a station's being moved. A move to another group may be to any floor.
func (n *network) normFor(stays, moves int, move geom.Motion) *norm {
	if n.groups.Of(stays) != n.groups.Of(moves) || n.changesFloor(moves, move) {
		return n.norm.overFloors()
	}
	return &n.norm
}
