//go:build desktop

package main_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
	"github.com/devicemcp/devicemcp/shared/mcpclient"
)

// A second server plays the person, at a browser on their own desktop.
func TestThePersonSignsInThroughTheWatchPage(t *testing.T) {
	agent := headless(t, mcpclient.Options{})
	agent.openAsk()
	ok := agent.element("button", "OK").Region.Center()

	person := attach(t, xtest.StartSize(t, 1280, 800))
	person.x.Chromium(t, agent.watch(), "--window-size=1280,800", "--window-position=0,0")
	person.x.AwaitWindow(t, "the agent's desktop")
	press := func(name string) {
		xtest.Await(t, name, func() bool { return !person.element("button", name).Disabled })
		person.do("mouse_click", `{"ref": %q}`, person.element("button", name).Ref)
	}
	person.element("", "app_open: ok")

	press("Take over")
	person.element("button", "Hand back")
	assert.Contains(t, agent.Fails("screenshot", nil), "TAKEN_OVER")
	xtest.Await(t, "the keyboard", func() bool { return person.element("", "Keyboard and mouse").Focused })
	person.x.Run(t, "xdotool", "type", "Se-cret!x")
	person.x.Run(t, "xdotool", "key", "BackSpace")
	person.do("window_list", `{}`)
	person.do("clipboard_paste", `{"text": " pästed"}`)
	picture := person.element("", "The private desktop, live").Region
	scale := picture.Width / 1280
	person.do("mouse_click", `{"x": %g, "y": %g}`, picture.X+ok.X*scale, picture.Y+ok.Y*scale)
	assert.Equal(t, "Se-cret! pästed", agent.answer())

	press("Hand back")
	person.element("button", "Take over")
	agent.do("screenshot", `{}`)
	press("Stop")
	person.element("button", "Resume")
	assert.Contains(t, agent.Fails("screenshot", nil), "KILL_SWITCH")
}

// restless stands before a viewer. It has each request for a frame answered at once, as
// for a screen that never rests, and keeps the place of each press of a button.
func restless(t *testing.T, viewer string) (address string, presses <-chan desktop.Point) {
	target, err := url.Parse(viewer)
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: target.Scheme, Host: target.Host})
	points := make(chan desktop.Point, 1000)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path.Base(r.URL.Path) != "input" {
			r.URL.RawQuery = ""
			proxy.ServeHTTP(w, r)
			return
		}
		var event struct {
			Kind string
			desktop.Point
		}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&event))
		if event.Kind == "down" && len(points) < cap(points) {
			points <- event.Point
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + target.Path, points
}

func TestAClickOnTheWatchPageKeepsItsPlaceWhileFramesArrive(t *testing.T) {
	const clicks = 100
	const scrollBar = 20 // pixels, by which the picture may narrow after it was measured
	agent := headless(t, mcpclient.Options{})
	agent.openAsk()
	address, presses := restless(t, agent.watch())
	status, _ := fetch(t, http.MethodPost, address+"take-over", "")
	require.Equal(t, http.StatusOK, status)

	person := attach(t, xtest.StartSize(t, 1280, 800))
	person.x.Chromium(t, address, "--window-size=1280,800", "--window-position=0,0")
	person.x.AwaitWindow(t, "the agent's desktop")
	person.element("button", "Hand back")
	middle := person.element("", "The private desktop, live").Region.Center()
	person.OK("mouse_move", middle)
	xtest.Await(t, "enough presses", func() bool { // of so quick a run, not all reach the page
		person.x.Run(t, "xdotool", "click", "--repeat", "20", "--delay", "10", "1")
		return len(presses) >= clicks
	})
	for range clicks {
		require.InDelta(t, 1280/2, (<-presses).X, scrollBar)
	}
}

func TestPrivateAppsDoNotHandOverToThePersonsCopy(t *testing.T) {
	// Each keeps to its default profile, by which a second copy finds the first.
	for name, command := range map[string]func(*xtest.Desktop, string) []string{
		"chromium": func(x *xtest.Desktop, file string) []string {
			isProfile := func(flag string) bool { return strings.HasPrefix(flag, "--user-data-dir") }
			return slices.DeleteFunc(x.ChromiumCommand(t, file), isProfile)
		},
		"writer": func(x *xtest.Desktop, file string) []string { return x.OfficeCommand(t, "--writer", file) },
	} {
		t.Run(name, func(t *testing.T) {
			s := small(t, privately)
			page := func(title string) string { return s.x.Write(t, title+".html", "<title>"+title+"</title>text") }
			persons := command(s.x, page("persons"))
			s.x.Spawn(t, persons[0], persons[1:]...)
			s.x.AwaitWindow(t, "persons")
			s.x.Install(t, "Second", command(s.x, page("agents"))...)
			s.do("app_open", `{"app": "Second", "wait_for_window": false}`)
			xtest.Await(t, "the agent's own window", func() bool {
				return slices.ContainsFunc(s.windows(), func(w perceive.Window) bool { return strings.Contains(w.Title, "agents") })
			})
			assert.NotContains(t, fmt.Sprint(s.windows()), "persons")
			assert.NotContains(t, s.x.Run(t, "xwininfo", "-root", "-tree"), "agents")
		})
	}
}
