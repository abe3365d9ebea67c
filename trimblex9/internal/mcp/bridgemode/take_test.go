//go:build !race

package bridgemode

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/geom"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

// taken is the reply of scanner_take_station.
type taken struct {
	Done     bool
	TimedOut bool   `json:"timed_out"`
	JobID    string `json:"job_id"`
	ScanID   string `json:"scan_id"`
	Station  int
	Verdict  report.Verdict
	XYZ      [3]float64  `json:"xyz_m"`
	Walls    []wallBrief `json:"walls_seen"`
	Targets  []targetBrief
	Next     *nextSpot
	Notes    []string
}

func TestAVisitTakesFewCalls(t *testing.T) {
	t.Parallel()
	house := world.House()
	c := newChat(t, house, 0.35, mcpclient.Options{})
	c.OK("scanner_set_mission", c.in(args{"goal": "Scan the house", "kind": "exterior", "done_when": "All facades"}))
	calls, pictureBytes := 2, 0
	var promised *nextSpot
	var s taken
	isOpen := func(b targetBrief) bool { return b.Status == api.Open }
	for s.Station < 2 || slices.ContainsFunc(s.Targets, isOpen) {
		require.Less(t, s.Station, 7)
		result := c.OK("scanner_take_station", c.in(args{"timeout_s": 300}))
		calls++
		s = taken{}
		require.NoError(t, result.Decode(&s))
		require.True(t, s.Done && s.Verdict.Trusted(), result.Text())
		if promised != nil {
			assert.Less(t, promised.XY.Dist(geom.XY(s.XYZ[:2])), 1.0, "the spot was given in the project frame")
		}
		promised = s.Next
		for i, p := range result.Pictures {
			pictureBytes += len(p.Data)
			c.keep(fmt.Sprintf("%d-%d", s.Station, i), p)
		}
		if s.Station == 1 {
			require.Len(t, result.Pictures, 2, s.Notes)
			require.NotEmpty(t, s.Walls)
			c.enterFacades(house, s.ScanID)
			calls++
		}
	}
	require.Len(t, s.Targets, len(house.Walls))
	assert.True(t, get[signing](c, "scanner_ready_to_leave", c.in(args{"summary": "All are covered."})).SignedOff)
	calls++
	t.Logf("%d stations, %d calls, %d kB of pictures", s.Station, calls, pictureBytes/1000)
	assert.Less(t, pictureBytes, 250_000*s.Station)
	assert.Len(t, c.asked(), 2)
}

func (c *chat) holdAt(phase scannersim.Phase) {
	c.mock.Scanner.Set(func(conditions *scannersim.Conditions) { conditions.HoldAt = phase })
}

func (c *chat) domes() int { return len(get[[]api.Scan](c, "scanner_scans", c.in(args{}))) }

func TestRepeatingAStationNeverScansTwice(t *testing.T) {
	t.Parallel()
	c := newChat(t, world.Room(), 0.15, mcpclient.Options{})
	c.holdAt(scannersim.Sweeping)
	first := get[taken](c, "scanner_take_station", c.in(args{"timeout_s": 1}))
	require.True(t, first.TimedOut && !first.Done)

	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, _ = c.Call(ctx, "scanner_take_station", c.in(args{}))
	c.connect(mcpclient.Options{Answer: c.ask})
	assert.Equal(t, first.JobID, get[taken](c, "scanner_take_station", c.in(args{"timeout_s": 1})).JobID)

	c.holdAt("")
	require.Eventually(t, func() bool {
		return get[api.Job](c, "scanner_job", args{"job_id": first.JobID}).State == api.Succeeded
	}, time.Minute, 20*time.Millisecond)
	last := get[taken](c, "scanner_take_station", c.in(args{"timeout_s": 300}))
	assert.True(t, last.Done)
	assert.Equal(t, first.JobID, last.JobID)
	assert.Equal(t, 1, c.domes())

	assert.Equal(t, 2, get[taken](c, "scanner_take_station", c.in(args{"timeout_s": 300})).Station)
}

// abandonStation leaves a station whose call timed out, and whose scan has since ended.
func (c *chat) abandonStation() (jobID string) {
	c.holdAt(scannersim.Sweeping)
	jobID = get[taken](c, "scanner_take_station", c.in(args{"timeout_s": 1})).JobID
	c.holdAt("")
	require.Eventually(c.t, func() bool {
		return get[api.Job](c, "scanner_job", args{"job_id": jobID}).State == api.Succeeded
	}, time.Minute, 20*time.Millisecond)
	return jobID
}

func TestAnOldStationIsNeverPassedOffAsNew(t *testing.T) {
	c := quickChat(t)
	room := world.Room()
	take := c.in(args{"timeout_s": 300})
	old := c.abandonStation()
	c.mock.Scanner.MoveTripod(room.Stand(room.Spots[1], 2))
	assert.Regexp(t, "tripod has moved.*"+old, c.Fails("scanner_take_station", take))
	assert.Equal(t, 1, c.domes(), "nobody said that the tripod is in place")

	old = c.abandonStation()
	c.OK("scanner_wait_for_registration", take)
	assert.NotEqual(t, old, get[taken](c, "scanner_take_station", take).JobID, "the agent saw it end")

	old = c.abandonStation()
	later := get[api.Job](c, "scanner_start_scan", c.in(args{"mode": "STD_L0"}))
	require.Eventually(t, func() bool {
		return get[api.Job](c, "scanner_job", args{"job_id": later.JobID}).State.Final()
	}, time.Minute, 20*time.Millisecond)
	assert.NotEqual(t, old, get[taken](c, "scanner_take_station", take).JobID, "another scan came between")
}

