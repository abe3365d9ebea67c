package direct_test

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/audit"
	"github.com/devicemcp/devicemcp/shared/filedir"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
	"github.com/devicemcp/devicemcp/shared/mcptest"
	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/trimblex9/internal/mcp/direct"
	"github.com/devicemcp/devicemcp/trimblex9/internal/scanner"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
)

type object = map[string]any

// rig is a server with a simulator behind it.
type rig struct {
	*mcptest.Client
	t       *testing.T
	sim     *scannersim.Served
	dir     string
	project scanner.Project
}

func connect(t *testing.T, c direct.Config, options mcpclient.Options) (*mcptest.Client, string) {
	c.StateDir = t.TempDir()
	c.Downloads, c.Audit = filedir.New(t.TempDir()), audit.New(filepath.Join(t.TempDir(), "audit.jsonl"))
	return mcptest.Connect(t, direct.New(c), options), c.Downloads.Path()
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	sim, err := scannersim.Start(scannersim.Options{Speed: 1000, Density: 0.03})
	require.NoError(t, err)
	r := &rig{t: t, sim: sim}
	r.Client, r.dir = connect(
		t,
		direct.Config{Base: sim.URL, Actuation: true, Simulator: &direct.Simulator{Speed: 50, Close: sim.Close}},
		mcpclient.Options{},
	)
	r.project = mcptest.Get[[]scanner.Project](r.Client, "scanner_projects", nil)[0]
	return r
}

func (r *rig) dome(more ...any) object {
	args := object{"project_name": r.project.Name, "project_uuid": r.project.UUID, "scan_mode": "STD_L0"}
	for i := 0; i < len(more); i += 2 {
		args[fmt.Sprint(more[i])] = more[i+1]
	}
	return args
}

func (r *rig) holdAt(phase scannersim.Phase) {
	r.sim.Set(func(c *scannersim.Conditions) { c.HoldAt = phase })
}

func (r *rig) await(phase scannersim.Phase) {
	require.Eventually(r.t, func() bool { return r.sim.Phase() == phase }, time.Minute, time.Millisecond)
}

// launchUntil starts a dome that stops in a phase, and returns its task's UUID.
func (r *rig) launchUntil(phase scannersim.Phase, more ...any) string {
	r.holdAt(phase)
	task := mcptest.Get[scanner.Task](r.Client, "scanner_launch_scan", r.dome(more...))
	r.await(phase)
	return task.UUID
}

type record struct {
	ID, ScanFileID, NbPoints int
	ScanUUID, File, Project  string
}

type waited struct {
	Done     bool
	TimedOut bool `json:"timed_out"`
	Last     *struct{ Percent float64 }
	Outcome  scanner.Outcome
	Scan     record
}

func (r *rig) wait() waited { return mcptest.Get[waited](r.Client, "scanner_wait_for_scan", nil) }

func (r *rig) scans() []record { return mcptest.Get[[]record](r.Client, "scanner_scans", nil) }

func (r *rig) scan() record {
	r.OK("scanner_launch_scan", r.dome())
	return r.wait().Scan
}

func (r *rig) read(name string) []byte {
	data, err := os.ReadFile(filepath.Join(r.dir, name))
	require.NoError(r.t, err)
	return data
}

// stub serves fixed replies by path.
func stub(t *testing.T, handler http.HandlerFunc) *mcptest.Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	c, _ := connect(t, direct.Config{Base: server.URL + "/", Actuation: true}, mcpclient.Options{})
	return c
}

func TestToolList(t *testing.T) {
	mcptest.Eras(t, func(t *testing.T, options mcpclient.Options) {
		c, _ := connect(t, direct.Config{Base: "http://" + testenv.DeadAddress(t), Actuation: true}, options)
		mcptest.Sweep(t, c)
		mcptest.Snapshot(t, c, "testdata/tools")
		mcptest.Contract(t, c, "trimblex9-direct.tools.json", "scanner_wait_for_scan.timeout_s")
	})
}

func TestReadOnlyOffersAndMentionsNoAction(t *testing.T) {
	c, _ := connect(t, direct.Config{Base: "http://" + testenv.DeadAddress(t)}, mcpclient.Options{})
	assert.Len(t, c.List(), 14)
	const actions = `scanner_(launch|cancel|delete|create)`
	assert.NotRegexp(t, actions, c.Server.Instructions)
	for _, tool := range c.List() {
		assert.NotRegexp(t, actions, tool.Name+tool.Description+string(tool.InputSchema))
	}
	assert.Contains(t, c.Fails("scanner_status", nil), "instrument unreachable (ConnectError: ")
}

