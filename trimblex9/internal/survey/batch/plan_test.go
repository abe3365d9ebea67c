//go:build !race

package batch_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/trimblex9/internal/cloud"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/sitetest"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/batch"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// storeys returns a folder with the made-up house of that name, registered, in storeys.e57.
func storeys(t *testing.T) *folder {
	b := sitetest.Example(t, "storeys")
	var scans []cloud.Scan
	for i, stop := range b.Stops {
		scan := sitetest.Scan(sitetest.Dome(b.Site, sitetest.Scanner{Pose: stop.Pose, Step: 0.016, Seed: uint64(i)}))
		scan.Pose = station.CloudPose(stop.Pose)
		scans = append(scans, scan)
	}
	f := &folder{Dir: filedir.New(t.TempDir()), t: t}
	f.write("storeys.e57", scans...)
	return f
}

func (f *folder) floorPlan() (plan report.FloorPlan) {
	data, err := f.ReadFile("floorplan.json", 1<<20)
	require.NoError(f.t, err)
	require.NoError(f.t, json.Unmarshal(data, &plan))
	return plan
}

// audit fails on anything that ezdxf would mend, and prints the unit and the area of each room.
const audit = `
import sys, ezdxf
from ezdxf.math import area
drawing = ezdxf.readfile(sys.argv[1])
found = drawing.audit()
assert not found.errors and not found.fixes, [e.message for e in found.errors + found.fixes]
rooms = drawing.modelspace().query('POLYLINE[layer=="A-AREA"]')
print(drawing.header["$INSUNITS"], *("%.1f" % (area(r.points()) * float(sys.argv[2]) ** 2) for r in rooms))
`

func TestAPlanOfEachStoreyOpensInOtherPrograms(t *testing.T) {
	t.Parallel()
	python, pdftotext := testenv.Program(t, "/usr/bin/python3"), testenv.Program(t, "pdftotext")
	f := storeys(t)
	read := func(program string, args ...string) string {
		command := exec.Command(program, args...)
		command.Dir = f.Path()
		out, err := command.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
	const title = `Zoë's (top) flat \P %%c`
	result, err := f.run(batch.Job{Names: []string{"storeys.e57"}, Title: title})
	require.NoError(t, err)
	assert.Contains(t, result.String(), "2 storeys, 3 rooms")
	assert.InDelta(t, 2.8, f.floorPlan().Storeys[1].FloorM, 0.003, "in the coordinates that the file gave")
	assert.Equal(t, "4 46.3 30.6\n", read(python, "-c", audit, "floorplan-1.dxf", "0.001"))
	text := read(pdftotext, "floorplan-1.pdf", "-")
	for _, want := range []string{title, "Scale 1:50 on A3", "5880", "46.3", " m²"} {
		assert.Contains(t, text, want)
	}
	assert.NotContains(t, text, "Syntax")
	upstairs, err := f.ReadFile("minimap.svg", 1<<20)
	require.NoError(t, err)
	assert.Contains(t, string(upstairs), "Storey 2 of 2")
	assert.FileExists(t, filepath.Join(f.Path(), "minimap-1.png"))
	var plans [3][]byte
	for i, name := range []string{"plan.png", "plan-1.png", "plan-2.png"} {
		plans[i], err = f.ReadFile(name, 1<<24)
		require.NoError(t, err)
	}
	assert.False(t, bytes.Equal(plans[0], plans[1]))
	assert.True(t, bytes.Equal(plans[0], plans[2]), "the latest station's storey")

	_, err = f.run(batch.Job{Names: []string{"storeys.e57"}, Imperial: true})
	require.NoError(t, err)
	assert.Equal(t, "1 67.5\n", read(python, "-c", audit, "floorplan-2.dxf", "0.0254"))
	assert.Contains(t, read(pdftotext, "floorplan-1.pdf", "-"), `19'-3 1/2"`)
}

func TestOutdoorsASitePlanReplacesAnEarlierFloorPlan(t *testing.T) {
	t.Parallel()
	f := &folder{Dir: filedir.New(t.TempDir()), t: t}
	for i, w := range []*world.World{world.Room(), world.House()} {
		name := fmt.Sprint(i, ".ply")
		f.write(name, sitetest.Scan(sitetest.Dome(w.Site, sitetest.Tripod(w.Site, w.Spots[0], 0.012, 1))))
		_, err := f.survey(name)
		require.NoError(t, err)
		sheets, err := filepath.Glob(filepath.Join(f.Path(), "*.pdf"))
		require.NoError(t, err)
		assert.Equal(t, []string{filepath.Join(f.Path(), []string{"floorplan-1.pdf", "siteplan.pdf"}[i])}, sheets)
	}
	assert.Empty(t, f.floorPlan().Storeys)
	assert.Equal(t, []int{1}, f.floorPlan().Outdoors)
}
