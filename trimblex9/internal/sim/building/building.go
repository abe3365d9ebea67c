// Package building makes up buildings that are hard to register, with a walk through each and the truth about it.
//
// A building is a corridor with rooms along one or both sides, on one or two floors. Its rooms are built to one
// drawing, some centimetres apart, or each to a width of its own; partitions may be out of square; furniture may
// repeat from room to room; and people, chairs and doors move between scans. Lengths are metres.
package building

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
)

// Building is what stands still, the stops of a walk through it, and its true rooms and openings.
type Building struct {
	Site     world.Site
	Kind     Kind
	Stops    []Stop // each in sight of an earlier one
	FloorsM  []float64
	Turns    int // that its stair makes from one floor to the next
	Rooms    []Room
	Openings []Opening
}

// Kind says how far a building's rooms repeat.
type Kind string

// The kinds.
const (
	Hotel   Kind = "hotel"   // rooms and furniture to one drawing
	Ward    Kind = "ward"    // rooms to one drawing, each furnished its own way
	Offices Kind = "offices" // rooms of different widths
	Shell   Kind = "shell"   // rooms to one drawing, unfurnished
)

// Stop is a place for the scanner, and what stood about only while it scanned there.
type Stop struct {
	Pose    geom.Pose
	Passing []world.Box
}

// At returns the building as it was at a stop.
func (b *Building) At(stop Stop) world.Site {
	return world.Site{Boxes: slices.Concat(b.Site.Boxes, stop.Passing), Slope: b.Site.Slope}
}

// Room is the inside of a room, or of a corridor with its stair hall.
type Room struct {
	Outline         []geom.XY   // anticlockwise
	Detailed        []geom.XY   // if not nil, it with a step of a few centimetres where two walls join badly
	Holes           [][]geom.XY // anticlockwise too
	FloorM, HeightM float64
	VolumeM3        float64 // if its ceiling is not level
	Visited         bool
}

// Area returns the floor's area in square metres.
func (r Room) Area() (area float64) {
	for i, p := range r.Outline {
		area += p.Cross(r.Outline[(i+1)%len(r.Outline)]) / 2
	}
	for _, hole := range r.Holes {
		area -= Room{Outline: hole}.Area()
	}
	return area
}

// Opening is a door, or a window if it has a sill.
type Opening struct {
	Centre                         geom.XY // on the face towards its room
	FloorM, SillM, WidthM, HeightM float64
}

// drawing is what all floors are built to. The corridor runs along x from 0, between y = ±corridor/2.
type drawing struct {
	kind                    Kind
	widths                  []float64 // of the rooms along one side, from partition to partition
	sides                   []float64 // +1 and perhaps −1: the signs of y that have rooms
	corridor, depth, height float64
	wall                    float64 // thickness
	skew                    float64 // how far a partition runs along x for each metre of depth
	mirrored                bool    // every other room is the drawing's mirror image
	door, doorAt, window    float64 // widths, and the door's distance from its partition
	leaves                  bool    // doors have leaves, which stand open
	doorways                bool    // the walk stops in each doorway, and not only either side of it
	busy                    bool    // people and chairs move about
	shutting                bool    // and they shut the doors
	floors                  int
	furniture               []piece
}

const (
	slab       = 0.2
	doorHeight = 2.05
	sill       = 0.9
	windowHead = 2.1
)

// builder makes one building.
type builder struct {
	*Building
	drawing
	random *rand.Rand
	doors  []leaf
	// How far a wall or an opening, and a loose piece of furniture, may stand from the drawing, either way.
	tolerance, pushedAbout float64
	// restless is the chance that a loose piece is pushed before a scan; if there is one, they are kept in loose.
	restless float64
	loose    []world.Box
	// masons, if set, gives each floor the same errors of building.
	masons *rand.PCG
	errors *rand.Rand
}

// Generate returns the building of a seed.
func Generate(seed uint64) *Building {
	b := newBuilder(seed, []Kind{Hotel, Ward, Offices, Hotel, Shell}[seed%5])
	b.tolerance, b.pushedAbout = 0.025, 0.12
	return b.build()
}

// InUse returns a building like Generate's whose doors are mostly shut, unless the scanner stands near them.
func InUse(seed uint64) *Building {
	b := newBuilder(seed, []Kind{Hotel, Ward, Offices, Hotel, Shell}[seed%5])
	b.tolerance, b.pushedAbout = 0.025, 0.12
	b.leaves, b.busy, b.shutting = true, true, true
	return b.build()
}

