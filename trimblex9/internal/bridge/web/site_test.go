//go:build !race

package web_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/bridgemock"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
)

const patience = 90 * time.Second

// site is a bridge with a simulated scanner and one project, behind a link whose faults a test chooses.
type site struct {
	*bridgemock.Mock
	t       *testing.T
	origin  string // of the link
	project string
	fault   atomic.Pointer[fault]
}

// fault handles a request in the link's place. It may pass it on to the bridge.
type fault func(w http.ResponseWriter, r *http.Request, bridge http.Handler)

func newSite(t *testing.T, options scannersim.Options, projectName string) *site {
	t.Parallel()
	options.Speed = 400
	options.Empty = true
	if options.World == nil {
		options.Density = 0.05
	}
	mock, err := bridgemock.Start(options, "test")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, mock.Close()) })
	s := &site{Mock: mock, t: t}

	target, err := url.Parse(strings.TrimSuffix(mock.URL, "/v1"))
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	link := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.NotContains(t, r.URL.String(), mock.PersonToken)
		if f := s.fault.Load(); f != nil {
			(*f)(w, r, proxy)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(link.Close)
	s.origin = link.URL
	s.project = s.newProject(projectName)
	return s
}

// breaks applies a fault to the requests whose "METHOD /path" has some text, until mend.
func (s *site) breaks(text string, f fault) {
	s.fault.Store(new(fault(func(w http.ResponseWriter, r *http.Request, bridge http.Handler) {
		if strings.Contains(r.Method+" "+r.URL.Path, text) {
			f(w, r, bridge)
		} else {
			bridge.ServeHTTP(w, r)
		}
	})))
}

func (s *site) mend() { s.fault.Store(nil) }

func drop(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

// hang answers nothing until the link's fault is changed.
func (s *site) hang(_ http.ResponseWriter, r *http.Request, _ http.Handler) {
	for f := s.fault.Load(); f != nil && f == s.fault.Load() && r.Context().Err() == nil; {
		time.Sleep(20 * time.Millisecond)
	}
	panic(http.ErrAbortHandler)
}

func loseReply(_ http.ResponseWriter, r *http.Request, bridge http.Handler) {
	bridge.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}

// ask makes a request as the agent.
func ask[T any](s *site, route string, body any) T {
	s.t.Helper()
	return askAs[T](s, s.AgentToken, route, body)
}

func askAs[T any](s *site, token, route string, body any) (reply T) {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	data, err := json.Marshal(body)
	require.NoError(s.t, err)
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, bytes.NewReader(data))
	require.NoError(s.t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(s.t, err)
	defer response.Body.Close()
	data, err = io.ReadAll(response.Body)
	require.NoError(s.t, err)
	require.Less(s.t, response.StatusCode, 300, "%s: %s", route, data)
	if len(data) > 0 {
		require.NoError(s.t, json.Unmarshal(data, &reply))
	}
	return reply
}

// await asks until the reply is as wanted.
func await[T any](s *site, route string, wanted func(T) bool) T {
	s.t.Helper()
	for end := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		reply := ask[T](s, route, nil)
		if wanted(reply) {
			return reply
		}
		require.True(s.t, time.Now().Before(end), "%s: %+v", route, reply)
	}
}

func (s *site) awaitJob(job api.Job) api.Job {
	s.t.Helper()
	return await(s, "GET /jobs/"+job.JobID, func(j api.Job) bool { return j.State.Final() })
}

func (s *site) newProject(name string) string {
	return ask[api.Project](s, "POST /projects", api.ProjectRequest{Name: name}).ProjectID
}

func (s *site) dome(note string) api.ScanRequest {
	return api.ScanRequest{ProjectID: s.project, Kind: api.FullDome, Mode: "STD_L0", Note: note}
}

func (s *site) requestDome(note string) api.Job { return ask[api.Job](s, "POST /scans", s.dome(note)) }

func (s *site) holdAt(phase scannersim.Phase) {
	s.Scanner.Set(func(c *scannersim.Conditions) { c.HoldAt = phase })
}

func (s *site) grants() []api.Grant { return ask[[]api.Grant](s, "GET /grants", nil) }

// another returns the token of a second person.
func (s *site) another(name string, role api.Role) string {
	offer := askAs[api.Pairing](s, s.PersonToken, "POST /pairings", api.PairingRequest{Name: name, Role: role})
	token := strings.Repeat(name, 32)
	ask[api.Phone](s, "POST /phones", api.PhoneRequest{Code: offer.Code, Token: token})
	return token
}

// startRun starts a recipe that has these steps, and returns the run's path.
func (s *site) startRun(steps string) string {
	require.NoError(s.t, os.MkdirAll(s.RecipeDir, 0o700))
	recipe := "id = 'walk'\ntitle = 'Walk round'\nversion = 1\n" + steps
	require.NoError(s.t, os.WriteFile(filepath.Join(s.RecipeDir, "walk.toml"), []byte(recipe), 0o600))
	return "/runs/" + ask[api.Run](s, "POST /runs", api.RunRequest{RecipeID: "walk", ProjectID: s.project}).RunID
}

func (s *site) awaitRun(run string) api.Run {
	s.t.Helper()
	return await(s, "GET "+run, func(r api.Run) bool { return r.State.Final() })
}
