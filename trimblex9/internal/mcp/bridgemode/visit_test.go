//go:build !race

package bridgemode

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/canvas"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/format/tzf"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/station"
)

// look calls a tool that must give a picture.
func (c *chat) look(tool string, a args) mcpclient.Result {
	c.t.Helper()
	result := c.OK(tool, a)
	require.Len(c.t, result.Pictures, 1, result.Text())
	c.keep(tool, result.Pictures[0])
	return result
}

// keep saves a picture if VISIT_PICTURES names a folder.
func (c *chat) keep(name string, p canvas.Picture) {
	if dir := os.Getenv("VISIT_PICTURES"); dir != "" {
		name = fmt.Sprintf("%s-%s.%s", strings.ReplaceAll(c.t.Name(), "/", "-"), name, filepath.Base(p.MIME))
		require.NoError(c.t, os.WriteFile(filepath.Join(dir, name), p.Data, 0o600))
	}
}

// enterFacades adds the house's true facades to the ledger, given the scan that is the project's frame.
func (c *chat) enterFacades(house *world.World, scanID string) api.Mission {
	var facades []args
	for i, wall := range house.Walls {
		face := wall.Face().Moved(c.fromWorld(scanID))
		facades = append(facades, args{"target_id": fmt.Sprint("f", i), "name": fmt.Sprint("Facade ", i+1), "face": face})
	}
	return get[api.Mission](c, "scanner_update_targets", c.in(args{"targets": facades}))
}

// fromWorld returns the pose that takes the world's true frame into a scan's.
func (c *chat) fromWorld(scanID string) geom.Pose {
	tripod, found := c.mock.Scanner.TripodOf(scanID)
	require.True(c.t, found)
	return tripod.Pose.Inverse()
}

// station takes a dome, and returns it with the registration that it led to.
func (c *chat) station() (string, report.Registration) {
	scan := c.dome()
	require.True(c.t, get[waited](c, "scanner_wait_for_registration", c.in(args{"timeout_s": 300})).Done)
	c.look("scanner_minimap", c.in(args{}))
	var registration report.Registration
	require.NoError(c.t, c.look("scanner_registration", c.in(args{})).Decode(&registration))
	return scan, registration
}

// moveOn proposes the planner's first spot, to which the simulated person carries the tripod.
func (c *chat) moveOn(scanID string) {
	plan := get[report.Plan](c, "scanner_plan_station", args{"scan_id": scanID})
	require.NotEmpty(c.t, plan.Candidates, plan.Reason)
	spot := plan.Candidates[0]
	require.NotNil(c.t, spot.PreviewPx)
	mark := spot.PreviewPx
	if spot.Landmark != nil && spot.Landmark.PreviewPx != nil {
		mark = spot.Landmark.PreviewPx
	}
	var next api.NextStation
	require.NoError(c.t, c.look("scanner_propose_station", args{
		"scan_id":  scanID,
		"note":     "Set up a few steps from the garden wall.",
		"marker_x": spot.PreviewPx[0],
		"marker_y": spot.PreviewPx[1],
		"labels":   []args{{"x": mark[0], "y": mark[1], "text": "garden wall"}},
	}).Decode(&next))
	require.NotNil(c.t, next.Marker.DistanceM)
	assert.InDelta(c.t, spot.DistanceM, *next.Marker.DistanceM, 1)
}

