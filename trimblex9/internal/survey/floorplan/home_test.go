//go:build !race

package floorplan_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/building"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

func TestHomes(t *testing.T) {
	t.Parallel()
	sweep(t, 1, newHome, unspoilt)
}

// roomOfHome has the station of one room only, from which that room's door may hide behind its leaf.
func roomOfHome(seed uint64, room int) *building.Building {
	b := newHome(seed)
	b.Stops = b.Stops[room : room+1]
	for i := range b.Rooms {
		b.Rooms[i].Visited = i == room
	}
	return b
}

func TestWhatStandsAgainstAWallIsNotIt(t *testing.T) {
	t.Parallel()
	for name, b := range map[string]*building.Building{
		"a bookcase":              roomOfHome(29, 0),
		"a picture":               roomOfHome(23, 4),
		"a skirting board":        roomOfHome(16, 4),
		"a cornice":               roomOfHome(39, 3),
		"a wardrobe's side":       roomOfHome(36, 0),
		"a kitchen cupboard":      roomOfHome(31, 0),
		"a radiator and curtains": roomOfHome(30, 2),
	} {
		t.Run(name, func(t *testing.T) { new(score).checkRooms(t, b, planOf(t, b)) })
	}
}

func TestAWindowDoesNotGrowBehindItsCurtains(t *testing.T) {
	t.Parallel()
	b := roomOfHome(35, 2)
	openings := planOf(t, b).Storeys[0].Openings
	i := slices.IndexFunc(openings, func(o report.Aperture) bool { return o.Kind == report.Window })
	require.GreaterOrEqual(t, i, 0)
	assert.InDelta(t, b.Openings[5].WidthM, openings[i].WidthM, 0.015)
}

// home makes up a flat that is lived in: rooms on both sides of a hall, with joinery, a kitchen and full shelves.
type home struct {
	house
	between        func(low, high float64) float64
	height         float64
	skirting, cove float64       // their heights, or zero
	taken          []geom.Bounds // of the floor
}

func newHome(seed uint64) *building.Building {
	h := emptyHome(seed)
	width, hallM := h.between(7, 11), h.between(1, 2.2)
	hall := rectangle(0, width, 0, hallM)
	h.build(hall, slices.Concat(h.row(width, hallM, 1), h.row(width, 0, -1)))
	h.room(
		hall,
		h.height,
		geom.XY{width * h.between(0.2, 0.3), hallM / 2},
		geom.XY{width * h.between(0.7, 0.8), hallM / 2},
	)
	h.roof(h.height, rectangle(0, width, -6, 8))
	return &h.Building
}

func emptyHome(seed uint64) *home {
	h := &home{between: sitetest.Between(seed)}
	h.height = h.between(2.35, 3)
	h.skirting = h.between(0.06, 0.18)
	if h.chance(0.3) {
		h.cove = h.between(0.04, 0.1)
	}
	return h
}

func (h *home) chance(share float64) bool { return h.between(0, 1) < share }

// row returns rooms along one side of the hall. Side 0 of each is towards the hall, and side 2 is an outer wall.
func (h *home) row(width, y, sign float64) (rooms [][]geom.XY) {
	near := y + sign*h.between(skinM, 2*skinM)
	far := near + sign*h.between(3, 5)
	for x := 0.0; x < width; {
		end := x + h.between(2.2, 5)
		if width-end < 2.2 {
			end = width
		}
		outline := []geom.XY{{x, near}, {end, near}, {end, far}, {x, far}}
		if sign < 0 {
			outline = []geom.XY{{end, near}, {x, near}, {x, far}, {end, far}}
		}
		rooms = append(rooms, outline)
		x = end + h.between(skinM, 1.5*skinM)
	}
	return rooms
}

