package register

import (
	"math"
	"math/rand/v2"
	"sync"

	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// patchArea is the square metres that one patch stands for.
const patchArea = station.PatchSize * station.PatchSize

// scan is a station with what matching draws on.
type scan struct {
	*station.Station
	levelled  bool
	upright   geom.Motion // stands the scan upright, well enough to search from above
	main      geom.XY     // the way that most wall faces
	matter    []matter    // by surface
	thickness float64     // of the usual patch
	indoors   bool
	reachM    float64 // the range that holds 95% of the patches

	rough, middling []pick
	fine            func() []pick
	probes          []probe    // in random order, so that any first part is a fair sample
	probePlaces     []geom.Vec // theirs, side by side
	outline         func() *outline
	vicinity        func() *vicinity
}

// pick is a patch of a sample, and the square metres that it stands for.
type pick struct {
	*station.Patch
	area float64
}

// probe is a piece of surface that another station must not have seen through.
type probe struct {
	at     geom.Vec
	normal geom.Vec
	area   float64
	matter matter
	level  bool
}

func newScan(s Station) *scan {
	sc := &scan{Station: s.Station, levelled: s.Levelled, upright: geom.Still}
	var steep, level []*station.Patch
	var sizes []int
	for i := range sc.Patches {
		p := &sc.Patches[i]
		if p.Kind() != station.Flat {
			continue
		}
		for p.Surface() >= len(sizes) {
			sizes = append(sizes, 0)
		}
		sizes[p.Surface()]++
		if p.Level() {
			level = append(level, p)
		} else {
			steep = append(steep, p)
		}
	}
	// Level patches are drawn apart, so that ground cannot crowd out walls.
	walls, floors := newDeck(steep, sizes), newDeck(level, sizes)
	sc.rough = append(walls.draw(350), floors.draw(100)...)
	sc.middling = append(walls.draw(1500), floors.draw(500)...)
	sc.fine = sync.OnceValue(func() []pick { return append(walls.draw(10000), floors.draw(4000)...) })
	sc.outline = sync.OnceValue(func() *outline { return newOutline(sc) })
	sc.vicinity = sync.OnceValue(func() *vicinity { return newVicinity(sc.Station) })
	if !s.Levelled {
		var v vertical
		v.add(sc, geom.Still)
		sc.upright = geom.Upright(v.up())
	}
	sc.measure()
	sc.findMatter(len(sizes))
	sc.drawProbes()
	return sc
}

// deck is patches to draw samples from. Those of a small surface are likelier, since a door's jamb
// may be all that holds a pose one way.
type deck struct {
	patches []*station.Patch
	odds    []float64 // by surface
	total   float64
}

func newDeck(patches []*station.Patch, sizes []int) deck {
	const smallest = 30 // patches; smaller surfaces are favoured no further
	d := deck{patches: patches, odds: make([]float64, len(sizes))}
	for surface, size := range sizes {
		d.odds[surface] = 1 / math.Sqrt(float64(max(size, smallest)))
	}
	for _, p := range patches {
		d.total += d.odds[p.Surface()]
	}
	return d
}

// draw returns at most n patches, spread evenly over each surface.
func (d deck) draw(n int) (picks []pick) {
	due := 0.5
	for _, p := range d.patches {
		chance := min(1, d.odds[p.Surface()]*float64(n)/d.total)
		due += chance
		if due >= 1 {
			due--
			picks = append(picks, pick{p, patchArea / chance})
		}
	}
	return picks
}

// measure finds how thick the patches are, how far they reach, and the way that the walls face.
func (s *scan) measure() {
	var thicknesses, ranges []float64
	var square geom.XY // the mean direction, with those a quarter turn apart counted alike
	for _, p := range s.middling {
		if p.Surface() != 0 {
			thicknesses = append(thicknesses, p.Thickness())
		}
		if p.Upright() {
			n := p.Normal().XY()
			square = square.Add(n.Turn(n).Turn(n).Turn(n).Scale(p.area))
		}
	}
	for _, p := range geom.Thin(s.Patches, 500) {
		ranges = append(ranges, p.Position().Len())
	}
	s.thickness = geom.Median(thicknesses)
	s.indoors = s.Indoors()
	s.reachM = geom.Quantile(ranges, 0.95)
	s.main = geom.Polar(square.Angle() / 4)
}

// crisp reports whether a patch lies wholly on one plane.
func (s *scan) crisp(p *station.Patch) bool { return p.Thickness() <= 2*s.thickness+finestGapM }

// drawProbes leaves out what is on no surface: foliage sways, and beams pass through it.
func (s *scan) drawProbes() {
	for _, p := range s.middling {
		if p.Surface() != 0 {
			matter := likelier(s.matter[p.Surface()], light)
			s.probes = append(s.probes, probe{p.Position(), p.Normal(), p.area, matter, p.Level()})
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	random.Shuffle(len(s.probes), func(i, j int) { s.probes[i], s.probes[j] = s.probes[j], s.probes[i] })
	s.probePlaces = make([]geom.Vec, len(s.probes))
	for i := range s.probes {
		s.probePlaces[i] = s.probes[i].at
	}
}