// Rearranged returns a building like Generate's in which loose furniture is pushed about between scans.
func Rearranged(seed uint64) *Building {
	b := newBuilder(seed, []Kind{Hotel, Ward, Offices}[seed%3])
	b.tolerance, b.pushedAbout = 0.025, 0.12
	b.restless = []float64{0.03, 0.1, 0.3, 1}[seed/3%4]
	return b.build()
}

// Tower returns a building like Generate's whose two floors are built exactly alike. Only their furniture differs.
func Tower(seed uint64) *Building {
	b := newBuilder(seed, []Kind{Hotel, Ward, Offices}[seed%3])
	b.tolerance, b.pushedAbout = 0.025, 0.12
	b.floors = 2
	b.masons = rand.NewPCG(seed, 12)
	return b.build()
}

// Copies returns a hotel whose rooms and floors are exact copies, furniture and all, as no real one's are.
// Scans alone cannot place most of its stations.
func Copies(seed uint64) *Building { return newBuilder(seed, Hotel).build() }

func newBuilder(seed uint64, kind Kind) *builder {
	b := &builder{Building: &Building{}, random: rand.New(rand.NewPCG(seed, 11))}
	b.draw(kind)
	return b
}

func (b *builder) build() *Building {
	for floor := range b.floors {
		b.errors = b.random
		if b.masons != nil {
			b.errors = rand.New(new(*b.masons))
		}
		b.buildFloor(floor)
	}
	b.swingDoors()
	b.pushFurniture()
	return b.Building
}

func (b *builder) between(low, high float64) float64 { return low + (high-low)*b.random.Float64() }

func (b *builder) chance(share float64) bool { return b.random.Float64() < share }

// asBuilt returns a length of the drawing as the builders made it.
func (b *builder) asBuilt(length float64) float64 {
	return length + (-b.tolerance + 2*b.tolerance*b.errors.Float64())
}

func (b *builder) draw(kind Kind) {
	b.Kind = kind
	b.drawing = drawing{
		kind:     kind,
		sides:    []float64{1},
		corridor: b.between(1.5, 2.4),
		depth:    b.between(4, 6),
		height:   b.between(2.5, 3.1),
		wall:     b.between(0.1, 0.22),
		mirrored: b.chance(0.3),
		door:     b.between(0.8, 1),
		doorAt:   b.between(0.35, 0.9),
		window:   b.between(1, 1.8),
		leaves:   b.chance(0.4),
		doorways: b.chance(0.6),
		busy:     b.chance(0.6),
		floors:   1,
	}
	if b.chance(0.5) {
		b.sides = append(b.sides, -1)
	}
	if b.chance(0.3) {
		b.skew = b.between(-0.05, 0.05)
	}
	if b.chance(0.3) {
		b.floors = 2
	}
	width := b.between(3.4, 4.8)
	for range 3 + b.random.IntN(3) {
		if kind == Offices {
			width = b.between(3.2, 6)
		}
		b.widths = append(b.widths, width)
	}
	b.furniture = b.drawFurniture()
}

// box adds a block between two corners.
func (b *builder) box(x0, x1, y0, y1, z0, z1 float64) {
	b.Site.Boxes = append(b.Site.Boxes, world.Box{
		Min: geom.Vec{X: min(x0, x1), Y: min(y0, y1), Z: z0},
		Max: geom.Vec{X: max(x0, x1), Y: max(y0, y1), Z: z1},
	})
}

// block returns a box that stands on a floor, centred on a place.
func block(at geom.XY, turn float64, size geom.XY, floor, height float64) world.Box {
	return world.Box{
		Pose: geom.Pose{Turn: turn, Shift: at.At(floor)},
		Min:  size.Scale(-0.5).At(0),
		Max:  size.Scale(0.5).At(height),
	}
}

// stop adds a place for the scanner, with someone standing by if the building is busy and there is room.
func (b *builder) stop(at geom.XY, floor float64, bystander geom.XY) {
	stop := Stop{Pose: geom.Pose{Turn: b.between(-math.Pi, math.Pi), Shift: at.At(floor + b.between(1.3, 1.7))}}
	if b.busy && b.chance(0.5) && bystander.Dist(at) > 1 {
		stop.Passing = append(stop.Passing, block(bystander, b.between(0, math.Pi), geom.XY{0.5, 0.28}, floor, 1.75))
	}
	b.Stops = append(b.Stops, stop)
}