func TestSecretsAreMaskedEverywhere(t *testing.T) {
	c := stub(t, func(w http.ResponseWriter, r *http.Request) {
		const secrets = `{"z":1.50,"wifi":[{"KEY":"hunter2"` +
			`,"isFactoryKey":true,"psk":""}],"token":["hunter2"],"passwords":["hunter2"]}`
		switch r.URL.Path {
		case "/errors":
			http.Error(w, secrets, http.StatusInternalServerError)
		case "/projects":
			http.Error(w, `oops {"passphrase": "hunter2`, http.StatusBadGateway)
		default:
			fmt.Fprint(w, secrets)
		}
	})
	assert.Equal(
		t,
		`{"z":1.50,"wifi":[{"KEY":"***","isFactoryKey":true,"psk":""}],"token":["***"],"passwords":["***"]}`,
		c.OK("scanner_status", nil).Text(),
	)
	assert.Regexp(t, `^HTTP 500 from http://.*/errors: \{"z"`, c.Fails("scanner_errors", nil))
	assert.NotContains(
		t,
		c.Fails("scanner_errors", nil)+c.Fails("scanner_projects", nil)+c.OK("scanner_scan_modes", nil).Text(),
		"hunter2",
	)
}

func TestOddRepliesGetTheirErrorTexts(t *testing.T) {
	c := stub(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/status":
			fmt.Fprint(w, "<html>")
		case "/scans":
			fmt.Fprint(w, `{"scans":[]}`)
		case "/tasks":
			fmt.Fprint(w, `[{"taskUUID":"t"}]`)
		case "/errors":
			http.Redirect(w, r, "/tasks", http.StatusFound)
		default:
			_, _ = w.Write(bytes.Repeat([]byte(" "), 33<<20))
		}
	})
	assert.Contains(t, c.Fails("scanner_status", nil), "instrument sent a response that is not JSON (")
	assert.Contains(t, c.Fails("scanner_scans", nil), "invalid value (TypeError: ")
	assert.Contains(t, c.Fails("scanner_errors", nil), "HTTP 302 from ")
	assert.Contains(t, c.Fails("scanner_projects", nil), "over 32 MiB")
	assert.JSONEq(
		t,
		`[{"id":null,"taskUUID":"t","type":null,"state":null,"percent":null,"scanID":null,"exitResult":null}]`,
		c.OK("scanner_tasks", nil).Text(),
	)
	assert.Contains(t, c.Fails("scanner_cancel_task", object{"task_uuid": "t"}), "without an id")
}

func TestRefusedLaunchesSendNothing(t *testing.T) {
	r := newRig(t)
	area := func(deltaHA, startVA, deltaVA float64) object {
		return r.dome("start_ha", -1, "delta_ha", deltaHA, "start_va", startVA, "delta_va", deltaVA)
	}
	assert.Equal(t, "delta_ha must be in (0, 2π]", r.Fails("scanner_launch_area_scan", area(7, 1, 1)))
	assert.Equal(
		t,
		"need 0 <= start_va and 0 < delta_va with start_va + delta_va <= π",
		r.Fails("scanner_launch_area_scan", area(1, 3, 1)),
	)
	assert.Equal(t, "project_uuid 'x' is not a UUID", r.Fails("scanner_launch_scan", r.dome("project_uuid", "x")))
	assert.Contains(
		t,
		r.Fails("scanner_launch_scan", r.dome("project_name", "other")),
		"no project with that project_name AND project_uuid",
	)
	assert.Equal(
		t,
		"unknown scan_mode 'L9'; valid: STD_L0, STD_L1, STD_L2, HS_L1",
		r.Fails("scanner_launch_scan", r.dome("scan_mode", "L9")),
	)
	for want, fault := range map[string]func(*scannersim.Conditions){
		"battery is at 9%": func(c *scannersim.Conditions) { c.Battery = 9 },
		"card is missing":  func(c *scannersim.Conditions) { c.NoCard = true },
		"has 40 MB free":   func(c *scannersim.Conditions) { c.FreeBytes = 40e6 },
		"cannot level":     func(c *scannersim.Conditions) { c.CannotLevel = true },
	} {
		var before scannersim.Conditions
		r.sim.Set(func(c *scannersim.Conditions) { before = *c; fault(c) })
		assert.Contains(t, r.Fails("scanner_launch_scan", r.dome()), want)
		r.sim.Set(func(c *scannersim.Conditions) { *c = before })
	}
	r.sim.MoveTripod(r.sim.World().Stand(r.sim.World().Spots[1], 2))
	assert.Contains(t, r.Fails("scanner_launch_area_scan", area(1, 1, 1)), "has been moved")
	assert.Zero(t, r.sim.Launches())
}