// build gives each room a door to the hall, a window, a station and furniture.
func (h *home) build(hall []geom.XY, rooms [][]geom.XY) {
	for i, outline := range rooms {
		middle := outline[0].Add(outline[2]).Scale(0.5)
		stand := middle.Add(geom.XY{h.between(-0.25, 0.25), h.between(-0.4, 0.4)})
		h.taken = append(h.taken, geom.BoundsOf(stand).Grown(0.35))
		h.door(outline, hall)
		isKitchen := i == 0
		window, windowM := h.window(outline, isKitchen)
		if isKitchen {
			h.kitchen(outline, window, windowM)
		}
		for range 7 {
			h.furnish(outline)
		}
		lamp := geom.Pose{Shift: middle.Add(geom.XY{0.5, 0.3}).At(0)}
		drop := h.between(0.08, 0.5)
		h.put(lamp, -0.2, 0.2, -0.2, 0.2, h.height-drop, min(h.height-drop+0.2, h.height))
		h.room(outline, h.height, stand)
		h.moulding(outline)
	}
	h.moulding(hall)
}

// keepClear keeps later furniture off a stretch of wall, to a depth.
func (h *home) keepClear(at geom.Pose, from, to, depth float64) {
	h.taken = append(h.taken, footprint(at, from, to, depth))
}

// claim reports whether there is room for a piece about the middle of a frame, and takes it.
func (h *home) claim(at geom.Pose, half, depth float64) bool {
	isFree := !slices.ContainsFunc(h.taken, footprint(at, -half, half, depth).Meets)
	if isFree {
		h.keepClear(at, -half, half, depth)
	}
	return isFree
}

func footprint(at geom.Pose, from, to, depth float64) geom.Bounds {
	return geom.BoundsOf(at.Motion().XY(geom.XY{from, 0}), at.Motion().XY(geom.XY{to, depth}))
}

func (h *home) door(outline, hall []geom.XY) {
	width, head := h.between(0.7, 0.95), h.between(1.98, 2.1)
	along := h.between(0.6, outline[0].Dist(outline[1])-0.6)
	at := h.open(outline, 0, along, width, 0, head)
	h.trim(at, width, head)
	wallM := min(math.Abs(outline[0][1]-hall[0][1]), math.Abs(outline[0][1]-hall[2][1]))
	h.trim(at.Mul(geom.Pose{Turn: math.Pi, Shift: geom.Vec{Y: -wallM}}), width, head)
	h.keepClear(at, -width/2-0.1, width/2+0.1, 1)
	hinge := at.Mul(geom.Pose{Turn: h.between(70, 98) * geom.Degree, Shift: geom.Vec{X: -width / 2, Y: 0.02}})
	h.put(hinge, 0, width, 0, 0.04, 0.01, head)
}

// window has a reveal, a frame and a board, and perhaps a radiator and drawn-back curtains.
func (h *home) window(outline []geom.XY, isKitchen bool) (at geom.Pose, width float64) {
	const frameM = 0.06
	length := outline[2].Dist(outline[3])
	width = h.between(0.6, min(2.2, length-1.2))
	sill, head := h.between(0.6, 1.1), h.between(2, min(2.5, h.height-0.15))
	if isKitchen {
		sill = h.between(1, 1.2)
	}
	half, deep := width/2, -h.between(0.13, 0.3)
	at = h.open(outline, 2, h.between(half+0.5, length-half-0.5), width, sill, head)
	for _, x := range []float64{-half - 0.1, half} {
		h.put(at, x, x+0.1, deep-0.1, -skinM, sill, head)
	}
	h.put(at, -half, half, deep-0.1, -skinM, head, head+0.1)
	h.put(at, -half-0.04, half+0.04, deep-0.1, 0.03, sill-0.025, sill)
	for _, x := range []float64{-half, -frameM / 2, half - frameM} {
		h.put(at, x, x+frameM, deep-0.07, deep, sill, head)
	}
	for _, z := range []float64{sill, head - frameM} {
		h.put(at, -half, half, deep-0.07, deep, z, z+frameM)
	}
	if isKitchen {
		return at, width
	}
	h.keepClear(at, -half-0.1, half+0.1, 1)
	h.put(at, 0.1-half, half-0.1, 0.04, 0.11, 0.15, sill-0.15)
	if h.chance(0.4) {
		for i := range 7 {
			x, y := half+0.1+0.05*float64(i), 0.05+0.04*float64(i%2)
			h.put(at, x, x+0.05, y, y+0.04, 0.02, head+0.12)
			h.put(at, -x-0.05, -x, y, y+0.04, 0.02, head+0.12)
		}
	}
	return at, width
}

