//go:build !race

package batch_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// changed returns a scan with each of its points replaced.
func changed(source station.Source, change func(geom.Vec) geom.Vec) cloud.Scan {
	return sitetest.Scan(func(ctx context.Context, visit func([]geom.Vec) error) error {
		return source(ctx, func(points []geom.Vec) error {
			for i, p := range points {
				points[i] = change(p)
			}
			return visit(points)
		})
	})
}

func TestScansThatAreNotInTheirScannersFrameAreRefused(t *testing.T) {
	flat := sitetest.Example(t, "flat")
	f := &folder{Dir: filedir.New(t.TempDir()), t: t}
	var merged []cloud.Scan
	for _, stop := range flat.Stops {
		dome := sitetest.Dome(flat.At(stop), sitetest.Scanner{Pose: stop.Pose, Step: 0.02, Seed: 1})
		merged = append(merged, changed(dome, flat.Stops[0].Pose.To(stop.Pose).Motion().Point))
	}
	f.write("all.las", merged...)
	f.write("last.ply", merged[len(merged)-1])
	for _, name := range []string{"all.las", "last.ply"} {
		_, err := f.survey(name)
		assert.ErrorContains(t, err, name+": not a station: from its origin")
	}
}

func TestAViewThroughAFenceIsAStation(t *testing.T) {
	site, places := world.Furnished(1, 8, 6, 1)
	beams := 0
	fenced := changed(sitetest.Dome(site, sitetest.Tripod(site, places[0], 0.02, 1)), func(p geom.Vec) geom.Vec {
		const fenceM = 0.7
		beams++
		if p.X > fenceM && beams%3 == 0 {
			return p.Scale(fenceM / p.X)
		}
		return p
	})
	f := &folder{Dir: filedir.New(t.TempDir()), t: t}
	f.write("fenced.ply", fenced)
	_, err := f.survey("fenced.ply")
	assert.NoError(t, err)
}

func TestScansInFeetThatStateNoUnitAreRefused(t *testing.T) {
	site, places := world.Furnished(1, 5, 4, 1)
	dome := sitetest.Dome(site, sitetest.Tripod(site, places[0], 0.02, 1))
	large := changed(dome, func(p geom.Vec) geom.Vec { return p.Scale(1 / 0.3048) })
	f := &folder{Dir: filedir.New(t.TempDir()), t: t}
	f.write("feet.ply", large)
	_, err := f.survey("feet.ply")
	assert.ErrorContains(t, err, "seem to be in feet")

	f.write("mast.e57", large)
	_, err = f.survey("mast.e57")
	assert.NoError(t, err, "an E57 is in metres")
}

// A scanner records nothing very near, so a wall beside it leaves a hole in its sweep.
func TestAViewThroughARailingFromBesideAWallIsAStation(t *testing.T) {
	const railingM, wallM, nearestM = 0.7, 0.35, 0.6
	site, places := world.Furnished(1, 8, 6, 1)
	dome := sitetest.Dome(site, sitetest.Tripod(site, places[0], 0.01, 1))
	var points []geom.Vec
	require.NoError(t, dome(t.Context(), func(column []geom.Vec) error {
		for i, p := range column {
			switch {
			case p.X > railingM && i%3 == 0:
				p = p.Scale(railingM / p.X)
			case p.X < -wallM:
				p = p.Scale(-wallM / p.X)
			}
			if p.Len() > nearestM {
				points = append(points, p)
			}
		}
		return nil
	}))
	f := &folder{Dir: filedir.New(t.TempDir()), t: t}
	f.write("stair.ply", sitetest.Scan(func(_ context.Context, visit func([]geom.Vec) error) error {
		return visit(points)
	}))
	_, err := f.survey("stair.ply")
	assert.NoError(t, err)
}

// Nothing in a bare room hides anything, wherever the origin is.
func TestABareRoomSeenFromElsewhereIsRefused(t *testing.T) {
	room := world.Hall(7, 5)
	frame := geom.Pose{Turn: 0.3, Shift: geom.Vec{X: -1.5, Y: 0.4, Z: 1.5}}
	seenFrom := func(pose geom.Pose) cloud.Scan {
		dome := sitetest.Dome(room, sitetest.Scanner{Pose: pose, Step: 0.015, Seed: 1})
		return changed(dome, frame.To(pose).Motion().Point)
	}
	other := geom.Pose{Turn: 2, Shift: geom.Vec{X: 1.4, Y: -0.6, Z: 1.6}}
	f := &folder{Dir: filedir.New(t.TempDir()), t: t}
	f.write("both.las", seenFrom(frame), seenFrom(other))
	f.write("moved.ply", seenFrom(other))
	for _, name := range []string{"both.las", "moved.ply"} {
		_, err := f.survey(name)
		assert.ErrorContains(t, err, name+": not a station: a scanner stood about 3 m from its origin")
	}
}