func TestHouseSurvey(t *testing.T) {
	t.Parallel()
	house := world.House()
	c := newChat(t, house, 0.35, mcpclient.Options{})
	c.OK(
		"scanner_set_mission",
		c.in(args{"goal": "Scan the outside of the house", "kind": "exterior", "done_when": "Every facade is covered"}),
	)
	scan, _ := c.station()
	c.look("scanner_preview", args{"scan_id": scan})
	c.look("scanner_coverage", args{"scan_id": scan})
	m := c.enterFacades(house, scan)
	open := func() bool {
		return slices.ContainsFunc(m.Targets, func(t api.Target) bool { return t.Status == api.Open })
	}
	require.True(t, open(), "one station cannot see all four")

	var registration report.Registration
	for open() {
		require.Less(t, len(registration.Stations), 8, "%+v", m.Targets)
		c.moveOn(scan)
		scan, registration = c.station()
		m = get[api.Mission](c, "scanner_mission", c.in(args{}))
	}
	for _, s := range registration.Stations {
		assert.True(t, s.Verdict.Trusted(), "station %d: %v", s.Station, s.Reasons)
		truth := c.fromWorld(registration.Stations[0].ScanID).Mul(c.fromWorld(s.ScanID).Inverse())
		assert.True(
			t,
			s.Pose().Near(truth, 0.005, 0.02*geom.Degree),
			"station %d is at %v, not %v",
			s.Station,
			s.Pose(),
			truth,
		)
	}
	assert.True(
		t,
		get[signing](c, "scanner_ready_to_leave", c.in(args{"summary": "All four facades are covered."})).SignedOff,
	)
	assert.Len(t, c.asked(), 2)
	t.Logf("%d stations", len(registration.Stations))
}

func TestDomesTakenWithoutTheBridgeAreRegisteredOnRequest(t *testing.T) {
	c := newChat(t, world.Room(), 0.25, mcpclient.Options{})
	tablet := scanner.New(c.mock.Scanner.URL, "")
	_, err := tablet.Start(
		t.Context(),
		scanner.NewRequest(scanner.Project{Name: "Mill Lane", UUID: c.project}, "STD_L0", false, nil),
	)
	require.NoError(t, err)
	require.Eventually(
		t,
		func() bool { return strings.Contains(c.OK("scanner_scans", nil).Text(), "full_dome") },
		time.Minute,
		20*time.Millisecond,
	)
	assert.Equal(
		t,
		"Not registered yet. Full domes on the scanner that are left out: 1. Register the project to add them.",
		get[report.Registration](c, "scanner_registration", c.in(args{})).Summary,
	)
	c.OK("scanner_register", c.in(args{}))
	require.True(t, get[waited](c, "scanner_wait_for_registration", c.in(args{"timeout_s": 300})).Done)
	assert.Equal(
		t,
		"1 station placed; it is the frame.",
		get[report.Registration](c, "scanner_registration", c.in(args{})).Summary,
	)
}