func TestTheRegistrationIsNotDoneWhileItsDomeIsScanned(t *testing.T) {
	c := quickChat(t)
	c.holdAt(scannersim.Sweeping)
	c.OK("scanner_start_scan", c.in(args{"mode": "STD_L0"}))
	assert.False(t, get[waited](c, "scanner_wait_for_registration", c.in(args{"timeout_s": 1})).Done)
	c.holdAt("")
	assert.Contains(t, c.OK("scanner_wait_for_registration", c.in(args{"timeout_s": 300})).Text(), `"station":1`)
}

func TestAStationSaysWhatHoldsItUp(t *testing.T) {
	c := quickChat(t)
	c.mock.Scanner.Set(func(conditions *scannersim.Conditions) { conditions.CutDownload = true })
	assert.Eventually(t, func() bool {
		return strings.Contains(c.OK("scanner_take_station", c.in(args{"timeout_s": 1})).Text(), "waiting for the scanner")
	}, 30*time.Second, time.Millisecond)
}

func TestAMistypedTargetStartsNoScan(t *testing.T) {
	c := quickChat(t)
	c.OK("scanner_set_mission", c.in(args{"goal": "Scan the room", "kind": "room", "done_when": "Seen"}))
	assert.Contains(t, c.Fails("scanner_take_station", c.in(args{"target_id": "frnt"})), "No such target")
	assert.Zero(t, c.domes())
}

func TestAWrongAddressOrTokenSaysHowToFixIt(t *testing.T) {
	c := quickChat(t)
	c.config = configFor(t, strings.TrimSuffix(c.mock.URL, "/v1"), c.mock.AgentToken, "")
	c.connect(mcpclient.Options{})
	assert.Contains(t, c.Fails("scanner_status", nil), "ends in /v1")
	c.config = configFor(t, c.mock.URL, "/home/pi/x9-bridge/agent.token", "")
	c.connect(mcpclient.Options{})
	assert.Contains(t, c.Fails("scanner_status", nil), "not its path")
}

func TestAStoppedSweepIsNoStation(t *testing.T) {
	c := quickChat(t)
	c.holdAt(scannersim.Sweeping)
	started := get[taken](c, "scanner_take_station", c.in(args{"timeout_s": 1}))
	require.Eventually(
		t,
		func() bool { return c.mock.Scanner.Phase() == scannersim.Sweeping },
		time.Minute,
		time.Millisecond,
	)
	c.OK("scanner_cancel_job", args{"job_id": started.JobID})
	said := c.Fails("scanner_take_station", c.in(args{"timeout_s": 300}))
	assert.Regexp(t, "no station was taken.*only once the person says so", said)
}

func TestAStationNeedsPermission(t *testing.T) {
	c := quickChat(t)
	c.person(submitAsIs)
	assert.Contains(t, c.Fails("scanner_take_station", c.in(args{})), "did not allow")
	assert.Zero(t, c.domes())
}

func TestAWaitingStepShowsTheCallThatAnswersIt(t *testing.T) {
	c := quickChat(t)
	start := args{"recipe_id": "window-measurement", "inputs": args{"purpose": "blinds"}}
	run := get[api.Run](c, "scanner_start_run", c.in(start))
	note := get[waited](c, "scanner_wait_for_run", args{"run_id": run.RunID, "timeout_s": 300}).Note
	call := regexp.MustCompile(`(scanner_\w+) (\{.*\})\. The recipe`).FindStringSubmatch(note)
	require.NotNil(t, call, note)
	c.OK(call[1], strings.NewReplacer("LEFT", "10", "TOP", "10", "RIGHT", "30", "BOTTOM", "30").Replace(call[2]))
	assert.Contains(t, c.OK("scanner_recipe", args{"recipe_id": "window-measurement"}).Text(), "scanner_advance_run {")
}

func TestControlPutsAnExportInItsCoordinates(t *testing.T) {
	t.Parallel()
	room := world.Room()
	c := newChat(t, room, 0.15, mcpclient.Options{})
	origin := geom.Vec{X: 2_683_000, Y: 1_248_000, Z: 400}
	csv := "name;station;east;north;height\n"
	var s taken
	for i, spot := range room.Spots[:2] {
		tripod := room.Stand(spot, uint64(i+1))
		c.mock.Scanner.MoveTripod(tripod)
		s = get[taken](c, "scanner_take_station", c.in(args{"timeout_s": 300}))
		at := tripod.Pose.Shift.Add(origin)
		csv += fmt.Sprintf("CP%d;%d;%.4f;%.4f;%.4f\n", s.Station, s.Station, at.X, at.Y, at.Z)
	}
	fit := get[report.Control](c, "scanner_register", c.in(args{"control_csv": csv, "crs": "EPSG:2056"}))
	require.Equal(t, report.ControlAgrees, fit.Verdict, fit.Summary)
	assert.Contains(t, c.OK("scanner_minimap", c.in(args{})).Text(), "Control: Fitted to 2")

	job := get[api.Job](c, "scanner_export", args{"scan_id": s.ScanID, "format": "las", "frame": "control"})
	export := get[api.Export](c, "scanner_export_info", args{"export_id": c.finish(job).ExportID})
	assert.InDelta(t, origin.X, export.BoundsM.Min[0], 20)
	assert.InDelta(t, origin.Z, export.BoundsM.Min[2], 0.05, "the floor")

	c.OK("scanner_register", c.in(args{"undo": true}))
	assert.NotContains(t, c.OK("scanner_minimap", c.in(args{})).Text(), "Control")
}