func TestConcurrentLaunchesStartOneScan(t *testing.T) {
	r := newRig(t)
	r.holdAt(scannersim.Levelling)
	texts := make(chan string, 5)
	var calls sync.WaitGroup
	for range cap(texts) {
		calls.Go(func() { texts <- r.Try("scanner_launch_scan", r.dome()).Text() })
	}
	calls.Wait()
	for range cap(texts) {
		assert.Regexp(t, `"taskUUID"|^instrument is busy: scan \S+ \(initializing\)\. Wait with`, <-texts)
	}
	assert.Equal(t, 1, r.sim.Launches())
	assert.Contains(t, r.Fails("scanner_delete_project", object{"project_uuid": r.project.UUID}), "instrument is busy")
}

func TestMismatchedEchoIsStoppedOrSaidToRunOn(t *testing.T) {
	r := newRig(t)
	r.sim.Set(func(c *scannersim.Conditions) { c.IgnoreScan, c.HoldAt = true, scannersim.Levelling })
	assert.Equal(
		t,
		`instrument did not accept the request as sent (sent vs echoed: colorMode: "OFF" vs "ON", scanMode: "HS_L1" `+
			`vs "STD_L0"); cancelled its task (HTTP 200)`,
		r.Fails("scanner_launch_scan", r.dome("scan_mode", "HS_L1")),
	)
	assert.Equal(t, scanner.NothingFiled, r.wait().Outcome)

	r.sim.Set(func(c *scannersim.Conditions) { c.RefuseCancel = true })
	text := r.Fails("scanner_launch_scan", r.dome())
	assert.Contains(t, text, "did not accept the request as sent")
	assert.Contains(t, text, "cancel refused (HTTP 500)), so THE SCANNER IS STILL MOVING")
}

func TestLostLaunchReplyFindsTheRunningScan(t *testing.T) {
	r := newRig(t)
	r.sim.Set(func(c *scannersim.Conditions) { c.LoseLaunch = true })
	uuid := r.launchUntil(scannersim.Sweeping)
	assert.Equal(t, uuid, mcptest.Get[[]scanner.Task](r.Client, "scanner_tasks", nil)[0].UUID)
	assert.Equal(t, 1, r.sim.Launches())
}

func TestWaitSaysWhatWasFiled(t *testing.T) {
	r := newRig(t)
	assert.Equal(t, waited{Done: true, Outcome: scanner.NoneSeen}, r.wait())

	r.launchUntil(scannersim.Colouring, "color", true)
	during := mcptest.Get[waited](r.Client, "scanner_wait_for_scan", `{"timeout_s": -5}`)
	assert.True(t, during.TimedOut && !during.Done && during.Last != nil, during)
	r.holdAt("")
	whole := r.wait()
	assert.Equal(t, scanner.Whole, whole.Outcome)
	assert.Equal(t, "example/2.tzf", whole.Scan.File)

	uuid := r.launchUntil(scannersim.Levelling)
	r.OK("scanner_cancel_task", object{"task_uuid": strings.ToUpper(uuid)})
	assert.Equal(t, scanner.NothingFiled, r.wait().Outcome)

	uuid = r.launchUntil(scannersim.Sweeping)
	r.sim.Set(func(c *scannersim.Conditions) { c.Speed = 0 })
	r.OK("scanner_cancel_task", object{"task_uuid": uuid})
	assert.Contains(t, r.Fails("scanner_launch_scan", r.dome()), "already cancelled")
	r.sim.Set(func(c *scannersim.Conditions) { c.Speed = 1000 })
	partial := r.wait()
	assert.Equal(t, scanner.Partial, partial.Outcome)
	assert.Equal(t, "example/3.tzf", partial.Scan.File)
	assert.Less(t, partial.Scan.NbPoints, whole.Scan.NbPoints*3/4)
	assert.Equal(t, "no running task 'x'; see scanner_tasks", r.Fails("scanner_cancel_task", object{"task_uuid": "x"}))
}