func TestPlumbQuestion(t *testing.T) {
	t.Parallel()
	house := world.House()
	wall := house.Walls[0]
	c := newChat(t, house, 0.35, mcpclient.Options{})
	before := func(along float64, seed uint64) { // the person sets up in front of the wall
		c.mock.Scanner.MoveTripod(
			house.Stand(wall.Face().At(along*wall.Face().Length()).Add(wall.Face().Outward().Scale(4.5)), seed),
		)
	}
	before(0.35, 1)
	scan, registration := c.station()
	middle := c.fromWorld(scan).Motion().XY(wall.Face().At(wall.Face().Length() / 2))
	found := slices.IndexFunc(
		registration.Walls,
		func(w report.Wall) bool { return w.Face().At(w.LengthM/2).Dist(middle) < 1 },
	)
	require.GreaterOrEqual(t, found, 0)
	c.OK(
		"scanner_set_mission",
		c.in(args{"goal": "Is the front plumb?", "kind": "custom", "done_when": "Answered", "targets": []args{
			{"target_id": "front", "name": "Front", "wall_id": registration.Walls[found].WallID, "question": "plumb"},
		}}),
	)
	first := c.OK("scanner_ask", c.in(args{"target_id": "front"}))
	assert.Contains(t, first.Text(), `"reason":"settling"`)
	assert.NotRegexp(
		t,
		"lean|out_of_plumb",
		first.Text()+c.OK("scanner_mission", c.in(args{})).Text()+c.OK("scanner_log", nil).Text(),
	)
	assert.Empty(t, first.Pictures)

	c.Fails("scanner_plan_station", args{"scan_id": scan, "target_id": "back"})
	plan := get[report.Plan](c, "scanner_plan_station", args{"scan_id": scan, "target_id": "front"})
	require.NotEmpty(t, plan.Candidates, plan.Reason)
	planned := c.fromWorld(scan).Inverse().Motion().XY(*plan.Candidates[0].ProjectXY)
	c.mock.Scanner.MoveTripod(house.Stand(planned, 2))
	c.station()
	assert.Equal(
		t,
		api.Covered,
		get[api.Mission](c, "scanner_mission", c.in(args{})).Targets[0].Status,
		"the planned spot sees the wall, which is judged again unasked",
	)
	var result api.AskResult
	require.NoError(t, c.look("scanner_ask", c.in(args{"target_id": "front"})).Decode(&result))
	require.Equal(t, report.Answer, result.Verdict, result.Reason)
	assert.InDelta(t, 1000*wall.Lean, result.Answer.LeanMMPerM, 0.2)
	assert.Nil(t, result.Answer.Within)
	t.Logf("lean %.3f mm/m, truly %.3f", result.Answer.LeanMMPerM, 1000*wall.Lean)

	for factor, within := range map[float64]bool{2: true, 0.5: false} {
		tolerance := args{"words": "as agreed", "mm_per_m": factor * math.Abs(1000*wall.Lean)}
		m := get[api.Mission](
			c,
			"scanner_update_targets",
			c.in(args{"targets": []args{{"target_id": "front", "tolerance": tolerance}}}),
		)
		assert.Equal(t, &within, m.Targets[0].Question.Answer.Within)
	}
	strict := args{"target_id": "front", "tolerance": args{"words": "strict", "mm_per_m": 0.1}}
	c.OK("scanner_update_targets", c.in(args{"targets": []args{strict}}))
	c.person(always("decline"))
	c.OK("scanner_ready_to_leave", c.in(args{"summary": "All is well"}))
	assert.Regexp(
		t,
		`Front: [\d.]+ ± [\d.]+ mm out of plumb over [\d.]+ m, which FAILS the [\d.]+ mm allowed. The agent says: All`,
		c.asked()[len(c.asked())-1].Message,
	)
	assert.Contains(t, c.OK("scanner_log", nil).Text(), "which FAILS")

	change := func(front args) []api.Result {
		front["target_id"] = "front"
		return get[api.Mission](c, "scanner_update_targets", c.in(args{"targets": []args{front}})).Results
	}
	loosened := change(args{"tolerance": args{"words": "strict", "mm_per_m": 20}})
	require.Len(t, loosened, 2)
	assert.Regexp(t, "FAILS .* then changed its tolerance", loosened[1].Text)
	assert.False(t, loosened[1].Failed, "it was judged again")
	assert.Len(t, change(strict), 1, "the failure stands once")
	dropped := change(args{"question": ""})
	require.Len(t, dropped, 1)
	assert.True(t, dropped[0].Failed)

	change(args{"question": "plumb", "tolerance": strict["tolerance"]})
	c.OK("scanner_ask", c.in(args{"target_id": "front"}))
	afresh := c.in(args{"goal": "Tidy up", "kind": "custom", "done_when": "Done"})
	c.OK("scanner_set_mission", afresh)
	replaced := get[api.Mission](c, "scanner_set_mission", afresh).Results
	require.Len(t, replaced, 1)
	assert.Regexp(t, "FAILS .* then replaced the mission", replaced[0].Text)

	change(args{"name": "Front", "wall_id": registration.Walls[found].WallID, "question": "plumb"})
	require.Equal(t, report.Answer, get[api.AskResult](c, "scanner_ask", c.in(args{"target_id": "front"})).Verdict)
	moved := get[api.Mission](
		c,
		"scanner_update_targets",
		c.in(args{"targets": []args{{"target_id": "front", "face": house.Walls[2].Face().Moved(c.fromWorld(scan))}}}),
	)
	assert.Equal(t, api.Open, moved.Targets[0].Status)
	unseen := get[api.AskResult](c, "scanner_ask", c.in(args{"target_id": "front"}))
	assert.Equal(t, "0% of the face is seen; 80% needed", unseen.Reason)
	assert.Equal(t, 2, unseen.Unseen[0].Subject.Station)
}

