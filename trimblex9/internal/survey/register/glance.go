package register

import (
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

const (
	// glanceRounds is the most probes of each station that a glance tries, one of each in a round.
	glanceRounds = 300
	// batchRounds are tried together.
	batchRounds = 20
)

// volley is the probes of a batch of rounds, less those on floors and ceilings.
type volley struct {
	at    []geom.Vec
	round [batchRounds]uint8
	worth [batchRounds]*worth
}

// score is how many probes were seen, and how many of those seen through.
type score struct{ seen, through uint8 }

// worth is what a probe scores, by its sight. Only the building counts when it is seen through.
type worth [station.Through + 1]score

var (
	looseWorth = worth{station.Reached: {seen: 1}}
	fixedWorth = worth{station.Reached: {seen: 1}, station.Through: {seen: 1, through: 1}}
)

func newVolleys(probes []probe) (volleys [glanceRounds / batchRounds]volley) {
	for i, p := range probes[:min(len(probes), glanceRounds)] {
		if v := &volleys[i/batchRounds]; !p.level {
			v.round[len(v.at)] = uint8(i % batchRounds)
			v.worth[len(v.at)] = &looseWorth
			if p.matter == fixed {
				v.worth[len(v.at)] = &fixedWorth
			}
			v.at = append(slices.Grow(v.at, batchRounds-len(v.at)), p.at)
		}
	}
	return volleys
}

// fire adds to each round what a station sees of its probe.
func (v *volley) fire(rounds *[batchRounds]score, from *scan, move *geom.Motion, slack float64) {
	var sights [station.Batch]station.Sight
	from.SeesEach(&sights, v.at, move, slack)
	for i := range v.at {
		s, round := v.worth[i][sights[i]], &rounds[v.round[i]]
		round.seen += s.seen
		round.through += s.through
	}
}

// glance returns the share of a few probes that were seen through, and false as soon as that is plainly too many
// or if next to none were seen.
func glance(a, b *scan, pose *geom.Motion, slack float64) (share float64, ok bool) {
	const (
		minSeen = 10
		plainly = 5 // probes seen through, beyond a fifth of those seen
	)
	back := pose.Inverse()
	ofA, ofB := &a.outline().volleys, &b.outline().volleys
	var seen, through int
	for i := range ofA {
		var rounds [batchRounds]score
		ofB[i].fire(&rounds, a, pose, slack)
		ofA[i].fire(&rounds, b, &back, slack)
		for _, round := range rounds {
			seen += int(round.seen)
			through += int(round.through)
			if through > plainly+seen/5 {
				return geom.Share(through, seen), false
			}
		}
	}
	return geom.Share(through, seen), seen >= minSeen
}
