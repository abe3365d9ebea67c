//go:build desktop

package main_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/atspi"
	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
	"github.com/devicemcp/devicemcp/hands/internal/perceive"
)

// sluggish is a page that, once it is titled Ready, answers its browser three times a second.
const sluggish = `<!doctype html><meta charset="utf-8"><title>Loading</title>
	<button>Go</button><button disabled>Stop</button>
	<label><input type="checkbox" checked> Newsletter</label>
	<label>City <input value="Köln"></label>
	<input type="range" aria-label="Volume" min="1" max="9" value="4">
	<p style="position: relative"><button>Behind</button>
	<a href="#" style="position: absolute; inset: 0; background: red">Banner</a></p>
	<script>
	function block() {
		for (const end = Date.now() + 300; Date.now() < end;);
		requestAnimationFrame(() => setTimeout(block));
	}
	setTimeout(() => { document.title = "Ready"; block(); }, 2000);
	</script>`

func TestTheFirstSearchAndClickInASluggishPageAreRight(t *testing.T) {
	eachBrowser(t, sluggish, func(t *testing.T, s *session) {
		s.x.AwaitWindow(t, "Ready")
		var found perceive.Found
		require.NoError(t, s.do("find_element", `{"role": "button", "name": "Behind"}`).Decode(&found))
		require.Len(t, found.Elements, 1)
		behind := found.Elements[0]
		assert.Equal(t, new("Behind"), behind.Title)
		assert.Equal(t, []string{"AXPress"}, behind.Actions)
		assert.False(t, behind.Region.Empty())
		assert.Contains(t, s.Fails("mouse_click", fmt.Sprintf(`{"ref": %q}`, behind.Ref)), "covered")
	})
}

func (s *session) assertSeesSluggishWhole() {
	s.x.AwaitWindow(s.t, "Ready")
	outline := s.do("snapshot", `{}`).Text()
	for _, line := range []string{
		"page 'Ready'",
		"button 'Go'",
		"button 'Stop' disabled",
		"checkbox 'Newsletter' checked",
		"textfield 'City' = 'Köln'",
		"slider 'Volume' = '4'",
	} {
		assert.Contains(s.t, outline, line)
	}
}

func TestTheFirstSnapshotOfASluggishPageIsWhole(t *testing.T) {
	eachBrowser(t, sluggish, func(_ *testing.T, s *session) { s.assertSeesSluggishWhole() })

	t.Run("firefox after a page of its own", func(t *testing.T) {
		s := small(t)
		address := "file://" + s.x.Write(t, "page.html", sluggish)
		s.x.Publishing(t, s.x.FirefoxCommand(t, "about:support", address)...)
		s.x.AwaitWindow(t, "Troubleshooting")
		s.element("heading", "Troubleshooting")
		s.x.Run(t, "xdotool", "key", "ctrl+Tab")
		s.assertSeesSluggishWhole()
	})
}

// A page's field goes on claiming the focus after the address bar has taken it, so only
// the event tells. Reading without a pause makes that event come amid a reading.
func TestTheFocusIsFollowedFromAPasswordToTheAddressBar(t *testing.T) {
	s := small(t)
	app := desktop.App{PID: s.x.Chromium(t, "file://"+s.x.Write(t, "page.html", slowLogin)).PID()}
	elements := &atspi.Client{
		Session: desktop.Session{Env: s.x.Env()},
		Panes:   func(context.Context, int) ([]atspi.Pane, error) { return nil, nil },
	}
	t.Cleanup(elements.Close)
	awaitFocus := func(title string) {
		for deadline := time.Now().Add(xtest.Patience); ; {
			focus, err := elements.Focus(t.Context(), app, 0)
			require.NoError(t, err)
			if strings.HasPrefix(focus.Title, title) {
				return
			}
			require.True(t, time.Now().Before(deadline), "the focus seems to stay in %s", focus.Title)
		}
	}
	s.x.AwaitWindow(t, "Sign in")
	secret := s.element("", "Secret").Ref
	for range 10 {
		s.do("mouse_click", `{"ref": %q}`, secret)
		awaitFocus("Secret")
		key := s.x.Spawn(t, "xdotool", "key", "ctrl+l")
		awaitFocus("Address")
		key.Output(t)
	}
}

func TestAFieldIsFilledAfterTheAddressBarTookItsFocus(t *testing.T) {
	const page = `<!doctype html><title>Form</title><input aria-label="City" oninput="document.title = 'Got ' + value">`
	eachBrowser(t, page, func(t *testing.T, s *session) {
		s.x.AwaitWindow(t, "Form")
		s.do("mouse_click", `{"ref": %q}`, s.element("", "City").Ref)
		for _, city := range []string{"Oslo", "Bern"} {
			s.do("key_press", `{"chord": "cmd+l"}`)
			s.do("keyboard_type", `{"text": "z"}`)
			s.do("key_press", `{"chord": "Escape"}`)
			if city == "Bern" { // a new server has heard no event
				s = attach(t, s.x)
			}
			assert.Equal(t, 1, strings.Count(s.do("snapshot", `{}`).Text(), " focused"))
			s.do("element_act", `{"action": "set_value", "name": "City", "value": %q}`, city)
			s.x.AwaitWindow(t, "Got "+city)
		}
	})
}

// Firefox leaves a box without a name if it arrives after the start of its label.
func TestABoxIsNamedByTheTextAroundIt(t *testing.T) {
	const start = `<!doctype html><meta charset="utf-8"><title>Loading</title>
		<body onload="document.title = 'Ready'" onchange="document.title += ' ' + event.target.id">
		<p><input type="checkbox" id="remember"> Remember me</p><div>By post <input type="radio" id="post"></div><label>`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		_, _ = fmt.Fprint(w, start, strings.Repeat(" ", 2000)) // enough for a browser to begin
		_ = http.NewResponseController(w).Flush()
		time.Sleep(time.Second)
		_, _ = fmt.Fprint(w, `<input type="checkbox" id="news"> Newsletter</label>`)
	}))
	t.Cleanup(server.Close)
	eachBrowser(t, `<a href="`+server.URL+`">Onward</a>`, func(t *testing.T, s *session) {
		s.do("mouse_click", `{"ref": %q}`, s.element("link", "Onward").Ref)
		s.x.AwaitWindow(t, "Ready")
		for _, name := range []string{"Newsletter", "Remember me", "By post"} {
			s.do("element_act", `{"action": "check", "name": %q, "timeout_ms": 10000}`, name)
		}
		s.x.AwaitWindow(t, "Ready news remember post")
	})
}