func TestCancelDuringThePhotosSaysSo(t *testing.T) {
	r := newRig(t)
	uuid := r.launchUntil(scannersim.Colouring, "color", true)
	r.OK("scanner_wait_for_scan", `{"timeout_s": 1}`)
	r.OK("scanner_cancel_task", object{"task_uuid": uuid})
	assert.Equal(t, scanner.NoColour, r.wait().Outcome)
}

func TestScanCancelledByAnotherIsNeverCalledWhole(t *testing.T) {
	r := newRig(t)
	uuid := r.launchUntil(scannersim.Sweeping)
	_, err := scanner.New(r.sim.URL, "").Cancel(t.Context(), uuid)
	require.NoError(t, err)
	assert.Equal(t, scanner.Partial, r.wait().Outcome)
}

func TestWaitRidesOutFailedLooksAndAwaitsTheFollowUp(t *testing.T) {
	const colour = `[{"type":"scan","taskUUID":"t","percentage":0.5,"scanRequest":{"colorMode":"ON"}}]`
	script := make(chan string, 6)
	for _, reply := range []string{colour, "lost", "lost", colour, "[]", `[{"type":"other"}]`} {
		script <- reply
	}
	close(script)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := ""
		if r.URL.Path == "/tasks" {
			reply = <-script
		}
		fmt.Fprint(w, cmp.Or(reply, "[]"))
	}))
	defer server.Close()
	c, _ := connect(
		t,
		direct.Config{Base: server.URL, Simulator: &direct.Simulator{Speed: 5, Close: func() {}}},
		mcpclient.Options{},
	)
	assert.Contains(t, c.OK("scanner_wait_for_scan", `{"poll_s":0}`).Text(), `"done":true`)
	assert.Empty(t, script)
}

func TestProjectsAreChecked(t *testing.T) {
	r := newRig(t)
	made := mcptest.Get[scanner.Project](r.Client, "scanner_create_project", object{"project_name": "Old barn"})
	assert.Len(t, made.UUID, 36)
	assert.Contains(t, r.Fails("scanner_create_project", object{"project_name": "OLD BARN"}), "exists already")
	assert.Contains(
		t,
		r.Fails("scanner_create_project", object{"project_name": "b", "project_uuid": made.UUID}),
		"exists already",
	)
	assert.Contains(t, r.Fails("scanner_create_project", object{"project_name": "a/b"}), "cannot name a project")
	assert.Contains(
		t,
		r.Fails("scanner_create_project", object{"project_name": "b", "project_uuid": "1"}),
		"is not a UUID",
	)

	assert.Contains(t, r.OK("scanner_delete_project", object{"project_uuid": r.project.UUID}).Text(), `"id_at_delete":0`)
	assert.Empty(t, r.scans())
	assert.Equal(t, "no project with projectUUID 'x'", r.Fails("scanner_delete_project", object{"project_uuid": "x"}))
}

func TestServersThatDeleteAtOnceTakeTheRightScans(t *testing.T) {
	r := newRig(t)
	r.scan()
	r.scan()
	kept := r.scan()
	lock := filepath.Join(t.TempDir(), "lock")
	var calls sync.WaitGroup
	for _, scan := range r.scans()[:3] {
		server, _ := connect(t, direct.Config{Base: r.sim.URL, Actuation: true, LockPath: lock}, mcpclient.Options{})
		calls.Go(func() { assert.False(t, server.Try("scanner_delete_scan", object{"scan_uuid": scan.ScanUUID}).IsError) })
	}
	calls.Wait()
	require.Len(t, r.scans(), 1)
	assert.Equal(t, kept.ScanUUID, r.scans()[0].ScanUUID)

	r.sim.Set(func(c *scannersim.Conditions) { c.IgnoreDelete = true })
	assert.Equal(
		t,
		"delete of "+kept.ScanUUID+" not confirmed; re-check scans before retrying",
		r.Fails("scanner_delete_scan", object{"scan_uuid": kept.ScanUUID}),
	)
}

func TestRunningBridgeKeepsTheScanner(t *testing.T) {
	c, _ := connect(
		t,
		direct.Config{
			Base:          "http://" + testenv.DeadAddress(t),
			Actuation:     true,
			BridgeRunning: func(context.Context) bool { return true },
		},
		mcpclient.Options{},
	)
	assert.Contains(t, c.Fails("scanner_delete_scan", object{"scan_uuid": "x"}), "the bridge is running")
}
