//go:build !race

package web_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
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

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/shared/testenv"
	"github.com/devicemcp/devicemcp/trimblex9/internal/api"
	"github.com/devicemcp/devicemcp/trimblex9/internal/bridge/web"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/bridgemock"
	"github.com/devicemcp/devicemcp/trimblex9/internal/sim/scannersim"
)

const patience = 90 * time.Second

// phone is a browser on the page of a bridge with a simulated scanner, and the agent at the other end.
type phone struct {
	*bridgemock.Mock
	t       *testing.T
	ctx     context.Context
	origin  string
	away    atomic.Bool
	project string
}

func newPhone(t *testing.T, options scannersim.Options, projectName string) *phone {
	browser := testenv.Program(t, "chromium")
	options.Speed, options.Empty = 400, true
	mock, err := bridgemock.Start(options, "test")
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, mock.Close()) })
	p := &phone{Mock: mock, t: t}

	target, err := url.Parse(strings.TrimSuffix(mock.URL, "/v1"))
	require.NoError(t, err)
	mux, proxy := http.NewServeMux(), httputil.NewSingleHostReverseProxy(target)
	mux.Handle("/ui/", web.Handler())
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		assert.NotContains(t, r.URL.String(), mock.PersonToken)
		if p.away.Load() {
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	p.origin = server.URL

	// The browser can reach loopback and nothing else.
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(
		chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(browser),
		chromedp.NoSandbox,
		chromedp.WSURLReadTimeout(patience),
		chromedp.Flag(
			"host-resolver-rules",
			"MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		),
		chromedp.Flag("no-proxy-server", true),
	)...)
	t.Cleanup(stop)
	p.ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	require.NoError(
		t,
		chromedp.Do(
			p.ctx,
			chromedp.EmulateViewport(390, 844, chromedp.EmulateScale(2), chromedp.EmulateMobile),
			chromedp.Navigate(p.origin+"/ui/"),
		),
	)
	p.project = ask[api.Project](p, "POST /projects", api.ProjectRequest{Name: projectName}).ProjectID
	return p
}

// ask makes a request as the agent.
func ask[T any](p *phone, route string, body any) (reply T) {
	p.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	data, err := json.Marshal(body)
	require.NoError(p.t, err)
	request, err := http.NewRequestWithContext(p.t.Context(), method, p.URL+path, bytes.NewReader(data))
	require.NoError(p.t, err)
	request.Header.Set("Authorization", "Bearer "+p.AgentToken)
	response, err := http.DefaultClient.Do(request)
	require.NoError(p.t, err)
	defer response.Body.Close()
	data, err = io.ReadAll(response.Body)
	require.NoError(p.t, err)
	require.Less(p.t, response.StatusCode, 300, "%s: %s", route, data)
	require.NoError(p.t, json.Unmarshal(data, &reply))
	return reply
}

// await asks until the reply is as wanted.
func await[T any](p *phone, route string, wanted func(T) bool) T {
	p.t.Helper()
	for end := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		reply := ask[T](p, route, nil)
		if wanted(reply) {
			return reply
		}
		require.True(p.t, time.Now().Before(end), "%s: %+v", route, reply)
	}
}

func (p *phone) awaitJob(job api.Job) api.Job {
	p.t.Helper()
	return await(p, "GET /jobs/"+job.JobID, func(j api.Job) bool { return j.State.Final() })
}

func (p *phone) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	require.NoError(p.t, chromedp.Do(ctx, steps...))
}

func evaluate[T any](p *phone, script string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	require.NoError(p.t, err)
	return value
}

// until waits for an expression to be true, also across a reload.
func (p *phone) until(script string) {
	p.t.Helper()
	for end := time.Now().Add(patience); ; time.Sleep(50 * time.Millisecond) {
		if ok, _ := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("Boolean("+script+")")); ok {
			return
		}
		if time.Now().After(end) {
			require.FailNow(p.t, "never true: "+script, evaluate[string](p, "document.body.innerText"))
		}
	}
}

func (p *phone) see(text string) {
	p.t.Helper()
	p.until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

// tap presses the middle of the first control with this text, once it can be pressed.
func (p *phone) tap(text string) {
	p.t.Helper()
	p.until(fmt.Sprintf(`(() => {
		const control = [...document.querySelectorAll('button, a, summary')].find(c => c.checkVisibility() && c.innerText.startsWith(%q));
		control?.scrollIntoView({block: 'center'});
		const box = control?.getBoundingClientRect();
		window.spot = box && [box.x + box.width / 2, box.y + box.height / 2];
		const loading = document.querySelector('#asks .picture:not(:has(img))');
		return box && !control.disabled && !loading?.checkVisibility() && control.contains(document.elementFromPoint(...spot));
	})()`, text))
	spot := evaluate[[2]float64](p, "spot")
	p.do(chromedp.MouseClickXY(spot[0], spot[1]))
}

func (p *phone) fill(selector, text string) {
	p.t.Helper()
	p.until(fmt.Sprintf("document.querySelector(%q)?.checkVisibility() && !document.querySelector('[inert]')", selector))
	evaluate[string](p, fmt.Sprintf("document.querySelector(%q).value = ''", selector))
	p.do(chromedp.SendKeys(chromedp.CSS(selector), text))
}

func (p *phone) signIn(token string) {
	p.t.Helper()
	p.fill("#token", token)
	p.tap("Sign in")
}

// look waits for the pictures, checks that the page fits the screen, and saves it if WEB_SCREENSHOTS names a folder.
func (p *phone) look(name string) {
	p.t.Helper()
	p.until(`[...document.querySelectorAll('.picture')].every(frame => {
		const loaded = !frame.checkVisibility() || frame.querySelector('img')?.naturalWidth;
		if (!loaded) frame.scrollIntoView();
		return loaded;
	}) && !document.querySelector('[inert]')`)
	assert.LessOrEqual(p.t, evaluate[int](p, "scrollTo(0, 0), document.documentElement.scrollWidth"), 390, name)
	if dir := os.Getenv("WEB_SCREENSHOTS"); dir != "" {
		png, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
		require.NoError(p.t, err)
		require.NoError(p.t, os.WriteFile(filepath.Join(dir, name+".png"), png, 0o600))
	}
}