// kitchen runs a worktop along the window's wall, with cupboards on both sides of the window.
func (h *home) kitchen(outline []geom.XY, at geom.Pose, windowM float64) {
	local := at.Inverse().Motion()
	from, to := local.XY(outline[2])[0], local.XY(outline[3])[0]
	h.keepClear(at, from, to, 0.6)
	h.put(at, from, to, 0, 0.6, 0.1, 0.9)
	top, clear := min(h.between(2.1, 3.2), h.height), windowM/2+h.between(0.05, 0.3)
	h.put(at, from, -clear, 0, 0.33, 1.45, top)
	h.put(at, clear, to, 0, 0.33, 1.45, top)
}

// furnish tries to stand one piece against a wall, as often as not in a corner.
func (h *home) furnish(outline []geom.XY) {
	side := int(h.between(0, 4))
	length := outline[side].Dist(outline[(side+1)%4])
	half := h.between(0.4, min(1.3, length/2-0.1))
	along := min(max(h.between(-length/2, 1.5*length), half+0.02), length-half-0.02)
	_, at := opening(outline, side, along, 0, 0, 0)
	tall := min(h.between(1.8, 2.6), h.height-h.between(0.12, 0.3))
	switch kind := h.between(0, 6); {
	case kind < 2: // a wardrobe
		if depth := h.between(0.45, 0.65); h.claim(at, half, depth) {
			h.put(at, -half, half, 0.02, depth, 0, tall)
		}
	case kind < 3:
		if h.claim(at, half, 0.35) {
			h.bookcase(at, half, tall)
		}
	case kind < 4: // a sofa, under a picture
		if h.claim(at, half, 0.9) {
			h.put(at, -half, half, 0.05, 0.9, 0.05, 0.45)
			h.put(at, -half, half, 0.05, 0.3, 0.05, 0.9)
			h.put(at, -half/2, half/2, 0, 0.03, 1.25, 1.9)
		}
	case kind < 5: // a sideboard, under a screen
		if h.claim(at, half, 0.45) {
			h.put(at, -half, half, 0.02, 0.45, 0, 0.7)
			h.put(at, -0.7*half, 0.7*half, 0.03, 0.08, 1, 1.65).Glass = true
		}
	default: // a desk, under a shelf
		if h.claim(at, half, 0.7) {
			h.put(at, -half, half, 0.02, 0.7, 0.71, 0.75)
			h.put(at, -half, -half+0.4, 0.02, 0.7, 0, 0.71)
			h.put(at, -half, half, 0, 0.25, 1.6, 1.63)
		}
	}
}

func (h *home) bookcase(at geom.Pose, half, top float64) {
	const deepM, boardM, shelfM = 0.33, 0.02, 0.36
	for _, x := range []float64{-half, half - boardM} {
		h.put(at, x, x+boardM, 0.02, deepM, 0, top)
	}
	for z := top - boardM; z > 0; z -= shelfM {
		h.put(at, -half, half, 0.02, deepM, z, z+boardM)
		for x := -half; x < half-0.2 && z < top-shelfM; x += 0.2 {
			if h.chance(0.7) {
				h.put(at, x, x+0.2, 0.02, h.between(0.2, 0.3), z, z+h.between(0.2, 0.32))
			}
		}
	}
}

// moulding runs a skirting board round a room, but for its doors, and perhaps a cove.
func (h *home) moulding(outline []geom.XY) {
	const stepM = 0.5
	for side, from := range outline {
		length := from.Dist(outline[(side+1)%len(outline)])
		_, at := opening(outline, side, 0, 0, 0, 0)
		h.put(at, 0, length, 0, h.cove, h.height-h.cove, h.height)
		for x := 0.0; x < length; x += stepM {
			middle := at.Motion().XY(geom.XY{x + stepM/2, 0})
			if !slices.ContainsFunc(h.Openings, func(o building.Opening) bool {
				return o.SillM == 0 && o.Centre.Dist(middle) < (o.WidthM+stepM)/2+0.1
			}) {
				h.put(at, x, min(x+stepM, length), 0, 0.018, 0, h.skirting)
			}
		}
	}
}
