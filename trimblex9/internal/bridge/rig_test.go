package bridge_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/config"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/options"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/token"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/world"
	"github.com/devicemcp/devicemcp/trimblex9/internal/survey/report"
)

const poll = 10 * time.Millisecond

// wire is the link to a simulated scanner, on which a test counts, drops or answers requests.
type wire struct {
	sim             *scannersim.Sim
	url             string
	launches, stops atomic.Int32
	offline         atomic.Bool
	rule            atomic.Pointer[rule]
}

type rule struct {
	prefix string
	answer http.HandlerFunc
}

func newWire(t testing.TB, options scannersim.Options) *wire {
	w := &wire{sim: scannersim.New(options)}
	server := httptest.NewServer(w)
	w.url = server.URL + scannersim.Prefix
	t.Cleanup(w.sim.Close)
	t.Cleanup(server.Close)
	return w
}

func (w *wire) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	if w.offline.Load() {
		panic(http.ErrAbortHandler)
	}
	route := r.Method + " " + strings.TrimPrefix(r.URL.Path, scannersim.Prefix)
	if route == "POST /scans" {
		w.launches.Add(1)
	} else if strings.HasPrefix(route, "DELETE /tasks/") {
		w.stops.Add(1)
	}
	if rule := w.rule.Load(); rule != nil && rule.answer != nil && strings.HasPrefix(route, rule.prefix) {
		rule.answer(out, r)
		return
	}
	w.sim.ServeHTTP(out, r)
}

// on answers the routes that start with prefix, in place of the last rule.
func (w *wire) on(prefix string, answer http.HandlerFunc) { w.rule.Store(&rule{prefix, answer}) }

// reports replaces the scanner's status.
func (w *wire) reports(status string) {
	w.on("GET /status", func(out http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(out, status) })
}

// direct is a request from another client.
func (w *wire) direct(route, body string) {
	method, path, _ := strings.Cut(route, " ")
	w.sim.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(method, scannersim.Prefix+path, strings.NewReader(body)))
}

func (w *wire) holdAt(phase scannersim.Phase) {
	w.sim.Set(func(c *scannersim.Conditions) { c.HoldAt = phase })
}

// freeze keeps every scan levelling until thaw.
func (w *wire) freeze() { w.holdAt(scannersim.Levelling) }

func (w *wire) thaw() { w.sim.Set(func(c *scannersim.Conditions) { c.HoldAt, c.Speed = "", speed }) }

// moveTo sets the tripod on one of the world's good spots.
func (w *wire) moveTo(spot int) {
	w.sim.MoveTripod(w.sim.World().Stand(w.sim.World().Spots[spot], uint64(spot)+1))
}

const speed = 2000

// rig is a bridge with a simulated scanner and the project "site".
type rig struct {
	t       testing.TB
	config  bridge.Config
	scanner *wire
	secrets map[api.Role]string
	project string
	url     atomic.Pointer[string]
	// start and stop run the bridge, in this process unless a test says otherwise.
	start, stop func()

	viewer, agent, otherAgent, person client
}

// newRig has a scanner so coarse that its scans cost next to nothing.
func newRig(t testing.TB, options ...func(*bridge.Config)) *rig {
	return newRigIn(t, world.Room(), 0.03, options...)
}

func newRigIn(t testing.TB, site *world.World, density float64, options ...func(*bridge.Config)) *rig {
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	r := prepareRig(t, site, density)
	for _, option := range options {
		option(&r.config)
	}
	r.start = r.startInProcess
	r.open()
	return r
}

func prepareRig(t testing.TB, site *world.World, density float64) *rig {
	r := &rig{
		t:       t,
		scanner: newWire(t, scannersim.Options{World: site, Speed: speed, Density: density, Empty: true}),
		secrets: map[api.Role]string{"unknown": "not a token that the bridge knows"},
	}
	r.config = bridge.Config{Settings: options.Defaults(), Tokens: token.Set{}, Version: "test"}
	s := &r.config.Settings
	s.Data, s.Base, s.PollMS = config.Path(t.TempDir()), r.scanner.url, int(poll/time.Millisecond)
	s.PhoneAddr = "127.0.0.1:0"
	for _, role := range []api.Role{api.Viewer, api.Agent, api.Worker, api.Operator, api.Admin} {
		r.secrets[role] = r.config.Tokens.Issue(api.Caller{Name: string(role), Role: role})
	}
	r.secrets["other"] = r.config.Tokens.Issue(api.Caller{Name: "other", Role: api.Agent})
	r.viewer, r.agent, r.otherAgent, r.person = r.as(api.Viewer), r.as(api.Agent), r.as("other"), r.as(api.Operator)
	return r
}

func (r *rig) open() {
	r.start()
	r.t.Cleanup(func() { r.stop() })
	r.project = call[api.Project](r.agent, "POST /projects", api.ProjectRequest{Name: "site"}).ProjectID
}

func (r *rig) startInProcess() {
	b, err := bridge.Open(r.config)
	require.NoError(r.t, err)
	server := httptest.NewServer(b.Handler())
	r.url.Store(&server.URL)
	r.stop = func() {
		server.CloseClientConnections()
		server.Close()
		assert.NoError(r.t, b.Close())
	}
}

func (r *rig) restart() {
	r.stop()
	r.start()
}

func (r *rig) as(role api.Role) client {
	return client{t: r.t, url: func() string { return *r.url.Load() }, token: r.secrets[role]}
}

func (r *rig) assertNoSecret(text string) {
	r.t.Helper()
	assert.NotContains(r.t, text, scannersim.Passphrase)
	for _, secret := range r.secrets {
		assert.NotContains(r.t, text, secret)
	}
}

func (r *rig) dome() api.ScanRequest {
	return api.ScanRequest{ProjectID: r.project, Kind: api.FullDome, Mode: "STD_L0"}
}

func (r *rig) area() api.ScanRequest {
	return api.ScanRequest{
		ProjectID: r.project,
		Kind:      api.Area,
		Mode:      "STD_L0",
		Window:    &api.Window{StartHA: 1, DeltaHA: 1, StartVA: 1, DeltaVA: 1},
	}
}

func (r *rig) request(c client, request api.ScanRequest) api.Job {
	r.t.Helper()
	return call[api.Job](c, "POST /scans", request)
}

// launch starts a scan on a frozen scanner, and returns once the scanner has it.
func (r *rig) launch(request api.ScanRequest) api.Job {
	r.t.Helper()
	return r.inPhase(r.request(r.person, request), "leveling")
}

// scan takes a scan and returns its id.
func (r *rig) scan(request api.ScanRequest) string {
	r.t.Helper()
	return r.person.job("POST /scans", request).ScanID
}

// uncachedScan takes an area scan, and removes the bridge's copy of it.
func (r *rig) uncachedScan() string {
	r.t.Helper()
	id := r.scan(r.area())
	require.NoError(r.t, os.Remove(r.cached(id + ".tzf")[0]))
	return id
}

// registered waits until the project's registration has ended with so many stations.
func (r *rig) registered(stations int) report.Registration {
	r.t.Helper()
	return until(r.viewer, "/projects/"+r.project+"/registration", func(g report.Registration) bool {
		return g.RegisteringJobID == nil && len(g.Stations) == stations
	})
}

// cached lists the cache's files whose names start with an id.
func (r *rig) cached(id string) []string {
	files, err := filepath.Glob(filepath.Join(string(r.config.Settings.Data), "cache", id+"*"))
	require.NoError(r.t, err)
	return files
}
