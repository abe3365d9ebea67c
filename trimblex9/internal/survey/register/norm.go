package register

import (
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// passersByM2 is the surface that people, a chair and a door may change between two scans of one room.
const passersByM2 = 2.0

// norm is how well true fits agree on this site, with this scanner. The limits that every fit must meet allow for
// the worst of both, and rooms built to one drawing can pass them. Beside the site's own true fits they stand out.
type norm struct {
	misfit, noise   float64 // metres
	offset, through float64 // shares of the wall
	changed, moved  float64 // square metres

	costs [flaws]float64 // nats
	// The chance that a look-alike is an exact copy in its walls, in its loose things, and as a whole.
	copiedWalls, copiedThings, copiedRooms float64
}

// findNorm takes each station's least doubtful fit to be true, and the median of those to be usual.
func (n *network) findNorm(offers []offer) {
	var fits []*Fit
	taken := make([]bool, len(n.stations))
	for _, o := range offers {
		for _, i := range []int{o.a, o.b} {
			if !taken[i] {
				taken[i] = true
				fits = append(fits, &o.fit)
			}
		}
	}
	n.norm = norm{
		misfit:  quantile(fits, 0.5, func(f *Fit) float64 { return f.Misfit }),
		noise:   quantile(fits, 0.5, func(f *Fit) float64 { return f.Noise }),
		offset:  quantile(fits, 0.5, func(f *Fit) float64 { return f.Offset / f.Walls }),
		through: quantile(fits, 0.5, func(f *Fit) float64 { return f.Through }),
		moved:   quantile(fits, 0.5, func(f *Fit) float64 { return f.Moved }),
		changed: quantile(fits, 0.5, func(f *Fit) float64 { return f.Changed }),

		copiedWalls: rareCopies,
		copiedRooms: rareCopies,
	}
	n.norm.learnCosts(fits)
}

func quantile(fits []*Fit, share float64, of func(*Fit) float64) float64 {
	var values []float64
	for _, f := range fits {
		values = append(values, of(f))
	}
	return geom.Quantile(values, share)
}

// A fit stands out if it shows this many times what is usual, and then what the cleanest scans may show by chance.
const (
	clearly  = 3
	chanceM  = 0.0015
	chanceM2 = 0.35
	// chanceShare of the wall is what true fits of a real car park leave apart.
	chanceShare = 0.005
)

// apart returns how far the building's surfaces stand apart in a fit: it stands out at over 1.
func (m *norm) apart(f *Fit) float64 {
	return max(m.wallsApart(f), f.Offset/((clearly*m.offset+chanceShare)*f.Walls+chanceM2))
}

// wallsApart is likewise for whole walls, which no person or door explains.
func (m *norm) wallsApart(f *Fit) float64 { return f.Misfit / (clearly*m.misfit + chanceM) }

// pierced is likewise for how much of the building was seen through.
func (m *norm) pierced(f *Fit) float64 {
	return f.pierced() / (min(clearly*m.through, maxThrough)*(f.Seen+unopposedM2) + chanceM2)
}

// credible reports whether a fit may tie two stations on this site. It must be likelier than a look-alike, and
// its walls may not stand much apart.
func (m *norm) credible(f *Fit) bool {
	const leeway = 2
	return m.odds(f) >= 0 && m.wallsApart(f) <= leeway
}

// contradicts reports whether what two stations make of each other rules a rival place out.
func (m *norm) contradicts(f *Fit) bool {
	const (
		doorEdgesM2 = 0.6
		glimpseM2   = 30  // of wall: less is far off or grazing, and its planes are seldom true
		surely      = 1.5 // times what stands out: to rule a true place out is worse than to leave a false one open
	)
	if f == nil {
		return false
	}
	if m.pierced(f) > surely || m.odds(f) < -decisive {
		return true
	}
	// A fit that slides may set a door's leaf against its jamb, which says nothing of the walls.
	slid := f.overlaps() && !f.firm() && f.Offset < doorEdgesM2
	glimpsed := f.overlaps() && f.Walls < glimpseM2
	wallsDiffer := m.wallsApart(f) > 1 || m.apart(f) > surely
	return wallsDiffer && !slid && !glimpsed
}
