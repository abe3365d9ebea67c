//go:build !race

package floorplan_test

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// bedroom is 4 m by a depth, with a bed at each end if it is its own image about its middle.
func bedroom(depth float64, doubled bool) *house {
	var h house
	r := rectangle(0, 4, 0, depth)
	h.block(0.2, 1, 0.2, 1.9, 0, 0.55)
	if doubled {
		h.block(0.2, 1, depth-1.9, depth-0.2, 0, 0.55)
	}
	h.room(r, 2.5, geom.XY{2.1, 1.6})
	h.roof(2.5, r)
	return &h
}

// hang puts a mirror in a bedroom's scan, at a y and within a rectangle of x and z.
func hang(y float64, glass geom.Bounds) spoiler {
	image := bedroom(2*y, true)
	stop := image.Stops[0]
	meetsGlass := func(p geom.Vec) bool {
		from := stop.Pose.Shift
		beam := stop.Pose.Motion().Direction(p)
		at := from.Add(beam.Scale((y - from.Y) / beam.Y))
		return beam.Y > 0 && glass.Holds(geom.XY{at.X, at.Z})
	}
	return func(room station.Source) station.Source {
		return func(ctx context.Context, visit func([]geom.Vec) error) error {
			err := room(ctx, func(points []geom.Vec) error { return visit(slices.DeleteFunc(points, meetsGlass)) })
			if err != nil {
				return err
			}
			scanner := sitetest.Scanner{Pose: stop.Pose, Step: 0.008, Seed: 1}
			return sitetest.Dome(image.Site, scanner)(ctx, func(points []geom.Vec) error {
				return visit(slices.DeleteFunc(points, func(p geom.Vec) bool { return !meetsGlass(p) }))
			})
		}
	}
}

func TestAMirrorIsNeitherOpeningNorRoom(t *testing.T) {
	t.Parallel()
	for name, m := range map[string]struct{ proud, x0, x1, z0, z1, frame float64 }{
		"on the wall":       {0.005, 1.5, 2.5, 1, 1.9, 0},
		"down to the floor": {0.01, 1.5, 2.5, 0, 2.1, 0},
		"on a cabinet":      {0.13, 1.5, 2.7, 1, 1.8, 0},
		"on a wardrobe":     {0.6, 1, 3.4, 0.05, 2.1, 0.05},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const depth = 4
			h := bedroom(depth, false)
			h.block(m.x0-m.frame, m.x1+m.frame, depth-m.proud, depth, m.z0-m.frame, m.z1+m.frame)
			plan := planWith(t, &h.Building, hang(depth-m.proud, geom.BoundsOf(geom.XY{m.x0, m.z0}, geom.XY{m.x1, m.z1})))
			new(score).check(t, &h.Building, plan)
			assert.Empty(t, plan.Storeys[0].OtherWalls)
		})
	}
}

func TestAMirrorThatRunsIntoACornerLeavesNoDoorThere(t *testing.T) {
	t.Parallel()
	const depth = 2.7
	h := bedroom(depth, false)
	plan := planWith(t, &h.Building, hang(depth-0.01, geom.BoundsOf(geom.XY{0, 0.1}, geom.XY{4, 2.1})))
	assert.Empty(t, plan.Storeys[0].Openings)
}

// Nobody enters the far room, which is as the near one would look in a mirror: on the wall, or 15 cm before it.
func TestAnOpeningIntoAMatchingRoomIsNoMirror(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ sill, head, farWall float64 }{
		{1, 1.9, -3.12}, {1, 1.9, -2.7}, {0, 2.05, -3}, {0, 2.05, -2.7},
	} {
		var h house
		near, far := rectangle(0, 3, 0, 3), rectangle(0, 3, c.farWall, -0.12)
		h.open(near, 0, 1.5, 1, c.sill, c.head)
		h.room(near, 2.5, geom.XY{1.7, 1.4})
		h.room(far, 2.5)
		h.roof(2.5, near, far)
		new(score).check(t, &h.Building, planOf(t, &h.Building))
	}
}

// A room that is its own image about y = 2.5 scans as its near half does with a mirror there, from wall to wall.
func TestARoomEndsAtAMirrorThatCoversItsWall(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		farDoorX, farBoxX float64 // zero for none
		areaM2, doubtM2   float64
	}{
		"the door and the furniture have twins": {farDoorX: 1, farBoxX: 2.2, areaM2: 7.5},
		"it is empty, so a scan cannot tell":    {farDoorX: 1, areaM2: 15, doubtM2: 7.5},
		"the furniture differs":                 {farDoorX: 1, farBoxX: 0.1, areaM2: 15},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var h house
			r := rectangle(0, 3, 0, 5)
			h.open(r, 0, 1, 0.8, 0, 2)
			h.open(r, 2, 3-c.farDoorX, 0.8, 0, 2)
			if c.farBoxX > 0 {
				h.block(2.2, 2.9, 1.6, 2.3, 0, 0.9)
				h.block(c.farBoxX, c.farBoxX+0.7, 2.7, 3.4, 0, 0.9)
			}
			h.room(r, 2.5, geom.XY{1.3, 1})
			h.roof(2.5, r)
			room := onlyRoom(t, planOf(t, &h.Building))
			assert.InEpsilon(t, c.areaM2, room.AreaM2, 0.005)
			assert.InDelta(t, c.doubtM2, room.AreaUncertaintyM2, 0.1)
			assert.True(t, room.Enclosed)
		})
	}
}