// boxRound returns a window's box in the picture that scanner_preview shows, with some wall round it.
func (c *chat) boxRound(scanID string, wall world.Wall, w world.Window, marginM float64) args {
	picture := c.look("scanner_preview", args{"scan_id": scanID}).Pictures[0]
	file := get[saved](c, "scanner_download_scanfile", args{"scan_id": scanID})
	f, err := os.Open(file.Path)
	require.NoError(c.t, err)
	defer f.Close()
	scan, err := tzf.Open(f, file.Bytes)
	require.NoError(c.t, err)
	view, toScan := station.NewView(scan, picture.Width, picture.Height), c.fromWorld(scanID).Motion()
	var box geom.Bounds
	for _, along := range []float64{w.X - marginM, w.X + w.Width/2, w.X + w.Width + marginM} {
		for _, z := range []float64{w.Z - marginM, w.Z + w.Height + marginM} {
			x, y, _ := view.Pixel(toScan.Point(wall.Face().At(along).At(z)))
			box.Add(geom.XY{x, y})
		}
	}
	require.Less(c.t, box.Size()[0], float64(picture.Width)/2, "the window lies across the seam")
	return args{"x0": int(box.Min[0]), "y0": int(box.Min[1]), "x1": int(box.Max[0]), "y1": int(box.Max[1])}
}

func TestWindowRecipe(t *testing.T) {
	t.Parallel()
	// At full density the preview is wider than clients take, so the box is given in other pixels than the file's.
	for name, with := range map[string]struct {
		density, marginM float64
		rescans          bool
	}{"full density": {1, 0.2, false}, "tight box": {0.4, -0.06, true}} {
		t.Run(name, func(t *testing.T) {
			room := world.Room()
			wall, window := room.Walls[2], room.Walls[2].Windows[0]
			c := newChat(t, room, with.density, mcpclient.Options{})
			run := c.follow(
				get[api.Run](
					c,
					"scanner_start_run",
					c.in(args{"recipe_id": "window-measurement", "inputs": args{"purpose": "blinds"}}),
				),
			)
			assert.Contains(t, c.Fails("scanner_sign_off", args{"run_id": run.RunID}), "step 'box' is yours")
			answer := args{
				"run_id":  run.RunID,
				"step_id": "box",
				"input":   args{"box": args{"x0": 5, "y0": 5, "x1": 9000, "y1": 50}},
			}
			assert.Contains(t, c.Fails("scanner_advance_run", answer), "box must lie within", "and the run still waits")
			box := c.boxRound(run.Steps[0].Output["scan_id"].(string), wall, window, with.marginM)
			answer["input"] = args{"box": box}
			run = c.follow(get[api.Run](c, "scanner_advance_run", answer))
			assert.EqualValues(t, box["x1"], run.Steps[1].Output["box"].(args)["x1"])

			measured := progress(run, "measure").Output
			assert.Equal(t, with.rescans, measured["site_check"].(args)["rescans"].(float64) > 0)
			var m api.Measurement
			require.NoError(t, c.look("scanner_measurement", args{"measurement_id": measured["measurement_id"]}).Decode(&m))
			assert.InDelta(t, 1000*window.Width, *m.WidthMM, 3)
			assert.InDelta(t, 1000*window.Height, *m.HeightMM, 3)
			t.Logf("%d by %d mm ± %d", *m.WidthMM, *m.HeightMM, *m.UncertaintyMM)

			assert.True(t, get[signing](c, "scanner_sign_off", args{"run_id": run.RunID}).SignedOff)
			run = c.follow(run)
			assert.Equal(t, api.Succeeded, run.State)
			assert.Equal(t, api.Interventions{Total: 1, Confirmed: 1, Corrections: []api.Correction{}}, run.Interventions)
			assert.Equal(t, "asked in the chat", run.AuthorizedBy[0].Note)
		})
	}
}
