package main_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/devicemcp/devicemcp/hands/internal/desktop/xtest"
	"github.com/devicemcp/devicemcp/hands/internal/observe"
	"github.com/devicemcp/devicemcp/shared/mcptest"
)

// xevEvent picks an event's kind, time, state, and key or button from xev's report.
var xevEvent = regexp.MustCompile(
	`(?s)(\w+) event,.*?time (\d+),.*?state (0x\w+), (?:keycode \d+ \(keysym \w+, (\w+)|button (\d))`)

func TestRareInputReachesAnApp(t *testing.T) {
	x := xtest.StartBare(t, "-screen", "0", "400x300x24")
	s := attach(t, x, "HANDS_SECURITY__PROFILE=trusted")
	x.Spawn(t, "sh", "-c", "stdbuf -oL xev -geometry 400x300+0+0 -event keyboard -event button > events")
	x.Run(t, "xdotool", "search", "--sync", "--onlyvisible", "--name", "Event Tester", "windowfocus", "--sync")
	s.do("mouse_move", `{"x": 200, "y": 200}`)
	for _, chord := range []string{"super", "Print", "Menu", "Keypad7", "KeypadAdd"} {
		s.do("key_press", `{"chord": %q}`, chord)
	}
	s.do("mouse_scroll", `{"dy": 1, "modifiers": ["ctrl"]}`)
	s.do("mouse_drag", `{"path": [{"x": 200, "y": 200}, {"x": 250, "y": 200}], "modifiers": ["shift"]}`)
	s.do("key_press", `{"chord": "alt", "hold_ms": 300}`)
	xtest.Await(t, "the last release", func() bool { return strings.Count(s.read("events"), "Alt_L") == 2 })

	var seen []string
	var times []int
	for _, e := range xevEvent.FindAllStringSubmatch(s.read("events"), -1) {
		ms, err := strconv.Atoi(e[2])
		require.NoError(t, err)
		times = append(times, ms)
		if e[1] != "KeyRelease" {
			seen = append(seen, e[4]+e[5]+"/"+e[3])
		}
	}
	want := "Super_L/0x0 Print/0x0 Menu/0x0 KP_7/0x10 KP_Add/0x0 " +
		"Control_L/0x0 4/0x4 4/0x804 Shift_L/0x0 1/0x1 1/0x101 Alt_L/0x0"
	assert.Equal(t, want, strings.Join(seen, " "))
	assert.GreaterOrEqual(t, times[len(times)-1]-times[len(times)-2], 299)
}

func TestActionsOnARealAppSayWhatTheyDid(t *testing.T) {
	s := small(t, "HANDS_OBSERVE__AFTER_ACTIONS=true")
	s.x.Spawn(t, "mousepad", "--disable-server")
	s.x.AwaitWindow(t, "Mousepad")
	s.element("menu", "File")
	observed := func(tool, args string) observe.Report {
		return mcptest.Get[struct{ Observed observe.Report }](s.Client, tool, args).Observed
	}
	assert.Contains(t, strings.Join(observed("keyboard_type", `{"text": "hello"}`).Changed, ""), "'hello'")
	quiet := observed("key_press", `{"chord": "shift"}`)
	assert.Empty(t, quiet.Changed)
	assert.NotEmpty(t, quiet.Note)

	saving := observed("key_press", `{"chord": "cmd+s"}`)
	if strings.Contains(saving.Note, "more may") { // as on a loaded machine
		s.x.AwaitWindow(t, "Save As")
		return
	}
	require.Len(t, saving.Opened, 1)
	assert.Equal(t, "Save As", saving.Focus.Title)
}
